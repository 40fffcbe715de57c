package expect

// Counting fillers. Patterns are grouped by their rarest word, and one pass
// over that word's windows serves the whole group. However many gaps a batch
// has, no position of the corpus is visited twice. Within a pass, patterns are
// hashed by their second rarest word, so a window costs at most four look-ups
// whatever the size of the group.

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	stretchSize   = 1 << 19 // positions in a task, so that threads share the commonest words
	sampleBlock   = 1 << 12 // tokens that a sample takes or leaves together, so that its windows are close
	tokensPerPage = 1024    // with a visit for each, most of the stream is verified anyway
)

// count returns the tally of each pattern, inside Use. They are sorted by their rarest word's id.
func (m *ngramShared) count(ctx context.Context, patterns []pattern, threads int) ([]*tally, error) {
	type task struct {
		stretch
		first, end int // its group of patterns
	}
	var tasks []task // the longest first
	var visits uint64
	lexicon := m.ix.Lexicon()
	for first, end := 0, 0; first < len(patterns); first = end {
		id := patterns[first].rarest().id
		for end < len(patterns) && patterns[end].rarest().id == id {
			end++
		}
		halvings := bits.Len64((lexicon.Count(id) - 1) / m.sampled)
		for _, st := range stretches(m.ix, id, stretchSize<<halvings) {
			st.skipped = (1<<halvings - 1) * sampleBlock
			tasks = append(tasks, task{st, first, end})
		}
		visits += lexicon.Count(id) >> halvings
	}
	streams, err := m.streams(ctx, visits, threads)
	if err != nil {
		return nil, err
	}
	tallies := make([]*tally, len(patterns))
	locks := make([]sync.Mutex, len(patterns))
	err = parallel.For(ctx, threads, len(tasks), func(_, i int) error {
		t := tasks[i]
		c := pooled[counter](&m.counters)
		c.watch(patterns[t.first:t.end])
		for _, windows := range c.read(m.ix, t.stretch, streams[t.segment]) {
			c.match(windows)
		}
		for p := t.first; p < t.end; p++ {
			part := c.tally(c.probes[p-t.first].fillers, lexicon.Len())
			locks[p].Lock()
			tallies[p] = tallies[p].plus(part, lexicon.Len())
			locks[p].Unlock()
		}
		m.counters.Put(c) // only a counter that finished is clean
		return nil
	})
	return tallies, err
}

// streams returns each segment's tokens, once the model has made enough visits
// to pay for verifying them all. Until then each is nil.
func (m *ngramShared) streams(ctx context.Context, visits uint64, threads int) ([][]uint32, error) {
	streams := make([][]uint32, len(m.ix.Segments()))
	visited := m.visited.Add(visits)
	enough := m.ix.Len() / tokensPerPage
	if visited <= enough {
		return streams, nil
	}
	for i, s := range m.ix.Segments() {
		if visited-visits <= enough {
			if err := parallel.Spans(ctx, threads, s.Tokens.Len(), 1<<20, func(_, lo, hi int) { s.Tokens.Slice(lo, hi) }); err != nil {
				return nil, err
			}
		}
		streams[i] = s.Tokens.All()
	}
	return streams, nil
}

// A probe is a pattern laid over the windows of its rarest word.
type probe struct {
	gap, third uint8  // places in a window
	secondID   uint32 // its place is that of the table that holds the probe
	thirdID    uint32
	next       int32 // in the same bucket, plus one
	fillers    []uint32
}

// A counter is one goroutine's scratch for counting.
type counter struct {
	windowReader
	probes []probe
	single []int // the probes of one word, which match every window
	// tables has a hash table for each place of a second word: by id, the first probe plus one.
	tables [len(window{})][]int32

	counts   []uint32 // by id; all zero between tallies, like the two below
	seen     []uint64 // a bit for each id
	seenRows []uint64 // a bit for each element of seen
	entries  []entry
}

// watch makes a probe for each pattern of a group.
func (c *counter) watch(group []pattern) {
	c.probes = offheap.Resize(c.probes, len(group))
	c.single = c.single[:0]
	for place := range c.tables {
		c.tables[place] = c.tables[place][:0]
	}
	buckets := 64 << bits.Len(uint(min(len(group), 255))) // so sparse that most windows hit nothing
	for i, p := range group {
		place := func(offset int32) uint8 { return uint8(centre + offset - p.rarest().offset) }
		last := p.slots[p.length-1] // with two words, the second is checked twice
		pr := probe{gap: place(0), secondID: p.slots[1].id, third: place(last.offset), thirdID: last.id, fillers: c.probes[i].fillers[:0]}
		if p.length == 1 {
			c.single = append(c.single, i)
		} else {
			table := &c.tables[place(p.slots[1].offset)]
			if len(*table) == 0 {
				*table = append(*table, make([]int32, buckets)...)
			}
			bucket := &(*table)[pr.secondID&uint32(buckets-1)]
			pr.next = *bucket
			*bucket = int32(i + 1)
		}
		c.probes[i] = pr
	}
}

// match adds to each probe the fillers that it finds in the windows.
func (c *counter) match(windows []window) {
	for _, i := range c.single {
		p := &c.probes[i]
		n := len(p.fillers)
		gap := p.gap % 8 // spares a bounds check
		p.fillers = slices.Grow(p.fillers, len(windows))[:n+len(windows)]
		found := p.fillers[n:][:len(windows)]
		for j := range windows {
			found[j] = windows[j][gap]
		}
	}
	for place, table := range &c.tables {
		if len(table) > 0 {
			c.probe(windows, place, table)
		}
	}
}

// probe takes up to 64 windows. It marks the hits without a branch, since they cannot be predicted.
func (c *counter) probe(windows []window, place int, table []int32) {
	probes := c.probes
	mask := uint32(len(table) - 1)
	place &= 7
	for hits := hitsOf(windows, place, table); hits != 0; hits &= hits - 1 {
		w := &windows[bits.TrailingZeros64(hits)]
		for i := table[w[place]&mask]; i > 0; i = probes[i-1].next {
			if p := &probes[i-1]; (w[p.third%8]^p.thirdID)|(w[place]^p.secondID) == 0 {
				p.fillers = append(p.fillers, w[p.gap%8])
			}
		}
	}
}

// hitsOf is kept apart so that its loop stays in registers.
//
//go:noinline
func hitsOf(windows []window, place int, table []int32) (hits uint64) {
	mask := uint(len(table) - 1)
	_ = table[mask]
	for j := len(windows) - 1; j >= 0; j-- {
		hits = 2*hits + uint64(uint32(-table[uint(windows[j][place&7])&mask])>>31)
	}
	return hits
}

// tally counts the fillers. A bit for each id puts them in order without a sort.
func (c *counter) tally(fillers []uint32, ids int) *tally {
	if c.counts == nil {
		c.counts = make([]uint32, ids)
		c.seen = make([]uint64, ids/64+1)
		c.seenRows = make([]uint64, ids/4096+1)
	}
	counts, seen, seenRows := c.counts, c.seen, c.seenRows
	for _, id := range fillers {
		counts[id]++
		seen[id/64] |= 1 << (id % 64)
	}
	if len(fillers) < len(seen) {
		for _, id := range fillers {
			seenRows[id/4096] |= 1 << (id / 64 % 64)
		}
	} else {
		for row, set := range seen {
			seenRows[row/64] |= (set | -set) >> 63 << (row % 64)
		}
	}
	counts[index.Boundary] = 0
	seen[0] &^= 1 << index.Boundary
	entries := c.entries[:0]
	for i, rows := range seenRows {
		seenRows[i] = 0
		for ; rows != 0; rows &= rows - 1 {
			row := i*64 + bits.TrailingZeros64(rows)
			for set := seen[row]; set != 0; set &= set - 1 {
				id := uint32(row*64 + bits.TrailingZeros64(set))
				entries = append(entries, entry{id, counts[id]})
				counts[id] = 0
			}
			seen[row] = 0
		}
	}
	c.entries = entries
	return newTally(slices.Clone(entries), ids)
}
