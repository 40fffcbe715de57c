package space

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// Kind is the kind of container that holds a space.
const Kind store.Kind = "space"

// header is the section of that name. docs/format-space.md specifies the whole file.
type header struct {
	Rules       text.Rules `json:"rules"`
	Dims        int        `json:"dims"`
	Settings    *Settings  `json:"settings,omitempty"` // nil if the vectors were imported
	CorpusWords uint64     `json:"corpus_words"`
	Vectors     int        `json:"vectors"`          // rows that are not zero
	Hidden      int        `json:"hidden,omitempty"` // last rows, of rare words, that are kept only for [Add]
	Repeated    uint64     `json:"repeated_words,omitempty"`
	Communities []uint64   `json:"communities,omitempty"`
	Like        *Origin    `json:"like,omitempty"`
	Split       *Split     `json:"split,omitempty"`
	Shrunk      *Shrunk    `json:"shrunk,omitempty"`
}

// Info describes a space.
type Info struct {
	ID          store.ID   `json:"id"`
	Rules       text.Rules `json:"rules"`
	Dims        int        `json:"dims"`
	Rows        int        `json:"rows"`
	Vectors     int        `json:"vectors"`      // rows whose word had a usable context
	CorpusWords uint64     `json:"corpus_words"` // 0 if the vectors were imported
	Bytes       int64      `json:"bytes"`
	Settings    *Settings  `json:"settings,omitempty"`       // read-only; nil if the vectors were imported
	Repeated    uint64     `json:"repeated_words,omitempty"` // left out of CorpusWords, and of the words' counts
	Communities []uint64   `json:"communities,omitempty"`    // the words in each, if they were trained apart
	Like        *Origin    `json:"like,omitempty"`
	Split       *Split     `json:"split,omitempty"`
	Shrunk      *Shrunk    `json:"shrunk,omitempty"`
}

func (h *header) info(id store.ID, rows int, size int64) Info {
	return Info{id, h.Rules, h.Dims, rows, h.Vectors, h.CorpusWords, size, h.Settings, h.Repeated, h.Communities, h.Like, h.Split, h.Shrunk}
}

// hasBasis reports whether a model's basis is stored. That of documents is large, and serves no other text.
func (h *header) hasBasis() bool { return !h.Settings.ByDocument || h.Split != nil }

const maxQuantisedDims = 1024 // above it, built rows are mostly lists, which are smaller than a quantised copy

// hasQuantised reports whether the rows get a quantised copy, for searching.
func (h *header) hasQuantised() bool {
	return h.Settings == nil || h.Dims <= maxQuantisedDims && h.Hidden == 0 && h.Split == nil
}

// A writer saves a space.
type writer struct {
	*store.Writer
	header
	opts job.Options
	rows int // that are not hidden
}

// save has fill write a file, and publishes it unless ctx has ended.
func save(ctx context.Context, path string, kind store.Kind, h header, opts job.Options, fill func(*writer) error) (Info, error) {
	file, err := store.Create(path, kind)
	if err != nil {
		return Info{}, err
	}
	defer file.Discard()
	file.Uncached()
	opts.TempDir = cmp.Or(opts.TempDir, filepath.Dir(path))
	w := &writer{Writer: file, header: h, opts: opts}
	if err := fault.Guard(func() error { return fill(w) }); err != nil {
		return Info{}, err
	}
	if w.Vectors == 0 && w.Split == nil {
		return Info{}, errors.New("no word has a neighbour that counts as a context, so there are no vectors; if each line holds one word, give Format.Docs=paragraph or Format.Docs=file")
	}
	w.PutJSON("header", w.header)
	id, err := w.Finish()
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return Info{}, err
	}
	return w.info(id, w.rows, w.Size()), w.Publish()
}

// writeRows stores words, their counts and their vectors. saveModel, unless it is nil, writes the other sections meanwhile.
func (w *writer) writeRows(ctx context.Context, words []string, counts []uint64, vectors spacefile.Source, saveModel func()) error {
	return w.writeTable(ctx, w.table(words, counts, vectors), saveModel)
}

// table returns rows in the form that the file stores.
func (h *header) table(words []string, counts []uint64, vectors spacefile.Source) spacefile.Table {
	table := spacefile.Table{Words: words, Counts: counts, Dims: h.Dims, Quantise: h.hasQuantised(), Source: vectors}
	if s := h.Settings; s != nil && s.FloatRows > 0 {
		table.Rounded = max(0, len(words)-s.FloatRows)
	}
	return table
}

func (w *writer) writeTable(ctx context.Context, table spacefile.Table, saveModel func()) error {
	norms, err := spacefile.Write(ctx, w.Writer, table, saveModel, w.opts)
	if err != nil {
		return err
	}
	w.rows = len(norms) - w.Hidden
	for _, norm := range norms[:w.rows] {
		if norm > 0 {
			w.Vectors++
		}
	}
	return nil
}

// eachRow returns a source of so many vectors, which get writes. It is given a zero vector, and a spare one.
func (w *writer) eachRow(rows int, get func(vector, spare []float32, row int) error) spacefile.Source {
	const blockValues = 1 << 17 // a block then fits a core's cache
	cuts := matrix.Cuts(rows, 1+blockValues/w.Dims)
	fill := func(_, block int, add func([]float32)) error {
		vector, spare := make([]float32, w.Dims), make([]float32, w.Dims)
		for row := cuts[block]; row < cuts[block+1]; row++ {
			clear(vector)
			if err := get(vector, spare, row); err != nil {
				return err
			}
			add(vector)
		}
		return nil
	}
	return spacefile.Source{Cuts: cuts, Workers: w.opts.Workers(), Fill: fill}
}

// copyModel copies all that a file in use holds beside its header and rows.
func (w *writer) copyModel(from *store.File) {
	for _, section := range from.Sections() {
		name := section.Name
		if name != "header" && !spacefile.Holds(name) && (w.hasBasis() || !strings.HasPrefix(name, "basis")) {
			store.Put(w.Writer, name, store.Get[byte](from, name).All())
		}
	}
}
