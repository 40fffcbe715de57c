package sense

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Tag is the sense chosen for an instance.
type Tag struct {
	Word  string `json:"word"`
	ID    string `json:"id"`
	Sense string `json:"sense"`
	// Confidence is from 0 to 1. For Ridge it estimates the chance that the sense
	// is right. For the others it is the winning score, and only ranks.
	Confidence float32     `json:"confidence"`
	Nearest    []Neighbour `json:"nearest,omitempty"`
	Err        error       `json:"-"` // why there is no sense
}

// A Neighbour is a training example that is like an instance.
type Neighbour struct {
	ID         string   `json:"id"`
	Senses     []string `json:"senses"`
	Similarity float32  `json:"similarity"`
	Text       string   `json:"text"`
}

// excerptReach is how many words an example shows on each side of its target.
const excerptReach = 10

// ErrMismatch is wrapped by the error for a model that was trained with another index or space.
var ErrMismatch = errors.New("the model was trained with another")

// Tag returns a tag for each instance, in order, with as many of its nearest
// training examples as are asked for. An instance that cannot be tagged, such as
// one of a word that was never trained, has [Tag.Err] set, and the rest are tagged.
func (e *Engine) Tag(ctx context.Context, m *Model, instances []Instance, nearest int, opts job.Options) ([]Tag, error) {
	if id := e.index.ID(); id != m.info.Index {
		return nil, fmt.Errorf("%w index: it needs %s, and %s is %s; give that index, or train again", ErrMismatch, m.info.Index, e.index.Path(), id)
	}
	if id := e.space.ID(); id != m.info.Space {
		return nil, fmt.Errorf("%w space: it needs %s, and this one is %s; give that space, or train again", ErrMismatch, m.info.Space, id)
	}
	tags, err := e.tag(ctx, m, []Classifier{m.info.Classifier}, instances, nearest, opts)
	return tags[m.info.Classifier], err
}

// tag returns the tags of each classifier: Ridge alone, or any of the paper's.
func (e *Engine) tag(ctx context.Context, m *Model, classifiers []Classifier, instances []Instance, nearest int, opts job.Options) (map[Classifier][]Tag, error) {
	blank, batches := m.assign(e.withBareHeads(instances))
	tags := map[Classifier][]Tag{}
	for _, c := range classifiers {
		tags[c] = slices.Clone(blank)
	}
	var counted []Instance // those that the n-gram model will be asked about
	if m.info.Classifier == Ridge || m.info.Vectors == Ngram || m.info.Vectors == NgramRatio {
		for _, b := range batches {
			counted = append(append(counted, b.Examples...), b.instances...)
		}
	}
	err := e.read(ctx, counted, opts, func(r *reading) error {
		meter := opts.Stage("tagging", "instances", int64(len(instances)))
		if m.info.Classifier != Ridge {
			for i := 0; m.info.Classifier != MostFrequent && i < len(batches); i++ {
				if err := r.compare(ctx, m.info.Vectors, batches[i], tags, nearest, opts); err != nil {
					return err
				}
				meter.Add(int64(len(batches[i].instances)))
			}
			return ctx.Err()
		}
		size := func(i int) int { return len(batches[i].Examples) + len(batches[i].instances) }
		return eachWord(ctx, opts, len(batches), size, func(i, threads int) error {
			return r.predict(ctx, recipes[m.info.Recipe], batches[i], tags[Ridge], nearest, threads, meter)
		})
	})
	if err != nil {
		return nil, err
	}
	return tags, nil
}

// A batch is the instances of one word, and their places among all.
type batch struct {
	*wordModel
	instances []Instance
	places    []int
}

// assign returns the most frequent sense as the tag of each instance, and the batches that will improve on it.
func (m *Model) assign(instances []Instance) (tags []Tag, batches []*batch) {
	find := m.finder()
	of := map[*wordModel]*batch{}
	tags = make([]Tag, len(instances))
	for i, in := range instances {
		w, err := find(in)
		if err != nil {
			tags[i] = Tag{Word: cmp.Or(in.Word, in.Head), ID: in.ID, Err: in.problem(err)}
			continue
		}
		if of[w] == nil {
			of[w] = &batch{wordModel: w}
			batches = append(batches, of[w])
		}
		tags[i] = Tag{Word: cmp.Or(in.Word, w.Word), ID: in.ID, Sense: w.Senses[0], Confidence: float32(w.Counts[0]) / float32(len(w.Examples))}
		of[w].instances = append(of[w].instances, in)
		of[w].places = append(of[w].places, i)
	}
	return tags, batches
}

// finder returns a function that finds an instance's word: by its name, or else
// as the one word with that lemma or, if it names none, with a head of that stem.
func (m *Model) finder() func(Instance) (*wordModel, error) {
	byName := map[string]*wordModel{}
	byLemma := map[string][]*wordModel{}
	byStem := map[string][]*wordModel{}
	for _, w := range m.words {
		lemma, _ := PartOfSpeech(strings.ToLower(w.Word))
		byName[w.Word] = w
		byLemma[lemma] = append(byLemma[lemma], w)
		for _, key := range slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(w.Stems), stem(lemma))))) {
			byStem[key] = append(byStem[key], w)
		}
	}
	return func(in Instance) (*wordModel, error) {
		if in.Head == "" {
			return nil, ErrNoTarget
		} else if w := byName[in.Word]; w != nil {
			return w, nil
		}
		lemma, part := PartOfSpeech(strings.ToLower(in.Word))
		found := slices.DeleteFunc(slices.Clone(byLemma[lemma]), func(w *wordModel) bool {
			_, trained := PartOfSpeech(strings.ToLower(w.Word))
			return part != "" && trained != "" && part != trained
		})
		if in.Word == "" {
			found = byStem[stem(in.Head)]
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%w %q", ErrUntrained, cmp.Or(in.Word, in.Head))
		} else if len(found) > 1 {
			return nil, fmt.Errorf("%q may be %s or %s: name the word in a column, or give ReadOptions.Word", in.Head, found[0].Word, found[1].Word)
		}
		return found[0], nil
	}
}

// decide gives a tag the sense with the best score. A tie goes to the more frequent.
func (w *wordModel) decide(tag *Tag, scores []float32) {
	tag.Confidence = slices.Max(scores)
	tag.Sense = w.Senses[max(0, slices.Index(scores, tag.Confidence))]
}

// nearest returns the n examples with the highest similarities.
func (w *wordModel) nearest(similarities []float32, n int) (nearest []Neighbour) {
	for _, i := range highest(similarities, max(0, n)) {
		in := w.Examples[i]
		nearest = append(nearest, Neighbour{in.ID, slices.Clone(in.Senses), similarities[i], in.Excerpt(excerptReach)})
	}
	return nearest
}

// highest returns the places of the n highest values, the earlier of equals first.
func highest(values []float32, n int) []uint32 {
	return topk.Of(vocab.Sequence(len(values)), n, func(a, b uint32) int { return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b)) })
}

// Tagged parts the tags that have a sense from the errors of those that have none.
func Tagged(tags []Tag) (tagged []Tag, problems []error) {
	for _, tag := range tags {
		if tag.Err != nil {
			problems = append(problems, tag.Err)
		} else {
			tagged = append(tagged, tag)
		}
	}
	return tagged, problems
}
