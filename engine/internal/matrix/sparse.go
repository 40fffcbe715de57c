package matrix

import (
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A Sparse matrix is a list of row blocks, tiled for short stripes. The tiles lie in a spill buffer.
type Sparse struct {
	Cols int
	Cuts []int // block b is the rows [Cuts[b], Cuts[b+1]); every multiple of ShortStripe is a cut
	// Scales is the weight that a level stands for, in each row.
	Scales []float32

	layers, depth int // that it has, and that it uses
	spill         *SpillBuffer
	tiles         [][]Ref // by block, and then as in a Block
}

// NewSparse returns a matrix whose blocks are yet to be set.
func NewSparse(spill *SpillBuffer, cuts []int, cols, layers int) *Sparse {
	s := &Sparse{cols, cuts, make([]float32, cuts[len(cuts)-1]), layers, layers, spill, make([][]Ref, len(cuts)-1)}
	for block := range s.tiles {
		s.tiles[block] = make([]Ref, layers*shortStripes(cols))
	}
	return s
}

func shortStripes(n int) int { return Shape{Rows: n, Stripe: ShortStripe}.stripes() }

// Rows returns the number of rows.
func (s *Sparse) Rows() int { return s.Cuts[len(s.Cuts)-1] }

// Head returns a view of the first blocks of s.
func (s Sparse) Head(blocks int) *Sparse {
	s.Cuts = s.Cuts[:blocks+1]
	s.tiles = s.tiles[:blocks]
	s.Scales = s.Scales[:s.Rows()]
	return &s
}

// Heaviest returns a view of the first layers of s.
func (s Sparse) Heaviest(layers int) *Sparse {
	s.depth = layers
	return &s
}

// SetBlock stores a copy of b. Goroutines may set different blocks at once.
func (s *Sparse) SetBlock(block int, b *Block) (err error) {
	copy(s.Scales[s.Cuts[block]:], b.scales)
	for i, tile := range b.tiles {
		if len(tile) > b.rows && err == nil {
			s.tiles[block][i], err = s.spill.Put(tile)
		}
	}
	return err
}

// MulBlock sets dst, which has a block's rows, to the block's product with p. It needs all layers.
// scratch is the calling goroutine's own.
func (s *Sparse) MulBlock(dst Dense, block int, p Packed, scratch *[]uint32) error {
	tiles, err := s.spill.Get(scratch, s.tiles[block]...)
	if err != nil {
		return err
	}
	b := Block{layers: s.layers, tiles: tiles, scales: s.Scales[s.Cuts[block]:]}
	b.Mul(dst, p)
	return nil
}

// Mul sets dst to s·p + keep × dst.
func (s *Sparse) Mul(ctx context.Context, threads int, dst Dense, keep float32, p Packed) error {
	scratch := make([][]uint32, threads)
	across := dst.Stride() / asm.PanelDims
	return parallel.For(ctx, threads, len(s.tiles)*across, func(worker, task int) error {
		block, first := task/across, task%across
		rows := dst.Slice(s.Cuts[block], s.Cuts[block+1])
		for i := range rows.Rows {
			scaleOrClear(rows.Wide(i)[first*asm.PanelDims:][:asm.PanelDims], keep)
		}
		for stripe := range p.stripes() {
			tiles, err := s.spill.Get(&scratch[worker], s.tiles[block][stripe*s.layers:][:s.depth]...)
			if err != nil {
				return err
			}
			for panel := first; panel < p.panels(); panel += across { // one for each digit
				mulTiles(rows, tiles, s.Scales[s.Cuts[block]:], p, stripe, panel)
			}
		}
		return nil
	})
}

// MulFloats is [Sparse.Mul] by d itself, with each row times its scale if there are any. A packed product
// pays for each row in each panel, so where a tile's rows have an entry or two, this is quicker.
func (s *Sparse) MulFloats(ctx context.Context, threads int, dst Dense, keep float32, d Dense, scales []float32) error {
	scratch := make([][]uint32, threads)
	return parallel.For(ctx, threads, len(s.tiles), func(worker, block int) error {
		rows := dst.Slice(s.Cuts[block], s.Cuts[block+1])
		scaleOrClear(rows.Data, keep)
		for stripe := range shortStripes(s.Cols) {
			tiles, err := s.spill.Get(&scratch[worker], s.tiles[block][stripe*s.layers:][:s.depth]...)
			if err != nil {
				return err
			}
			for _, tile := range tiles {
				addTile(rows, s.Scales[s.Cuts[block]:], tile, stripe, d, scales)
			}
		}
		return nil
	})
}

// addTile adds to dst the product of one of a stripe's tiles and d.
func addTile(dst Dense, tileScales []float32, tile []uint32, stripe int, d Dense, scales []float32) {
	var columns []uint32
	var weights []float32
	start := uint32(0)
	for row, end := range tile[:min(dst.Rows, len(tile))] {
		columns, weights = columns[:0], weights[:0]
		for _, entry := range tile[dst.Rows:][start:end] {
			column, level := asm.UnpackEntry(entry)
			if level == 0 { // padding
				continue
			}
			column = uint32(stripe*ShortStripe) + column%ShortStripe
			weight := float32(level) * tileScales[row]
			if scales != nil {
				weight *= scales[column]
			}
			columns = append(columns, column)
			weights = append(weights, weight)
		}
		asm.AddRows(dst.Wide(row), d.Data, d.Stride(), columns, weights)
		start = end
	}
}

// scaleOrClear multiplies values by a factor. If that is 0, they may be anything, even NaN.
func scaleOrClear(values []float32, factor float32) {
	if factor == 0 {
		clear(values)
	} else {
		asm.Mix(values, factor, values, 0)
	}
}
