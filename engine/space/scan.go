package space

// Every search for neighbours is exact: it gives what sorting all the float32
// cosines would. Each query keeps its best rows in a heap, and the worst of a
// full heap is its floor. A cheap pass rules out the rows that cannot reach the
// floor, and only the others get a cosine. That pass reads the narrow copy if
// there is one. If not, and there are many queries, it multiplies each row by
// them all at once.
//
// Queries go in blocks, which share one reading of the rows. Threads take a
// block each if there are enough, and otherwise share out the rows.

import (
	"bytes"
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	narrowBlock = 384               // queries; their probes stay in L2
	wideBlock   = 64                // queries; so do their values, at 1,800 dimensions
	fewQueries  = 4                 // up to here, a product with all at once does not pay
	blockHits   = 1 << 18           // the most results that a block of several queries holds
	scanSpan    = 32 * asm.TileRows // rows that a thread takes at a time
)

// A goal is one query. If its unit vector is empty, it finds nothing.
type goal struct {
	unit     []float32
	excluded []int // rows
}

type hit struct {
	row    uint32
	cosine float32
}

// A scanner is one thread's search for a block of goals.
type scanner struct {
	*Space
	filter *filter
	goals  []goal
	best   [][]hit   // for each goal, a heap with the worst first
	floors []float32 // for each goal

	probes asm.Probes
	masks  []uint64

	columns []float32 // the goals' values, a dimension at a time
	dots    []float32
	ids     []uint32
}

// A block is some goals, and the scanners that look for them.
type block struct {
	goals    []goal
	scanners []*scanner
	filter   filter // of a lone query, here so that it is pooled
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// emptyGoals gives the block n empty goals, which keep their buffers.
func (b *block) emptyGoals(n int) []goal {
	b.goals = resized(b.goals, n)
	for i, g := range b.goals {
		b.goals[i] = goal{g.unit[:0], g.excluded[:0]}
	}
	return b.goals
}

// resized returns s with length n, keeping the buffers that its elements had.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// search finds the neighbours of n goals, inside s.file.Use. It calls aim in
// parallel to fill in each goal, which starts empty, and then found for each
// in order, one at a time. The hits are best first, and live until found returns.
func (s *Space) search(ctx context.Context, n int, f *filter, threads int, aim func(i int, g *goal), found func(i int, hits []hit) error) error {
	size := wideBlock
	if s.narrow.Len() > 0 {
		size = narrowBlock
	}
	size = max(1, min(size, blockHits/max(1, f.top)))
	count := (n + size - 1) / size
	run := func(b *block, number, threads int) error {
		for i := range b.emptyGoals(min(size, n-number*size)) {
			aim(number*size+i, &b.goals[i])
		}
		return b.scan(ctx, s, f, threads)
	}
	report := func(number int, b *block) error {
		for i, hits := range b.scanners[0].best {
			if err := found(number*size+i, hits); err != nil {
				return err
			}
		}
		return nil
	}
	if count >= 4*threads {
		return parallel.Ordered(ctx, threads, count, func(_, number int, b *block) error { return run(b, number, 1) }, report)
	}
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	for number := range count {
		if err := run(b, number, threads); err != nil {
			return err
		}
		if err := report(number, b); err != nil {
			return err
		}
	}
	return nil
}

// scan leaves each goal's sorted hits with the first scanner.
func (b *block) scan(ctx context.Context, s *Space, f *filter, threads int) error {
	b.scanners = resized(b.scanners, max(1, min(threads, f.rows/scanSpan)))
	for i := range b.scanners {
		if b.scanners[i] == nil {
			b.scanners[i] = new(scanner)
		}
		b.scanners[i].reset(s, f, b.goals)
	}
	rows := f.rows
	if !slices.ContainsFunc(b.goals, func(g goal) bool { return len(g.unit) > 0 }) {
		rows = 0
	}
	err := b.scanRows(ctx, rows)
	first := b.scanners[0]
	for i := range b.goals {
		for _, other := range b.scanners[1:] {
			for _, h := range other.best[i] {
				first.keep(i, h)
			}
		}
		slices.SortFunc(first.best[i], s.compareHits)
	}
	return err
}

// scanRows shares out the first rows among the scanners. A lone scanner needs no allocation.
func (b *block) scanRows(ctx context.Context, rows int) error {
	if len(b.scanners) > 1 {
		return parallel.Spans(ctx, len(b.scanners), rows, scanSpan, func(worker, lo, hi int) { b.scanners[worker].scan(lo, hi) })
	}
	for lo := 0; lo < rows; lo += scanSpan {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.scanners[0].scan(lo, min(rows, lo+scanSpan))
	}
	return nil
}

// compareHits orders hits by falling cosine, and then by their words' bytes.
func (s *Space) compareHits(a, b hit) int {
	if a.cosine != b.cosine {
		return cmp.Compare(b.cosine, a.cosine)
	}
	return bytes.Compare(s.words.Bytes(a.row), s.words.Bytes(b.row))
}

func (c *scanner) reset(s *Space, f *filter, goals []goal) {
	c.Space, c.filter, c.goals = s, f, goals
	c.best, c.floors, c.masks = resized(c.best, len(goals)), resized(c.floors, len(goals)), resized(c.masks, len(goals))
	for i, g := range goals {
		if c.best[i], c.floors[i] = c.best[i][:0], f.floor; len(g.unit) == 0 {
			c.floors[i] = 2 // out of reach
		}
	}
	switch {
	case s.narrow.Len() > 0:
		c.probes.Reset(s.Dims())
		for i, g := range goals {
			if len(g.unit) == 0 {
				g.unit = make([]float32, s.Dims())
			}
			c.probes.Add(g.unit)
			c.probes.SetFloor(i, c.floors[i])
		}
	case len(goals) > fewQueries:
		c.dots = resized(c.dots, (len(goals)+15)&^15)
		c.columns = resized(c.columns, s.Dims()*len(c.dots))
		clear(c.columns)
		for i, g := range goals {
			for dim, x := range g.unit {
				c.columns[dim*len(c.dots)+i] = x
			}
		}
	}
}

// scan searches the rows [lo, hi), where lo is the first of a tile.
func (c *scanner) scan(lo, hi int) {
	tileWords := asm.TileRows * asm.QuantisedWords(c.Dims())
	for first := lo; first < hi; first += asm.TileRows {
		switch allowed := c.filter.allowedFrom(first); {
		case allowed == 0:
		case c.narrow.Len() > 0:
			at := first / asm.TileRows * tileWords
			c.scanTile(first, allowed, c.narrow.Slice(at, at+tileWords))
		default:
			for ; allowed != 0; allowed &= allowed - 1 {
				c.scanRow(first + bits.TrailingZeros64(allowed))
			}
		}
	}
}

func (c *scanner) scanTile(first int, allowed uint64, tile []uint32) {
	c.probes.Prefilter(c.masks, tile)
	for i, mask := range c.masks {
		if mask &= allowed; mask == 0 {
			continue
		}
		for ; mask != 0; mask &= mask - 1 {
			id := first + bits.TrailingZeros64(mask)
			c.try(i, id, c.row(id), c.norms.At(id))
		}
		c.probes.SetFloor(i, c.floors[i])
	}
}

func (c *scanner) scanRow(id int) {
	r, norm := c.row(id), c.norms.At(id)
	if len(c.goals) <= fewQueries {
		for i := range c.goals {
			c.try(i, id, r, norm)
		}
		return
	}
	c.ids = resized(c.ids, len(r.values))
	if r.positions == nil {
		for dim := range c.ids {
			c.ids[dim] = uint32(dim)
		}
	}
	for k, dim := range r.positions {
		c.ids[k] = uint32(dim)
	}
	clear(c.dots)
	asm.AddRows(c.dots, c.columns, len(c.dots), c.ids, r.values)
	margin := 2 * asm.CosineError(c.Dims())
	for i, floor := range c.floors {
		if c.dots[i] >= (floor-margin)*norm {
			c.try(i, id, r, norm)
		}
	}
}

// try offers a row to goal i.
func (c *scanner) try(i, id int, r row, norm float32) {
	g := &c.goals[i]
	if norm == 0 || len(g.unit) == 0 {
		return
	}
	if cosine := r.cosine(g.unit, norm); cosine >= c.floors[i] && !slices.Contains(g.excluded, id) {
		c.keep(i, hit{uint32(id), cosine})
	}
}

// keep adds h to goal i's hits, if it is among the best.
func (c *scanner) keep(i int, h hit) {
	heap := c.best[i]
	switch {
	case len(heap) < c.filter.top:
		heap = append(heap, h)
		if c.best[i] = heap; len(heap) < c.filter.top {
			return
		}
		slices.SortFunc(heap, func(a, b hit) int { return c.compareHits(b, a) }) // worst first is a heap
	case c.compareHits(h, heap[0]) < 0:
		at := 0
		for child := 1; child < len(heap); child = 2*at + 1 {
			if child+1 < len(heap) && c.compareHits(heap[child+1], heap[child]) > 0 {
				child++
			}
			if c.compareHits(heap[child], h) < 0 {
				break
			}
			heap[at], at = heap[child], child
		}
		heap[at] = h
	}
	c.floors[i] = heap[0].cosine
}
