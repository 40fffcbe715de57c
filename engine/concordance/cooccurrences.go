package concordance

// Every token outside the matches is either near one or not, and either a given
// word or not. That is a true 2×2 table only if a token near two matches counts
// once, so the counting goes over the stretches between one match and the next.

import (
	"context"
	"sync"

	"github.com/lexspace/lexspace/index"
)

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
