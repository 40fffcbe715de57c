package matrix

import (
	"context"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// The heights of a panel.
const (
	// ShortPanel makes slabs of 512 KB, which fit a core's cache. For long sparse
	// rows, taking whole dense rows instead is six times slower.
	ShortPanel = 8192
	// TallPanel suits sparse rows of a few entries, which do not repay more passes.
	TallPanel = 65536
)

// A Shape is the size and precision of a packed matrix.
type Shape struct {
	Rows, Cols int
	Panel      int // rows
	// Digits is the bytes in a value. Each one's steps are 128 times finer than the last's.
	// One is enough for rows of like length, since rounding errors have no direction in common.
	Digits int
}

// Sizes returns the lengths of a packed matrix's levels and steps.
func (s Shape) Sizes() (levels, steps int) {
	return s.Digits * s.Rows * Padded(s.Cols), s.Digits * s.panels() * Padded(s.Cols)
}

func (s Shape) panels() int { return (s.Rows + s.Panel - 1) / s.Panel }

// slabs returns how many a panel has.
func (s Shape) slabs() int { return s.Digits * Padded(s.Cols) / asm.PanelDims }

func (s Shape) height(panel int) int { return min(s.Panel, s.Rows-panel*s.Panel) }

// start returns how many slab rows come before a slab.
func (s Shape) start(panel, slab int) int { return panel*s.Panel*s.slabs() + slab*s.height(panel) }

// A Packed matrix is the dense side of a product, rounded to bytes. It is cut
// into panels of rows, and each digit of a panel into slabs of 64 columns.
type Packed struct {
	Shape
	// Levels holds each panel's slabs: from left to right, digit after digit.
	// The slabs of the last panel have only the rows that there are.
	Levels []int8
	Steps  []float32 // of each slab's columns, in the same order

	perSteps []float32
}

// NewPacked returns a matrix that lives in arena, and whose rows are yet to be set. Its levels have room
// after them, so that a slab's length can be rounded up to a power of two.
func NewPacked(arena *offheap.Arena, s Shape) Packed {
	levels, steps := s.Sizes()
	return Packed{s, offheap.Reuse[int8](arena, levels+min(s.Rows, s.Panel)*asm.PanelDims)[:levels], make([]float32, steps), make([]float32, steps)}
}

// slab returns a slab with its spare rows, and where its steps start.
func (p Packed) slab(panel, slab int) (rows []asm.PanelRow, steps int) {
	return offheap.Cast[asm.PanelRow](p.Levels[:cap(p.Levels)])[p.start(panel, slab):][:1<<bits.Len(uint(p.height(panel)-1))], (panel*p.slabs() + slab) * asm.PanelDims
}

// Pick returns a matrix of some rows of one of this shape, whose levels read gives.
// Its steps are yet to be set.
func (s Shape) Pick(rows []uint32, read func(lo, hi int) []int8) Packed {
	picked := NewPacked(nil, Shape{len(rows), s.Cols, s.Panel, s.Digits})
	for slab := range s.slabs() {
		for i, row := range rows {
			to, _ := picked.slab(i/s.Panel, slab)
			at := (s.start(int(row)/s.Panel, slab) + int(row)%s.Panel) * asm.PanelDims
			copy(to[i%s.Panel][:], read(at, at+asm.PanelDims))
		}
	}
	return picked
}

// setSteps fits a panel's steps to the greatest magnitude in each column.
func (p Packed) setSteps(panel int, peaks []float32) {
	const least = 1e-18 // anything less would make slow, denormal products
	at := panel * p.Digits * len(peaks)
	for digit := range p.Digits {
		for _, peak := range peaks {
			p.Steps[at] = max(peak, least) / float32(int(asm.MaxLevel)<<(7*digit))
			p.perSteps[at] = 1 / p.Steps[at]
			at++
		}
	}
}

// Bound prepares p for [Packed.SetRow]. Values past the bound will be cut to it.
func (p Packed) Bound(bound float32) {
	for panel := range p.panels() {
		p.setSteps(panel, slices.Repeat([]float32{bound}, Padded(p.Cols)))
	}
}

// SetRow packs padded values into row i, and spoils them. Goroutines may set different rows at once.
func (p Packed) SetRow(i int, values []float32) {
	type part = [asm.PanelDims]float32
	parts := offheap.Cast[part](values[:Padded(p.Cols)])
	for slab := range p.slabs() {
		rows, at := p.slab(i/p.Panel, slab)
		asm.PackRow(&rows[i%p.Panel], &parts[slab%len(parts)], (*part)(p.Steps[at:]), (*part)(p.perSteps[at:]))
	}
}

// Set packs d, which has p's shape, with each row times its scale if there are any.
func (p Packed) Set(ctx context.Context, threads int, d Dense, scales []float32) error {
	const span, step = 1024, 16
	rooms := NewDense(nil, threads*step, d.Cols)
	each := func(f func(first int, rows Dense)) error {
		return parallel.Spans(ctx, threads, d.Rows, span, func(worker, lo, hi int) {
			for ; lo < hi; lo += step {
				rows := rooms.Slice(worker*step, worker*step+min(step, hi-lo))
				copy(rows.Data, d.Data[lo*d.Stride():])
				for i := 0; i < rows.Rows && scales != nil; i++ {
					asm.Mix(rows.Wide(i), scales[lo+i], rows.Wide(i), 0)
				}
				f(lo, rows)
			}
		})
	}
	peaks := NewDense(nil, (d.Rows+span-1)/span, d.Cols)
	if err := each(func(first int, rows Dense) { asm.RaisePeaks(peaks.Wide(first/span), rows.Data) }); err != nil {
		return err
	}
	for panel := range p.panels() {
		highest := make([]float32, d.Stride())
		asm.RaisePeaks(highest, peaks.Slice(panel*p.Panel/span, min(peaks.Rows, (panel+1)*p.Panel/span)).Data)
		p.setSteps(panel, highest)
	}
	return each(func(first int, rows Dense) {
		for i := range rows.Rows {
			p.SetRow(first+i, rows.Wide(i))
		}
	})
}
