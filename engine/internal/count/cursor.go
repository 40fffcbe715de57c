package count

import (
	"cmp"
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A Cursor reads rows from a table. It serves one goroutine.
type Cursor struct {
	table    *Table
	spilling bool // it reads the stretch alone, which is not the last
	arena    offheap.Arena
	tally    *asm.Tally
	runs     [][]pair // the rest of the batch, from each spilled stretch
	buffer   []pair
}

// A count that does not fit a pair takes several.
type pair = asm.Pair

// Read counts the rows [lo, hi), which are whole batches, and gives each to f, which must drain it.
// A row that the plan does not want is empty.
func (c *Cursor) Read(ctx context.Context, lo, hi int, f func(row int, counts *asm.Tally)) error {
	t := c.table
	c.prepare()
	for batch, _ := slices.BinarySearch(t.Batches, lo); t.Batches[batch] < hi; batch++ {
		if err := cmp.Or(ctx.Err(), c.readSpilled(batch)); err != nil {
			return err
		}
		ahead := t.stretch.positions(t.Batches[batch], t.Batches[batch+1])
		for row := t.Batches[batch]; row < t.Batches[batch+1]; row++ {
			n := len(t.stretch.positions(row, row+1))
			c.count(row, ahead, n)
			f(row, c.tally)
			ahead = ahead[n:]
		}
	}
	return nil
}

func (c *Cursor) prepare() {
	if c.tally == nil {
		w := c.table.window
		c.tally = w.NewTally(offheap.Alloc[uint32](&c.arena, w.Room()), offheap.Alloc[uint32](&c.arena, w.Room()))
	}
}

// count tallies a row, which occurs at the first n positions. Those after are prefetched.
func (c *Cursor) count(row int, positions []uint32, n int) {
	t := c.table
	wanted := t.wants(row)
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
		c.tally.AddWindows(t.stretch.stream, positions, n)
	}
}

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
func (t *Table) Cursors(n int) ([]*Cursor, func()) {
	cursors := make([]*Cursor, n)
	for i := range cursors {
		cursors[i] = &Cursor{table: t}
	}
	return cursors, func() {
		for _, c := range cursors {
			c.arena.Free()
		}
	}
}
