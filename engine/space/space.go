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

	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/engine/internal/why"
	"github.com/lexspace/lexspace/index"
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

	// These, and the unexported methods, read the file, which every exported method holds open.
	rows    spacefile.Rows
	words   *vocab.Table // of the rows that are not hidden
	formOf  func(word string) string
	models  cache.Cache[int, *train.StoredModel]
	rules   cache.Cache[[2]string, bool] // whether two endings inflect one word
	endings cache.Cache[int, []uint64]   // one entry: see byEnding
	strings vocab.Strings                // the words that have been neighbours
	compare func(a, b hit) int

	explaining sync.Mutex
	explainer  *why.Explainer // of the last index that Why was given
}

// Open opens the space at path. It takes the same time at any size.
func Open(path string) (*Space, error) { return open(path, Kind) }

func open(path string, kind store.Kind) (*Space, error) {
	f, err := store.Open(path, kind)
	if err != nil {
		return nil, err
	}
	s := &Space{file: f}
	s.compare = s.compareHits
	s.models.Limit = 1 << 20
	s.endings.Limit = 1 << 20
	s.rules.Limit = 16 << 20
	err = f.Use(func() error {
		h := &s.header
		f.JSON("header", h)
		f.Require(0 < h.Dims && h.Dims <= MaxDims, "its dimensions are impossible")
		if h.Rules, err = h.Rules.Recorded(); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		s.rows = spacefile.Open(f, h.Dims)
		all := s.rows.Words.Len()
		f.Require(0 <= h.Hidden && h.Hidden <= all && (kind == Kind || h.Split != nil && h.Settings != nil), "its header is inconsistent")
		s.words = s.rows.Words.First(all - h.Hidden)
		if h.Settings != nil {
			f.Require(h.Settings.Check() == nil, "its settings are impossible")
			s.formOf = h.Settings.Forms.open(f, h.Rules, s.words)
		}
		return nil
	})
	if err != nil {
		f.Close()
		return nil, err
	}
	return s, nil
}

// UseWith holds an index open during f, and the space too unless it is nil. So their Close waits for work that makes many calls.
func (s *Space) UseWith(ix *index.Index, f func() error) error {
	if s == nil {
		return ix.Use(f)
	}
	return s.file.Use(func() error { return ix.Use(f) })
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

// Info returns the space's settings and sizes.
func (s *Space) Info() Info { return s.header.info(s.ID(), s.Len(), s.file.Size()) }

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

// Word returns the word of a row, and how often it occurred.
func (s *Space) Word(row int) (word string, count uint64, err error) {
	err = s.useRow(row, func() { word, count = s.words.Word(uint32(row)), s.words.Count(uint32(row)) })
	return word, count, err
}

// RowVector writes a row's vector to dst, whose length must be [Space.Dims].
func (s *Space) RowVector(dst []float32, row int) error {
	if err := s.checkLength(dst); err != nil {
		return err
	}
	return s.useRow(row, func() { s.rows.At(row).Expand(dst) })
}

// Vector writes a word's vector to dst, whose length must be [Space.Dims].
// An unknown word gives a [*vocab.UnknownError].
func (s *Space) Vector(dst []float32, word string) error {
	if err := s.checkLength(dst); err != nil {
		return err
	}
	return s.Vectors(dst, nil, []string{word})
}

// Vectors writes the words' vectors to dst, one after another. If known is nil,
// a word with no vector is an error. Otherwise it gets zeros, and known, which
// has an element for each word, says which have one.
func (s *Space) Vectors(dst []float32, known []bool, words []string) error {
	dims := s.Dims()
	if len(dst) != len(words)*dims || known != nil && len(known) != len(words) {
		return fmt.Errorf("%d words need %d values and as many flags as words, not %d and %d", len(words), len(words)*dims, len(dst), len(known))
	}
	return s.file.Use(func() error {
		for i, word := range words {
			row, found := s.findVector(word)
			vector := dst[i*dims:][:dims]
			if found {
				s.rows.At(row).Expand(vector)
			} else {
				clear(vector)
			}
			if known != nil {
				known[i] = found
			} else if !found {
				return s.missing(word)
			}
		}
		return nil
	})
}

func (s *Space) checkLength(vector []float32) error {
	if len(vector) != s.Dims() {
		return fmt.Errorf("%w: a vector needs %d values, not %d", ErrQuery, s.Dims(), len(vector))
	}
	return nil
}

func (s *Space) useRow(row int, read func()) error {
	if row < 0 || row >= s.Len() {
		return fmt.Errorf("no row %d in a space of %d", row, s.Len())
	}
	return s.file.Use(func() error {
		read()
		return nil
	})
}

// Split cuts a query into tokens as the space's text was cut. Where a few Han
// characters could be split in several ways, they take the one that the space knows.
func (s *Space) Split(query string) (tokens []string, err error) {
	err = s.file.Use(func() error {
		tokens, err = s.header.Rules.SplitKnown(query, func(word string) uint64 {
			if row, ok := s.words.Find(s.form(word)); ok {
				return s.words.Count(row)
			}
			return 0
		})
		return err
	})
	return tokens, err
}

// form returns the word of the space that a query's word stands for.
func (s *Space) form(word string) string {
	word = s.header.Rules.Normalize(word)
	if s.header.Rules.Tokenizer != text.Whitespace {
		word = strings.TrimSpace(word)
	}
	if s.formOf != nil {
		return s.formOf(word)
	}
	return word
}

func (s *Space) find(word string) (uint32, bool) { return s.words.Find(s.form(word)) }

// findVector returns the row of a word, and whether it has a vector.
func (s *Space) findVector(word string) (row int, known bool) {
	id, ok := s.find(word)
	return int(id), ok && s.norm(int(id)) > 0
}

func (s *Space) norm(row int) float32 { return s.rows.Norms.At(row) }

// missing returns the error that says why a word has no vector.
func (s *Space) missing(word string) error {
	if _, ok := s.find(word); ok {
		return fmt.Errorf("%q %w", word, ErrNoVector)
	}
	unknown := s.words.Unknown(s.header.Rules.Normalize(word))
	unknown.Word = word
	return unknown
}

// model returns what reflection learned of a community, or nil if the space is not reflected.
func (s *Space) model(community int) *train.StoredModel {
	if s.header.Settings == nil {
		return nil
	}
	return s.models.Get(community, func() (*train.StoredModel, int) {
		return train.OpenModel(s.file, s.prefix(community), s.header.Settings.plan(0)), 0
	})
}

// prefix starts the names of a community's sections.
func (s *Space) prefix(community int) string {
	if s.header.Communities == nil {
		return ""
	}
	return communityPrefix(community)
}
