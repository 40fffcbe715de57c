package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func TestLog(t *testing.T) {
	eachTrial(t, func(t trial) {
		for _, n := range lengths(1<<8, 70000) {
			a, b := t.rng.Float32(), float32(t.rng.IntN(3)-1)
			before := fill(n, func() float32 { return float32(t.rng.IntN(9)) * float32(math.Exp(8*t.rng.NormFloat64())) })
			got, reference := guarded(t, before), slices.Clone(before)
			asm.Log(got, a, b)
			underGo(t, func() { asm.Log(reference, a, b) })
			for i, x := range before {
				want := math.Log(max(1, float64(float32(a*x)+b)))
				if !(math.Abs(float64(got[i])-want) <= min(0.00014, 0.0022*want)) || got[i] != reference[i] {
					t.Fatalf("log(%v×%v + %v) is %v, and %v in Go; want %v", a, x, b, got[i], reference[i], want)
				}
			}
		}
	})
}

func BenchmarkLog(b *testing.B) {
	values := make([]float32, 4096)
	measure(b, "4096", len(values), "element", func() { asm.Log(values, 1, 2) })
}
