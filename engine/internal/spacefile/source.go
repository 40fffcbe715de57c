package spacefile

import (
	"cmp"
	"slices"

	"github.com/lexspace/lexspace/asm"
)

// A Source makes vectors, a block of rows at a time. The zero value has none.
type Source struct {
	Cuts    []int // block b is the rows [Cuts[b], Cuts[b+1])
	Workers int
	// Fill gives add the vector of each row of a block, in order. No two calls with one worker overlap.
	Fill func(worker, block int, add func(vector []float32)) error

	load func(number int, b *block) // stands in for Fill, if the blocks are stored
}

// Then returns a source of the rows of s, which start at 0, and after them those of next.
func (s Source) Then(next Source) Source {
	blocks, cuts := len(s.Cuts)-1, slices.Clone(s.Cuts)
	for _, cut := range next.Cuts[1:] {
		cuts = append(cuts, s.Cuts[blocks]+cut-next.Cuts[0])
	}
	fill := func(worker, block int, add func([]float32)) error {
		if block < blocks {
			return s.Fill(worker, block, add)
		}
		return next.Fill(worker, block-blocks, add)
	}
	return Source{Cuts: cuts, Workers: min(cmp.Or(s.Workers, next.Workers), next.Workers), Fill: fill}
}

// A Table is the rows to write.
type Table struct {
	Words    []string
	Counts   []uint64
	Dims     int
	Quantise bool
	Rounded  int // with Quantise: how many of the last rows are stored only in that copy
	Source
}

// wholeRows returns how many of the first rows go in the section of rows.
func (t *Table) wholeRows() int {
	if t.Quantise {
		return len(t.Words) - t.Rounded
	}
	return len(t.Words)
}

// fill makes b a block of the source, whose first row is that of the table.
func (t *Table) fill(worker, number, first int, b *block) error {
	b.reset(t.Quantise)
	if t.load != nil {
		t.load(number, b)
		return nil
	}
	b.whole = t.wholeRows() - first
	if t.Quantise {
		rows := t.Cuts[number+1] - t.Cuts[number] // which are dense as a rule
		b.data = slices.Grow(b.data, 4*t.Dims*min(rows, max(b.whole, 0)))
		b.quantised = slices.Grow(b.quantised, rows*asm.QuantisedWords(t.Dims))
	}
	return t.Fill(worker, number, b.add)
}

// RowCost is about what making a row costs beside its occurrences, which cost 1 each.
const RowCost = 100

// cost is that of making rows with these counts.
func cost(counts []uint64) (work int64) {
	for _, n := range counts {
		work += int64(n) + RowCost
	}
	return work
}
