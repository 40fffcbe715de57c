package train

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Vocabulary is the words of a corpus that get rows, in row order.
type Vocabulary struct {
	Words  []string
	Counts []uint64
	Common int    // rows of words that are common enough; those after are only counted
	Total  uint64 // words in the corpus, with a row or not

	highest  uint64     // count
	values   [][]uint32 // for each part of the corpus, what each of its ids is to the counter
	families func() families

	// A saved vocabulary has these ready, since many tasks need them.
	heads       []uint32            // of the families
	savedLabels store.Array[uint16] // of a window's whole layout
	savedWords  *vocab.Table
}

// Limits say which words are common enough for a row.
type Limits struct {
	MinCount uint64
	MaxWords int                    // 0 for all
	Also     func(word string) bool // if not nil, accepts rarer words, whose rows come last
}

// Common returns how many of the words with these falling counts are common enough.
func (l Limits) Common(counts []uint64) int {
	rows := countAbove(counts, l.MinCount-1)
	if l.MaxWords > 0 {
		return min(rows, l.MaxWords)
	}
	return rows
}

// countAbove returns how many of the falling counts are above n.
func countAbove(counts []uint64, n uint64) int {
	return sort.Search(len(counts), func(i int) bool { return counts[i] <= n })
}

// Choose gives a row to each form within the limits.
func (f Forms) Choose(ctx context.Context, limits Limits, opts job.Options) (*Vocabulary, error) {
	also := func(id uint32) bool { return limits.Also != nil && limits.Also(f.Words[id]) }
	v := &Vocabulary{values: make([][]uint32, len(f.IDs))}
	chosen := make([]uint32, 0, len(f.Words))
	valueOf := make([]uint32, len(f.Words)) // count.Skip unless it is set
	for id, n := range f.Counts {
		if n == 0 {
			continue
		}
		v.Total += n
		v.highest = max(v.highest, n)
		valueOf[id] = count.Blank
		if n >= limits.MinCount || also(uint32(id)) {
			chosen = append(chosen, uint32(id))
		}
	}
	if err := vocab.Rank(ctx, chosen, f.Words, f.Counts, opts); err != nil {
		return nil, err
	}
	v.Counts = vocab.Pick(f.Counts, chosen)
	v.Common = limits.Common(v.Counts)
	rare := slices.DeleteFunc(chosen[v.Common:], func(id uint32) bool { return !also(id) })
	chosen = chosen[:v.Common+len(rare)]
	v.Counts = append(v.Counts[:v.Common], vocab.Pick(f.Counts, rare)...)
	v.Words = sideBySide(vocab.Pick(f.Words, chosen))
	v.families = sync.OnceValue(func() families { return findFamilies(v.Words) })
	for row, id := range chosen {
		valueOf[id] = count.FirstRow + uint32(row)
	}
	return v, parallel.For(ctx, opts.Workers(), len(v.values), func(_, part int) error {
		v.values[part] = vocab.Pick(valueOf, f.IDs[part])
		return nil
	})
}

// sideBySide moves the bytes of words together, since many stages read them in this order.
func sideBySide(words []string) []string {
	all := strings.Join(words, "")
	for i, word := range words {
		words[i], all = all[:len(word)], all[len(word):]
	}
	return words
}

// Check refuses a vocabulary with no word that reaches the minimum count.
func (v *Vocabulary) Check(minCount uint64) error {
	if v.Total == 0 {
		return errors.New("the corpus has no words, only punctuation or stop words")
	}
	if v.highest < minCount {
		return fmt.Errorf("none of the corpus's %d words occurs %d times, the minimum count (the commonest occurs %d); give more text or lower Settings.MinCount",
			v.Total, minCount, v.highest)
	}
	return nil
}

// Forms are the distinct forms of a corpus's tokens. What is no word has a form whose count is 0.
type Forms struct {
	Words  []string
	Counts []uint64
	IDs    [][]uint32 // for each part of the corpus, the form of each of its ids
}

// GatherForms finds the forms of a stream's tokens. formOf gives a word's
// form, or "" for a stop word. If it is nil, each word is its own form.
func GatherForms(ctx context.Context, stream *index.Stream, rules text.Rules, formOf func(word string) string, opts job.Options) (Forms, error) {
	words := stream.Words
	f := Forms{words, make([]uint64, len(words)), stream.IDs}
	if formOf != nil {
		f.Words = make([]string, len(words))
	}
	err := parallel.Spans(ctx, opts.Workers(), len(words), 8192, func(_, lo, hi int) {
		for id := lo; id < hi; id++ {
			if !rules.IsWord(words[id]) {
				continue
			}
			if formOf != nil {
				f.Words[id] = formOf(words[id])
			}
			if f.Words[id] != "" {
				f.Counts[id] = stream.Counts[id]
			}
		}
	})
	if err != nil || formOf == nil {
		return f, err
	}
	var union vocab.Union
	forms := union.AddAll(f.Words, f.Counts, opts)
	f = Forms{Words: union.Words, Counts: union.Counts}
	for _, ids := range stream.IDs {
		f.IDs = append(f.IDs, vocab.Pick(forms, ids))
	}
	return f, nil
}
