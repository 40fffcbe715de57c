package spacefile

import (
	"cmp"
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Source makes vectors, a block of rows at a time. The zero value has none.
type Source struct {
	Cuts    []int // block b is the rows [Cuts[b], Cuts[b+1])
	Workers int
	// Fill gives add the vector of each row of a block, in order. No two calls with one worker overlap.
	Fill func(worker, block int, add func(vector []float32)) error

	load func(number int, b *block) // stands in for Fill, if the blocks are stored
}

// Then returns a source of the rows of s, which start at 0, and after them those of next.
func (s Source) Then(next Source) Source {
	blocks, cuts := len(s.Cuts)-1, slices.Clone(s.Cuts)
	for _, cut := range next.Cuts[1:] {
		cuts = append(cuts, s.Cuts[blocks]+cut-next.Cuts[0])
	}
	fill := func(worker, block int, add func([]float32)) error {
		if block < blocks {
			return s.Fill(worker, block, add)
		}
		return next.Fill(worker, block-blocks, add)
	}
	return Source{Cuts: cuts, Workers: min(cmp.Or(s.Workers, next.Workers), next.Workers), Fill: fill}
}

// A Table is the rows to write.
type Table struct {
	Words    []string
	Counts   []uint64
	Dims     int
	Quantise bool
	Rounded  int // with Quantise: how many of the last rows are stored only in that copy
	Source
}

// fill makes b a block of the source, whose first row is that of the table.
func (t *Table) fill(worker, number, first int, b *block) error {
	b.reset(t.Quantise)
	if t.load != nil {
		t.load(number, b)
		return nil
	}
	b.whole = len(t.Words) - first
	if t.Quantise {
		b.whole -= t.Rounded
		rows := t.Cuts[number+1] - t.Cuts[number] // which are dense as a rule
		b.data = slices.Grow(b.data, 4*t.Dims*min(rows, max(b.whole, 0)))
		b.quantised = slices.Grow(b.quantised, rows*asm.QuantisedWords(t.Dims))
	}
	return t.Fill(worker, number, b.add)
}

// RowCost is about what making a row costs beside its occurrences, which cost 1 each.
const RowCost = 100

// Write stores a table, and returns each row's length. It writes one block while the next are made.
// others writes the file's other large sections, and may be nil.
func Write(ctx context.Context, w *store.Writer, t Table, others func(), opts job.Options) (norms []float32, err error) {
	var work int64
	for _, n := range t.Counts {
		work += int64(n) + RowCost
	}
	meter := opts.Stage("making vectors", "", work)
	quantised := new(quantisedCopy)
	whole := len(t.Words)
	if t.Quantise {
		quantised = newQuantisedCopy(len(t.Words), t.Dims, opts)
		defer quantised.close()
		whole -= t.Rounded
	}
	var words *vocab.Table
	ends := make([]uint64, 1, whole+1)
	norms = make([]float32, 0, len(t.Words))
	tasks := 1
	if len(t.Words) > 0 {
		tasks = len(t.Cuts)
	}
	made := make(chan int, tasks) // how many rows have been, once the section of rows is complete

	// The first task makes the word table, and each later one a block.
	encode := func(worker, task int, b *block) error {
		if task == 0 {
			b.reset(t.Quantise)
			words = vocab.New(t.Words, t.Counts)
			return nil
		}
		first := t.Cuts[task-1] - t.Cuts[0]
		err := t.fill(worker, task-1, first, b)
		if quantised.whole {
			quantised.place(first, b.quantised)
			b.quantised = b.quantised[:0]
		}
		return err
	}
	write := func(_ int, b *block) error {
		offset := ends[len(ends)-1] &^ packedBit
		for _, end := range b.ends {
			ends = append(ends, offset+end)
		}
		var work int64
		for _, n := range t.Counts[len(norms):][:len(b.norms)] {
			work += int64(n) + RowCost
		}
		norms = append(norms, b.norms...)
		meter.Add(work)
		if len(b.data) > 0 {
			if _, err := w.Write(b.data); err != nil {
				return err
			}
		}
		if len(norms) >= whole {
			made <- len(norms)
		}
		return quantised.add(b.quantised)
	}
	makeRows := func(ctx context.Context) error {
		err := parallel.Ordered(ctx, t.Workers, tasks, encode, write)
		if err == nil {
			close(made)
		}
		return err
	}
	// The disk would otherwise stand idle while the rounded rows are made, and the threads afterwards.
	writeRest := func(ctx context.Context) error {
		select {
		case <-made:
		case <-ctx.Done():
			return ctx.Err()
		}
		if others != nil {
			others()
		}
		if !t.Quantise {
			return nil
		}
		return quantised.write(ctx, w, made)
	}
	w.Begin("rows")
	both := []func(context.Context) error{makeRows, writeRest}
	if err := parallel.Run(ctx, len(both), func(ctx context.Context, i int) error { return both[i](ctx) }); err != nil {
		return nil, err
	}
	store.Put(w, "rows.ends", ends)
	store.Put(w, "norms", norms)
	words.Write(w, "words")
	return norms, nil
}
