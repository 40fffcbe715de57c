package knn

import (
	"context"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	batchQueries = 384     // their probes stay in L2
	batchHits    = 1 << 18 // the most results that a batch of several queries holds
)

// An exactBatch is some queries that share a reading of the rows.
type exactBatch struct {
	queries []int
	units   []float32
	probes  asm.Probes
	floors  []float32
	best    []topk.Heap[Hit]
}

// exact calls found for n queries, which query names. A prefilter on a quantised copy
// of the rows rules out those that cannot reach a query's floor, and the others get a cosine.
func (s *Search) exact(ctx context.Context, threads, n int, query func(i int) int, found func(i int, hits []Hit) error) error {
	var arena offheap.Arena
	defer arena.Free()
	tiles, err := s.Rows.quantise(ctx, threads, &arena)
	if err != nil {
		return err
	}
	size := max(1, min(batchQueries, batchHits/max(1, min(s.Top, s.Rows.Len)), (n+threads-1)/threads))
	return parallel.Ordered(ctx, threads, (n+size-1)/size,
		func(_, number int, b *exactBatch) error {
			b.queries = b.queries[:0]
			for i := number * size; i < min(n, (number+1)*size); i++ {
				b.queries = append(b.queries, query(i))
			}
			b.reset(s)
			return b.scan(ctx, s, tiles)
		},
		func(number int, b *exactBatch) error {
			for i := range b.queries {
				if err := found(number*size+i, b.best[i].Sorted()); err != nil {
					return err
				}
			}
			return nil
		})
}

// quantise returns the rows in tiles, which live in arena.
func (r *Rows) quantise(ctx context.Context, threads int, arena *offheap.Arena) ([][]uint32, error) {
	size := asm.TileRows * asm.QuantisedWords(r.Dims)
	tiles := slices.Collect(slices.Chunk(offheap.Alloc[uint32](arena, tilesFor(r.Len)*size), size))
	return tiles, parallel.For(ctx, threads, len(tiles), func(_, tile int) error {
		buffer := make([]float32, r.Dims)
		var quantised []uint32
		for row := tile * asm.TileRows; row < min(r.Len, (tile+1)*asm.TileRows); row++ {
			values, length := r.At(buffer, row)
			quantised = asm.AppendQuantised(quantised[:0], values, length)
			asm.SetTileRow(tiles[tile], row%asm.TileRows, quantised)
		}
		return nil
	})
}

func tilesFor(rows int) int { return (rows + asm.TileRows - 1) / asm.TileRows }

// filled returns a bit for each row of a tile that is among so many in all.
func filled(tile, rows int) uint64 { return 1<<min(rows-tile*asm.TileRows, asm.TileRows) - 1 }

func (b *exactBatch) reset(s *Search) {
	dims := s.Rows.Dims
	b.units = offheap.Resize(b.units, len(b.queries)*dims)
	b.floors = offheap.Resize(b.floors, len(b.queries))
	b.best = offheap.Resize(b.best, len(b.queries))
	b.probes.Reset(dims)
	for i, query := range b.queries {
		unit := b.units[i*dims:][:dims]
		b.floors[i] = s.MinCosine
		if !s.queries().unit(unit, query) {
			b.floors[i] = 2 // out of reach
		}
		b.best[i].Reset(s.Top, compareHits)
		b.probes.Add(unit)
		b.probes.SetFloor(i, b.floors[i])
	}
}

func (b *exactBatch) scan(ctx context.Context, s *Search, tiles [][]uint32) error {
	dims := s.Rows.Dims
	masks, buffer := make([]uint64, len(b.queries)), make([]float32, dims)
	for tile := 0; tile < len(tiles) && ctx.Err() == nil; tile++ {
		b.probes.Prefilter(masks, tiles[tile])
		for i, mask := range masks {
			// Rows come in order, so none can enter a list that is full of perfect cosines, as of duplicates.
			if mask == 0 || b.isPerfect(i) {
				continue
			}
			for mask &= filled(tile, s.Rows.Len); mask != 0; mask &= mask - 1 {
				row := tile*asm.TileRows + bits.TrailingZeros64(mask)
				if cosine := s.Rows.cosine(b.units[i*dims:][:dims], buffer, row); cosine >= b.floors[i] && !s.skips(b.queries[i], row) {
					b.best[i].Offer(Hit{uint32(row), cosine})
				}
			}
			if worst, full := b.best[i].Worst(); full {
				b.floors[i] = worst.Cosine
				b.probes.SetFloor(i, worst.Cosine)
			}
		}
	}
	return ctx.Err()
}

func (b *exactBatch) isPerfect(i int) bool {
	worst, full := b.best[i].Worst()
	return full && worst.Cosine == 1
}
