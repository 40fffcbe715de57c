package space

// The basis knows only the core. An item in a shop of half a million, or a word
// of a corpus's second language, has its neighbours outside it. Such an outsider
// also gets plain Random Indexing over all its contexts, the more so the less of
// it the core sees. Outsiders' labels are reflected too, but stay sparse: the
// new label of a word is the signs of the largest values of its vector.

import (
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A word is an outsider from the first of these shares of its window outside
// the core, and has only its labels from the second.
const outsiderFrom, outsiderFull = 0.3, 0.65

// A tail is the outsiders' rows.
type tail struct {
	pile *matrix.Pile
	// For each band, each outsider's row, number of contexts and share, then its contexts and weights.
	lists  []matrix.Ref
	slots  int
	labels *asm.Labels
}

// weighTail counts the outsiders again, over all their contexts. outside is each row's share.
func (b *builder) weighTail(ctx context.Context, pile *matrix.Pile, cuts []int, outside []float32) (*tail, error) {
	t := &tail{pile: pile, lists: make([]matrix.Ref, len(cuts)-1)}
	if b.Plain || slices.Max(outside) <= outsiderFrom {
		return t, nil
	}
	w, err := b.newWeigher(false)
	if err == nil {
		err = b.table.Recount(ctx, w.taps, func(row int) bool { return outside[row] > outsiderFrom })
	}
	if err != nil {
		return nil, err
	}
	t.slots = w.slots
	cursors, free := b.table.Cursors(b.table.Readers(0))
	defer free()
	lists := make([][]uint32, len(cursors))
	return t, parallel.For(ctx, len(cursors), len(t.lists), func(worker, band int) error {
		var weighed weighted
		list := lists[worker][:0]
		b.eachRow(ctx, cursors[worker], cuts[band], cuts[band+1], func(row int, tally *asm.Tally) {
			if contexts, counts := tally.Drain(); len(contexts) > 0 {
				w.weigh(&weighed, contexts, counts)
				list = append(list, uint32(row), uint32(len(weighed.columns)), math.Float32bits(outside[row]))
				list = append(append(list, weighed.columns...), offheap.Cast[uint32](weighed.weights)...)
			}
		})
		t.lists[band], lists[worker] = pile.Put(list), list
		return ctx.Err()
	})
}

// each calls f with the unit sum of labels of each outsider in a band, and its
// weight beside the core's part, if that is at least least.
func (t *tail) each(band, dims int, least float32, buffer *[]uint32, f func(row int, vector []float32, weight float32)) {
	vector := make([]float32, dims+1)
	for list := t.pile.Get(t.lists[band], buffer); len(list) > 0; {
		row, n, share := list[0], list[1], math.Float32frombits(list[2])
		if weight := min(1, (share-outsiderFrom)/(outsiderFull-outsiderFrom)); weight >= least {
			clear(vector)
			if t.labels.AddTo(vector, list[3:][:n], offheap.Cast[float32](list[3+n:][:n])); toUnit(vector[:dims]) {
				f(int(row), vector[:dims], weight)
			}
		}
		list = list[3+2*n:]
	}
}

const (
	tailSide      = 8 // non-zeros of each sign in a reflected label
	reflectedSize = 2 * tailSide
	tailRounds    = 2
)

// prepare draws the labels, and gives the outsiders theirs: from the model, or
// by reflection if it is being learned.
func (t *tail) prepare(ctx context.Context, b *builder, learn bool) (err error) {
	if t.slots == 0 { // there are no outsiders
		return nil
	}
	names, name := b.names()
	threads, m := b.opts.Workers(), b.model
	if t.labels, err = drawLabels(ctx, threads, b.Settings, names, t.slots, tailSide, name); err != nil || b.ByDocument {
		return err
	}
	relabel := func() error {
		return parallel.Spans(ctx, threads, names, 4096, func(_, lo, hi int) {
			var l label
			for row := lo; row < hi; row++ {
				i, ok := slices.BinarySearch(m.outsiders, uint32(b.frame.rowOf(row)))
				if ok && l.unpack(m.outsiderLabels[i*reflectedSize:][:reflectedSize]) {
					l.set(t.labels, row, names, t.slots, b.Dims)
				}
			}
		})
	}
	if !learn {
		return relabel()
	}
	type found struct {
		rows, buffer []uint32
		labels       []uint16
	}
	for range tailRounds {
		m.outsiders, m.outsiderLabels = m.outsiders[:0], m.outsiderLabels[:0]
		err := parallel.Ordered(ctx, threads, len(t.lists),
			func(_, band int, out *found) error {
				out.rows, out.labels = out.rows[:0], out.labels[:0]
				// Only full outsiders: the labels of a language would all drift one way.
				t.each(band, b.Dims, 1, &out.buffer, func(row int, vector []float32, _ float32) {
					label := extremes(vector)
					out.rows, out.labels = append(out.rows, uint32(row)), append(out.labels, label[:]...)
				})
				return nil
			},
			func(_ int, out *found) error {
				m.outsiders, m.outsiderLabels = append(m.outsiders, out.rows...), append(m.outsiderLabels, out.labels...)
				return nil
			})
		if err == nil {
			err = relabel()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// extremes returns the positions, plus one, of the vector's highest positive
// values, and then of its lowest negative ones. Places left over are 0.
func extremes(vector []float32) (dst [reflectedSize]uint16) {
	for half, sign := range []float32{1, -1} {
		var best [tailSide]float32
		positions := dst[half*tailSide:][:tailSide]
		for position, x := range vector {
			if x *= sign; x > best[tailSide-1] {
				i := tailSide - 1
				for ; i > 0 && x > best[i-1]; i-- {
					best[i], positions[i] = best[i-1], positions[i-1]
				}
				best[i], positions[i] = x, uint16(position+1)
			}
		}
	}
	return dst
}

// unpack makes l the label that extremes gave, and reports whether there is one.
func (l *label) unpack(packed []uint16) bool {
	l.plus, l.minus = l.plus[:0], l.minus[:0]
	for i, position := range packed {
		if position > 0 && i < tailSide {
			l.plus = append(l.plus, position-1)
		} else if position > 0 {
			l.minus = append(l.minus, position-1)
		}
	}
	return len(l.plus)+len(l.minus) > 0
}
