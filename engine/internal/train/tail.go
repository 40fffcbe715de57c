package train

// The basis knows only the core. An item in a shop of half a million has its
// neighbours outside it. Such a word of the long tail also gets plain Random
// Indexing over all its contexts, the more so the less of it the core sees. The
// tail's labels are reflected too, but stay sparse: the new label of a word is
// the signs of the largest values of its vector.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	// A word joins the tail from the first of these shares of its window outside
	// the core, and has only its labels from the second. Ordinary words have under 0.2.
	tailFrom, tailFull = 0.3, 0.65

	tailSide   = 8 // non-zeros of each sign in a reflected label
	tailRounds = 2 // as for the basis
)

// A tail is the rows of the long tail, over all their contexts.
type tail struct {
	*trainer
	layout *layout // nil if there are no such rows
	labels *asm.Labels
	spill  *matrix.SpillBuffer
	// For each block, each word's row, number of contexts and share outside the core, then its contexts and weights.
	lists []matrix.Ref
}

// tailLabels are reflected labels.
type tailLabels struct {
	rows      []uint32 // of the reference, rising
	positions []uint16 // for each, tailSide plus and then minus positions, from 1; 0 is unused
}

// weighTail counts the tail's rows again, over all their contexts, and keeps their weights in spill.
func (t *trainer) weighTail(ctx context.Context, c counts, core *weighted, spill *matrix.SpillBuffer) (_ *tail, err error) {
	cuts := core.all.Cuts
	out := &tail{trainer: t, spill: spill, lists: make([]matrix.Ref, len(cuts)-1)}
	if t.Plain || slices.Max(core.outside) <= tailFrom { // documents are pooled, so none is outside
		return out, nil
	}
	if out.layout, err = t.windowLayout(false); err != nil {
		return nil, err
	}
	if err := c.Recount(ctx, out.layout.taps, func(row int) bool { return core.outside[row] > tailFrom }); err != nil {
		return nil, err
	}
	w := t.newWeigher(out.layout, c.entropy)
	cursors, free := c.Cursors(c.Readers(0))
	defer free()
	lists := make([][]uint32, len(cursors))
	return out, parallel.For(ctx, len(cursors), len(out.lists), func(worker, block int) (err error) {
		var r weightedRow
		list := lists[worker][:0]
		err = cursors[worker].Read(ctx, cuts[block], cuts[block+1], func(row int, tally *asm.Tally) {
			if contexts, counts := tally.Drain(); len(contexts) > 0 {
				w.weigh(&r, contexts, counts)
				list = append(list, uint32(row), uint32(len(r.columns)), math.Float32bits(core.outside[row]))
				list = append(list, r.columns...)
				list = append(list, offheap.Cast[uint32](r.weights)...)
			}
		})
		lists[worker] = list
		if err == nil {
			out.lists[block], err = spill.Put(list)
		}
		return err
	})
}

// drawLabels gives the contexts their first labels, if there is a tail.
func (t *tail) drawLabels(ctx context.Context) (err error) {
	if t.layout != nil {
		t.labels, err = t.labelTable(ctx, t.layout, tailSide)
	}
	return err
}

// each calls f with the unit sum of labels of each of a block's tail words, and
// its weight beside the core's part, if that is at least least.
func (t *tail) each(block int, least float32, scratch *[]uint32, f func(row int, vector []float32, weight float32)) error {
	lists, err := t.spill.Get(scratch, t.lists[block])
	if err != nil {
		return err
	}
	vector := make([]float32, t.Dims+1)
	for list := lists[0]; len(list) > 0; {
		row := list[0]
		n := list[1]
		share := math.Float32frombits(list[2])
		if weight := min(1, (share-tailFrom)/(tailFull-tailFrom)); weight >= least {
			clear(vector)
			t.labels.AddTo(vector, list[3:][:n], offheap.Cast[float32](list[3+n:][:n]))
			if toUnit(vector[:t.Dims]) {
				f(int(row), vector[:t.Dims], weight)
			}
		}
		list = list[3+2*n:]
	}
	return nil
}

// reflect learns the tail's labels, and gives them to it.
func (t *tail) reflect(ctx context.Context) (all tailLabels, err error) {
	type found struct {
		tailLabels
		scratch []uint32
	}
	for round := 0; round < tailRounds && t.layout != nil && err == nil; round++ {
		all = tailLabels{all.rows[:0], all.positions[:0]}
		err = parallel.Ordered(ctx, t.opts.Workers(), len(t.lists),
			func(_, block int, out *found) error {
				out.rows, out.positions = out.rows[:0], out.positions[:0]
				// Only words that are wholly in the tail: the labels of a language would all drift one way.
				return t.each(block, 1, &out.scratch, func(row int, vector []float32, _ float32) {
					out.rows = append(out.rows, uint32(row))
					out.positions = appendExtremes(out.positions, vector)
				})
			},
			func(_ int, out *found) error {
				all.rows = append(all.rows, out.rows...)
				all.positions = append(all.positions, out.positions...)
				return nil
			})
		err = cmp.Or(err, t.relabel(ctx, all))
	}
	return all, err
}

// relabel gives the words that have a reflected label that one.
func (t *tail) relabel(ctx context.Context, reflected tailLabels) error {
	if t.layout == nil {
		return nil
	}
	return parallel.Spans(ctx, t.opts.Workers(), t.layout.names, 4096, func(_, lo, hi int) {
		var label Label
		for row := lo; row < hi; row++ {
			i, ok := slices.BinarySearch(reflected.rows, uint32(t.Reference.rowOf(row)))
			if !ok {
				continue
			}
			positions := reflected.positions[2*tailSide*i:]
			label.Plus = appendUsed(label.Plus[:0], positions[:tailSide])
			label.Minus = appendUsed(label.Minus[:0], positions[tailSide:][:tailSide])
			t.setLabel(t.labels, t.layout, row, &label)
		}
	})
}

// appendExtremes appends the positions of a vector's highest positive values, and
// then of its lowest negative ones, as in [tailLabels].
func appendExtremes(dst []uint16, vector []float32) []uint16 {
	for _, sign := range []float32{1, -1} {
		var best [tailSide]float32
		var positions [tailSide]uint16
		for position, x := range vector {
			if x := x * sign; x > best[tailSide-1] {
				i := tailSide - 1
				for ; i > 0 && x > best[i-1]; i-- {
					best[i], positions[i] = best[i-1], positions[i-1]
				}
				best[i], positions[i] = x, uint16(position+1)
			}
		}
		dst = append(dst, positions[:]...)
	}
	return dst
}

func appendUsed(dst, positions []uint16) []uint16 {
	for _, position := range positions {
		if position > 0 {
			dst = append(dst, position-1)
		}
	}
	return dst
}
