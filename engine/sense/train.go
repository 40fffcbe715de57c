package sense

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
)

// maxSenses is the most senses that a word may have. A file with more has most likely given ids as senses.
const maxSenses = 1000

// Train learns the senses of each word from its labelled instances. Instances
// that name no word are grouped by the English stem of their heads.
func (e *Engine) Train(ctx context.Context, instances []Instance, settings Settings, opts job.Options) (*Model, error) {
	m, err := e.newModel(instances, settings)
	if err != nil || m.info.Classifier != Ridge {
		return m, err
	}
	if err := e.read(ctx, instances, opts, func(r *reading) error { return r.train(ctx, m, opts) }); err != nil {
		return nil, err
	}
	return m, nil
}

// train finds the weights of a new model.
func (r *reading) train(ctx context.Context, m *Model, opts job.Options) error {
	meter := opts.Stage("training", "instances", int64(m.info.Instances))
	return eachWord(ctx, opts, len(m.words),
		func(i int) int { return len(m.words[i].Examples) },
		func(i, threads int) error { return r.fit(ctx, m.words[i], threads, meter) })
}

// newModel returns a model that holds every instance, and no weights.
func (e *Engine) newModel(instances []Instance, settings Settings) (*Model, error) {
	settings, err := settings.Canonical()
	if err = cmp.Or(err, e.space.CheckIndex(e.index.Index)); err != nil {
		return nil, err
	}
	instances = e.withBareHeads(instances)
	groups, err := groupByWord(instances)
	if err != nil {
		return nil, err
	}
	m := &Model{info: Info{Settings: settings, Recipe: recipe, Index: e.index.ID(), Space: e.space.ID(), Words: len(groups), Instances: len(instances)}}
	for _, word := range slices.Sorted(maps.Keys(groups)) {
		w, err := newWordModel(word, vocab.Pick(instances, groups[word]))
		if err != nil {
			return nil, err
		}
		m.words = append(m.words, w)
		m.info.Senses += len(w.Senses)
	}
	return m, nil
}

// groupByWord returns the places of each word's instances. Those that name none take the shortest head of their stem.
func groupByWord(instances []Instance) (map[string][]uint32, error) {
	if len(instances) == 0 {
		return nil, errors.New("there is no instance to learn from")
	}
	names := map[string]string{}
	for _, in := range instances {
		if in.Head == "" {
			return nil, in.problem(ErrNoTarget)
		}
		if in.Word == "" {
			key := stem(in.Head)
			head := strings.ToLower(in.Head)
			if name, ok := names[key]; !ok || cmp.Or(cmp.Compare(len(head), len(name)), cmp.Compare(head, name)) < 0 {
				names[key] = head
			}
		}
	}
	groups := map[string][]uint32{}
	for i, in := range instances {
		word := in.Word
		if word == "" {
			word = names[stem(in.Head)]
		}
		groups[word] = append(groups[word], uint32(i))
	}
	return groups, nil
}

func newWordModel(word string, instances []Instance) (*wordModel, error) {
	w := &wordModel{Word: word}
	counts, stems := map[string]int{}, map[string]bool{}
	for _, in := range instances {
		if len(in.Senses) == 0 {
			return nil, in.problem(ErrNoLabel)
		}
		in.Word = ""
		in.Senses = slices.Compact(slices.Sorted(slices.Values(in.Senses)))
		for _, sense := range in.Senses {
			counts[sense]++
		}
		if len(counts) > maxSenses {
			return nil, in.problem(fmt.Errorf("%q has more than the limit of %d senses: are ids being read as senses?", word, maxSenses))
		}
		stems[stem(in.Head)] = true
		w.Examples = append(w.Examples, in.clipped(maxReach))
	}
	w.Stems = slices.Sorted(maps.Keys(stems))
	w.Senses = slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	for _, sense := range w.Senses {
		w.Counts = append(w.Counts, counts[sense])
	}
	return w, nil
}

// labels returns the number of each sense of an example.
func (w *wordModel) labels(in Instance) (numbers []int) {
	for _, name := range in.Senses {
		numbers = append(numbers, slices.Index(w.Senses, name))
	}
	return numbers
}
