package count

import (
	"context"
	"fmt"
	"slices"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
)

// countHeavyRows has all threads count the rows that would hold one of them up:
// "the" alone is 6% of English.
func (t *Table) countHeavyRows(ctx context.Context) error {
	s, rows, threads := t.stretch, t.plan.End-t.plan.First, t.opts.Workers()
	share := len(s.inverted.Between(0, rows)) / (4 * threads)
	limit := min(max(share, MinHeavy), 1<<23) // also, a cancelled job need not wait for a long row
	type piece struct {
		row       int
		positions []uint32
	}
	var pieces []piece
	for row := 0; row < rows && t.plan.Counts[t.plan.First+row] > uint64(limit); row++ {
		if positions := s.inverted.Of(row); len(positions) > limit && t.wants(t.plan.First+row) {
			for part := range slices.Chunk(positions, limit) {
				pieces = append(pieces, piece{t.plan.First + row, part})
			}
		}
	}
	s.heavy = map[int][]pair{}
	cursors, free := t.cursors(threads, nil)
	defer free()
	return job.Ordered(ctx, threads, len(pieces),
		func(worker, i int, out *[]pair) error {
			c := cursors[worker]
			c.prepare()
			c.tally.Start(t.isLong(pieces[i].row))
			c.tally.AddWindows(s.stream, pieces[i].positions, len(pieces[i].positions))
			contexts, counts := c.tally.Drain()
			*out = appendPairs((*out)[:0], contexts, counts)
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
	runs [][]int64 // for each stretch, the offset in pairs of each batch, and of its end
	size int64
}

const pairSize = 8

// spillStretch moves the stretch's counts to the spill.
func (t *Table) spillStretch(ctx context.Context) error {
	if t.spill == nil {
		file, err := store.NewScratch(t.opts.TempDir)
		if err != nil {
			return err
		}
		t.spill = &spill{file: file}
	}
	cursors, free := t.cursors(t.opts.Workers(), nil)
	defer free()
	offsets := []int64{t.spill.size}
	err := job.Ordered(ctx, len(cursors), len(t.Batches)-1,
		func(worker, batch int, out *[]pair) error {
			pairs := (*out)[:0]
			cursors[worker].Seek(batch)
			for range t.Batches[batch+1] - t.Batches[batch] {
				contexts, counts := cursors[worker].Next()
				head := len(pairs)
				pairs = appendPairs(append(pairs, pair{}), contexts, counts)
				pairs[head].Weight = uint32(len(pairs) - head - 1)
			}
			*out = pairs
			return nil
		},
		func(_ int, out *[]pair) error {
			t.spill.size += int64(len(*out))
			offsets = append(offsets, t.spill.size)
			_, err := t.spill.file.Write(job.Cast[byte](*out))
			return err
		})
	t.spill.runs = append(t.spill.runs, offsets)
	t.stretch.arena.Recycle(t.opts)
	t.stretch = nil
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("spilling counts: %w", err)
	}
	return err
}

func (c *Cursor) readSpilled(batch int) {
	spill, size := c.spill, int64(0)
	if spill == nil {
		return
	}
	for _, offsets := range spill.runs {
		size += offsets[batch+1] - offsets[batch]
	}
	c.buffer, c.runs = slices.Grow(c.buffer[:0], int(size))[:size], c.runs[:0]
	rest := c.buffer
	for _, offsets := range spill.runs {
		run := rest[:offsets[batch+1]-offsets[batch]]
		if _, err := spill.file.ReadAt(job.Cast[byte](run), offsets[batch]*pairSize); err != nil {
			job.Fail(fmt.Errorf("reading spilled counts: %w", err))
		}
		c.runs, rest = append(c.runs, run), rest[len(run):]
	}
}
