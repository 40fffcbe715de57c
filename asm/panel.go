// A sparse times dense product reads one dense row for each sparse entry, at
// random, so its speed is that of the cache that holds the dense side. A panel
// is a piece of that side small enough for L2, at a byte a value, so that an
// entry costs one cache line. Sums of bytes are exact, in any order.

package asm

import "math"

const (
	// PanelDims is the number of values in a row of a panel.
	PanelDims = 64
	// MaxLevel is the greatest magnitude of a rounded value, on either side of a product.
	MaxLevel = 127
)

// A PanelRow is 64 quantised values: each is a level, a whole number of its dimension's step.
// Dimension 16k+4l+j is at byte 16l+4k+j, the order in which x86 packs and unpacks.
type PanelRow = [PanelDims]int8

// PackRow rounds each value to a multiple of its step, ties to even, and leaves
// in values what is left over. perSteps holds the steps' inverses. A level
// saturates at -128 and 127, and must be below 2^31 before that.
func PackRow(row *PanelRow, values, steps, perSteps *[PanelDims]float32) {
	if row == nil || values == nil || steps == nil || perSteps == nil {
		panic("asm.PackRow: an argument is nil")
	}
	packRowKernel(row, values, steps, perSteps)
}

func packRowGo(row *PanelRow, values, steps, perSteps *[PanelDims]float32) {
	for d, value := range values {
		level := math.RoundToEven(float64(float32(value * perSteps[d])))
		row[byteOf(d)] = int8(min(max(int32(level), math.MinInt8), math.MaxInt8))
		values[d] -= float32(float32(int32(level)) * steps[d])
	}
}

// byteOf returns where a dimension lies in a panel's row.
func byteOf(d int) int { return d&3 | d&12<<2 | d&48>>2 }
