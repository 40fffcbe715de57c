// Package count counts each word's neighbours, in integers.
//
// Adding to a word's row at every token would touch memory at random twice for
// each neighbour. Instead a stretch of the corpus is inverted, so that all the
// occurrences of a word come together. Its neighbours are then counted in one
// small table, while the windows to come are prefetched. A corpus that is too
// large for one stretch is read in file order, the counts of each stretch but
// the last are spilled, and they are merged by row.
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

	// Contexts, if it is not nil, is the row that each row is counted as when a tap finds it.
	Contexts []uint32

	// Keep is the probability that a token of each of the first rows stays in
	// the text. It is decided by a hash of the token's place in the corpus.
	Keep []float64
	// Spend says that the caller will not read the corpus again, but to recount.
	Spend bool
}

// A Table holds the counts. Goroutines may read it at once, with a [Cursor] each.
type Table struct {
	// Batches cuts the rows into tasks: batch b is the rows [Batches[b], Batches[b+1]).
	// The cuts depend only on the words' counts.
	Batches []int
	// Lengths is the number of words in each document, if those are the contexts.
	Lengths []uint64

	corpus  *index.Corpus
	opts    job.Options
	plan    Plan
	window  *asm.Window
	stretch *stretch // the last
	spill   *spill   // those before, if there are any
}

// New counts a corpus, inside [index.Corpus.Use]. The plan must have rows, and the table must be closed.
func New(ctx context.Context, corpus *index.Corpus, plan Plan, opts job.Options) (*Table, error) {
	t := &Table{corpus: corpus, opts: opts, plan: plan, Batches: batches(&plan)}
	if err := fault.Guard(func() error { return t.count(ctx) }); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Recount changes the plan's Taps and Only. The taps must reach no further than
// before, and no more rows be wanted. A corpus that fits in memory is not read again.
func (t *Table) Recount(ctx context.Context, taps []asm.Tap, only func(row int) bool) error {
	t.plan.Taps = taps
	t.plan.Only = only
	if t.spill == nil {
		return t.prepare(ctx)
	}
	t.Close()
	t.opts.Memory = t.opts.Budget() / 4 * 3 // the caller holds what it made of the first counts
	return t.count(ctx)
}

// count loads and inverts one stretch after another, and spills the counts of all but the last.
func (t *Table) count(ctx context.Context) (err error) {
	const bytesPerValue = 8 // the stream and its inversion
	limit := int(min(t.opts.Budget()/2/bytesPerValue, 1<<30))
	source := newSource(t.corpus, &t.plan)
	margin := len(source.ending)
	meter := t.opts.Stage("counting", "", int64(len(source.chunks)))
	firstRow := t.plan.First
	for firstRow+1 < t.plan.End && !t.wants(firstRow) {
		firstRow++
	}
	for first := 0; ; {
		s := &stretch{first: firstRow}
		t.stretch = s
		if err := s.load(ctx, source, first, limit, t.opts); err != nil {
			return err
		}
		last := s.end == len(source.chunks)
		if t.plan.Spend && first == 0 && last {
			t.corpus.Spend(t.opts)
		}
		stream := s.stream[:len(s.stream)-margin]
		s.inverted, err = invert.Stream(ctx, t.opts.Workers(), &s.arena, stream, margin, FirstRow+uint32(firstRow), t.plan.End-firstRow)
		if err != nil {
			return err
		}
		if len(t.plan.Taps) == 0 {
			source.numberDocuments(stream)
			t.Lengths = source.lengths
		}
		if err := s.renameContexts(ctx, t.plan.Contexts, t.opts); err != nil {
			return err
		}
		meter.Add(int64(s.end - first))
		if err := t.prepare(ctx); err != nil || last {
			return err
		}
		if err := t.spillStretch(ctx); err != nil {
			return err
		}
		first = s.end
	}
}

// prepare makes the stretch ready to be read.
func (t *Table) prepare(ctx context.Context) error {
	if len(t.plan.Taps) > 0 {
		t.window = asm.NewWindow(t.plan.Taps)
	} else if len(t.Lengths) < asm.MaxContexts-FirstRow-1 {
		t.window = asm.NewWindow([]asm.Tap{{Weight: 1, Limit: uint32(FirstRow + len(t.Lengths))}})
	} else {
		return errors.New("there are over two billion documents, which is too many to be contexts")
	}
	return t.countHeavyRows(ctx)
}

func (t *Table) wants(row int) bool { return t.plan.Only == nil || t.plan.Only(row) }

// BatchRows is the most rows in a batch. Each of its multiples starts one.
const BatchRows = 256

// batches makes tasks of about equal work, whose output fits a core's cache.
func batches(p *Plan) []int {
	const maxTokens = 1 << 17 // a few milliseconds of work
	cuts := []int{p.First}
	var tokens uint64
	for row := p.First; row < p.End; row++ {
		tokens += p.Counts[row]
		if tokens >= maxTokens || (row+1)%BatchRows == 0 || row+1 == p.End {
			cuts = append(cuts, row+1)
			tokens = 0
		}
	}
	return cuts
}

// Close releases the table's memory and temporary file.
func (t *Table) Close() {
	if t.stretch != nil {
		t.stretch.arena.Recycle(t.opts)
		t.stretch = nil
	}
	if t.spill != nil {
		t.spill.file.Close()
		t.spill = nil
	}
}
