package count

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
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
			c.tally.Start(uint64(len(pieces[i].positions)))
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

// A spill is the counts of earlier stretches, in a temporary file. Each row of
// a stretch is a pair that holds its length, and then its pairs.
type spill struct {
	file *store.Scratch
	runs [][]store.Extent // by stretch and batch
}

// spillStretch moves the stretch's counts to the spill.
func (t *Table) spillStretch(ctx context.Context) error {
	if t.spill == nil {
		file, err := store.NewScratch(t.opts.TempDir)
		if err != nil {
			return err
		}
		t.spill = &spill{file: file}
	}
	cursors, free := t.Cursors(t.Readers(0))
	defer free()
	extents := make([]store.Extent, len(t.Batches)-1)
	t.spill.runs = append(t.spill.runs, extents)
	err := parallel.For(ctx, len(cursors), len(extents), func(worker, batch int) (err error) {
		c := cursors[worker]
		c.spilling = true
		c.buffer = c.buffer[:0]
		lo, hi := t.Batches[batch], t.Batches[batch+1]
		err = c.Read(ctx, lo, hi, func(_ int, counts *asm.Tally) {
			head := len(c.buffer)
			c.buffer = appendPairs(append(c.buffer, pair{}), counts)
			c.buffer[head].Weight = uint32(len(c.buffer) - head - 1)
		})
		if err == nil && len(c.buffer) > hi-lo {
			extents[batch], err = t.spill.file.Append(offheap.Cast[uint32](c.buffer))
		}
		return err
	})
	t.stretch.arena.Recycle(t.opts)
	t.stretch = nil
	return err
}

// readSpilled loads a batch's counts from the earlier stretches.
func (c *Cursor) readSpilled(batch int) error {
	spill := c.table.spill
	if spill == nil || c.spilling {
		return nil
	}
	size := 0
	for _, extents := range spill.runs {
		size += store.Room(extents[batch].Words)
	}
	c.buffer = slices.Grow(c.buffer[:0], size/2)[:size/2]
	c.runs = c.runs[:0]
	room := offheap.Cast[uint32](c.buffer)
	for _, extents := range spill.runs {
		if e := extents[batch]; e.Words > 0 {
			run, err := spill.file.Load(room, e)
			if err != nil {
				return err
			}
			c.runs = append(c.runs, offheap.Cast[pair](run))
			room = room[store.Room(e.Words):]
		}
	}
	return nil
}
