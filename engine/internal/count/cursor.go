package count

import (
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A Cursor reads rows from a table. It serves one goroutine, under a [fault.Guard].
type Cursor struct {
	table    *Table
	spill    *spill // the part of the table that it reads beside the stretch, or nil
	arena    offheap.Arena
	tally    *asm.Tally
	spilling bool // the stretch is not the last

	row    int
	ahead  []uint32 // the positions of the rest of the batch
	runs   [][]pair // the rest of the batch, from each spilled stretch
	buffer []pair
}

// A count that does not fit a pair takes several.
type pair = asm.Pair

// Seek moves to the first row of a batch.
func (c *Cursor) Seek(batch int) {
	t := c.table
	c.prepare()
	c.row = t.Batches[batch]
	c.readSpilled(batch)
	c.ahead = t.stretch.positions(c.row, t.Batches[batch+1])
}

func (c *Cursor) prepare() {
	if w := c.table.window; c.tally == nil {
		c.tally = w.NewTally(offheap.Alloc[uint32](&c.arena, w.Room()), offheap.Alloc[uint32](&c.arena, w.Room()))
	}
}

// Next returns the next row of the batch, which is empty if the plan does not
// want it. The caller may change the slices, which live until the next call.
func (c *Cursor) Next() (contexts []uint32, counts []uint64) { return c.NextTally().Drain() }

// NextTally is Next for a caller that drains the row itself.
func (c *Cursor) NextTally() *asm.Tally {
	t, row := c.table, c.row
	ahead, n, wanted := c.ahead, len(t.stretch.positions(row, row+1)), t.wants(row)
	c.row, c.ahead = row+1, ahead[n:]
	// The order of a row must not depend on the stretches. A row that one of them scans is scanned at the end too.
	if c.spilling && wanted {
		c.tally.Start(uint64(n))
	} else if wanted {
		c.tally.Start(t.plan.Counts[row])
	}
	for i, run := range c.runs {
		size := run[0].Weight
		c.tally.AddPairs(run[1 : 1+size])
		c.runs[i] = run[1+size:]
	}
	switch {
	case !wanted:
	case n > MinHeavy && t.stretch.heavy[row] != nil:
		c.tally.AddPairs(t.stretch.heavy[row])
	default:
		c.tally.AddWindows(t.stretch.stream, ahead, n)
	}
	return c.tally
}

func appendPairs(dst []pair, contexts []uint32, counts []uint64) []pair {
	dst = slices.Grow(dst, len(contexts))
	for i, count := range counts {
		for ; count > asm.MaxWeight; count -= asm.MaxWeight {
			dst = append(dst, pair{Context: contexts[i], Weight: asm.MaxWeight})
		}
		dst = append(dst, pair{Context: contexts[i], Weight: uint32(count)})
	}
	return dst
}

// Readers returns how many workers should read the table, if each needs so many bytes beside its cursor.
func (t *Table) Readers(bytes int) int {
	if t.spill != nil {
		return t.opts.DiskWorkers(bytes + t.cursorSize())
	}
	return t.opts.WorkersWith(bytes + t.cursorSize())
}

func (t *Table) cursorSize() int {
	const batchSize = 4 << 20 // spilled, as a rule
	return 16*t.window.Room() + batchSize
}

// Cursors returns a cursor for each of n workers, and a function that frees them.
// A cursor takes no memory until it is used.
func (t *Table) Cursors(n int) ([]*Cursor, func()) { return t.cursors(n, t.spill) }

func (t *Table) cursors(n int, spill *spill) ([]*Cursor, func()) {
	cursors := make([]*Cursor, n)
	for i := range cursors {
		cursors[i] = &Cursor{table: t, spill: spill}
	}
	return cursors, func() {
		for _, c := range cursors {
			c.arena.Free()
		}
	}
}
