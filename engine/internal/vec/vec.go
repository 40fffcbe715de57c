// Package vec measures vectors, and scales them to unit length. Every kernel set gives the same bits.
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
	length := Length(v)
	if !(length > 0 && length <= math.MaxFloat64) {
		return false
	}
	scale := 1 / max(floor, length)
	if usual(length * length) {
		asm.Mix(v, float32(scale), v, 0)
		return true
	}
	for i, x := range v {
		v[i] = float32(float64(x) * scale)
	}
	return true
}

// Length returns a vector's Euclidean length.
func Length(v []float32) float64 {
	squares := float64(asm.Dot(v, v))
	if !usual(squares) {
		squares = 0
		for _, x := range v {
			squares += float64(x) * float64(x)
		}
	}
	return math.Sqrt(squares)
}

// usual reports whether squares are well inside float32's range, as imported vectors' may not be.
func usual(squares float64) bool { return 1e-30 < squares && squares < 1e30 }
