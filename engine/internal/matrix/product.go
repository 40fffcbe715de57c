package matrix

import (
	"context"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Factor is the dense side of a product: a [Packed] matrix, or [Floats].
type Factor interface {
	// shape says how its rows are cut into stripes, and into how many parts its columns are.
	shape() (stripe, parts int)
	// add adds to dst the product of a stripe's tiles, whose rows have scales, and a part of that stripe.
	add(dst Dense, tiles [][]uint32, scales []float32, stripe, part int)
}

// Mul sets dst to s·f + keep × dst. The stripes of f must be short.
func (s *Sparse) Mul(ctx context.Context, threads int, dst Dense, keep float32, f Factor) error {
	if floats, ok := f.(Floats); ok {
		return s.mulFloats(ctx, threads, dst, keep, floats)
	}
	scratch := make([][]uint32, threads)
	return parallel.For(ctx, threads, len(s.tiles), func(worker, block int) error {
		return s.MulBlock(dst.Slice(s.Cuts[block], s.Cuts[block+1]), keep, block, f, &scratch[worker])
	})
}

// mulFloats takes one stripe at a time through all the blocks, so that its rows are fetched from memory only once.
func (s *Sparse) mulFloats(ctx context.Context, threads int, dst Dense, keep float32, f Floats) (err error) {
	scratch := make([][]uint32, threads)
	for stripe := 0; stripe < s.stripes() && err == nil; stripe++ {
		err = parallel.For(ctx, threads, len(s.tiles), func(worker, block int) error {
			rows := dst.Slice(s.Cuts[block], s.Cuts[block+1])
			if stripe == 0 {
				rows.scale(keep)
			}
			tiles, err := s.spill.Get(&scratch[worker], s.appendLayers(nil, block, stripe)...)
			f.add(rows, slices.DeleteFunc(tiles, func(tile []uint32) bool { return len(tile) == 0 }), s.Scales[s.Cuts[block]:], stripe, 0)
			return err
		})
	}
	return err
}

// MulBlock is [Sparse.Mul] for the rows of one block. scratch is the calling goroutine's own.
func (s *Sparse) MulBlock(dst Dense, keep float32, block int, f Factor, scratch *[]uint32) error {
	tiles, err := s.spill.Get(scratch, s.Tiles(block)...)
	if err != nil {
		return err
	}
	b := Block{stripes: s.stripes(), tiles: tiles, scales: s.Scales[s.Cuts[block]:]}
	b.Mul(dst, keep, f)
	return nil
}

// Mul sets dst, which has b's rows, to b·f + keep × dst. If keep is 0, dst may hold anything.
func (b *Block) Mul(dst Dense, keep float32, f Factor) {
	dst.scale(keep)
	_, parts := f.shape()
	var layers [][]uint32
	for part := range parts {
		for stripe := range b.stripes {
			layers = layers[:0]
			for i := stripe; i < len(b.tiles); i += b.stripes {
				if len(b.tiles[i]) > dst.Rows {
					layers = append(layers, b.tiles[i])
				}
			}
			f.add(dst, layers, b.scales, stripe, part)
		}
	}
}

// A part of a packed matrix is the panels of all digits for 64 columns.
func (p Packed) shape() (stripe, parts int) { return p.Stripe, p.panels() / p.Digits }

func (p Packed) add(dst Dense, tiles [][]uint32, scales []float32, stripe, part int) {
	entries := 0
	for _, tile := range tiles {
		entries += len(tile) - dst.Rows
	}
	for panel := part; panel < p.panels(); panel += p.panels() / p.Digits {
		rows, steps := p.panel(stripe, panel)
		if p.Stripe <= ShortStripe && entries > p.Stripe/4 { // reading a panel in order is quicker than missing on it at random
			asm.Prefetch(rows, panelLines()[:p.height(stripe)])
		}
		for _, tile := range tiles {
			asm.Accumulate(dst.Data[part*asm.PanelDims:], dst.Stride(), tile[dst.Rows:], tile[:dst.Rows], scales, rows, (*[asm.PanelDims]float32)(p.Steps[steps:]))
		}
	}
}

var panelLines = sync.OnceValue(func() []uint32 { return vocab.Sequence(ShortStripe) })

// Floats is a matrix that is not packed, with each row times its scale if there are any. A packed
// product pays for each row in each panel, so where a tile's rows have an entry or two, this is quicker.
type Floats struct {
	Dense
	Scales []float32
}

func (Floats) shape() (stripe, parts int) { return ShortStripe, 1 }

func (f Floats) add(dst Dense, tiles [][]uint32, scales []float32, _, _ int) {
	for _, tile := range tiles {
		start := uint32(0)
		for row, end := range tile[:dst.Rows] {
			for _, entry := range tile[dst.Rows:][start:end] {
				if column, level := asm.UnpackEntry(entry); level > 0 { // or else it is padding
					asm.Mix(dst.Wide(row), 1, f.Wide(int(column)), float32(level)*scales[row]*f.scale(column))
				}
			}
			start = end
		}
	}
}

func (f Floats) scale(row uint32) float32 {
	if f.Scales == nil {
		return 1
	}
	return f.Scales[row]
}
