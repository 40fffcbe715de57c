package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/engine/tagger"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

const (
	windows       = 4   // from 1+1 to 4+4
	nonZeros      = 8.7 // in the paper's labels, on average
	documentWords = 150 // in the documents that LSA reads
)

// An analysis is a row of the paper's table.
type analysis struct {
	name  string
	forms space.Forms
	paper [windows + 1]float64 // its scores by window, and their average
}

func analyses() []analysis {
	return []analysis{
		{"None", space.Forms{}, [...]float64{64.5, 67.0, 65.3, 65.5, 65.6}},
		{"Tr. 6", space.Forms{Truncate: 6}, [...]float64{55.0, 57.5, 57.3, 55.3, 56.3}},
		{"Tr. 8", space.Forms{Truncate: 8}, [...]float64{61.5, 64.3, 62.0, 63.3, 62.8}},
		{"Tr. 10", space.Forms{Truncate: 10}, [...]float64{66.0, 68.5, 66.3, 66.3, 66.8}},
		{"Tr. 12", space.Forms{Truncate: 12}, [...]float64{64.8, 65.3, 63.8, 64.8, 64.6}},
		{"WS", space.Forms{Stem: "english"}, [...]float64{63.5, 70.8, 72.0, 66.0, 68.1}},
		{"PoS+WS", space.Forms{Stem: "english", POS: true}, [...]float64{66.0, 64.5, 65.0, 65.5, 65.3}},
	}
}

type experiment struct {
	items    []eval.SynonymItem
	seeds    int
	opts     job.Options
	progress io.Writer
}

// A result is how one space did on the test.
type result struct {
	percents []float64 // the credit for each item
	covered  int       // items whose words are all known
}

// A row has an analysis's results, by window and then by seed.
type row struct {
	analysis
	cells [windows][]result
}

func (e *experiment) runAnalysis(ctx context.Context, corpus *index.Corpus, a analysis) (r row, err error) {
	if a.forms.POS { // tag once, not in each build
		if corpus, err = forms.Tag(ctx, corpus, tagger.English{}, e.opts); err != nil {
			return r, err
		}
		defer corpus.Close()
	}
	s := space.RI2001()
	s.VaryLabels = true
	s.NonZeros = nonZeros
	s.Forms = a.forms
	if s.Only, err = e.testForms(a.forms); err != nil {
		return r, err
	}
	r.analysis = a
	for w := range windows {
		s.Left, s.Right = s.WindowWeights(w+1), s.WindowWeights(w+1)
		for seed := range e.seeds {
			s.Seed = uint64(seed + 1)
			result, err := e.score(ctx, corpus, s)
			if err != nil {
				return r, err
			}
			r.cells[w] = append(r.cells[w], result)
		}
		fmt.Fprintf(e.progress, "%s, %d+%[2]d: %.1f\n", a.name, w+1, mean(scores(r.cells[w])))
	}
	return r, nil
}

// testForms returns every row that a word of the test could find. Only they need vectors.
func (e *experiment) testForms(f space.Forms) (all []string, err error) {
	m := forms.Map{Truncate: f.Truncate}
	if f.Stem != "" {
		if m.Stem, err = forms.Stemmer(f.Stem); err != nil {
			return nil, err
		}
	}
	classes := []string{""}
	if f.POS {
		classes = forms.Classes()
	}
	for _, item := range e.items {
		for _, word := range append([]string{item.Prompt}, item.Choices...) {
			word = text.Rules{}.Normalize(word)
			for _, class := range classes {
				all = append(all, forms.JoinClass(word, class), forms.JoinClass(m.Form(word), class))
			}
		}
	}
	return all, nil
}

func (e *experiment) runLSA(ctx context.Context, corpus *index.Corpus) (raw, normalised result, err error) {
	if corpus, err = shortDocuments(ctx, corpus, documentWords, e.opts); err != nil {
		return raw, normalised, err
	}
	defer corpus.Close()
	fmt.Fprintf(e.progress, "LSA on %d documents\n", corpus.Documents)
	rawSettings, normalisedSettings := space.LSA(false), space.LSA(true)
	if rawSettings.Only, err = e.testForms(space.Forms{}); err != nil {
		return raw, normalised, err
	}
	normalisedSettings.Only = rawSettings.Only
	if raw, err = e.score(ctx, corpus, rawSettings); err == nil {
		normalised, err = e.score(ctx, corpus, normalisedSettings)
	}
	return raw, normalised, err
}

// shortDocuments cuts each document after every size words.
func shortDocuments(ctx context.Context, corpus *index.Corpus, size int, opts job.Options) (*index.Corpus, error) {
	stream, err := corpus.Stream(opts)
	if err != nil {
		return nil, err
	}
	return stream.Rewrite(ctx, index.Rewriter{
		Rules: corpus.Rules, IDs: len(stream.Words),
		Passage: func(_ int, dst, passage []uint32, _ uint64) ([]uint32, error) {
			words := 0
			for _, id := range passage {
				if corpus.Rules.IsWord(stream.Words[id]) {
					if words == size {
						dst = append(dst, index.Boundary)
						words = 0
					}
					words++
				}
				dst = append(dst, id)
			}
			return dst, nil
		},
		Spell: func(id uint32) string { return stream.Words[id] },
	}, opts)
}

// score builds a space and gives it the test, an item at a time.
func (e *experiment) score(ctx context.Context, corpus *index.Corpus, s space.Settings) (r result, err error) {
	path := filepath.Join(e.opts.TempDir, "cell.space")
	if _, err := space.Build(ctx, path, corpus, s, e.opts); err != nil {
		return r, err
	}
	built, err := space.Open(path)
	if err != nil {
		return r, err
	}
	defer built.Close()
	if _, err := eval.Synonyms(built, e.items); err != nil { // a test with no known word has no score
		return r, err
	}
	for i, item := range e.items {
		score, err := eval.Synonyms(built, e.items[i:i+1])
		if errors.Is(err, eval.ErrNoKnownWords) {
			score.Accuracy = 1 / float64(len(item.Choices))
		} else if err != nil {
			return r, err
		}
		r.percents = append(r.percents, 100*score.Accuracy)
		r.covered += score.Covered
	}
	return r, nil
}
