package space

import (
	"context"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/zeebo/xxh3"
)

// A label is a sparse ternary vector: the positions of its +1s and of its -1s.
type label struct{ plus, minus []uint16 }

// draw makes l the label of a name. It is a pure function of the settings and
// the name's bytes, and part of the file format: SplitMix64, started from the
// seeded XXH3 hash of the name, gives distinct positions, plus and minus in turn.
//
// If labels vary, the number of positions is binomial, as when each dimension
// is non-zero by its own chance, and each sign is a coin's toss.
func (l *label) draw(name string, s *Settings) {
	random := splitMix(xxh3.HashStringSeed(name, s.Seed))
	count := int(s.NonZeros)
	if s.VaryLabels {
		const trials = 1024
		count = 0
		for range trials {
			if random.next()>>32 < uint64(s.NonZeros/trials*(1<<32)) {
				count++
			}
		}
		count = min(max(count, 1), s.Dims)
	}
	l.plus, l.minus = l.plus[:0], l.minus[:0]
	for n := 0; n < count; {
		r := random.next()
		scaled, _ := bits.Mul64(r, uint64(s.Dims))
		position := uint16(scaled)
		switch {
		case slices.Contains(l.plus, position) || slices.Contains(l.minus, position):
			continue
		case s.VaryLabels && r&1 == 0, !s.VaryLabels && n%2 == 0:
			l.plus = append(l.plus, position)
		default:
			l.minus = append(l.minus, position)
		}
		n++
	}
}

// rotate permutes l by moving each position one on.
func (l *label) rotate(dims int) {
	for _, positions := range [][]uint16{l.plus, l.minus} {
		for i, position := range positions {
			positions[i] = uint16((int(position) + 1) % dims)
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

// drawLabels returns the labels of count names in each of the window's slots.
// Label slot*count+i is that of name i, rotated slot times.
// The table has room for at least side non-zeros of each sign.
func drawLabels(ctx context.Context, threads int, s *Settings, count, slots, side int, name func(i int) string) (*asm.Labels, error) {
	each := func(f func(worker, i int, l *label)) error {
		return parallel.Spans(ctx, threads, count, 4096, func(worker, lo, hi int) {
			var l label
			for i := lo; i < hi; i++ {
				l.draw(name(i), s)
				f(worker, i, &l)
			}
		})
	}
	sides := make([]int, threads)
	if sides[0] = int(s.NonZeros) / 2; s.VaryLabels {
		if err := each(func(worker, _ int, l *label) { sides[worker] = max(sides[worker], len(l.plus), len(l.minus)) }); err != nil {
			return nil, err
		}
	}
	labels := asm.NewLabels(count*slots, s.Dims, max(side, slices.Max(sides)))
	return labels, each(func(_, i int, l *label) { l.set(labels, i, count, slots, s.Dims) })
}

// set makes l the label of name i in every slot of a table. It changes l.
func (l *label) set(labels *asm.Labels, i, count, slots, dims int) {
	for slot := range slots {
		if slot > 0 {
			l.rotate(dims)
		}
		labels.Set(slot*count+i, l.plus, l.minus)
	}
}
