package concordance

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// A Measure scores how strongly a word is drawn to a pattern.
type Measure string

const (
	// Likelihood is the log-likelihood ratio G²: the weight of evidence, which favours frequent collocates.
	Likelihood Measure = "likelihood"
	// MutualInformation is log₂(count / expected): the size of the effect, which favours rare ones.
	MutualInformation Measure = "mi"
)

// MaxWindow is the most tokens that a window may have on one side.
const MaxWindow = 1000

// CollocateOptions say which collocates to list.
type CollocateOptions struct {
	Left, Right int     // tokens in the window on each side, punctuation included; 5 and 5 if both are 0
	Measure     Measure // "" means Likelihood
	MinCount    uint64  // times that a word must be seen in the windows
	Top         int     // 0 means 10, and [math.MaxInt] all
	Punctuation bool    // also list punctuation, which changes no score
}

// Check reports options that [Search.Collocates] would refuse.
func (o CollocateOptions) Check() error {
	if o.Measure != "" && o.Measure != Likelihood && o.Measure != MutualInformation {
		return fmt.Errorf("unknown measure %q: use %s or %s", o.Measure, Likelihood, MutualInformation)
	}
	if min(o.Left, o.Right) < 0 || max(o.Left, o.Right) > MaxWindow {
		return fmt.Errorf("a window must have from 0 to %d tokens on each side, not %d and %d", MaxWindow, o.Left, o.Right)
	}
	_, err := topk.Size(o.Top)
	return err
}

// A Collocate is a word that is seen near the matches more often than chance would have it.
type Collocate struct {
	Word     string  `json:"word"`
	Count    uint64  `json:"count"`    // in the windows
	Expected float64 `json:"expected"` // there by chance
	Score    float64 `json:"score"`
}

// Collocates returns the collocates by falling score and then by their bytes.
// In a part of the index, chance is what that part's counts give.
func (s *Search) Collocates(ctx context.Context, o CollocateOptions, opts job.Options) (ranked []Collocate, err error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	o.Top, _ = topk.Size(o.Top)
	if o.Left == 0 && o.Right == 0 {
		o.Left, o.Right = 5, 5
	}
	s = s.reading(o.Left + len(s.terms) + o.Right)
	err = s.ix.Use(func() error {
		c, err := s.countCooccurrences(ctx, o, opts.Workers())
		if err != nil {
			return err
		}
		defer c.release()
		word, counts, err := s.vocabulary(ctx)
		if err == nil {
			ranked = s.rank(c, word, counts, o)
		}
		return err
	})
	return ranked, err
}

// vocabulary returns the word and the count of each id that the search's readers have given.
func (s *Search) vocabulary(ctx context.Context) (word func(id uint32) string, counts []uint64, err error) {
	if s.own == nil {
		counts, err = tokenCounts(ctx, s.ix, s.part)
		return s.ix.Lexicon().Word, counts, err
	}
	for _, word := range s.own.Words {
		counts = append(counts, s.ix.Count(word))
	}
	return func(id uint32) string { return s.own.Words[id] }, counts, nil
}

// rank scores the tokens in the windows, and spells only those that can be listed.
func (s *Search) rank(c *cooccurrences, word func(id uint32) string, counts []uint64, o CollocateOptions) []Collocate {
	var best topk.Heap[Collocate]
	best.Reset(o.Top, func(a, b Collocate) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return strings.Compare(a.Word, b.Word)
	})
	tokens := s.ix.Len() - s.ix.Documents()
	if s.part != nil {
		tokens = 0
		for _, count := range counts[index.Boundary+1:] {
			tokens += count
		}
	}
	near := float64(c.near.total)
	outside := float64(tokens - c.matched.total)
	for _, id := range c.near.ids {
		count := c.near.counts[id]
		total := float64(counts[id] - c.matched.counts[id])
		found := Collocate{Count: count, Expected: near * total / outside}
		if count < o.MinCount || float64(count) <= found.Expected {
			continue
		}
		if o.Measure == MutualInformation {
			found.Score = math.Log2(float64(count) * outside / (near * total))
		} else {
			found.Score = logLikelihood(float64(count), near, total, outside)
		}
		if worst, full := best.Worst(); full && found.Score < worst.Score {
			continue
		}
		found.Word = word(id)
		if o.Punctuation || s.ix.Rules().IsWord(found.Word) {
			best.Offer(found)
		}
	}
	return best.Sorted()
}

// logLikelihood returns G² for a 2×2 table, from one cell, its row's and its column's sums, and the total.
func logLikelihood(cell, row, column, total float64) float64 {
	part := func(cell, row, column float64) float64 {
		if cell == 0 {
			return 0
		}
		return float64(cell * math.Log(cell*total/(row*column))) // the conversion forbids a fused sum
	}
	return 2 * (part(cell, row, column) + part(row-cell, row, total-column) +
		part(column-cell, total-row, column) + part(total-row-column+cell, total-row, total-column))
}
