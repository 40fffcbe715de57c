package count

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// countHeavyRows has all threads count the rows that would hold one of them up:
// "the" alone is 6% of English.
func (t *Table) countHeavyRows(ctx context.Context) error {
	s := t.stretch
	threads := t.opts.WorkersWith(t.cursorSize())
	share := len(s.positions(t.plan.First, t.plan.End)) / (4 * threads)
	limit := min(max(share, MinHeavy), 1<<23) // also, a cancelled job need not wait for a long row
	type piece struct {
		row       int
		positions []uint32
	}
	var pieces []piece
	for row := t.plan.First; row < t.plan.End && t.plan.Counts[row] > uint64(limit); row++ {
		if positions := s.positions(row, row+1); len(positions) > limit && t.wants(row) {
			for part := range slices.Chunk(positions, limit) {
				pieces = append(pieces, piece{row, part})
			}
		}
	}
	s.heavy = map[int][]pair{}
	cursors, free := t.Cursors(threads)
	defer free()
	return parallel.Ordered(ctx, threads, len(pieces),
		func(worker, i int, out *[]pair) error {
			c := cursors[worker]
			c.prepare()
			c.tally.Start(t.windows(len(pieces[i].positions)))
			c.tally.AddWindows(s.stream, pieces[i].positions, len(pieces[i].positions))
			*out = appendPairs((*out)[:0], c.tally)
			return nil
		},
		func(i int, out *[]pair) error {
			s.heavy[pieces[i].row] = append(s.heavy[pieces[i].row], *out...)
			return nil
		})
}

// MinHeavy is the fewest occurrences worth splitting. Tests lower it.
var MinHeavy = 1 << 16

// A count that does not fit a pair takes several.
type pair = asm.Pair

// appendPairs drains a tally.
func appendPairs(dst []pair, tally *asm.Tally) []pair {
	contexts, counts := tally.Drain()
	dst = slices.Grow(dst, len(contexts))
	for i, count := range counts {
		for ; count > asm.MaxWeight; count -= asm.MaxWeight {
			dst = append(dst, pair{Context: contexts[i], Weight: asm.MaxWeight})
		}
		dst = append(dst, pair{Context: contexts[i], Weight: uint32(count)})
	}
	return dst
}
