// Package count counts each word's neighbours, in integers.
//
// Adding to a word's row at every token would touch memory at random twice for
// each neighbour. Instead a stretch of the corpus is inverted, so that all the
// occurrences of a word come together. Its neighbours are then counted in one
// small table, while the windows to come are prefetched. A corpus that is too
// large for one stretch is read in file order, the counts of each stretch but
// the last are spilled as a run, and the runs are merged by row. On a cluster each
// task saves such a run, and others merge a range of rows each.
//
// A row lists its contexts in the order in which the corpus first shows them,
// or rising if it is long. That order, like the counts, depends on
// neither threads, segments nor memory.
package count

import (
	"context"
	"errors"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/invert"
	"github.com/lexspace/lexspace/index/store"
)

// The values that a token can have. A tap counts those below FirstRow too, and
// readers must pass over their contexts.
const (
	Skip     = 0  // windows step over it
	boundary = 1  // ends a document
	Blank    = 15 // takes up a slot, but is no context
	FirstRow = 16 // is row 0, or document 0
)

// A Plan says what to count.
type Plan struct {
	Values [][]uint32 // for each part of the corpus, the value of each of its ids
	Counts []uint64   // of each row's word, falling
	// First and End are the rows to count. All rows are contexts still.
	First, End int
	// Only, if it is not nil, says which of those rows will be read.
	Only func(row int) bool

	// Taps are the window. With none, the contexts are the values of the
	// documents that are not empty.
	Taps []asm.Tap
	// Sides is how many of the first taps a recount may leave out. It may raise the limits of the others.
	Sides int
	// IsContext, if it is not nil, says which rows those others need count.
	IsContext func(row int) bool

	// Contexts, if it is not nil, is the row that each row is counted as when a tap finds it.
	Contexts []uint32

	// Keep is the probability that a token of each of the first rows stays in
	// the text. It is decided by a hash of the token's place in the corpus.
	Keep []float64
	// Spend says that the caller will not read the corpus again.
	Spend bool
	// Slice, from 0, is the one of so many Slices of the corpus to count. The zero values mean all of it.
	Slice, Slices int
}

// reach returns how far the taps are from their position, and at least 1.
func (p *Plan) reach() int {
	if len(p.Taps) == 0 {
		return 1
	}
	return max(1, asm.NewWindow(p.Taps).Reach())
}

// keptShare returns a low estimate of the share of tokens that the stream keeps.
func (p *Plan) keptShare() float64 {
	const wordShare = 0.82 // the rest is punctuation
	var all, dropped float64
	for row, n := range p.Counts {
		all += float64(n)
		if row < len(p.Keep) {
			dropped += float64(n) * max(0, 1-p.Keep[row])
		}
	}
	return wordShare * (1 - dropped/max(all, 1))
}

// A Table holds the counts. Goroutines may read it at once, with a [Cursor] each.
type Table struct {
	// Batches cuts the rows into tasks: batch b is the rows [Batches[b], Batches[b+1]).
	// The cuts depend only on the words' counts.
	Batches []int
	// Lengths is the number of words in each document, if those are the contexts.
	Lengths []uint64

	opts    job.Options
	plan    Plan
	taps    []asm.Tap // of the window
	window  *asm.Window
	saving  bool     // the window is the wide one of a run
	stretch *stretch // the last, or nil if there are only runs
	merger  *merger  // of the runs before it, or nil if there are none
	spill   *store.Writer
	spilled *store.File // the spill, once it is finished

	continues bool // its first document began before its slice
}

// New counts a corpus, inside [index.Corpus.Use]. The plan must have rows, and the table must be closed.
func New(ctx context.Context, corpus *index.Corpus, plan Plan, opts job.Options) (*Table, error) {
	t := &Table{opts: opts, plan: plan, Batches: batches(plan.Counts, plan.First, plan.End)}
	err := fault.Guard(func() error {
		if err := t.count(ctx, corpus); err != nil {
			return err
		}
		return t.Recount(ctx, plan.Taps, plan.Only)
	})
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Save counts all the rows of a corpus that is in use, and stores them as one [Run].
func Save(ctx context.Context, w *store.Writer, prefix string, corpus *index.Corpus, plan Plan, opts job.Options) error {
	t := &Table{opts: opts, plan: plan, Batches: batches(plan.Counts, 0, len(plan.Counts))}
	defer t.Close()
	if err := t.count(ctx, corpus); err != nil {
		return err
	}
	store.Put(w, prefix+"counts.lengths", t.Lengths)
	return t.writeRun(ctx, w, prefix)
}

// Recount changes the window to the plan's taps or, as [Plan.Sides] allows, to the last of them.
// No more rows may be wanted than before. The corpus is not read again.
func (t *Table) Recount(ctx context.Context, taps []asm.Tap, only func(row int) bool) error {
	t.plan.Only = only
	t.saving = false
	return t.prepare(ctx, taps)
}

// count loads and inverts one stretch after another, and spills the counts of all but the last.
func (t *Table) count(ctx context.Context, corpus *index.Corpus) (err error) {
	const bytesPerValue = 8 // the stream and its inversion
	limit := int(min(t.opts.Budget()/2/bytesPerValue, 1<<30))
	source := newSource(corpus, &t.plan)
	margin := len(source.ending)
	meter := t.opts.Stage("counting", "", int64(len(source.chunks)))
	firstRow := t.plan.First
	for firstRow+1 < t.plan.End && !t.wants(firstRow) {
		firstRow++
	}
	for first, runs := 0, 0; ; runs++ {
		s := &stretch{first: firstRow}
		t.stretch = s
		if err := s.load(ctx, source, first, limit, t.opts); err != nil {
			return err
		}
		last := s.end == len(source.chunks)
		if t.plan.Spend && last {
			corpus.Spend(t.opts)
		}
		stream := s.stream[:len(s.stream)-margin]
		s.inverted, err = invert.Stream(ctx, t.opts.Workers(), &s.arena, stream, margin, FirstRow+uint32(firstRow), t.plan.End-firstRow)
		if err != nil {
			return err
		}
		if len(t.plan.Taps) == 0 {
			source.numberDocuments(stream)
			t.Lengths, t.continues = source.lengths, source.continues
		}
		if err := s.renameContexts(ctx, t.plan.Contexts, t.opts); err != nil {
			return err
		}
		meter.Add(int64(s.end - first))
		if last {
			return t.openSpill(runs)
		}
		if err := t.spillStretch(ctx, runs); err != nil {
			return err
		}
		first = s.end
	}
}

// prepare makes the table ready to be read through a window, or by document if that has no taps.
func (t *Table) prepare(ctx context.Context, taps []asm.Tap) error {
	if t.merger != nil {
		t.merger.renameFor(taps)
	}
	if len(taps) == 0 {
		if len(t.Lengths) >= asm.MaxContexts-FirstRow-1 {
			return errors.New("there are over two billion documents, which is too many to be contexts")
		}
		taps = []asm.Tap{{Weight: 1, Limit: uint32(FirstRow + len(t.Lengths))}}
	}
	t.taps = taps
	t.window = asm.NewWindow(taps)
	if t.stretch == nil {
		return nil
	}
	return t.countHeavyRows(ctx)
}

func (t *Table) wants(row int) bool { return t.plan.Only == nil || t.plan.Only(row) }

// positions returns where the rows [lo, hi) occur in the stretch, if there is one.
func (t *Table) positions(lo, hi int) []uint32 {
	if t.stretch == nil {
		return nil
	}
	return t.stretch.positions(lo, hi)
}

// windows returns what to start a tally with for n of a row's occurrences. A run may
// scan a row only if every reader will, and one that leaves out the sides does so later.
func (t *Table) windows(n int) uint64 {
	if !t.saving {
		return uint64(n)
	}
	return uint64(n) * uint64(len(t.taps)-t.plan.Sides) / uint64(len(t.taps))
}

// BatchRows is the most rows in a batch. Each of its multiples starts one.
const BatchRows = 256

// batches makes tasks of about equal work, whose output fits a core's cache.
func batches(counts []uint64, first, end int) []int {
	const maxTokens = 1 << 17 // a few milliseconds of work
	cuts := []int{first}
	var tokens uint64
	for row := first; row < end; row++ {
		tokens += counts[row]
		if tokens >= maxTokens || (row+1)%BatchRows == 0 || row+1 == end {
			cuts = append(cuts, row+1)
			tokens = 0
		}
	}
	return cuts
}

// Close releases the table's memory and temporary file.
func (t *Table) Close() {
	t.freeStretch()
	t.merger = nil
	if t.spilled != nil {
		t.spilled.Close()
	}
	if t.spill != nil {
		t.spill.Discard()
	}
	t.spill, t.spilled = nil, nil
}

func (t *Table) freeStretch() {
	if t.stretch != nil {
		t.stretch.arena.Recycle(t.opts)
		t.stretch = nil
	}
}
