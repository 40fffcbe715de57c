package space

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
)

// A layout says what a count looks at, and what the contexts that it finds stand
// for. Contexts come in groups: one for each side, if there are any, and one for
// each slot of the window that the word order tells apart.
//
// A whole layout gives every context a column, the number of its label. A core
// layout gives one only to the common words that reflection learns from.
type layout struct {
	taps     []asm.Tap
	groups   []group
	contexts []contextInfo
	slots    int     // of the window
	unit     float32 // the weight that a count of 1 stands for
	columns  int
	pool     int // consecutive documents that are one context
	// usualOutside is the share of all contexts that has no column.
	usualOutside float32
	// The window's first context and first column. The sides' come before.
	firstWindow uint32
	sideColumns int
	// rarities is each context's, if the core has one slot and takes the commonest
	// words in their order. A scanned row then needs no look-ups.
	rarities []float32
}

// A group is a context for each value of the stream, up to so many names: words
// or documents. One more context counts all the later names together.
type group struct {
	base, names int
	slot        int // by which its labels are rotated
}

type contextInfo struct {
	rarity float32 // 1 / its probability, or 1 if the weights need none; 0 if it is no context
	column uint32  // or outside
}

const (
	outside   = math.MaxUint32
	sideWords = 4096 // the commonest words, which the sides look at
)

// addGroup adds a group whose contexts info describes, and returns a tap for it.
func (l *layout) addGroup(names, slot int, info func(name int) contextInfo, rest contextInfo) asm.Tap {
	base := len(l.contexts)
	l.groups = append(l.groups, group{base, names, slot})
	l.contexts = append(slices.Grow(l.contexts, count.FirstRow+names+1), slices.Repeat([]contextInfo{{column: outside}}, count.FirstRow)...)
	for name := range names {
		l.contexts = append(l.contexts, info(name))
	}
	l.contexts = append(l.contexts, rest)
	return asm.Tap{Weight: 1, Base: uint32(base), Limit: uint32(count.FirstRow + names)}
}

// windowLayout returns the whole layout of a window, or its core.
func (b *builder) windowLayout(core bool) (*layout, error) {
	f, rows, thin := &b.frame, len(b.words), newThinning(b.Thin, b.frame.total)
	lo, hi := sortedAbove(f.counts, b.maxContext(f.total)), sortedAbove(f.counts, max(b.MinContext, 1)-1)
	if lo >= hi {
		return nil, fmt.Errorf("no word's count lies in the range for contexts: the words with rows occur from %d to %d times; change Settings.MinContext or Settings.MaxContext",
			f.counts[len(f.counts)-1], f.counts[0])
	}
	window, slots, unit := b.window()
	if uint64(slots+2)*uint64(count.FirstRow+rows+1) > asm.MaxContexts {
		return nil, errors.New("too many contexts: with word order by position, use a narrower window or fewer words")
	}
	l, perSlot, names, rest := &layout{slots: slots, unit: unit}, rows, rows, contextInfo{column: outside}
	if core {
		if b.Sides > 0 {
			b.addSides(l, thin)
		}
		// Half as many columns again as the core has rows gain about 0.4 of Spearman.
		perSlot = min(hi-lo, max(b.Core*3/2/slots, min(b.Core, 1024)))
		if f.rows == nil && hi == rows { // all later words are contexts, and only their sum matters
			names, rest.rarity = lo+perSlot, 1
		}
	}
	all := float64(slots) * thin.keptOfAll(f.counts[lo:hi])
	if core {
		l.usualOutside = min(0.99, float32(1-float64(slots)*thin.keptOfAll(f.counts[lo:lo+perSlot])/all))
	}
	for slot := range slots {
		group := l.addGroup(names, slot, func(row int) contextInfo {
			info, r := contextInfo{column: outside}, f.rowOf(row)
			if lo <= r && r < hi {
				info.rarity = b.rarity(all, thin.kept(float64(f.counts[r])))
			} else if r < 0 && b.Rounds > 0 { // a new word, as common as it is in the new text
				info.rarity = b.rarity(all, thin.kept(float64(b.counts[row])*float64(f.total)/float64(b.total)))
			}
			if !core && info.rarity > 0 {
				info.column = uint32(l.columns + row)
			} else if lo <= r && r < lo+perSlot && core {
				info.column = uint32(l.columns + r - lo)
			}
			return info
		}, rest)
		for _, w := range window {
			if w.slot == slot {
				l.taps = append(l.taps, asm.Tap{Offset: w.offset, Weight: w.weight, Base: group.Base, Limit: group.Limit})
			}
		}
		l.columns += perSlot
	}
	if rest.rarity > 0 && slots == 1 && lo == 0 {
		for _, info := range l.contexts {
			l.rarities = append(l.rarities, info.rarity)
		}
	}
	return l, nil
}

// addSides counts the next word on the left and on the right once more, apart, if it is common.
func (b *builder) addSides(l *layout, thin thinning) {
	f, rows := &b.frame, len(b.words)
	words := min(sideWords, len(f.counts))
	isSide := func(row int) bool { return 0 <= f.rowOf(row) && f.rowOf(row) < words }
	for rows > 0 && !isSide(rows-1) {
		rows--
	}
	all := 2 * thin.keptOfAll(f.counts[:words])
	for side, offset := range []int32{-1, 1} {
		tap := l.addGroup(rows, l.slots+side, func(row int) contextInfo {
			if r := f.rowOf(row); isSide(row) {
				return contextInfo{b.rarity(all, thin.kept(float64(f.counts[r]))), uint32(l.columns + r)}
			}
			return contextInfo{column: outside}
		}, contextInfo{column: outside})
		tap.Offset = offset
		l.taps, l.columns = append(l.taps, tap), l.columns+words
	}
	l.firstWindow, l.sideColumns = uint32(len(l.contexts)), l.columns
}

// documentLayout returns the whole layout of documents that have been counted, or
// its core. If they are too many for that, consecutive ones are pooled.
func (b *builder) documentLayout(core bool) *layout {
	l, lengths := &layout{slots: 1, unit: 1, pool: 1}, b.table.Lengths
	if core {
		l.pool += (len(lengths) - 1) / min(8*b.Core, asm.MaxColumns)
	}
	sum := func(lengths []uint64) (words float64) {
		for _, n := range lengths {
			words += float64(n)
		}
		return words
	}
	words := sum(lengths)
	l.columns = (len(lengths) + l.pool - 1) / l.pool
	l.addGroup(l.columns, 0, func(i int) contextInfo {
		return contextInfo{b.rarity(words, sum(lengths[i*l.pool:min(len(lengths), (i+1)*l.pool)])), uint32(i)}
	}, contextInfo{column: outside})
	return l
}

// pooled adds up a row's counts by pool, in place. Its documents are in order.
func (l *layout) pooled(contexts []uint32, counts []uint64) ([]uint32, []uint64) {
	n := 0
	for i, document := range contexts {
		if pool := count.FirstRow + (document-count.FirstRow)/uint32(l.pool); n > 0 && contexts[n-1] == pool {
			counts[n-1] += counts[i]
		} else {
			contexts[n], counts[n] = pool, counts[i]
			n++
		}
	}
	return contexts[:n], counts[:n]
}

func (s *Settings) rarity(all, n float64) float32 {
	if s.Weights == PPMI || s.Weights == SoftPPMI {
		return float32(all / n)
	}
	return 1
}

// A windowPlace is a place in the window that has weight.
type windowPlace struct {
	offset int32
	weight uint32
	slot   int
}

// window returns the window's places, with the least integer weights in the
// right proportions, the number of its slots, and the weight that 1 stands for.
func (s *Settings) window() (places []windowPlace, slots int, unit float32) {
	var divisor uint32
	for side, weights := range [][]float64{s.Left, s.Right} {
		for i, weight := range weights {
			p := windowPlace{int32((2*side - 1) * (i + 1)), uint32(math.Round(weight * weightScale)), map[Order]int{ByDirection: side, ByPosition: 2*i + side}[s.Order]}
			if slots = max(slots, p.slot+1); p.weight > 0 {
				places = append(places, p)
			}
			for w := p.weight; w > 0; {
				divisor, w = w, divisor%w
			}
		}
	}
	for i := range places {
		places[i].weight /= divisor
	}
	return places, slots, float32(float64(divisor) / weightScale)
}
