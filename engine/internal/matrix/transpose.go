package matrix

// The transpose of a sparse matrix is never held. A patch of it, where one stripe
// of the rows meets one of the columns, is made, multiplied and dropped.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// MulTransposed sets dst to the product of the transposed levels of s and f, which must carry the scales of s.
// Each of its stripes must start a block of s.
func (s *Sparse) MulTransposed(ctx context.Context, threads int, dst Dense, f Factor) error {
	height, parts := f.shape()
	ones := slices.Repeat([]float32{1}, min(s.Cols, ShortStripe))
	patches := make([]patch, min(threads, s.stripes()))
	defer func() {
		for i := range patches {
			patches[i].arena.Recycle(s.spill.opts)
		}
	}()
	threadsEach := (threads + s.stripes() - 1) / s.stripes()
	return parallel.For(ctx, threads, s.stripes(), func(worker, across int) error {
		rows := dst.Slice(across*ShortStripe, min(s.Cols, (across+1)*ShortStripe))
		clear(rows.Data)
		p := &patches[worker]
		for down := 0; down*height < s.Rows(); down++ {
			if err := p.load(s, down*height, (down+1)*height, across); err != nil {
				return err
			}
			tiles := [][]uint32{p.transpose(rows.Rows, s.spill.opts)}
			err := parallel.Spans(ctx, threadsEach, parts, 1, func(_, part, _ int) { f.add(rows, tiles, ones, down, part) })
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// A patch is the rows that some blocks have in one stripe, and room for their transpose.
type patch struct {
	rows        []patchRow
	loaded, out []uint32
	arena       offheap.Arena // holds out
}

// A patchRow is one layer of a row.
type patchRow struct {
	entries []uint32
	number  uint32
}

// load takes the blocks whose rows lie in [lo, hi).
func (p *patch) load(s *Sparse, lo, hi, stripe int) error {
	first, _ := slices.BinarySearch(s.Cuts, lo)
	var refs []Ref
	for block := first; s.Cuts[block] < min(hi, s.Rows()); block++ {
		refs = s.appendLayers(refs, block, stripe)
	}
	tiles, err := s.spill.Get(&p.loaded, refs...)
	p.rows = p.rows[:0]
	for i, tile := range tiles {
		block := first + i/s.layers
		rows := min(len(tile), s.Cuts[block+1]-s.Cuts[block])
		start := uint32(0)
		for row, end := range tile[:rows] {
			if end > start {
				p.rows = append(p.rows, patchRow{tile[rows:][start:end], uint32(s.Cuts[block] + row)})
			}
			start = end
		}
	}
	return err
}

// transpose returns one tile with a row for each of so many columns, by a counting sort.
func (p *patch) transpose(columns int, opts job.Options) []uint32 {
	var next [ShortStripe]uint32 // each column's count, and then where its next entry goes
	for _, row := range p.rows {
		for _, e := range row.entries {
			column, _ := asm.UnpackEntry(e)
			next[column%ShortStripe]++
		}
	}
	size := columns
	for _, n := range next[:columns] {
		size += inGroups(int(n))
	}
	if size > len(p.out) {
		p.arena.Recycle(opts)
		p.out = offheap.Reuse[uint32](&p.arena, size+size/4)
	}
	tile := p.out[:size]
	clear(tile) // zeros pad the rows, and writing them brings the tile into the cache
	end := 0
	for column, n := range next[:columns] {
		next[column] = uint32(columns + end)
		end += inGroups(int(n))
		tile[column] = uint32(end)
	}
	for _, row := range p.rows {
		row.scatter(tile, &next)
	}
	return tile
}

// scatter moves each entry to its column's next place, with the row in place of that column.
//
//go:noinline
func (r patchRow) scatter(out []uint32, next *[ShortStripe]uint32) {
	for _, e := range r.entries {
		column, level := asm.UnpackEntry(e)
		place := next[column%ShortStripe]
		next[column%ShortStripe] = place + 1
		out[place] = asm.PackEntry(r.number, level)
	}
}
