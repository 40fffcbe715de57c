package asm_test

import (
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func TestDequantise(t *testing.T) {
	eachTrial(t, func(t trial) {
		for _, n := range lengths(1 << 9) {
			for _, stride := range []int{1, asm.TileRows} {
				if n == 0 {
					continue
				}
				row := guarded(t, fill(extent((n+3)/4, stride, 1), t.rng.Uint32))
				got, want := guarded(t, floats(t.rng, n)), make([]float32, n)
				asm.Dequantise(got, row, stride, 0.3)
				for i := range want {
					want[i] = (float32(row[i/4*stride]>>(8*(i%4))&255) - 128) * 0.3
				}
				if !sameBits(got, want) {
					t.Fatalf("length %d, stride %d: results differ", n, stride)
				}
			}
		}
	})
	refuses(t, map[string]func(){"a short row": func() { asm.Dequantise(make([]float32, 9), make([]uint32, 4), 2, 1) }})
}

func BenchmarkDequantise(b *testing.B) {
	dst, tile := make([]float32, 300), make([]uint32, asm.TileRows*asm.QuantisedWords(300))
	measure(b, "n=300", len(dst), "element", func() { asm.Dequantise(dst, tile, asm.TileRows, 0.5) })
}
