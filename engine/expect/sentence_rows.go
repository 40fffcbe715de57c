package expect

import (
	"cmp"
	"slices"

	"github.com/lexspace/lexspace/asm"
)

const (
	// smoothing is added to a count and to what chance would give, before one is divided by the other.
	smoothing = 0.5

	logUnit = 1.0 / 2048 // of a cell's logarithm, so that 16 bits hold that of any count
)

// A row is how often each token was seen in some place. It never changes.
type row struct {
	cells []cell  // of the head, in any order, and one for the whole tail
	tail  []entry // by rising id; a row of co-occurrences keeps none
	total float32 // of the counts
	own   uint16  // in a neighbourhood, the logarithm of the word itself, which has no cell

	endingLifts *[endings]float32 // of a pattern: the log of each class's count over chance
}

// A cell has log(1 + count/smoothing), in logUnits.
type cell struct{ id, log uint16 }

func (r *row) size() int { return 4*cap(r.cells) + 8*len(r.tail) + 4*endings }

// smallLogs is logCount of the counts that nearly all cells have.
var smallLogs = func() (logs [1024]uint16) {
	for count := range logs {
		logs[count] = uint16(log1p(float32(count)/smoothing) / logUnit)
	}
	return logs
}()

func logCount(count uint64) uint16 {
	if count < uint64(len(smallLogs)) {
		return smallLogs[count]
	}
	return uint16(log1p(float32(count)/smoothing) / logUnit)
}

// newRow makes a row of entries. Those of the tail must come last, by rising id, and the row shares their memory.
func (h *head) newRow(entries []entry) *row {
	r := &row{cells: make([]cell, 0, min(len(entries), int(h.tail))+1)}
	var inHead, inTail uint64
	for i, e := range entries {
		if e.id >= h.tail {
			r.tail = entries[i:]
			break
		}
		r.cells = append(r.cells, cell{uint16(e.id), logCount(uint64(e.count))})
		inHead += uint64(e.count)
	}
	for _, e := range r.tail {
		inTail += uint64(e.count)
	}
	if inTail > 0 {
		r.cells = append(r.cells, cell{uint16(h.tail), logCount(inTail)})
	}
	r.total = float32(inHead + inTail)
	return r
}

// patternRow returns the row of a pattern's tally, with the lifts of its endings.
func (m *Sentence) patternRow(p pattern, t *tally) *row {
	makeRow := func() (any, int) {
		r := m.head.newRow(t.entries)
		r.tail = slices.Clone(r.tail) // so that the tally can be evicted
		r.endingLifts = m.head.endingLifts(t.entries[:len(t.entries)-len(r.tail)])
		return r, r.size()
	}
	if len(t.entries) < cachedEntries {
		r, _ := makeRow()
		return r.(*row)
	}
	return m.cache.Get(p, makeRow).(*row)
}

// cachedEntries is the size from which a pattern's row is worth keeping: a shorter one is made in microseconds.
const cachedEntries = 2048

// endingLifts compares the endings of some of the head's entries with those of the corpus. Function words are left out.
func (h *head) endingLifts(entries []entry) *[endings]float32 {
	var seen [endings]float32
	for _, e := range entries {
		seen[h.ending[e.id]] += float32(e.count)
	}
	seen[0] = 0
	var total float32
	for _, count := range seen {
		total += count
	}
	chance := h.endingShares
	chance[0] = 0
	asm.Log(seen[:], 1/smoothing, 1)
	asm.Log(chance[:], total/max(1-h.endingShares[0], 1e-6)/smoothing, 1)
	asm.Mix(seen[:], 1, chance[:], -1)
	return &seen
}

// A rowBuilder makes the rows that belong to one gap. It serves one goroutine.
type rowBuilder struct {
	counts []uint32 // by lexicon id; all zero between rows
	seen   []uint32
}

// add adds a count, which is not 0.
func (b *rowBuilder) add(id, count uint32) { b.raise(id, b.counts[id]+count) }

// raise makes a token's count at least the one given, which is not 0.
func (b *rowBuilder) raise(id, count uint32) {
	if b.counts[id] == 0 {
		b.seen = append(b.seen, id)
	}
	b.counts[id] = max(b.counts[id], count)
}

// row returns what has been added, and empties the builder.
func (b *rowBuilder) row(h *head) *row {
	entries := make([]entry, len(b.seen))
	heads, tails := 0, len(entries)
	for _, id := range b.seen {
		if id < h.tail {
			entries[heads] = entry{id, b.counts[id]}
			heads++
		} else {
			tails--
			entries[tails] = entry{id, b.counts[id]}
		}
		b.counts[id] = 0
	}
	b.seen = b.seen[:0]
	slices.SortFunc(entries[tails:], func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	return h.newRow(entries)
}
