// Package space builds word spaces by Random Indexing, and answers questions of them.
//
// Each context has a label, a sparse ternary vector that is a pure function of
// the seed and its name. A word's row is the weighted sum of the labels of the
// contexts that it occurs in, so words that are used alike get rows that point alike.
package space

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Space is an open word space. Goroutines may share it. Nothing that it
// returns points into the file, and a call after Close is an error.
type Space struct {
	file   *store.File
	header header
	formOf former
	model  atomic.Pointer[storedModel]
	words  *vocab.Table
	named  vocab.Strings // the words that have been neighbours
	rows   store.Array[byte]
	ends   store.Array[uint64]
	norms  store.Array[float32]
	narrow store.Array[uint32] // empty if the space has no narrow copy

	witnessing sync.Mutex
	witness    *witness // of the last index that Why was given
}

// Open opens the space at path. It takes the same time at any size.
func Open(path string) (*Space, error) { return open(path, Kind) }

func open(path string, kind store.Kind) (*Space, error) {
	f, err := store.Open(path, kind)
	if err != nil {
		return nil, err
	}
	s := &Space{file: f}
	err = f.Use(func() error {
		f.JSON("header", &s.header)
		s.words, s.rows = vocab.Open(f, "words"), store.Get[byte](f, "rows")
		s.ends, s.norms = store.Get[uint64](f, "rows.ends"), store.Get[float32](f, "norms")
		f.Require(s.ends.Len() == s.Len()+1 && s.norms.Len() == s.Len() && 0 < s.Dims() && s.Dims() <= MaxDims, "its sizes are inconsistent")
		if f.Has("narrow") {
			s.narrow = store.Get[uint32](f, "narrow")
			f.Require(s.narrow.Len() == tilesOf(s.Len())*asm.TileRows*asm.QuantisedWords(s.Dims()), "its narrow copy has the wrong size")
		}
		shown := s.Len() - s.header.Hidden
		f.Require(0 <= shown && shown <= s.Len() && (kind == Kind || s.header.Split != nil && s.header.Settings != nil), "its header is inconsistent")
		s.words, s.norms = s.words.First(shown), s.norms.Part(0, shown)
		if settings := s.header.Settings; settings != nil {
			f.Require(settings.Check() == nil, "its settings are impossible")
			s.formOf = settings.Forms.open(f, s.header.Rules)
		}
		return nil
	})
	if err != nil {
		f.Close()
		return nil, err
	}
	return s, nil
}

// Close waits for calls in flight and releases the space.
func (s *Space) Close() error { return s.file.Close() }

// Len returns the number of rows. They are in order of falling count.
func (s *Space) Len() int { return s.words.Len() }

// Dims returns the length of a vector.
func (s *Space) Dims() int { return s.header.Dims }

// Rules returns how the space's text was cut into tokens.
func (s *Space) Rules() text.Rules { return s.header.Rules }

// ID names the space by its content.
func (s *Space) ID() store.ID { return s.file.ID() }

// Info describes a space.
type Info struct {
	ID          store.ID   `json:"id"`
	Rules       text.Rules `json:"rules"`
	Dims        int        `json:"dims"`
	Rows        int        `json:"rows"`
	Vectors     int        `json:"vectors"`      // rows whose word had a usable context
	CorpusWords uint64     `json:"corpus_words"` // 0 if the vectors were imported
	Bytes       int64      `json:"bytes"`
	Settings    *Settings  `json:"settings,omitempty"` // read-only; nil if the vectors were imported
	Like        *Origin    `json:"like,omitempty"`
	Split       *Split     `json:"split,omitempty"`
}

// Info returns the space's settings and sizes.
func (s *Space) Info() Info { return s.header.info(s.ID(), s.Len(), s.file.Size()) }

func (h *header) info(id store.ID, rows int, size int64) Info {
	return Info{id, h.Rules, h.Dims, rows, h.Vectors, h.CorpusWords, size, h.Settings, h.Like, h.Split}
}

// Check verifies every byte of the space.
func (s *Space) Check(ctx context.Context, opts job.Options) error {
	return s.file.Check(ctx, opts)
}

// ErrNoVector is wrapped by the error for a word that has a row but no vector.
var ErrNoVector = errors.New("has no vector: it never occurs near a word that counts as a context, or was imported as zeros")

// Row returns the row of a word, normalised as the corpus was. known is false
// if the space does not have the word, or has no vector for it.
func (s *Space) Row(word string) (row int, known bool, err error) {
	err = s.file.Use(func() error {
		row, known = s.findVector(word)
		return nil
	})
	return row, known, err
}

// form returns the word of the space that a query's word stands for.
func (s *Space) form(word string) string {
	if word = s.header.Rules.Normalize(word); s.header.Rules.Tokenizer != text.Whitespace {
		word = strings.TrimSpace(word)
	}
	if s.formOf != nil {
		return s.formOf(word)
	}
	return word
}

func (s *Space) find(word string) (uint32, bool) { return s.words.Find(s.form(word)) }

// mustFind returns the row of a word with a vector, or the error that says why there is none.
func (s *Space) mustFind(word string) (int, error) {
	id, ok := s.find(word)
	if !ok {
		unknown := s.words.Unknown(s.header.Rules.Normalize(word))
		unknown.Word = word
		return 0, unknown
	}
	if s.norms.At(int(id)) == 0 {
		return 0, fmt.Errorf("%q %w", word, ErrNoVector)
	}
	return int(id), nil
}

// Word returns the word of a row, and how often it occurred.
func (s *Space) Word(row int) (word string, count uint64, err error) {
	err = s.useRow(row, func() { word, count = s.words.Word(uint32(row)), s.words.Count(uint32(row)) })
	return word, count, err
}

// RowVector writes a row's vector to dst, whose length must be [Space.Dims].
func (s *Space) RowVector(dst []float32, row int) error {
	if len(dst) != s.Dims() {
		return fmt.Errorf("a vector needs %d values, not %d", s.Dims(), len(dst))
	}
	return s.useRow(row, func() { s.row(row).expand(dst) })
}

// Vector writes a word's vector to dst, whose length must be [Space.Dims].
// An unknown word gives a [*vocab.UnknownError].
func (s *Space) Vector(dst []float32, word string) error {
	return s.file.Use(func() error {
		row, err := s.mustFind(word)
		if err != nil {
			return err
		}
		return s.RowVector(dst, row)
	})
}

func (s *Space) useRow(row int, read func()) error {
	if row < 0 || row >= s.Len() {
		return fmt.Errorf("no row %d in a space of %d", row, s.Len())
	}
	return s.file.Use(func() error { read(); return nil })
}

// row returns a view of a row, inside s.file.Use.
func (s *Space) row(i int) row {
	ends := s.ends.Slice(i, i+2)
	return decodeRow(s.rows.Slice(int(ends[0]), int(ends[1])), s.Dims())
}

// expand writes the row as a dense vector.
func (r row) expand(dst []float32) {
	if r.positions == nil {
		clear(dst[copy(dst, r.values):])
		return
	}
	clear(dst)
	for i, position := range r.positions {
		dst[position] = r.values[i]
	}
}

// dot returns the row's dot product with a dense vector.
func (r row) dot(dense []float32) float32 {
	if r.positions == nil {
		return asm.Dot(r.values, dense[:len(r.values)])
	}
	var a, b, c, d float32 // four sums, so that an addition need not wait for the last
	values, positions := r.values, r.positions
	for ; len(positions) >= 4 && len(values) >= 4; values, positions = values[4:], positions[4:] {
		a += float32(values[0] * dense[positions[0]])
		b += float32(values[1] * dense[positions[1]])
		c += float32(values[2] * dense[positions[2]])
		d += float32(values[3] * dense[positions[3]])
	}
	for i, position := range positions {
		a += float32(values[i] * dense[position])
	}
	return (a + b) + (c + d)
}

// cosine returns the cosine of a unit vector and the row, whose length is above 0.
func (r row) cosine(unit []float32, norm float32) float32 {
	cosine := r.dot(unit) / norm
	if cosine > 1 {
		return 1
	} else if cosine < -1 {
		return -1
	}
	return cosine
}
