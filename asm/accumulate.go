// The 64 sums of an output row stay in registers while its entries are read, and
// are added to dst once, at the end. The panel rows of four entries are interleaved,
// so that one instruction multiplies and adds all four. The product waits for the
// cache more than for arithmetic, so the rows of later entries are prefetched.

package asm

import "math/bits"

const (
	// EntryGroup is the number of entries that are taken at once.
	EntryGroup = 4
	// MaxColumns is the most columns that entries can tell apart.
	MaxColumns = 1 << 21

	columnShift   = 3 // x86 scales an index by 8 at most, and a panel's row is 64 bytes
	levelShift    = 24
	maxRowEntries = 1 << 17 // so many products of two bytes fit an int32
)

// PackEntry returns an entry of a sparse matrix. The level is at most [MaxLevel].
// The zero entry adds nothing.
func PackEntry(column, level uint32) uint32 { return level<<levelShift | column<<columnShift }

// UnpackEntry undoes [PackEntry].
func UnpackEntry(e uint32) (column, level uint32) {
	return e >> columnShift % MaxColumns, e >> levelShift
}

// Accumulate adds the product of a sparse matrix and a panel to dst. Sparse row r
// is entries[ends[r-1]:ends[r]], from 0 for the first, in whole groups. Each
// entry takes the panel's row of its column, modulo the panel's length, which is a
// power of two. The sum of those rows times their entries' levels, times
// scales[r] and each dimension's step, is added to dst[r*stride:][:PanelDims].
// The dst of an empty row is not touched.
func Accumulate(dst []float32, stride int, entries, ends []uint32, scales []float32, panel []PanelRow, steps *[PanelDims]float32) {
	if bits.OnesCount(uint(len(panel))) != 1 || len(panel) > MaxColumns || steps == nil || len(scales) < len(ends) || !fits(len(dst), len(ends), stride, PanelDims) {
		panic("asm.Accumulate: the panel's length is no power of two, or an argument is too short")
	}
	const perCall = callElements / 4 // rows, and about as many entries
	var start uint32
	for r := 0; r < len(ends); {
		first, end := r, start
		for last := min(len(ends), r+perCall); r < last && end-start < perCall; r++ {
			if ends[r] < end || ends[r]-end > maxRowEntries || ends[r]%EntryGroup != 0 {
				panic("asm.Accumulate: ends decrease, or a row is too long or not in whole groups")
			}
			end = ends[r]
		}
		if uint(end) > uint(len(entries)) {
			panic("asm.Accumulate: a row ends after the last entry")
		}
		accumulateKernel(dst[first*stride:], stride, entries, ends[first:r], scales[first:r], panel, steps, start, byteDot)
		start = end
	}
}

// accumulateGo takes one or more rows, of which the first begins at start.
func accumulateGo(dst []float32, stride int, entries, ends []uint32, scales []float32, panel []PanelRow, steps *[PanelDims]float32, start uint32, byteDot bool) {
	take := func(e uint32) (*PanelRow, int32) {
		return &panel[int(e>>columnShift)&(len(panel)-1)], int32(e >> levelShift)
	}
	for r, end := range ends {
		if end == start {
			continue
		}
		var sums [PanelDims]int32
		for ; start < end; start += EntryGroup {
			a, wa := take(entries[start])
			b, wb := take(entries[start+1])
			c, wc := take(entries[start+2])
			d, wd := take(entries[start+3])
			for i := range sums {
				sums[i] += wa*int32(a[i]) + wb*int32(b[i]) + wc*int32(c[i]) + wd*int32(d[i])
			}
		}
		for d, step := range steps {
			dst[r*stride+d] += float32(float32(float32(sums[byteOf(d)])*scales[r]) * step)
		}
	}
}
