package count

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A Cursor reads rows from a table. It serves one goroutine.
type Cursor struct {
	table *Table
	arena offheap.Arena
	tally *asm.Tally
	slab  *slab      // that it holds
	batch int        // that rests are of, or -1
	rests [][]uint32 // what is left of the batch in each run

	// These are on their way between a run and the tally.
	pairs   [256]pair
	windows windowBuffer
}

// Read counts the rows [lo, hi), which are whole batches, and gives each to f, which must drain it.
// A row that the plan does not want is empty.
func (c *Cursor) Read(ctx context.Context, lo, hi int, f func(row int, counts *asm.Tally)) error {
	t := c.table
	c.prepare()
	for batch, _ := slices.BinarySearch(t.Batches, lo); t.Batches[batch] < hi; batch++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		ahead := t.positions(t.Batches[batch], t.Batches[batch+1])
		for row := t.Batches[batch]; row < t.Batches[batch+1]; row++ {
			n := len(t.positions(row, row+1))
			if t.wants(row) {
				c.count(batch, row, ahead, n)
			}
			f(row, c.tally)
			ahead = ahead[n:]
		}
	}
	return nil
}

// prepare readies c for any batch.
func (c *Cursor) prepare() {
	c.batch = -1
	if c.tally == nil {
		w := c.table.window
		c.tally = w.NewTally(offheap.Alloc[uint32](&c.arena, w.Room()), offheap.Alloc[uint32](&c.arena, w.Room()))
		if t := c.table; t.saving || t.merger != nil {
			c.windows = newWindowBuffer(t.plan.reach())
		}
	}
}

// count tallies a row, which occurs at the first n positions. Those after are prefetched.
func (c *Cursor) count(batch, row int, positions []uint32, n int) {
	t := c.table
	// The order of a row must not depend on the runs. A row that one of them scans is scanned at the end too.
	if t.saving {
		c.tally.Start(t.windows(n))
	} else {
		c.tally.Start(t.plan.Counts[row])
	}
	if t.merger != nil {
		c.addRuns(batch, row)
	}
	if n > MinHeavy && t.stretch.heavy[row] != nil {
		c.tally.AddPairs(t.stretch.heavy[row])
	} else if n > 0 {
		c.tally.AddWindows(t.stretch.stream, positions, n)
	}
}

// Readers returns how many workers should read the table, if each needs so many bytes beside its cursor.
func (t *Table) Readers(bytes int) int {
	if t.merger != nil {
		return t.opts.DiskWorkers(bytes + t.cursorSize())
	}
	return t.opts.WorkersWith(bytes + t.cursorSize())
}

func (t *Table) cursorSize() int {
	const batchSize = 4 << 20 // in runs, as a rule
	return 16*t.window.Room() + batchSize
}

// Cursors returns a cursor for each of n workers, and a function that frees them.
// A cursor takes no memory until it is used.
func (t *Table) Cursors(n int) ([]*Cursor, func()) {
	cursors := make([]*Cursor, n)
	for i := range cursors {
		cursors[i] = &Cursor{table: t}
	}
	merger := t.merger
	return cursors, func() {
		for _, c := range cursors {
			c.arena.Free()
			merger.release(c.slab)
		}
	}
}
