package concordance

// Every token outside the matches is either near one or not, and either a given
// word or not. That is a true 2×2 table only if a token near two matches counts
// once, so the counting goes over the stretches between one match and the next.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"sync"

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
		counts = append(counts, countWords(s.ix, word))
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

// A tally counts by a reader's ids. It lists the ids that it has counted, so that
// reading and emptying it cost nothing for the rest of the vocabulary.
type tally struct {
	counts []uint64
	ids    []uint32
	total  uint64
}

func (t *tally) add(id uint32, n uint64) {
	if t.counts[id] == 0 {
		t.ids = append(t.ids, id)
	}
	t.counts[id] += n
	t.total += n
}

func (t *tally) addAll(other *tally) {
	for _, id := range other.ids {
		t.add(id, other.counts[id])
	}
}

// reset empties the tally, and makes room for so many ids.
func (t *tally) reset(ids int) {
	for _, id := range t.ids {
		t.counts[id] = 0
	}
	t.ids = t.ids[:0]
	t.total = 0
	if len(t.counts) < ids {
		t.counts = make([]uint64, ids)
	}
}

// cooccurrences counts the tokens in matches and the others in their windows.
type cooccurrences struct {
	matched, near tally
	left, right   uint64
}

// spare keeps counts for the next query, since each is as large as the vocabulary.
var spare = sync.Pool{New: func() any { return new(cooccurrences) }}

func (c *cooccurrences) release() { spare.Put(c) }

func (s *Search) countCooccurrences(ctx context.Context, o CollocateOptions, threads int) (*cooccurrences, error) {
	ids := s.ids
	if s.own == nil {
		ids = s.ix.Lexicon().Len()
	}
	borrow := func() *cooccurrences {
		c := spare.Get().(*cooccurrences)
		c.matched.reset(ids)
		c.near.reset(ids)
		c.left, c.right = uint64(o.Left), uint64(o.Right)
		return c
	}
	if s.visits*denseShare <= uint64(s.task) { // there is one task
		threads = 1
	}
	// Workers count within a stretch's matches. What lies between stretches waits for their order.
	all := borrow()
	joiner := s.newReader(0)
	parts := make([]*cooccurrences, threads)
	if threads == 1 {
		parts[0] = all
	}
	var end uint64 // of the last match, or 0
	err := s.each(ctx, threads,
		func(r *reader, starts []uint64) {
			for i := 1; i < len(starts); i++ {
				if parts[r.worker] == nil {
					parts[r.worker] = borrow()
				}
				r.prefetch(starts, i)
				parts[r.worker].add(r, starts[i-1]+s.length(), starts[i], starts[i]+s.length())
			}
		},
		func(starts []uint64) error {
			if len(starts) > 0 {
				all.add(joiner, end, starts[0], starts[0]+s.length())
				end = starts[len(starts)-1] + s.length()
			}
			return nil
		})
	if err != nil {
		return nil, err
	}
	all.addRight(joiner, end, s.ix.Len())
	for _, part := range parts {
		if part != nil && part != all {
			all.near.addAll(&part.near)
			all.matched.addAll(&part.matched)
			part.release()
		}
	}
	return all, nil
}

// add counts from the end of one match, or 0, to the end of the next, which is [start, end).
func (c *cooccurrences) add(r *reader, previous, start, end uint64) {
	start = max(start, previous)
	lo := max(c.addRight(r, previous, start), start-min(start, c.left))
	tokens := r.read(lo, end)
	for _, id := range tokens[start-lo:] {
		c.matched.add(id, 1)
	}
	for i := int(start-lo) - 1; i >= 0 && tokens[i] != index.Boundary; i-- {
		c.near.add(tokens[i], 1)
	}
}

// addRight counts the window after a match's end, up to limit, and returns where it stopped.
func (c *cooccurrences) addRight(r *reader, end, limit uint64) uint64 {
	if end == 0 {
		return 0
	}
	for _, id := range r.read(end, min(limit, end+c.right)) {
		if id == index.Boundary {
			break
		}
		c.near.add(id, 1)
		end++
	}
	return end
}
