package spacefile

import (
	"context"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// Write stores a table, and returns each row's length. It writes one block while the next are made.
// others writes the file's other large sections, and may be nil.
func Write(ctx context.Context, w *store.Writer, t Table, others func(), opts job.Options) (norms []float32, err error) {
	tw := newTableWriter(w, t, opts)
	defer tw.quantised.close()
	w.Begin("rows")
	// The two run at once, or the disk would stand idle while the rounded rows are made, and the threads afterwards.
	err = parallel.Run(ctx, 2, func(ctx context.Context, i int) error {
		if i == 0 {
			return tw.writeRows(ctx)
		}
		return tw.writeRest(ctx, others)
	})
	if err != nil {
		return nil, err
	}
	store.Put(w, "rows.ends", tw.ends)
	store.Put(w, "norms", tw.norms)
	tw.words.Write(w, "words")
	return tw.norms, nil
}

// A tableWriter is one call of [Write]. Its first task makes the word table, and each later one a block.
type tableWriter struct {
	Table
	w         *store.Writer
	meter     *job.Meter
	tasks     int
	quantised *quantisedCopy
	made      chan int // how many rows have been, once the section of rows is complete

	words *vocab.Table
	ends  []uint64
	norms []float32
}

func newTableWriter(w *store.Writer, t Table, opts job.Options) *tableWriter {
	tw := &tableWriter{Table: t, w: w, tasks: 1, quantised: new(quantisedCopy)}
	tw.meter = opts.Stage("making vectors", "", cost(t.Counts))
	if len(t.Words) > 0 {
		tw.tasks = len(t.Cuts)
	}
	if t.Quantise {
		tw.quantised = newQuantisedCopy(len(t.Words), t.Dims, opts)
	}
	tw.made = make(chan int, tw.tasks)
	tw.ends = make([]uint64, 1, t.wholeRows()+1)
	tw.norms = make([]float32, 0, len(t.Words))
	return tw
}

func (tw *tableWriter) writeRows(ctx context.Context) error {
	err := parallel.Ordered(ctx, tw.Workers, tw.tasks, tw.makeBlock, tw.writeBlock)
	if err == nil {
		close(tw.made)
	}
	return err
}

func (tw *tableWriter) makeBlock(worker, task int, b *block) error {
	if task == 0 {
		b.reset(tw.Quantise)
		tw.words = vocab.New(tw.Words, tw.Counts)
		return nil
	}
	first := tw.Cuts[task-1] - tw.Cuts[0]
	err := tw.fill(worker, task-1, first, b)
	if tw.quantised.whole {
		tw.quantised.place(first, b.quantised)
		b.quantised = b.quantised[:0]
	}
	return err
}

func (tw *tableWriter) writeBlock(_ int, b *block) error {
	offset := tw.ends[len(tw.ends)-1] &^ packedBit
	for _, end := range b.ends {
		tw.ends = append(tw.ends, offset+end)
	}
	tw.meter.Add(cost(tw.Counts[len(tw.norms):][:len(b.norms)]))
	tw.norms = append(tw.norms, b.norms...)
	if len(b.data) > 0 {
		if _, err := tw.w.Write(b.data); err != nil {
			return err
		}
	}
	if len(tw.norms) >= tw.wholeRows() {
		tw.made <- len(tw.norms)
	}
	return tw.quantised.add(b.quantised)
}

// writeRest waits until the section of rows is complete, and writes those that follow it.
func (tw *tableWriter) writeRest(ctx context.Context, others func()) error {
	select {
	case <-tw.made:
	case <-ctx.Done():
		return ctx.Err()
	}
	if others != nil {
		others()
	}
	if !tw.Quantise {
		return nil
	}
	return tw.quantised.write(ctx, tw.w, tw.made)
}
