package space

import (
	"context"
	"fmt"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

// A vocabulary is the words of a corpus that get rows, in row order.
type vocabulary struct {
	words  []string
	counts []uint64
	shown  int        // rows of words that are common enough; those after are only counted
	total  uint64     // words in the corpus, with a row or not
	values [][]uint32 // for each part of the corpus, what each of its ids is to the counter
}

// chooseVocabulary gives a row to each form that is common enough. It runs inside corpus.Use.
// If alsoCount is not nil, the rarer forms that it accepts get rows after those.
func chooseVocabulary(ctx context.Context, corpus *index.Corpus, formOf former, s *Settings, alsoCount func(word string) bool, threads int) (*vocabulary, error) {
	words, counts, formIDs, err := gatherForms(ctx, corpus, formOf, threads)
	if err != nil {
		return nil, err
	}
	v := &vocabulary{values: formIDs}
	var chosen []uint32
	valueOf := make([]uint32, len(words))
	for id, n := range counts {
		valueOf[id] = count.Skip
		if n > 0 {
			valueOf[id] = count.Blank
			if v.total += n; n >= s.MinCount || alsoCount != nil && alsoCount(words[id]) {
				chosen = append(chosen, uint32(id))
			}
		}
	}
	if v.total == 0 {
		return nil, fmt.Errorf("the corpus has no words, only punctuation or stop words")
	} else if slices.Max(counts) < s.MinCount {
		return nil, fmt.Errorf("none of the corpus's %d words occurs %d times, the minimum count (the commonest occurs %d); give more text or lower Settings.MinCount",
			v.total, s.MinCount, slices.Max(counts))
	}
	if err := vocab.Rank(ctx, chosen, words, counts, job.Options{Threads: threads}); err != nil {
		return nil, err
	}
	v.shown = s.rowsShown(vocab.Pick(counts, chosen))
	rare := slices.DeleteFunc(chosen[v.shown:], func(id uint32) bool { return alsoCount == nil || !alsoCount(words[id]) })
	chosen = chosen[:v.shown+len(rare)]
	v.words, v.counts = vocab.Pick(words, chosen), vocab.Pick(counts, chosen)
	for row, id := range chosen {
		valueOf[id] = count.FirstRow + uint32(row)
	}
	return v, parallel.For(ctx, threads, len(v.values), func(_, part int) error {
		for id, form := range v.values[part] {
			v.values[part][id] = valueOf[form]
		}
		return nil
	})
}

// rowsShown returns how many of the words with these falling counts are common enough for a row.
func (s *Settings) rowsShown(counts []uint64) int {
	rows := sortedAbove(counts, s.MinCount-1)
	if s.MaxWords > 0 {
		return min(rows, s.MaxWords)
	}
	return rows
}

// gatherForms returns the corpus's forms with their counts, and for each part
// the form of each of its ids. What is no word has a form whose count is 0.
func gatherForms(ctx context.Context, corpus *index.Corpus, formOf former, threads int) (forms []string, counts []uint64, ids [][]uint32, err error) {
	var union vocab.Union
	for _, part := range corpus.Parts {
		words, wordCounts := part.Vocabulary()
		forms, counts = make([]string, len(words)), make([]uint64, len(words))
		err := parallel.Spans(ctx, threads, len(words), 8192, func(_, lo, hi int) {
			for id := lo; id < hi; id++ {
				if !corpus.Rules.IsWord(words[id]) {
					continue
				}
				if forms[id] = words[id]; formOf != nil {
					forms[id] = formOf(words[id])
				}
				if forms[id] != "" {
					counts[id] = wordCounts[id]
				}
			}
		})
		if err != nil {
			return nil, nil, nil, err
		}
		if len(corpus.Parts) == 1 && formOf == nil { // nothing to merge
			return forms, counts, [][]uint32{vocab.Sequence(len(forms))}, nil
		}
		ids = append(ids, union.AddAll(forms, counts, job.Options{Threads: threads}))
	}
	return union.Words, union.Counts, ids, nil
}
