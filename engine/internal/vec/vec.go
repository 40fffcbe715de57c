// Package vec scales vectors to unit length. Every kernel set gives the same bits.
package vec

import (
	"math"

	"github.com/lexspace/lexspace/asm"
)

// Normalise scales a vector to length 1. It leaves one that is zero or not
// finite as it is, and reports false.
func Normalise(v []float32) bool { return NormaliseAbove(v, 0) }

// NormaliseAbove is [Normalise], but divides by floor if the length is less, so
// that a vector of mere rounding errors stays short.
func NormaliseAbove(v []float32, floor float64) bool {
	if squares := asm.Dot(v, v); squares > 1e-30 && squares < 1e30 {
		asm.Mix(v, float32(1/max(floor, math.Sqrt(float64(squares)))), v, 0)
		return true
	}
	// The squares are near or past the ends of float32's range, as imported vectors' may be.
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	if !(squares > 0 && squares <= math.MaxFloat64) {
		return false
	}
	scale := 1 / max(floor, math.Sqrt(squares))
	for i, x := range v {
		v[i] = float32(float64(x) * scale)
	}
	return true
}
