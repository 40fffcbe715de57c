package train

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
)

// The word orders that give a window more than one slot.
const (
	ByDirection = "direction"
	ByPosition  = "position"
)

// WeightScale turns window weights into the integers that are counted.
const WeightScale = 1e4

// A layout says what a count looks at, and what the contexts that it finds stand
// for. Contexts come in groups: one for each side, if there are any, and one for
// each slot of the window that the word order tells apart.
//
// A whole layout gives every context a column, the number of its label. A core
// layout gives one only to the common words that reflection learns from.
type layout struct {
	core     bool
	taps     []asm.Tap
	groups   []group
	contexts []contextInfo
	names    int                // words or documents that have labels
	name     func(i int) string // from which each one's label is drawn
	slots    int                // of the window
	unit     float32            // the weight that a count of 1 stands for
	columns  int
	pool     int // consecutive documents that are one context

	// The sides' contexts and columns come before the window's.
	sideContexts uint32
	sideColumns  int
	// usualOutside is the share of all contexts that has no column.
	usualOutside float32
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
	sideWords = 4096 // the commonest words, which the sides look at; both sides then fill one stripe
)

// addGroup adds a group whose contexts info describes, and returns a tap for it.
func (l *layout) addGroup(names, slot int, info func(name int) contextInfo, restRarity float32) asm.Tap {
	base := len(l.contexts)
	l.groups = append(l.groups, group{base, names, slot})
	l.contexts = slices.Grow(l.contexts, count.FirstRow+names+1)
	for range count.FirstRow {
		l.contexts = append(l.contexts, contextInfo{column: outside})
	}
	for name := range names {
		l.contexts = append(l.contexts, info(name))
	}
	l.contexts = append(l.contexts, contextInfo{restRarity, outside})
	return asm.Tap{Weight: 1, Base: uint32(base), Limit: uint32(count.FirstRow + names)}
}

// eachColumn calls f for each of a group's names that has a column.
func (l *layout) eachColumn(g group, f func(name, column int)) {
	for i, info := range l.contexts[g.base+count.FirstRow:][:g.names] {
		if info.column != outside {
			f(i, int(info.column))
		}
	}
}

// windowLayout returns the whole layout of a window, or its core.
func (t *trainer) windowLayout(core bool) (*layout, error) {
	ref, sub, rows := &t.Reference, t.subsampler(), len(t.Words)
	lo, hi := countAbove(ref.counts, t.MaxContext), countAbove(ref.counts, max(t.MinContext, 1)-1)
	if lo >= hi {
		return nil, fmt.Errorf("no word's count lies in the range for contexts: the words with rows occur from %d to %d times; change Settings.MinContext or Settings.MaxContext",
			ref.counts[len(ref.counts)-1], ref.counts[0])
	}
	places, slots, unit := t.window()
	if uint64(slots+2)*uint64(count.FirstRow+rows+1) > asm.MaxContexts {
		return nil, errors.New("too many contexts: with word order by position, use a narrower window or fewer words")
	}
	l := &layout{core: core, names: rows, name: func(row int) string { return t.Words[row] }, slots: slots, unit: unit}
	kept := t.keptAsContexts()
	all := float64(slots) * sub.keptOfAll(ref.counts[lo:hi])
	perSlot, names := rows, rows
	var restRarity float32
	if core {
		if t.Sides > 0 {
			t.addSides(l, kept)
		}
		// Half as many columns again as the core has rows gain about 0.4 of Spearman.
		perSlot = min(hi-lo, max(t.Core*3/2/slots, min(t.Core, 1024)))
		if ref.rows == nil && hi == rows { // all later words are contexts, and only their sum matters
			names = lo + perSlot
			restRarity = 1
		}
		l.usualOutside = min(0.99, float32(1-float64(slots)*sub.keptOfAll(ref.counts[lo:lo+perSlot])/all))
	}
	describe := func(row int) contextInfo {
		info := contextInfo{column: outside}
		id := t.families.contextOf(ref.rowOf(row))
		if lo <= id && id < hi {
			info.rarity = t.rarity(all, kept[id])
		} else if id < 0 && t.Rounds > 0 { // a new word, as common as it is in the new text
			info.rarity = t.rarity(all, sub.kept(float64(t.Counts[row])*float64(ref.Total)/float64(t.Total)))
		}
		if !core && info.rarity > 0 {
			info.column = uint32(l.columns + row)
		} else if core && lo <= id && id < lo+perSlot {
			info.column = uint32(l.columns + id - lo)
		}
		return info
	}
	for slot := range slots {
		tap := l.addGroup(names, slot, describe, restRarity)
		for _, place := range places {
			if place.slot == slot {
				l.taps = append(l.taps, asm.Tap{Offset: place.offset, Weight: place.weight, Base: tap.Base, Limit: tap.Limit})
			}
		}
		l.columns += perSlot
	}
	if restRarity > 0 && slots == 1 && lo == 0 {
		for _, info := range l.contexts {
			l.rarities = append(l.rarities, info.rarity)
		}
	}
	return l, nil
}

// addSides counts the next word on the left and on the right once more, apart, if it is common.
func (t *trainer) addSides(l *layout, kept []float64) {
	ref, sub, rows := &t.Reference, t.subsampler(), len(t.Words)
	words := min(sideWords, len(ref.counts))
	isSide := func(row int) bool { return uint(t.families.contextOf(ref.rowOf(row))) < uint(words) }
	if ref.rows == nil { // no later row is counted as one of them
		rows = words
	}
	for rows > 0 && !isSide(rows-1) {
		rows--
	}
	all := 2 * sub.keptOfAll(ref.counts[:words])
	describe := func(row int) contextInfo {
		if !isSide(row) {
			return contextInfo{column: outside}
		}
		id := t.families.contextOf(ref.rowOf(row))
		return contextInfo{t.rarity(all, kept[id]), uint32(l.columns + id)}
	}
	for side, offset := range []int32{-1, 1} {
		tap := l.addGroup(rows, l.slots+side, describe, 0)
		tap.Offset = offset
		l.taps = append(l.taps, tap)
		l.columns += words
	}
	l.sideContexts, l.sideColumns = uint32(len(l.contexts)), l.columns
}

// documentLayout returns the whole layout of documents of these lengths, or its
// core. If they are too many for that, consecutive ones are pooled.
func (t *trainer) documentLayout(lengths []uint64, core bool) *layout {
	l := &layout{core: core, names: len(lengths), name: strconv.Itoa, slots: 1, unit: 1, pool: 1}
	if core {
		l.pool += (len(lengths) - 1) / min(8*t.Core, asm.MaxColumns)
	}
	var all float64
	pools := make([]float64, (len(lengths)+l.pool-1)/l.pool)
	for i, n := range lengths {
		all += float64(n)
		pools[i/l.pool] += float64(n)
	}
	l.columns = len(pools)
	l.addGroup(len(pools), 0, func(i int) contextInfo { return contextInfo{t.rarity(all, pools[i]), uint32(i)} }, 0)
	return l
}

// checkDocuments refuses documents as contexts if one has nearly all the text, since all words would be alike.
func checkDocuments(lengths []uint64) error {
	var all, longest uint64
	for _, n := range lengths {
		all += n
		longest = max(longest, n)
	}
	if 10*longest > 9*all {
		return fmt.Errorf("documents cannot be the contexts: one document holds %d of the corpus's %d words, so all words would be alike; give a document a line, or use a window", longest, all)
	}
	return nil
}

func (p *Plan) rarity(all, n float64) float32 {
	if p.Weights == PPMI || p.Weights == SoftPPMI {
		return float32(all / n)
	}
	return 1
}

// A place is a place in the window that has weight.
type place struct {
	offset int32
	weight uint32
	slot   int
}

// window returns the window's places, with the least integer weights in the
// right proportions, the number of its slots, and the weight that 1 stands for.
func (p *Plan) window() (places []place, slots int, unit float32) {
	var divisor uint32
	if p.Baskets { // so that two items are alike if they stand together, and not only if they stand with the same others
		divisor = WeightScale
		places = append(places, place{weight: WeightScale})
	}
	for side, weights := range [][]float64{p.Left, p.Right} {
		for i, weight := range weights {
			slot := map[string]int{ByDirection: side, ByPosition: 2*i + side}[p.Order]
			slots = max(slots, slot+1)
			whole := uint32(math.Round(weight * WeightScale))
			if whole > 0 {
				places = append(places, place{int32((2*side - 1) * (i + 1)), whole, slot})
			}
			for whole > 0 { // Euclid's algorithm
				divisor, whole = whole, divisor%whole
			}
		}
	}
	for i := range places {
		places[i].weight /= divisor
	}
	return places, slots, float32(float64(divisor) / WeightScale)
}
