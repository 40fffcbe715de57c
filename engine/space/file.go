package space

// A space is a container of kind "space". Its sections are
//
//	header     JSON: how text was read, the dimensions, and the settings
//	words*     a word table: the rows' words, by falling count and then by their bytes
//	rows       each row, dense or as a list, whichever is smaller
//	rows.ends  the uint64 offset of each row, and the last one's end
//	norms      each row's float32 length; 0 for a word with no vector
//	narrow     optional: the rows at length 1 and a byte a dimension, in the tiles of asm/prefilter.go
//
// A dense row is a float32 for each dimension. A list is the float32 values
// that are not zero, then their uint16 positions, padded to a multiple of 4
// bytes. A row's size tells which it is.

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// Kind is the kind of container that holds a space.
const Kind store.Kind = "space"

type header struct {
	Rules       text.Rules `json:"rules"`
	Dims        int        `json:"dims"`
	Settings    *Settings  `json:"settings,omitempty"` // nil if the vectors were imported
	CorpusWords uint64     `json:"corpus_words"`
	Vectors     int        `json:"vectors"`          // rows that are not zero
	Hidden      int        `json:"hidden,omitempty"` // last rows, of rare words, that are kept only for [Add]
	Like        *Origin    `json:"like,omitempty"`
	Split       *Split     `json:"split,omitempty"`
}

// A row is a view of a stored row. If it is dense, positions is nil.
type row struct {
	values    []float32
	positions []uint16
}

func decodeRow(data []byte, dims int) row {
	if len(data) == 4*dims {
		return row{values: offheap.Cast[float32](data)}
	}
	n := len(data) / 6
	return row{offheap.Cast[float32](data[:4*n]), offheap.Cast[uint16](data[4*n : 6*n])}
}

// A rowBatch is a run of rows on their way to the file.
type rowBatch struct {
	data      []byte
	ends      []uint64
	norms     []float32
	positions []uint16

	wantsNarrow bool
	narrow      []uint32
}

func (b *rowBatch) add(vector []float32) {
	dims, start := len(vector), len(b.data)
	if len(b.positions) < dims+16 {
		b.positions = make([]uint16, dims+16)
	}
	b.data = slices.Grow(b.data, 4*(dims+16))
	values := offheap.Cast[float32](b.data[start:cap(b.data)])
	n := asm.Compact(b.positions, values, vector)
	norm := length(values[:n])
	if b.norms = append(b.norms, norm); b.wantsNarrow {
		b.narrow = asm.AppendQuantised(b.narrow, vector, norm)
	}
	if padded := n + n%2; 4*n+2*padded < 4*dims {
		b.positions[n] = 0
		b.data = append(b.data[:start+4*n], offheap.Bytes(b.positions[:padded])...)
	} else {
		b.data = append(b.data, offheap.Bytes(vector)...)
	}
	b.ends = append(b.ends, uint64(len(b.data)))
}

func length(vector []float32) float32 { return float32(vec.Length(vector)) }

// A writer saves a space.
type writer struct {
	*store.Writer
	header header
	rows   int
}

func newWriter(path string, kind store.Kind, h header) (*writer, error) {
	w, err := store.Create(path, kind)
	if err == nil {
		w.Uncached()
	}
	return &writer{Writer: w, header: h}, err
}

// writeRows stores words and their rows. It calls produce in parallel for each
// batch, the rows [batches[b], batches[b+1]), and writes one batch while the
// next are made.
func (w *writer) writeRows(ctx context.Context, words []string, counts []uint64, batches []int, opts job.Options, produce func(worker, batch int, out *rowBatch) error) error {
	w.rows = len(words) - w.header.Hidden
	ends, norms := make([]uint64, 1, len(words)+1), make([]float32, 0, len(words))
	var total int64
	for _, n := range counts {
		total += int64(n) + rowCost
	}
	meter := opts.Stage("making vectors", "", total)
	var table *vocab.Table
	narrow := new(narrowCopy)
	if w.header.wantsNarrow() {
		if opts.TempDir == "" {
			opts.TempDir = filepath.Dir(w.Name())
		}
		narrow = newNarrowCopy(len(words), w.header.Dims, opts)
		defer narrow.close()
	}
	w.Begin("rows")
	err := parallel.Ordered(ctx, opts.Workers(), len(batches),
		func(worker, task int, out *rowBatch) error {
			out.data, out.ends, out.norms = out.data[:0], out.ends[:0], out.norms[:0]
			out.wantsNarrow, out.narrow = w.header.wantsNarrow(), out.narrow[:0]
			if task == 0 {
				table = vocab.New(words, counts)
				return nil
			}
			err := produce(worker, task-1, out)
			if narrow.whole {
				narrow.place(batches[task-1]-batches[0], out.narrow)
				out.narrow = out.narrow[:0]
			}
			return err
		},
		func(_ int, out *rowBatch) error {
			offset, work := ends[len(ends)-1], int64(0)
			for _, end := range out.ends {
				work += int64(counts[len(ends)-1]) + rowCost
				ends = append(ends, offset+end)
			}
			norms = append(norms, out.norms...)
			meter.Add(work)
			if _, err := w.Write(out.data); err != nil {
				return err
			}
			return narrow.add(out.narrow)
		})
	if err == nil && w.header.wantsNarrow() {
		err = narrow.write(ctx, w.Writer)
	}
	if err != nil {
		return err
	}
	for _, norm := range norms[:w.rows] {
		if norm > 0 {
			w.header.Vectors++
		}
	}
	store.Put(w.Writer, "rows.ends", ends)
	store.Put(w.Writer, "norms", norms)
	table.Write(w.Writer, "words")
	return nil
}

// rowCost is about what a row costs beside its occurrences, for progress reports.
const rowCost = 100

// commit publishes the space, unless ctx has ended.
func (w *writer) commit(ctx context.Context) (Info, error) {
	if w.header.Vectors == 0 && w.header.Split == nil {
		return Info{}, errNoVectors
	}
	w.PutJSON("header", w.header)
	id, err := w.Finish()
	if err == nil {
		if err = ctx.Err(); err == nil {
			err = w.Publish()
		}
	}
	return w.header.info(id, w.rows, w.Size()), err
}

var errNoVectors = errors.New("no word has a neighbour that counts as a context, so there are no vectors; if each line holds one word, give Format.Docs=paragraph or Format.Docs=file")
