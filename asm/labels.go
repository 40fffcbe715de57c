// A label is a sparse vector of +1s and -1s, kept as groups of four plus and
// four minus positions. A group is 16 bytes, so it never straddles a cache
// line, and it is added without a branch: unused places point at a scratch
// element after the end of the row.

package asm

import (
	"math"
	"slices"
	"unsafe"
)

const (
	groupSide = 4
	// firstLabels are prefetched before a call, since the assembly asks only for those
	// that lie so far ahead of it.
	firstLabels = 48
)

// A labelGroup holds groupSide plus positions, then as many minus positions.
type labelGroup = [2 * groupSide]uint16

// Labels is a table of sparse ternary vectors. Once it is filled, goroutines
// may share it.
type Labels struct {
	count, dims, side int
	perLabel          int // groups in a label
	perCall           int // labels in an assembly call
	groups            []labelGroup
}

// NewLabels returns count labels, all zero, of 1 to 65,535 dimensions. Each
// has room for side non-zeros of either sign.
func NewLabels(count, dims, side int) *Labels {
	if dims < 1 || dims > math.MaxUint16 || side < 0 || side > math.MaxUint16 {
		panic("asm.NewLabels: dims or side is out of range")
	}
	perLabel := max(1, (side+groupSide-1)/groupSide)
	if count < 0 || count > math.MaxInt/perLabel {
		panic("asm.NewLabels: count is out of range")
	}
	perCall := 1 + callElements/len(labelGroup{})/perLabel
	l := &Labels{count, dims, side, perLabel, perCall, make([]labelGroup, count*perLabel)}
	l.clear(l.groups)
	return l
}

// Positions returns the table's memory, for [LabelsIn].
func (l *Labels) Positions() []uint16 {
	return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(l.groups))), 2*groupSide*len(l.groups))
}

// LabelsIn returns the table of one or more labels whose memory is positions.
func LabelsIn(positions []uint16, count, dims int) *Labels {
	perLabel := len(positions) / (2 * groupSide) / count
	if perLabel == 0 || int(slices.Max(positions)) > dims {
		panic("asm.LabelsIn: the positions are too few, or out of range")
	}
	l := NewLabels(0, dims, perLabel*groupSide)
	l.count = count
	l.groups = unsafe.Slice((*labelGroup)(positions), count*perLabel)
	return l
}

func (l *Labels) clear(groups []labelGroup) {
	d := uint16(l.dims)
	for i := range groups {
		groups[i] = labelGroup{d, d, d, d, d, d, d, d}
	}
}

// Set makes label i +1 at the positions plus and -1 at the positions minus.
// A repeated position counts each time. Goroutines may set different labels
// at once.
func (l *Labels) Set(i int, plus, minus []uint16) {
	if i < 0 || i >= l.count {
		panic("asm.Labels.Set: no such label")
	}
	if len(plus) > l.side || len(minus) > l.side {
		panic("asm.Labels.Set: too many positions of one sign")
	}
	groups := l.groups[i*l.perLabel:][:l.perLabel]
	l.clear(groups)
	for sign, positions := range [2][]uint16{plus, minus} {
		for j, p := range positions {
			if int(p) >= l.dims {
				panic("asm.Labels.Set: a position is out of range")
			}
			groups[j/groupSide][sign*groupSide+j%groupSide] = p
		}
	}
}

// AddTo adds weights[j] times label ids[j] to row, for each j in order. The
// row needs dims+1 elements: row[dims] is scratch and ends up with any value.
// Every kernel set gives the same bits.
func (l *Labels) AddTo(row []float32, ids []uint32, weights []float32) {
	if len(row) <= l.dims || len(weights) != len(ids) {
		panic("asm.Labels.AddTo: row is too short, or ids and weights differ in length")
	}
	table := (*byte)(unsafe.Pointer(unsafe.SliceData(l.groups)))
	for len(ids) > 0 {
		prefetchKernel(table, l.perLabel*int(unsafe.Sizeof(labelGroup{})), ids[:min(len(ids), firstLabels)])
		n := min(len(ids), l.perCall)
		if l.count == 0 || !addLabelsKernel(row, l.groups, l.count, l.perLabel, ids[:n], weights) {
			panic("asm.Labels.AddTo: no such label")
		}
		ids, weights = ids[n:], weights[n:]
	}
}

// addLabelsGo takes one or more ids. It stops and returns false at the first
// that is not below count.
func addLabelsGo(row []float32, groups []labelGroup, count, perLabel int, ids []uint32, weights []float32) bool {
	weights = weights[:len(ids)]
	for j, id := range ids {
		if uint(id) >= uint(count) {
			return false
		}
		w := weights[j]
		label := groups[int(id)*perLabel:][:perLabel]
		for i := range label {
			g := &label[i]
			row[g[0]] += w
			row[g[1]] += w
			row[g[2]] += w
			row[g[3]] += w
			row[g[4]] -= w
			row[g[5]] -= w
			row[g[6]] -= w
			row[g[7]] -= w
		}
	}
	return true
}
