package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func eighths(t trial, n int) []float32 {
	return fill(n, func() float32 { return float32(t.rng.IntN(254)) / 8 })
}

func TestChoose(t *testing.T) {
	eachTrial(t, func(t trial) {
		for _, blocks := range lengths(64, 4200) {
			n, bounds := blocks*asm.ChooseBlock, eighths(t, 2)
			c := asm.Choice{First: t.rng.Uint32N(40), Columns: t.rng.Uint32N(80), Least: bounds[0] / 2, Below: bounds[1], PerLevel: 4}
			columns, weights, entries := guarded(t, below(t.rng, n, 100)), guarded(t, eighths(t, n)), guarded(t, make([]uint32, n))
			var want []uint32
			for i, column := range columns {
				if w := weights[i]; c.First <= column && column < c.First+c.Columns && c.Least <= w && w < c.Below {
					want = append(want, asm.PackEntry(column, uint32(math.RoundToEven(4*float64(w)))))
				}
			}
			if got := entries[:asm.Choose(entries, columns, weights, c)]; !slices.Equal(got, want) {
				t.Fatalf("%+v of %d weights: got %x, want %x", c, n, got, want)
			}
		}
	})
	call := func(entries, columns, weights int) func() {
		return func() {
			asm.Choose(make([]uint32, entries), make([]uint32, columns), make([]float32, weights), asm.Choice{})
		}
	}
	refuses(t, map[string]func(){"part of a block": call(16, 15, 15), "short entries": call(15, 16, 16), "short columns": call(16, 15, 16)})
}

func BenchmarkChoose(b *testing.B) {
	const n = 4096
	rng := seeded(1)
	entries, columns, weights := make([]uint32, n), below(rng, n, 100), floats(rng, n)
	measure(b, "4096", n, "element", func() { asm.Choose(entries, columns, weights, asm.Choice{Columns: 80, Below: 1, PerLevel: 127}) })
}
