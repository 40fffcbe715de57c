package space

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// Shrinking says what [Space.Shrink] drops. The zero value keeps every word, and guessing.
type Shrinking struct {
	MaxWords int    // keep only so many of the commonest words; 0 for all
	MinCount uint64 // keep only the words seen so often; imported vectors have no counts
	NoGuess  bool   // drop the model, which only a [Guess] needs
}

// Shrunk says what a shrunk space was made of.
type Shrunk struct {
	From    store.ID `json:"from"`
	NoGuess bool     `json:"no_guess,omitempty"`
}

// Shrink saves what queries need of the space at path: the rules for words, the counts, and
// the vectors at a byte a dimension. Text cannot be built like the result, or added to it.
func (s *Space) Shrink(ctx context.Context, path string, how Shrinking, opts job.Options) (info Info, err error) {
	err = s.useFilter(Query{Limit: how.MaxWords, MinCount: how.MinCount}, func(f *filter) error {
		if !slices.ContainsFunc(s.rows.Norms.Slice(0, f.rows), func(norm float32) bool { return norm > 0 }) {
			return errors.New("no word with a vector would be kept: lower Shrinking.MinCount, or raise Shrinking.MaxWords")
		}
		h := s.header
		h.Vectors, h.Hidden = 0, 0
		h.Shrunk = &Shrunk{From: s.ID(), NoGuess: how.NoGuess || h.Shrunk != nil && h.Shrunk.NoGuess}
		info, err = save(ctx, path, Kind, h, opts, func(w *writer) error { return w.writeShrunk(ctx, s, f.rows) })
		return err
	})
	return info, err
}

// writeShrunk stores the first rows of a space that is in use.
func (w *writer) writeShrunk(ctx context.Context, s *Space, rows int) error {
	kept := s.words.First(rows)
	vectors := w.eachRow(rows, func(vector, _ []float32, row int) error {
		s.rows.At(row).Expand(vector)
		return nil
	})
	table := spacefile.Table{Words: kept.Words(), Counts: kept.Counts(), Dims: w.Dims, Source: vectors}
	table.Quantise = s.rows.QuantisingSaves(rows)
	table.Rounded = rows
	if err := w.writeTable(ctx, table, nil); err != nil {
		return err
	}
	for _, section := range s.file.Sections() {
		if name := section.Name; w.Shrunk.keeps(name) {
			store.Put(w.Writer, name, store.Get[byte](s.file, name).All())
		}
	}
	if !w.Shrunk.NoGuess && s.file.Has("basis") && !s.file.Has("frame") {
		if contexts := s.words.First(s.coreContexts()); contexts.Len() > rows {
			vocab.New(contexts.Words(), contexts.Counts()).Write(w.Writer, "frame")
		}
	}
	return nil
}

// keeps reports whether a section is copied.
func (s *Shrunk) keeps(section string) bool {
	if s.NoGuess {
		return strings.HasPrefix(section, "forms.")
	}
	// Only a build moves a word towards its kin.
	return section != "header" && !spacefile.Holds(section) && !strings.HasSuffix(section, "families.kin")
}

// coreContexts returns a number of first rows that holds every context which the basis has a row for.
func (s *Space) coreContexts() int {
	settings := s.header.Settings
	most := settings.maxContext(s.header.CorpusWords)
	tooCommon := sort.Search(s.Len(), func(row int) bool { return s.words.Count(uint32(row)) <= most })
	return min(s.Len(), tooCommon+s.model(0).Columns())
}

// canGuess reports why the space cannot give a word a vector other than its own, or nil.
func (s *Space) canGuess() error {
	if shrunk := s.header.Shrunk; shrunk != nil && shrunk.NoGuess {
		return fmt.Errorf("%w: %s was shrunk with Shrinking.NoGuess, so it cannot place a word by spelling or examples; shrink the whole space without that", ErrQuery, s.file.Path())
	}
	return nil
}
