// Whether an element of a sparse row is zero cannot be predicted, so
// compaction never branches on it: every step writes a whole vector, with the
// non-zeros moved to its front, and advances the output by their number.

package asm

import "math"

const (
	compactBlock = 16
	signBit      = 1 << 31
)

// compactOrder lists the set bits of each byte. It stands in for the compress
// instruction that AVX2 and NEON lack.
//
//lint:ignore U1000 only assembly reads it
var compactOrder = func() (order [256][8]uint8) {
	for mask := range order {
		n := 0
		for bit := range uint8(8) {
			order[mask][n] = bit
			n += mask >> bit & 1
		}
	}
	return order
}()

// compactShuffles is the same for four lanes, as the byte shuffles that NEON takes.
//
//lint:ignore U1000 only assembly reads it
var compactShuffles = func() (shuffles [16][16]uint8) {
	for mask := range shuffles {
		for i := range uint8(16) {
			shuffles[mask][i] = 4*compactOrder[mask][i/4] + i%4
		}
	}
	return shuffles
}()

// Compact writes the positions and values of the non-zeros of row, in order,
// and returns how many there are. Negative zero is zero; NaN is not. The row
// has at most 65,536 elements. Both outputs need len(row)+16, and hold any
// values after the result.
func Compact(indexes []uint16, values, row []float32) int {
	if len(row) > math.MaxUint16+1 {
		panic("asm.Compact: row is too long")
	}
	if min(len(indexes), len(values)) < len(row)+compactBlock {
		panic("asm.Compact: an output is too short")
	}
	whole := len(row) &^ (compactBlock - 1)
	n := 0
	if whole > 0 {
		n = compactKernel(indexes, values, row[:whole])
	}
	return compactFrom(indexes, values, row, whole, n)
}

// compactGo takes one or more whole blocks.
func compactGo(indexes []uint16, values, row []float32) int {
	return compactFrom(indexes, values, row, 0, 0)
}

// compactFrom carries on from row[first], with n non-zeros already written.
func compactFrom(indexes []uint16, values, row []float32, first, n int) int {
	for i := first; i < len(row); i++ {
		v := row[i]
		indexes[n], values[n] = uint16(i), v
		n += int((math.Float32bits(v)&^signBit + (signBit - 1)) >> 31)
	}
	return n
}
