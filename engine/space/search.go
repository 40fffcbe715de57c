package space

// Every search for neighbours is exact: it gives what sorting all the float32
// cosines would. Each query keeps its best rows in a heap, and the worst of a
// full heap is its floor. A cheap pass rules out the rows that cannot reach the
// floor, and only the others get a cosine. That pass reads the quantised copy if
// there is one. If not, and there are many queries, it multiplies each row by
// them all at once.
//
// Queries go in batches, which share one reading of the rows. Threads take a
// batch each if there are enough, and otherwise share out the rows.

import (
	"bytes"
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	quantisedBatch = 384               // queries; their probes stay in L2
	floatBatch     = 64                // queries; so do their values, at 1,800 dimensions
	fewQueries     = 4                 // up to here, a product with all at once does not pay
	batchHits      = 1 << 18           // the most results that a batch of several queries holds
	scanSpan       = 32 * asm.TileRows // rows that a thread takes at a time
)

// A target is what one query looks for the neighbours of. If its unit vector is empty, it finds nothing.
type target struct {
	unit     []float32
	excluded []int              // rows
	rejects  func(row int) bool // further rows; may be nil
}

type hit struct {
	row    uint32
	cosine float32
}

// A scanner is one thread's search for a batch of targets.
type scanner struct {
	*Space
	filter  *filter
	targets []target
	best    []topk.Heap[hit] // for each target
	floors  []float32        // for each target

	probes asm.Probes
	masks  []uint64

	columns []float32 // the targets' values, a dimension at a time
	dots    []float32
	ids     []uint32
	values  []float32 // of a packed row
}

// A batch is some targets, and the scanners that look for them.
type batch struct {
	targets  []target
	scanners []*scanner
	hits     [][]hit // of each target, best first
	filter   filter  // of a lone query, here so that it is pooled
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// emptyTargets gives the batch n empty targets, which keep their buffers.
func (b *batch) emptyTargets(n int) []target {
	b.targets = offheap.Resize(b.targets, n)
	for i, t := range b.targets {
		b.targets[i] = target{unit: t.unit[:0], excluded: t.excluded[:0]}
	}
	return b.targets
}

// search finds the neighbours of n targets. It calls place in
// parallel to fill in each target, which starts empty, and then found for each
// in order, one at a time. The hits are best first, and live until found returns.
func (s *Space) search(ctx context.Context, n int, f *filter, threads int, place func(i int, t *target), found func(i int, hits []hit) error) error {
	size := floatBatch
	if s.rows.Tiles.Len() > 0 {
		size = quantisedBatch
	}
	size = max(1, min(size, batchHits/max(1, f.top)))
	count := (n + size - 1) / size
	run := func(b *batch, number, threads int) error {
		for i := range b.emptyTargets(min(size, n-number*size)) {
			place(number*size+i, &b.targets[i])
		}
		return b.scan(ctx, s, f, threads)
	}
	report := func(number int, b *batch) error {
		for i, hits := range b.hits {
			if err := found(number*size+i, hits); err != nil {
				return err
			}
		}
		return nil
	}
	if count >= 4*threads {
		return parallel.Ordered(ctx, threads, count, func(_, number int, b *batch) error { return run(b, number, 1) }, report)
	}
	b := batches.Get().(*batch)
	defer batches.Put(b)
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

// scan finds the batch's hits.
func (b *batch) scan(ctx context.Context, s *Space, f *filter, threads int) error {
	b.scanners = offheap.Resize(b.scanners, max(1, min(threads, f.rows/scanSpan)))
	for i := range b.scanners {
		if b.scanners[i] == nil {
			b.scanners[i] = new(scanner)
		}
		b.scanners[i].reset(s, f, b.targets)
	}
	rows := f.rows
	if !slices.ContainsFunc(b.targets, func(t target) bool { return len(t.unit) > 0 }) {
		rows = 0
	}
	err := b.scanRows(ctx, rows)
	b.hits = offheap.Resize(b.hits, len(b.targets))
	for i := range b.targets {
		best := &b.scanners[0].best[i]
		for _, other := range b.scanners[1:] {
			for _, h := range other.best[i].Sorted() {
				best.Offer(h)
			}
		}
		b.hits[i] = best.Sorted()
	}
	return err
}

// scanRows shares out the first rows among the scanners. A lone scanner needs no allocation.
func (b *batch) scanRows(ctx context.Context, rows int) error {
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

func (c *scanner) reset(s *Space, f *filter, targets []target) {
	c.Space, c.filter, c.targets = s, f, targets
	c.best = offheap.Resize(c.best, len(targets))
	c.floors = offheap.Resize(c.floors, len(targets))
	c.masks = offheap.Resize(c.masks, len(targets))
	for i, t := range targets {
		c.best[i].Reset(f.top, s.compare)
		c.floors[i] = f.floor
		if len(t.unit) == 0 {
			c.floors[i] = 2 // out of reach
		}
	}
	switch {
	case s.rows.Tiles.Len() > 0:
		c.probes.Reset(s.Dims())
		for i, t := range targets {
			if len(t.unit) == 0 {
				t.unit = make([]float32, s.Dims())
			}
			c.probes.Add(t.unit)
			c.probes.SetFloor(i, c.floors[i])
		}
	case len(targets) > fewQueries:
		c.dots = offheap.Resize(c.dots, (len(targets)+15)&^15)
		c.columns = offheap.Resize(c.columns, s.Dims()*len(c.dots))
		clear(c.columns)
		for i, t := range targets {
			for dim, x := range t.unit {
				c.columns[dim*len(c.dots)+i] = x
			}
		}
	}
}

// scan searches the rows [lo, hi), where lo is the first of a tile.
func (c *scanner) scan(lo, hi int) {
	for first := lo; first < hi; first += asm.TileRows {
		switch allowed := c.filter.allowedFrom(first); {
		case allowed == 0:
		case c.rows.Tiles.Len() > 0:
			c.scanTile(first, allowed)
		default:
			for ; allowed != 0; allowed &= allowed - 1 {
				c.scanRow(first + bits.TrailingZeros64(allowed))
			}
		}
	}
}

func (c *scanner) scanTile(first int, allowed uint64) {
	c.probes.Prefilter(c.masks, c.rows.Tile(first))
	for i, mask := range c.masks {
		mask &= allowed
		if mask == 0 {
			continue
		}
		for ; mask != 0; mask &= mask - 1 {
			id := first + bits.TrailingZeros64(mask)
			c.try(i, id, c.rows.At(id), c.norm(id))
		}
		c.probes.SetFloor(i, c.floors[i])
	}
}

func (c *scanner) scanRow(id int) {
	r := c.rows.At(id).Floats(&c.values)
	norm := c.norm(id)
	if len(c.targets) <= fewQueries {
		for i := range c.targets {
			c.try(i, id, r, norm)
		}
		return
	}
	c.ids = offheap.Resize(c.ids, len(r.Values))
	if r.Positions == nil {
		for dim := range c.ids {
			c.ids[dim] = uint32(dim)
		}
	}
	for k, dim := range r.Positions {
		c.ids[k] = uint32(dim)
	}
	clear(c.dots)
	asm.AddRows(c.dots, c.columns, len(c.dots), c.ids, r.Values)
	margin := 2 * asm.CosineError(c.Dims())
	for i, floor := range c.floors {
		if c.dots[i] >= (floor-margin)*norm {
			c.try(i, id, r, norm)
		}
	}
}

// try offers a row to target i.
func (c *scanner) try(i, id int, r spacefile.Row, norm float32) {
	t := &c.targets[i]
	if norm == 0 || len(t.unit) == 0 {
		return
	}
	if cosine := r.Cosine(t.unit, norm); cosine >= c.floors[i] && !c.excludes(t, id) {
		c.best[i].Offer(hit{uint32(id), cosine})
		if worst, full := c.best[i].Worst(); full {
			c.floors[i] = worst.cosine
		}
	}
}

func (c *scanner) excludes(t *target, row int) bool {
	return slices.Contains(t.excluded, row) || c.filter.noForms && c.isFormOf(t, row) || t.rejects != nil && t.rejects(row)
}
