package expect

import (
	"math"
	"math/bits"
)

// A tally is how often each token fills a pattern. It never changes.
type tally struct {
	entries []entry // by rising id
	total   uint64
	// ceilings has the highest count from each block of entries to the end.
	ceilings []uint32
	// rows finds an id in one step. Only long tallies have them.
	rows []tallyRow
}

type entry struct{ id, count uint32 }

// A tallyRow says which of 32 ids a tally has, and how many entries come before them.
type tallyRow struct{ has, before uint32 }

// rank returns how many entries come before an id of the row.
func (r tallyRow) rank(id uint32) int { return int(r.before) + bits.OnesCount32(r.has&(1<<(id%32)-1)) }

const tallyBlock = 32 // entries to a ceiling: four cache lines

var emptyTally tally

// newTally keeps entries, whose ids are below ids.
func newTally(entries []entry, ids int) *tally {
	if len(entries) == 0 {
		return &emptyTally
	}
	t := &tally{entries: entries, ceilings: make([]uint32, (len(entries)+tallyBlock-1)/tallyBlock)}
	var highest uint32
	for block := len(t.ceilings) - 1; block >= 0; block-- {
		for _, e := range t.block(block) {
			t.total += uint64(e.count)
			highest = max(highest, e.count)
		}
		t.ceilings[block] = highest
	}
	if len(entries) > ids/64 { // so rows take at most twice the entries' memory
		t.rows = make([]tallyRow, ids/32+1)
		for _, e := range entries {
			t.rows[e.id/32].has |= 1 << (e.id % 32)
		}
		for i, row := range t.rows[:len(t.rows)-1] {
			t.rows[i+1].before = row.before + uint32(bits.OnesCount32(row.has))
		}
	}
	return t
}

func (t *tally) block(i int) []entry {
	return t.entries[i*tallyBlock : min(len(t.entries), (i+1)*tallyBlock)]
}

// lookUp returns the count of an id in a tally that has rows, without a branch.
func (t *tally) lookUp(id uint32) uint32 {
	row := t.rows[id/32]
	has := row.has >> (id % 32) & 1
	return t.entries[row.rank(id)&-int(has)].count & -has
}

// size returns about how many bytes a tally takes in a cache.
func (t *tally) size() int { return 160 + 8*cap(t.entries) + 4*len(t.ceilings) + 8*len(t.rows) }

// plus returns the sum of two tallies, of which t may be nil. Counts stop at 2³²-1.
func (t *tally) plus(other *tally, ids int) *tally {
	if t == nil || t.total == 0 {
		return other
	} else if other.total == 0 {
		return t
	}
	a, b := t.entries, other.entries
	sum := make([]entry, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].id < b[0].id:
			sum = append(sum, a[0])
			a = a[1:]
		case a[0].id > b[0].id:
			sum = append(sum, b[0])
			b = b[1:]
		default:
			count := min(uint64(a[0].count)+uint64(b[0].count), math.MaxUint32)
			sum = append(sum, entry{a[0].id, uint32(count)})
			a, b = a[1:], b[1:]
		}
	}
	return newTally(append(append(sum, a...), b...), ids)
}

// A cursor reads a tally by rising id.
type cursor struct {
	*tally
	at int // the first entry whose id is not below the last one sought
}

// seek returns the count of an id that is not below the last one sought.
func (c *cursor) seek(id uint32) uint32 {
	if c.at < len(c.entries) && c.entries[c.at].id < id {
		c.advance(id)
	}
	if c.at < len(c.entries) && c.entries[c.at].id == id {
		return c.entries[c.at].count
	}
	return 0
}

func (c *cursor) advance(id uint32) {
	if c.rows != nil {
		c.at = c.rows[id/32].rank(id)
		return
	}
	entries, below := c.entries, c.at
	step := 1 // gallop, then halve
	for ; below+step < len(entries) && entries[below+step].id < id; step *= 2 {
		below += step
	}
	for step /= 2; step > 0; step /= 2 {
		if below+step < len(entries) && entries[below+step].id < id {
			below += step
		}
	}
	c.at = below + 1
}

// ceiling returns a bound on the counts of the ids from id on.
func (c *cursor) ceiling(id uint32) uint32 {
	c.seek(id)
	if c.at == len(c.entries) {
		return 0
	}
	return c.ceilings[c.at/tallyBlock]
}
