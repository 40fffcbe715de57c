package asm_test

import (
	"math"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func TestQuantise(t *testing.T) {
	const step = 0.25
	eachTrial(t, func(t trial) {
		for _, n := range lengths(1 << 10) {
			values := guarded(t, fill(n, func() float32 { return float32(t.rng.IntN(8*asm.MaxLevel+1)-4*asm.MaxLevel) * step / 4 }))
			row := guarded(t, fill(asm.LevelWords(n), t.rng.Uint32))
			moved := asm.Quantise(row, values, step)
			var squares, peak float64
			for i := range 4 * len(row) {
				var value float64
				if i < n {
					value = float64(values[i])
				}
				level := math.RoundToEven(value / step)
				if got := int(row[i/4]>>(8*(i%4))&255) - 128; got != int(level) {
					t.Fatalf("value %d of %d, %g, has level %d", i, n, value, got)
				}
				squares += math.Pow(value-level*step, 2)
				peak = max(peak, math.Abs(value))
			}
			if moved != float32(math.Sqrt(squares)) || asm.Peak(values) != float32(peak) {
				t.Fatalf("length %d: moved %g with peak %g, want %g with %g", n, moved, asm.Peak(values), math.Sqrt(squares), peak)
			}
		}
	})
	refuses(t, map[string]func(){"a short row": func() { asm.Quantise(make([]uint32, 3), make([]float32, 9), 1) }})
	staysOnStack(t, func() { asm.Quantise(make([]uint32, 4), make([]float32, 9), 1) })
}

func BenchmarkQuantise(b *testing.B) {
	row, values := make([]uint32, asm.LevelWords(300)), floats(seeded(1), 300)
	step := asm.Peak(values) / asm.MaxLevel
	measure(b, "n=300", len(values), "element", func() { asm.Quantise(row, values, step) })
}
