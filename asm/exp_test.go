package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func TestExp(t *testing.T) {
	eachTrial(t, func(t trial) {
		for _, n := range lengths(1<<8, 70000) {
			b := 10 * t.rng.Float32()
			before := fill(n, func() float32 { return 77 - 200*t.rng.Float32() })
			got, reference := guarded(t, before), slices.Clone(before)
			asm.Exp(got, b)
			underGo(t, func() { asm.Exp(reference, b) })
			for i, x := range before {
				want := math.Exp(max(-69, float64(x+b)))
				if !(math.Abs(float64(got[i])/want-1) <= 0.0002) || got[i] != reference[i] {
					t.Fatalf("exp(%v + %v) is %v, and %v in Go; want %v", x, b, got[i], reference[i], want)
				}
			}
		}
	})
}

func BenchmarkExp(b *testing.B) {
	values := make([]float32, 4096)
	measure(b, "4096", len(values), "element", func() { asm.Exp(values, -2) })
}
