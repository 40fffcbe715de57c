package matrix

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A Sparse matrix is a list of bands of short panels, whose tiles lie in a pile.
type Sparse struct {
	Cols int
	Cuts []int // band b is the rows [Cuts[b], Cuts[b+1]); every multiple of ShortPanel is a cut
	// Scales is the weight that a level stands for, in each row.
	Scales []float32

	layers, depth int // that it has, and that it uses
	pile          *Pile
	tiles         [][]Ref // by band, and then as in a Band
}

// NewSparse returns a matrix whose bands are yet to be set.
func NewSparse(pile *Pile, cuts []int, cols, layers int) *Sparse {
	s := &Sparse{cols, cuts, make([]float32, cuts[len(cuts)-1]), layers, layers, pile, make([][]Ref, len(cuts)-1)}
	for band := range s.tiles {
		s.tiles[band] = make([]Ref, layers*shortPanels(cols))
	}
	return s
}

func shortPanels(n int) int { return Shape{Rows: n, Panel: ShortPanel}.panels() }

// Rows returns the number of rows.
func (s *Sparse) Rows() int { return s.Cuts[len(s.Cuts)-1] }

// Head returns a view of the first bands of s.
func (s Sparse) Head(bands int) *Sparse {
	s.Cuts, s.tiles, s.Scales = s.Cuts[:bands+1], s.tiles[:bands], s.Scales[:s.Cuts[bands]]
	return &s
}

// Heaviest returns a view of the first layers of s.
func (s Sparse) Heaviest(layers int) *Sparse {
	s.depth = layers
	return &s
}

// SetBand stores a copy of b. Goroutines may set different bands at once.
func (s *Sparse) SetBand(band int, b *Band) {
	copy(s.Scales[s.Cuts[band]:], b.scales)
	for i, tile := range b.tiles {
		if len(tile) > b.rows {
			s.tiles[band][i] = s.pile.Put(tile)
		}
	}
}

// MulBand sets dst, which has a band's rows, to the band's product with p. It needs all layers.
// buffer is the calling goroutine's own.
func (s *Sparse) MulBand(dst Dense, band int, p Packed, buffer *[]uint32) {
	b := Band{layers: s.layers, tiles: s.pile.GetAll(s.tiles[band], buffer), scales: s.Scales[s.Cuts[band]:]}
	b.Mul(dst, p)
}

// Mul sets dst to s·p + keep × dst.
func (s *Sparse) Mul(ctx context.Context, threads int, dst Dense, keep float32, p Packed) error {
	buffers, parts := make([][]uint32, threads), dst.Stride()/asm.PanelDims
	return parallel.For(ctx, threads, len(s.tiles)*parts, func(worker, task int) error {
		band, part := task/parts, task%parts
		rows := dst.Slice(s.Cuts[band], s.Cuts[band+1])
		for i := range rows.Rows {
			values := rows.Data[i*rows.Stride()+part*asm.PanelDims:][:asm.PanelDims]
			if keep == 0 {
				clear(values)
			} else {
				asm.Mix(values, keep, values, 0)
			}
		}
		for panel := range p.panels() {
			tiles := s.pile.GetAll(s.tiles[band][panel*s.layers:][:s.depth], &buffers[worker])
			for slab := part; slab < p.slabs(); slab += parts {
				mulTiles(rows, tiles, s.Scales[s.Cuts[band]:], p, panel, slab)
			}
		}
		return nil
	})
}

// transposedRows is the height of a transposed band: many tasks, yet each
// with enough entries to repay loading a slab.
const transposedRows = 1024

// Transpose returns the transpose of the levels of s, in another pile. The
// scales of s are left for the dense side to carry. Each layer of each square of
// a panel's size is a counting sort of its own.
func (s *Sparse) Transpose(ctx context.Context, threads int, pile *Pile) (*Sparse, error) {
	var cuts []int
	for column := 0; column < s.Cols; column += transposedRows {
		cuts = append(cuts, column)
	}
	t := NewSparse(pile, append(cuts, s.Cols), s.Rows(), s.depth)
	t.Scales = slices.Repeat([]float32{1}, s.Cols)
	buffers, squares := make([][2][]uint32, threads), shortPanels(s.Rows())*shortPanels(s.Cols)
	return t, parallel.For(ctx, threads, s.depth*squares, func(worker, task int) error {
		layer, down, across := task/squares, task%squares/shortPanels(s.Cols), task%shortPanels(s.Cols)
		eachTile := func(f func(firstRow int, ends, entries []uint32)) {
			for band, tiles := range s.tiles {
				if rows := s.Cuts[band+1] - s.Cuts[band]; s.Cuts[band]/ShortPanel == down {
					if tile := s.pile.Get(tiles[across*s.layers+layer], &buffers[worker][0]); len(tile) > 0 {
						f(s.Cuts[band], tile[:rows], tile[rows:])
					}
				}
			}
		}
		var next [ShortPanel]uint32 // each column's count, and then where its next entry goes
		eachTile(func(_ int, _, entries []uint32) {
			for _, e := range entries {
				column, _ := asm.UnpackEntry(e)
				next[column%ShortPanel]++
			}
		})
		first, cuts := across*ShortPanel/transposedRows, []int{0} // of the tiles that this square gives
		columnsOf := func(tile int) []uint32 {
			return next[tile*transposedRows:][:t.Cuts[first+tile+1]-t.Cuts[first+tile]]
		}
		for tile := range min(ShortPanel/transposedRows, len(t.tiles)-first) {
			end := cuts[tile]
			for _, n := range columnsOf(tile) {
				end += 1 + inGroups(int(n))
			}
			cuts = append(cuts, end)
		}
		refs := pile.Fill(cuts, &buffers[worker][1], func(out []uint32) {
			for tile, at := range cuts[:len(cuts)-1] {
				columns, end := columnsOf(tile), 0
				entries := at + len(columns)
				for i, n := range columns {
					columns[i], end = uint32(entries+end), end+inGroups(int(n))
					out[at+i] = uint32(end)
					clear(out[max(int(columns[i]), entries+end-asm.EntryGroup) : entries+end])
				}
			}
			eachTile(func(firstRow int, ends, entries []uint32) { scatter(out, &next, uint32(firstRow), ends, entries) })
		})
		for tile, ref := range refs {
			t.tiles[first+tile][down*t.layers+layer] = ref
		}
		return nil
	})
}

// scatter moves each entry to its column's next place, with its row in place of
// that column. It finds a batch of places first, so that their cache misses overlap.
func scatter(out []uint32, next *[ShortPanel]uint32, row uint32, ends, entries []uint32) {
	var places [256]uint32
	start := uint32(0)
	for _, end := range ends {
		for batch := range slices.Chunk(entries[start:end], len(places)) {
			for i, e := range batch {
				column, _ := asm.UnpackEntry(e)
				places[uint8(i)] = next[column%ShortPanel]
				next[column%ShortPanel]++
			}
			asm.Prefetch(out, places[:len(batch)])
			for i, e := range batch {
				_, level := asm.UnpackEntry(e)
				out[places[uint8(i)]] = asm.PackEntry(row, level)
			}
		}
		row, start = row+1, end
	}
}
