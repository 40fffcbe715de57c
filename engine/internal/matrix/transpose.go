package matrix

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// transposedRows is the height of a transposed block: many tasks, yet each
// with enough entries to repay loading a panel.
const transposedRows = 1024

// Transpose returns the transpose of the levels of s, in another buffer. The
// scales of s are left for the dense side to carry. Each layer of each square of
// a stripe's size is a counting sort of its own.
func (s *Sparse) Transpose(ctx context.Context, threads int, spill *SpillBuffer) (*Sparse, error) {
	t := NewSparse(spill, Cuts(s.Cols, transposedRows), s.Rows(), s.depth)
	t.Scales = slices.Repeat([]float32{1}, s.Cols)
	scratch := make([][2][]uint32, threads)
	wide := shortStripes(s.Cols)
	squares := shortStripes(s.Rows()) * wide
	return t, parallel.For(ctx, threads, s.depth*squares, func(worker, task int) error {
		layer, down, across := task/squares, task%squares/wide, task%wide
		eachTile := func(f func(firstRow int, ends, entries []uint32)) error {
			for block, tiles := range s.tiles {
				if s.Cuts[block]/ShortStripe != down {
					continue
				}
				lists, err := s.spill.Get(&scratch[worker][0], tiles[across*s.layers+layer])
				if err != nil {
					return err
				}
				if len(lists[0]) > 0 {
					rows := s.Cuts[block+1] - s.Cuts[block]
					f(s.Cuts[block], lists[0][:rows], lists[0][rows:])
				}
			}
			return nil
		}

		var next [ShortStripe]uint32 // each column's count, and then where its next entry goes
		err := eachTile(func(_ int, _, entries []uint32) {
			for _, e := range entries {
				column, _ := asm.UnpackEntry(e)
				next[column%ShortStripe]++
			}
		})
		if err != nil {
			return err
		}
		tiles := slices.Collect(slices.Chunk(next[:min(ShortStripe, s.Cols-across*ShortStripe)], transposedRows))
		cuts := []int{0}
		for i, counts := range tiles {
			end := cuts[i]
			for _, n := range counts {
				end += 1 + inGroups(int(n))
			}
			cuts = append(cuts, end)
		}

		refs, err := spill.fill(cuts, &scratch[worker][1], func(out []uint32) error {
			for i, counts := range tiles {
				layOut(out, cuts[i], counts)
			}
			return eachTile(func(firstRow int, ends, entries []uint32) { scatter(out, &next, uint32(firstRow), ends, entries) })
		})
		for i, ref := range refs {
			t.tiles[across*ShortStripe/transposedRows+i][down*t.layers+layer] = ref
		}
		return err
	})
}

// Cuts returns the multiples of size below n, and then n.
func Cuts(n, size int) (cuts []int) {
	for at := 0; at < n; at += size {
		cuts = append(cuts, at)
	}
	return append(cuts, n)
}

// layOut starts a tile at out[at:]. It writes each row's end, clears its padding,
// and replaces its count by the place of its first entry.
func layOut(out []uint32, at int, counts []uint32) {
	entries := at + len(counts)
	start := entries
	for i, n := range counts {
		end := start + inGroups(int(n))
		out[at+i] = uint32(end - entries)
		clear(out[max(start, end-asm.EntryGroup):end])
		counts[i] = uint32(start)
		start = end
	}
}

// scatter moves each entry to its column's next place, with its row in place of
// that column. It finds a batch of places first, so that their cache misses overlap.
func scatter(out []uint32, next *[ShortStripe]uint32, row uint32, ends, entries []uint32) {
	var places [256]uint32
	start := uint32(0)
	for _, end := range ends {
		for batch := range slices.Chunk(entries[start:end], len(places)) {
			for i, e := range batch {
				column, _ := asm.UnpackEntry(e)
				places[uint8(i)] = next[column%ShortStripe]
				next[column%ShortStripe]++
			}
			asm.Prefetch(out, places[:len(batch)])
			for i, e := range batch {
				_, level := asm.UnpackEntry(e)
				out[places[uint8(i)]] = asm.PackEntry(row, level)
			}
		}
		row++
		start = end
	}
}
