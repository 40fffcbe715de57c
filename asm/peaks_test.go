package asm_test

import (
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

func TestRaisePeaks(t *testing.T) {
	eachTrial(t, func(t trial) {
		for i, rows := range lengths(64, 5000) {
			width := asm.PeakBlock * (1 + i%5)
			values, want := guarded(t, floats(t.rng, rows*width)), fill(width, t.rng.Float32)
			peaks := guarded(t, want)
			asm.RaisePeaks(peaks, values)
			for at, x := range values {
				want[at%width] = max(want[at%width], x, -x)
			}
			if !slices.Equal(peaks, want) {
				t.Fatalf("%d rows of %d: got %v, want %v", rows, width, peaks, want)
			}
		}
	})
	call := func(width, n int) func() {
		return func() { asm.RaisePeaks(make([]float32, width), make([]float32, n)) }
	}
	refuses(t, map[string]func(){"no peaks": call(0, 16), "part of a block": call(8, 16), "part of a row": call(32, 48)})
}

func BenchmarkRaisePeaks(b *testing.B) {
	peaks, values := make([]float32, 320), make([]float32, 16*320)
	measure(b, "16x320", len(values), "element", func() { asm.RaisePeaks(peaks, values) })
}
