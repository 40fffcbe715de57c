package train

import (
	"context"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/zeebo/xxh3"
)

// sumLabels is plain Random Indexing: a row is the weighted sum of its contexts' labels.
func (t *trainer) sumLabels(ctx context.Context, c counts, cursors []*count.Cursor) (spacefile.Source, error) {
	labels, err := t.labelTable(ctx, c.weigher.layout, 1)
	rows := make([]weightedRow, len(cursors))
	fill := func(worker, batch int, add func([]float32)) error {
		row := rows[worker] // a copy, so that workers share no cache line
		vector := make([]float32, t.Dims+1)
		err := cursors[worker].Read(ctx, c.Batches[batch], c.Batches[batch+1], func(_ int, tally *asm.Tally) {
			contexts, counts := tally.Drain()
			c.weigher.weigh(&row, contexts, counts)
			clear(vector)
			labels.AddTo(vector, row.columns, row.weights)
			add(vector[:t.Dims])
		})
		rows[worker] = row
		return err
	}
	return spacefile.Source{Cuts: c.Batches, Workers: len(cursors), Fill: fill}, err
}

// Labels say how a name's label is drawn.
type Labels struct {
	Dims     int
	NonZeros float64
	Vary     bool
	Seed     uint64
}

// A Label is a sparse ternary vector: the positions of its +1s and of its -1s.
type Label struct{ Plus, Minus []uint16 }

// Draw makes l the label of a name. It is a pure function of s and the name's
// bytes, and part of the file format: SplitMix64, started from the seeded XXH3
// hash of the name, gives distinct positions, plus and minus in turn.
//
// If labels vary, the number of positions is binomial, as when each dimension
// is non-zero by its own chance, and each sign is a coin's toss.
func (l *Label) Draw(name string, s Labels) {
	random := splitMix(xxh3.HashStringSeed(name, s.Seed))
	count := int(s.NonZeros)
	if s.Vary {
		const trials = 1024 // of a binomial draw, so many that it is nearly Poisson
		count = 0
		for range trials {
			count += bit(random.next()>>32 < uint64(s.NonZeros/trials*(1<<32)))
		}
		count = min(max(count, 1), s.Dims)
	}
	l.Plus, l.Minus = l.Plus[:0], l.Minus[:0]
	for n := 0; n < count; {
		r := random.next()
		scaled, _ := bits.Mul64(r, uint64(s.Dims))
		position := uint16(scaled)
		switch {
		case slices.Contains(l.Plus, position) || slices.Contains(l.Minus, position):
			continue
		case s.Vary && r&1 == 0, !s.Vary && n%2 == 0:
			l.Plus = append(l.Plus, position)
		default:
			l.Minus = append(l.Minus, position)
		}
		n++
	}
}

// rotate permutes l by moving each position some steps on.
func (l *Label) rotate(steps, dims int) {
	for _, positions := range [][]uint16{l.Plus, l.Minus} {
		for i, position := range positions {
			positions[i] = uint16((int(position) + steps) % dims)
		}
	}
}

type splitMix uint64

func (s *splitMix) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// labelTable returns the label of each column of a whole layout: that of its
// name, rotated by its slot. The table has room for at least side non-zeros of each sign.
func (t *trainer) labelTable(ctx context.Context, l *layout, side int) (*asm.Labels, error) {
	if t.savedLabels.Len() > 0 {
		return t.loadLabels(l), nil
	}
	each := func(f func(worker, name int, label *Label)) error {
		return parallel.Spans(ctx, t.opts.Workers(), l.names, 4096, func(worker, lo, hi int) {
			var label Label
			for name := lo; name < hi; name++ {
				label.Draw(l.name(name), t.Labels)
				f(worker, name, &label)
			}
		})
	}
	sides := slices.Repeat([]int{max(side, int(t.NonZeros)/2)}, t.opts.Workers())
	if t.Vary {
		err := each(func(worker, _ int, label *Label) {
			sides[worker] = max(sides[worker], len(label.Plus), len(label.Minus))
		})
		if err != nil {
			return nil, err
		}
	}
	table := asm.NewLabels(l.names*l.slots, t.Dims, slices.Max(sides))
	return table, each(func(_, name int, label *Label) { t.setLabel(table, l, name, label) })
}

// setLabel gives a name its label in every slot of a table. It changes the label.
func (t *trainer) setLabel(table *asm.Labels, l *layout, name int, label *Label) {
	for slot := range l.slots {
		if slot > 0 {
			label.rotate(1, t.Dims)
		}
		table.Set(slot*l.names+name, label.Plus, label.Minus)
	}
}
