package matrix

import (
	"context"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// The heights of a stripe.
const (
	// ShortStripe makes panels of 512 KB, which fit a core's cache. For long sparse
	// rows, taking whole dense rows instead is six times slower.
	ShortStripe = 8192
	// PatchStripe is for [Sparse.MulTransposed], whose patches take more room with a taller one, and more time with a shorter.
	PatchStripe = 2048
	// TallStripe suits sparse rows of a few entries, which do not repay more passes.
	TallStripe = 65536
)

// A Shape is the size and precision of a packed matrix.
type Shape struct {
	Rows, Cols int
	Stripe     int // rows
	// Digits is the bytes in a value. Each one's steps are 128 times finer than the last's.
	// One is enough for rows of like length, since rounding errors have no direction in common.
	Digits int
}

// Sizes returns the lengths of a packed matrix's levels and steps.
func (s Shape) Sizes() (levels, steps int) {
	return s.Digits * s.Rows * Padded(s.Cols), s.Digits * s.stripes() * Padded(s.Cols)
}

func (s Shape) stripes() int { return (s.Rows + s.Stripe - 1) / s.Stripe }

// panels returns how many a stripe has.
func (s Shape) panels() int { return s.Digits * Padded(s.Cols) / asm.PanelDims }

func (s Shape) height(stripe int) int { return min(s.Stripe, s.Rows-stripe*s.Stripe) }

// start returns how many panel rows come before a panel.
func (s Shape) start(stripe, panel int) int {
	return stripe*s.Stripe*s.panels() + panel*s.height(stripe)
}

// A Packed matrix is the dense side of a product, rounded to bytes. It is cut
// into stripes of rows, and each digit of a stripe into panels of 64 columns.
type Packed struct {
	Shape
	// Levels holds each stripe's panels: from left to right, digit after digit.
	// The panels of the last stripe have only the rows that there are.
	Levels []int8
	Steps  []float32 // of each panel's columns, in the same order

	perSteps []float32
}

// NewPacked returns a matrix that lives in arena, and whose rows are yet to be set. Its levels have room
// after them, so that a panel's length can be rounded up to a power of two.
func NewPacked(arena *offheap.Arena, s Shape) Packed {
	levels, steps := s.Sizes()
	return Packed{s, offheap.Reuse[int8](arena, levels+min(s.Rows, s.Stripe)*asm.PanelDims)[:levels], make([]float32, steps), make([]float32, steps)}
}

// panel returns a panel with its spare rows, and where its steps start.
func (p Packed) panel(stripe, panel int) (rows []asm.PanelRow, steps int) {
	rows = offheap.Cast[asm.PanelRow](p.Levels[:cap(p.Levels)])[p.start(stripe, panel):]
	return rows[:1<<bits.Len(uint(p.height(stripe)-1))], (stripe*p.panels() + panel) * asm.PanelDims
}

// Pick returns a matrix of some rows of one of this shape, whose levels read gives.
// Its steps are yet to be set.
func (s Shape) Pick(rows []uint32, read func(lo, hi int) []int8) Packed {
	picked := NewPacked(nil, Shape{len(rows), s.Cols, s.Stripe, s.Digits})
	for panel := range s.panels() {
		for i, row := range rows {
			to, _ := picked.panel(i/s.Stripe, panel)
			at := (s.start(int(row)/s.Stripe, panel) + int(row)%s.Stripe) * asm.PanelDims
			copy(to[i%s.Stripe][:], read(at, at+asm.PanelDims))
		}
	}
	return picked
}

// setSteps fits a stripe's steps to the greatest magnitude in each column.
func (p Packed) setSteps(stripe int, peaks []float32) {
	const least = 1e-18 // anything less would make slow, denormal products
	at := stripe * p.Digits * len(peaks)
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
	for stripe := range p.stripes() {
		p.setSteps(stripe, slices.Repeat([]float32{bound}, Padded(p.Cols)))
	}
}

// SetRow packs padded values into row i, and spoils them. Goroutines may set different rows at once.
func (p Packed) SetRow(i int, values []float32) { p.setRows(i, Dense{1, p.Cols, values}) }

// setRows is [Packed.SetRow] for some rows of one stripe. It fills a panel at a time, since
// panels lie a power of two apart, and would push each other out of the cache.
func (p Packed) setRows(first int, d Dense) {
	type part = [asm.PanelDims]float32
	for panel := range p.panels() {
		rows, at := p.panel(first/p.Stripe, panel)
		rows = rows[first%p.Stripe:]
		values := d.Data[panel*asm.PanelDims%d.Stride():]
		for i := range d.Rows {
			asm.PackRow(&rows[i], (*part)(values[i*d.Stride():]), (*part)(p.Steps[at:]), (*part)(p.perSteps[at:]))
		}
	}
}

// Set packs d, which has p's shape, with each row times its scale if there are any.
func (p Packed) Set(ctx context.Context, threads int, d Dense, scales []float32) error {
	const span = 1024 // rows of one task, which share a row of peaks
	const step = 16   // rows that are scaled at once, few enough to stay in the cache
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
	for stripe := range p.stripes() {
		highest := make([]float32, d.Stride())
		asm.RaisePeaks(highest, peaks.Slice(stripe*p.Stripe/span, min(peaks.Rows, (stripe+1)*p.Stripe/span)).Data)
		p.setSteps(stripe, highest)
	}
	return each(p.setRows)
}
