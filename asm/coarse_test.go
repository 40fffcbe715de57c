package asm_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

// coarseTile returns 64 unit vectors, some of them spiked, flat, opposite or zero, with their coarse rows and their tile.
func coarseTile(rng *rand.Rand, dims int) (units [][]float32, rows, tile []uint32) {
	width := asm.CoarseWords(dims)
	rows, tile = make([]uint32, asm.TileRows*width), make([]uint32, asm.TileRows*asm.QuantisedWords(dims))
	for r := range asm.TileRows {
		unit := fill(dims, func() float32 { return float32(rng.NormFloat64()) })
		switch r % 8 {
		case 1:
			unit[0], unit[1%dims] = 100, 100
		case 2:
			unit = slices.Repeat([]float32{float32(1 - r&8/4)}, dims)
		}
		asm.Mix(unit, float32(1/math.Sqrt(float64(asm.Dot(unit, unit)))), unit, 0)
		if r == 3 {
			clear(unit)
		}
		asm.SetCoarse(rows[r*width:][:width], unit)
		asm.SetCoarseTileRow(tile, r, rows[r*width:][:width])
		units = append(units, unit)
	}
	return units, rows, tile
}

func TestCompareCoarse(t *testing.T) {
	eachTrial(t, func(t trial) {
		for _, dims := range []int{1, 2, 8, 9, 33, 300, 1800} {
			units, rows, tile := coarseTile(t.rng, dims)
			const n, floor = asm.TileRows, 0.05
			for row := range slices.Chunk(rows, asm.CoarseWords(dims)) {
				asm.SetCoarseFloor(row, floor)
			}
			masks, scores := guarded(t, make([]uint64, n)), guarded(t, make([]float32, n*n))
			asm.CompareCoarse(masks, scores, guarded(t, tile), guarded(t, rows))
			want := make([]float32, n*n)
			underGo(t, func() { asm.CompareCoarse(make([]uint64, n), want, tile, rows) })
			for i, score := range scores {
				q, r := i/n, i%n
				cosine := asm.Dot(units[q], units[r])
				if score != want[i] || score != scores[r*n+q] || math.Abs(float64(score-cosine)) > 0.04 || (score >= floor) != (masks[q]>>r&1 == 1) {
					t.Fatalf("%d dimensions, query %d, row %d: the score is %v, and %v in Go; the cosine is %v; the mask %b", dims, q, r, score, want[i], cosine, masks[q])
				}
			}
		}
	})
	refuses(t, map[string]func(){
		"half a block": func() {
			asm.CompareCoarse(make([]uint64, 2), make([]float32, 128), make([]uint32, 256), make([]uint32, 12))
		},
		"a short row": func() { asm.SetCoarse(make([]uint32, 5), make([]float32, 8)) },
	})
}

func BenchmarkCompareCoarse(b *testing.B) {
	_, rows, tile := coarseTile(seeded(1), 300)
	masks, scores := make([]uint64, asm.TileRows), make([]float32, asm.TileRows*asm.TileRows)
	measure(b, "n=300", len(scores), "pair", func() { asm.CompareCoarse(masks, scores, tile, rows) })
}
