package spacefile

import (
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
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

// RowCost is about what making a row costs beside its occurrences, which cost 1 each.
const RowCost = 100

// Write stores a table, and returns each row's length. It writes one block while the next are made.
func Write(ctx context.Context, w *store.Writer, t Table, opts job.Options) (norms []float32, err error) {
	var work int64
	for _, n := range t.Counts {
		work += int64(n) + RowCost
	}
	meter := opts.Stage("making vectors", "", work)
	quantised := new(quantisedCopy)
	if t.Quantise {
		quantised = newQuantisedCopy(len(t.Words), t.Dims, opts)
		defer quantised.close()
	}
	var words *vocab.Table
	whole := len(t.Words)
	if t.Quantise {
		whole -= t.Rounded
	}
	ends := make([]uint64, 1, whole+1)
	norms = make([]float32, 0, len(t.Words))

	// The first task makes the word table, and each later one a block.
	encode := func(worker, task int, b *block) error {
		*b = block{quantise: t.Quantise, data: b.data[:0], ends: b.ends[:0], norms: b.norms[:0], quantised: b.quantised[:0], positions: b.positions, levels: b.levels}
		if task == 0 {
			words = vocab.New(t.Words, t.Counts)
			return nil
		}
		first := t.Cuts[task-1] - t.Cuts[0]
		b.whole = whole - first
		err := t.Fill(worker, task-1, b.add)
		if quantised.whole {
			quantised.place(first, b.quantised)
			b.quantised = b.quantised[:0]
		}
		return err
	}
	write := func(_ int, b *block) error {
		offset := ends[len(ends)-1]
		for _, end := range b.ends {
			ends = append(ends, offset+end)
		}
		var work int64
		for _, n := range t.Counts[len(norms):][:len(b.norms)] {
			work += int64(n) + RowCost
		}
		norms = append(norms, b.norms...)
		meter.Add(work)
		if _, err := w.Write(b.data); err != nil {
			return err
		}
		return quantised.add(b.quantised)
	}
	w.Begin("rows")
	tasks := 1
	if len(t.Words) > 0 {
		tasks = len(t.Cuts)
	}
	err = parallel.Ordered(ctx, t.Workers, tasks, encode, write)
	if err == nil && t.Quantise {
		err = quantised.write(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	store.Put(w, "rows.ends", ends)
	store.Put(w, "norms", norms)
	words.Write(w, "words")
	return norms, nil
}

// A block is some rows on their way to the file.
type block struct {
	quantise  bool
	whole     int // its rows after so many are rounded
	data      []byte
	ends      []uint64
	norms     []float32
	quantised []uint32
	positions []uint16  // scratch
	levels    []float32 // scratch
}

func (b *block) add(vector []float32) {
	if len(b.norms) >= b.whole {
		b.addRounded(vector)
		return
	}
	const spare = 16 // that asm.Compact may write past its result
	dims, start := len(vector), len(b.data)
	b.positions = slices.Grow(b.positions[:0], dims+spare)[:dims+spare]
	b.data = slices.Grow(b.data, 4*(dims+spare))
	values := offheap.Cast[float32](b.data[start:cap(b.data)])
	n := asm.Compact(b.positions, values, vector)
	norm := float32(vec.Length(values[:n]))
	b.norms = append(b.norms, norm)
	if b.quantise {
		b.quantised = asm.AppendQuantised(b.quantised, vector, norm)
	}
	if padded := n + n%2; 4*n+2*padded < 4*dims {
		b.positions[n] = 0
		b.data = append(b.data[:start+4*n], offheap.Bytes(b.positions[:padded])...)
	} else {
		b.data = append(b.data, offheap.Bytes(vector)...)
	}
	b.ends = append(b.ends, uint64(len(b.data)))
}

// addRounded adds a row that has only its quantised copy. Its levels are then the row itself,
// so their step is the one that gives them length 1, and rounding has moved them nowhere.
func (b *block) addRounded(vector []float32) {
	norm := float32(vec.Length(vector))
	b.norms = append(b.norms, norm)
	start := len(b.quantised)
	b.quantised = asm.AppendQuantised(b.quantised, vector, norm)
	if norm == 0 {
		return
	}
	b.levels = slices.Grow(b.levels[:0], len(vector))[:len(vector)]
	asm.Dequantise(b.levels, b.quantised[start:], 1, 1)
	b.quantised = append(b.quantised[:len(b.quantised)-2], math.Float32bits(float32(1/vec.Length(b.levels))), 0)
}
