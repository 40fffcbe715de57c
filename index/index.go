// Package index is a corpus, read once: its vocabulary, its stream of token
// ids, its documents, and the positions of each word. Every model is derived
// from it.
//
// An index is a folder of immutable segments and numbered manifests. A segment
// has its own word ids and 32-bit positions, and may end inside a document.
// Whatever spans segments is 64-bit. In the token stream, each document is
// followed by [Boundary], which takes up a position.
package index

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sort"
	"sync"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/zeebo/xxh3"
)

// Boundary is the token id that ends a document, in every segment and in the lexicon.
const Boundary = text.Boundary

// An Index is an open index. Goroutines may share it, and a writer that
// appends to its folder does not disturb it.
type Index struct {
	dir      string
	manifest *manifest
	segments []*Segment
	refs     store.RefCount

	merging sync.Mutex
	lexicon *Lexicon
}

// Open opens the index in the folder dir. It reads no text and no vocabulary.
func Open(dir string) (*Index, error) {
	for {
		number, err := lastManifest(dir)
		if err != nil {
			return nil, err
		}
		ix, err := open(dir, number)
		if !errors.Is(err, fs.ErrNotExist) {
			return ix, err
		}
		// A writer may have replaced the files between our listing and opening them.
		if now, _ := lastManifest(dir); now == number {
			return nil, fmt.Errorf("%s: %w: a file is missing (%v); restore it from a copy or build it again", dir, store.ErrDamaged, err)
		}
	}
}

func open(dir string, number int) (*Index, error) {
	m, err := openManifest(dir, number)
	if err != nil {
		return nil, err
	}
	segments, err := openSegments(dir, m.Segments)
	if err != nil {
		m.file.Close()
		return nil, err
	}
	return &Index{dir: dir, manifest: m, segments: segments}, nil
}

// Close waits for calls in flight and releases the index.
func (ix *Index) Close() error {
	return ix.refs.Close(func() error { return errors.Join(ix.manifest.file.Close(), closeSegments(ix.segments)) })
}

// Use calls read with the index held open. Damage, and a file that is
// truncated or overwritten meanwhile, become errors. Calls may nest.
func (ix *Index) Use(read func() error) error {
	return ix.refs.Do(func() error {
		ix.assertUnchanged()
		defer ix.assertUnchanged()
		return read()
	})
}

// A View is an index that is held open. Only it hands out mapped memory: the lexicon,
// the segments, their tokens and their postings. Damage is found as they are read, and
// ends the enclosing [Index.View] with an error.
//
// A model may make one of its own to keep between calls, and must then read it inside [Index.Use].
type View struct{ *Index }

// View calls read with the index held open, as [Index.Use] does.
func (ix *Index) View(read func(View) error) error {
	return ix.Use(func() error { return read(View{ix}) })
}

func (ix *Index) assertUnchanged() {
	ix.manifest.file.AssertUnchanged()
	for _, s := range ix.segments {
		s.file.AssertUnchanged()
	}
}

// Path returns the folder that the index was opened by.
func (ix *Index) Path() string { return ix.dir }

// Version returns the version of the index's format, which appending keeps.
func (ix *Index) Version() int { return ix.manifest.file.Version() }

// Rules returns how the index's text was cut into tokens. Queries must use the same.
func (ix *Index) Rules() text.Rules { return ix.manifest.Rules }

// ID names the index by its content, wherever it and its sources lie.
func (ix *Index) ID() store.ID {
	content, _ := json.Marshal(ix.manifest.settings) // it was read from JSON
	return xxh3.Hash128(content).Bytes()
}

// Len returns the number of positions: tokens and boundaries.
func (ix *Index) Len() uint64 { return ix.end().Start }

// Documents returns the number of documents, blank ones included.
func (ix *Index) Documents() uint64 { return ix.end().FirstDocument }

func (ix *Index) end() place { return ix.segments[len(ix.segments)-1].next() }

// Segments returns the segments in corpus order. There is at least one.
func (ix View) Segments() []*Segment { return ix.segments }

// SegmentAt returns the number of the segment that holds a position below [Index.Len].
func (ix View) SegmentAt(position uint64) int {
	return sort.Search(len(ix.segments), func(i int) bool { return ix.segments[i].Start > position }) - 1
}

// Info describes an index.
type Info struct {
	ID        store.ID   `json:"id"`
	Rules     text.Rules `json:"rules"`
	Docs      text.Docs  `json:"docs"`
	Dedup     bool       `json:"dedup,omitempty"`
	Written   bool       `json:"written" doc:"It holds text as it was written, not only tokens."`
	Fields    []string   `json:"fields,omitempty" doc:"What its documents have, beside their source."`
	Sources   int        `json:"sources"`
	Documents uint64     `json:"documents"`
	Tokens    uint64     `json:"tokens"` // punctuation included
	Segments  int        `json:"segments"`
	Bytes     int64      `json:"bytes"`
	Version   int        `json:"version"` // of the format
}

// Info returns the index's settings and sizes.
func (ix *Index) Info() Info {
	info := Info{
		ID: ix.ID(), Rules: ix.Rules(), Docs: ix.manifest.docs(), Dedup: ix.manifest.Dedup, Sources: ix.manifest.names.Len(),
		Documents: ix.Documents(), Tokens: ix.Len() - ix.Documents(), Segments: len(ix.segments),
		Bytes: ix.manifest.file.Size(), Version: ix.Version(), Written: ix.isWritten(), Fields: ix.fields(),
	}
	for _, s := range ix.segments {
		info.Bytes += s.file.Size()
	}
	return info
}

func (ix *Index) isWritten() bool { return slices.ContainsFunc(ix.segments, (*Segment).isWritten) }

// HasTitles reports whether any document starts with its title.
func (ix *Index) HasTitles() bool {
	return slices.ContainsFunc(ix.segments, func(s *Segment) bool { return s.TitleEnds.Len() > 0 })
}

// keptFields lists the fields that the marks hold.
func (ix *Index) keptFields() (names []string) {
	for _, s := range ix.segments {
		names = append(names, s.marks.fieldNames...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fields lists the names of what documents have, beside their source.
func (ix *Index) fields() []string {
	names := ix.keptFields()
	if ix.HasTitles() {
		names = append(names, formats.Title)
	}
	if slices.ContainsFunc(ix.segments, func(s *Segment) bool { return s.marks.names.Len() > 0 }) {
		names = append(names, "id")
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Check verifies every byte of the index.
func (ix *Index) Check(ctx context.Context, opts job.Options) error {
	return ix.Use(func() error {
		meter := opts.Stage("checking", "bytes", ix.Info().Bytes)
		for _, s := range ix.segments {
			if err := s.file.Check(ctx, opts); err != nil {
				return err
			}
			meter.Add(s.file.Size())
		}
		return ix.manifest.file.Check(ctx, opts)
	})
}
