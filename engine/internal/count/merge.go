package count

// A batch is often a few kilobytes in each run, which is too little for a read.
// So runs are loaded a slab of batches at a time, which the cursors share.

import (
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// Range returns the rows of one of so many parts, from 0, that take about equal work.
// The runs are of words with these counts.
func Range(runs []Run, counts []uint64, part, parts int) (first, end int) {
	// In the time that it takes to add a word of a run: making any vector, and at most what its contexts add to that.
	const rowCost, contextsCost = 100, 3000
	cuts := batches(counts, 0, len(counts))
	taps := uint64(max(1, len(runs[0].Taps)))
	rowsCost := make([]uint64, len(cuts)) // before each batch
	for batch, end := range cuts[1:] {
		rowsCost[batch+1] = rowsCost[batch]
		for _, n := range counts[cuts[batch]:end] {
			rowsCost[batch+1] += rowCost + min(3*n*taps/2, contextsCost)
		}
	}
	work := func(batch int) float64 { return float64(wordsBefore(runs, batch) + rowsCost[batch]) }
	cut := func(part int) int {
		wanted := work(len(cuts)-1) * (float64(part) / float64(parts))
		return cuts[sort.Search(len(cuts), func(batch int) bool { return work(batch) >= wanted })]
	}
	return cut(part), cut(part + 1)
}

func wordsBefore(runs []Run, batch int) (words uint64) {
	for i := range runs {
		words += runs[i].ends[batch]
	}
	return words
}

// Merge is [New] for the saved runs of a whole corpus, in its order. The plan's rows must be a [Range].
func Merge(ctx context.Context, runs []Run, plan Plan, opts job.Options) (*Table, error) {
	cuts := batches(plan.Counts, 0, len(plan.Counts))
	lo, hi := slices.Index(cuts, plan.First), slices.Index(cuts, plan.End)
	t := &Table{opts: opts, plan: plan, Batches: cuts[lo : hi+1]}
	runs = slices.Clone(runs)
	for i := range runs {
		r := &runs[i]
		r.ends = r.ends[lo : hi+1]
		r.shift = uint32(len(t.Lengths))
		if r.Continues {
			r.shift--
			t.Lengths[r.shift] += r.lengths[0]
			r.lengths = r.lengths[1:]
		}
		t.Lengths = append(t.Lengths, r.lengths...)
	}
	t.merger = newMerger(runs, opts)
	return t, t.Recount(ctx, plan.Taps, plan.Only)
}

// A merger loads runs for the cursors of a table.
type merger struct {
	runs   []Run
	rename []uint32 // the reader's context for each of the runs'; nil if they are the same
	slabs  []*slab  // of each batch

	mu    sync.Mutex
	spare [][]uint32
}

// A slab is some consecutive batches of every run.
type slab struct {
	first, end int
	users      int // under the merger's lock

	loading sync.Mutex
	buffer  []uint32
	words   [][]uint32 // of each run; nil until they are loaded
}

func newMerger(runs []Run, opts job.Options) *merger {
	const readWords = 64 << 10 // a shorter read costs more than its bytes do
	size := uint64(min(int64(len(runs))*readWords, opts.Budget()/256))
	m := &merger{runs: runs, slabs: make([]*slab, len(runs[0].ends)-1)}
	s, start := new(slab), wordsBefore(runs, 0)
	for batch := range m.slabs {
		if before := wordsBefore(runs, batch); before-start >= size {
			s, start = &slab{first: batch}, before
		}
		s.end = batch + 1
		m.slabs[batch] = s
	}
	return m
}

// renameFor prepares for a reader whose taps are, but for their contexts, the last of the runs'.
func (m *merger) renameFor(taps []asm.Tap) {
	wide := m.runs[0].Taps
	m.rename = nil
	if slices.Equal(taps, wide) {
		return
	}
	m.rename = slices.Repeat([]uint32{boundary}, asm.NewWindow(wide).Room()) // which readers pass over
	for i, from := range wide[len(wide)-len(taps):] {
		if m.rename[from.Base+from.Limit] != boundary { // an earlier tap has the same contexts
			continue
		}
		for value := range from.Limit + 1 {
			m.rename[from.Base+value] = taps[i].Base + min(value, taps[i].Limit)
		}
	}
}

// hold loads a slab, unless another cursor has.
func (m *merger) hold(s *slab) {
	m.mu.Lock()
	s.users++
	if last := len(m.spare) - 1; s.users == 1 && last >= 0 {
		s.buffer, m.spare = m.spare[last], m.spare[:last]
	}
	m.mu.Unlock()

	s.loading.Lock()
	defer s.loading.Unlock()
	if s.words != nil {
		return
	}
	size := 0
	for i := range m.runs {
		size += m.runs[i].between(s.first, s.end).Room()
	}
	s.buffer = offheap.Resize(s.buffer, size)
	words, room := make([][]uint32, len(m.runs)), s.buffer
	for i := range m.runs {
		part := m.runs[i].between(s.first, s.end)
		own := room[:part.Room()]
		words[i] = part.Load(&own)
		room = room[part.Room():]
	}
	s.words = words
}

// release lets go of a slab, if s is one.
func (m *merger) release(s *slab) {
	if s == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s.users--
	if s.users == 0 {
		m.spare = append(m.spare, s.buffer)
		s.buffer, s.words = nil, nil
	}
}

// addRuns adds what the runs have of a row. A batch's rows must be asked for in order.
func (c *Cursor) addRuns(batch, row int) {
	m := c.table.merger
	if s := m.slabs[batch]; s != c.slab {
		m.release(c.slab)
		c.slab = s
		m.hold(s)
	}
	if batch != c.batch {
		c.batch, c.rests = batch, c.rests[:0]
		for i, words := range c.slab.words {
			ends := m.runs[i].ends
			c.rests = append(c.rests, words[ends[batch]-ends[c.slab.first]:ends[batch+1]-ends[c.slab.first]])
		}
	}
	for i, rest := range c.rests {
		c.rests[i] = c.addRecords(&m.runs[i], rest, row)
	}
	c.addHeldWindows()
}
