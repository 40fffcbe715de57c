package sense

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
)

// TagByCorpus tags instances with no model. For each word it induces senses from
// the corpus's occurrences of the forms that the instances have. Of the inquiry
// it reads Senses and Uses. The Info sums up the models, of which the engine keeps the latest.
func (e *Engine) TagByCorpus(ctx context.Context, instances []Instance, q Inquiry, opts job.Options) ([]Tag, Info, error) {
	groups, err := groupByWord(instances)
	if err = errors.Join(err, checkClusters(q.Senses)); err != nil {
		return nil, Info{}, err
	}
	tags, total := make([]Tag, len(instances)), Info{Induced: true}
	meter := opts.Stage("inducing", "words", int64(len(groups)))
	opts.Progress = nil
	for _, word := range slices.Sorted(maps.Keys(groups)) {
		group := vocab.Pick(instances, groups[word])
		forms, err := e.knownForms(group)
		if err != nil {
			return nil, Info{}, err
		}
		meter.Add(1)
		if len(forms) == 0 {
			for i, in := range group {
				tags[groups[word][i]] = Tag{Word: word, ID: in.ID, Err: in.problem(fmt.Errorf("%q is not in the corpus", word))}
			}
			continue
		}
		found, err := e.induceModel(ctx, forms, q, opts)
		if err != nil {
			return nil, Info{}, err
		}
		for i := range group {
			group[i].Word = found.Word
		}
		tagged, err := e.Tag(ctx, found.Model, group, 0, opts)
		if err != nil {
			return nil, Info{}, err
		}
		for i, tag := range tagged {
			tag.Word = word
			tags[groups[word][i]] = tag
		}
		total.Words++
		total.Senses += found.Model.info.Senses
		total.Instances += found.Sampled
	}
	return tags, total, nil
}

// A modelKey is all that an induced model depends on.
type modelKey struct {
	forms  string // quoted
	senses int
	uses   bool
}

// induceModel returns an induction that has only its word, its sample's size and its model.
func (e *Engine) induceModel(ctx context.Context, forms []string, q Inquiry, opts job.Options) (*Induction, error) {
	return e.induced.Try(ctx, modelKey{fmt.Sprintf("%q", forms), q.Senses, q.Uses}, func() (*Induction, int, error) {
		found, err := e.Induce(ctx, Inquiry{Forms: forms, Senses: q.Senses, Uses: q.Uses, Train: true}, opts)
		if err != nil {
			return nil, 0, err
		}
		const exampleBytes = 2 << 10 // some 200 tokens, and their weights
		return &Induction{Word: found.Word, Sampled: found.Sampled, Model: found.Model}, found.Model.info.Instances * exampleBytes, nil
	})
}

// knownForms returns those of the instances' heads that the corpus has.
func (e *Engine) knownForms(instances []Instance) ([]string, error) {
	forms := map[string]bool{}
	for _, in := range instances {
		form := e.index.Rules().Normalize(in.Head)
		ids, err := e.ngram.Lookup(form)
		if err != nil {
			return nil, err
		}
		if len(ids) > 0 {
			forms[form] = true
		}
	}
	return slices.Sorted(maps.Keys(forms)), nil
}
