package space

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Guess says how a word may get a vector other than its own. The zero value allows no other.
type Guess struct {
	// Spelling places a word that has no vector by its letters.
	Spelling bool `json:"guess,omitempty"`
	// Examples are texts that use the word. If there are any, they alone place it.
	Examples []string `json:"examples,omitempty"`
}

// A Source says where the vector of a query's text came from.
type Source string

// The sources.
const (
	FromWord     Source = "word"     // the word's own row
	FromPhrase   Source = "phrase"   // the sum of several words' unit vectors
	FromSpelling Source = "spelling" // guessed, for the word or for one in the phrase
	FromExamples Source = "examples"
)

// Locate writes the vector of a word or phrase to dst, whose length must be
// [Space.Dims]. A word's own vector is as stored, and any other has length 1.
func (s *Space) Locate(dst []float32, text string, guess Guess) (source Source, err error) {
	if len(dst) != s.Dims() {
		return "", fmt.Errorf("a vector needs %d values, not %d", s.Dims(), len(dst))
	}
	err = s.file.Use(func() error {
		pooled := blocks.Get().(*block)
		defer blocks.Put(pooled)
		g := &pooled.emptyGoals(1)[0]
		if source, err = s.locate(g, text, guess); err == nil && source == FromWord {
			return s.RowVector(dst, g.excluded[0])
		}
		copy(dst, g.unit)
		return err
	})
	return source, err
}

// Compare returns the cosine of two words or phrases, and where their vectors came from.
func (s *Space) Compare(a, b string, guess Guess) (cosine float32, sources [2]Source, err error) {
	err = s.file.Use(func() error {
		pooled := blocks.Get().(*block)
		defer blocks.Put(pooled)
		goals := pooled.emptyGoals(2)
		x, y := &goals[0], &goals[1]
		var errA, errB error
		sources[0], errA = s.locate(x, a, guess)
		sources[1], errB = s.locate(y, b, guess)
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		if cosine = (row{values: y.unit}).cosine(x.unit, 1); sources[1] == FromWord {
			cosine = s.row(y.excluded[0]).cosine(x.unit, s.norms.At(y.excluded[0])) // to the bit what a search gives
		}
		return nil
	})
	return cosine, sources, err
}

// Cosine returns the cosine of two words. known is false if either has no vector.
func (s *Space) Cosine(a, b string) (cosine float32, known bool, err error) {
	err = s.file.Use(func() error {
		x, knownA := s.findVector(a)
		y, knownB := s.findVector(b)
		if known = knownA && knownB; known {
			pooled := blocks.Get().(*block)
			defer blocks.Put(pooled)
			g := &pooled.emptyGoals(1)[0]
			g.unit = s.unit(g.unit, x)
			cosine = s.row(y).cosine(g.unit, s.norms.At(y))
		}
		return nil
	})
	return cosine, known, err
}

// locate aims an empty goal at a text, and excludes the text's own rows.
// After an error the goal finds nothing.
func (s *Space) locate(g *goal, text string, guess Guess) (source Source, err error) {
	g.unit = resized(g.unit, s.Dims())
	clear(g.unit)
	id, found := s.find(text)
	if found {
		g.excluded = append(g.excluded, int(id))
	}
	switch {
	case len(guess.Examples) > 0:
		if source, err = FromExamples, s.fromExamples(g.unit, text, guess.Examples); err == nil && !vec.Normalise(g.unit) {
			err = fmt.Errorf("%q %w", text, ErrNoVector)
		}
	case found && s.norms.At(int(id)) > 0:
		source, g.unit = FromWord, s.unit(g.unit, int(id))
	default:
		source, err = s.addWords(g, text, guess.Spelling)
	}
	if err != nil {
		g.unit = g.unit[:0]
		return "", err
	}
	return source, nil
}

// addWords aims a zero goal at the sum of a text's words, stop words left out.
func (s *Space) addWords(g *goal, text string, spell bool) (Source, error) {
	words := s.header.Rules.Words(text)
	if settings := s.header.Settings; settings != nil && settings.Forms.POS {
		words = strings.Fields(text) // roll/VERB is one word
	}
	words = slices.DeleteFunc(words, func(word string) bool { return s.form(word) == "" })
	if len(words) == 0 {
		return "", fmt.Errorf("%w: it is empty, punctuation or a stop word", &vocab.UnknownError{Word: text})
	}
	source, unit := FromPhrase, make([]float32, s.Dims())
	for _, word := range words {
		if len(words) == 1 && s.form(word) == s.form(text) {
			word = text // messages show it as it was typed
		}
		clear(unit)
		if id, known := s.findVector(word); known {
			g.excluded, unit = append(g.excluded, id), s.unit(unit, id)
		} else if spell && s.spell(unit, s.form(word)) && vec.Normalise(unit) {
			source = FromSpelling
		} else if _, err := s.mustFind(word); spell {
			return "", fmt.Errorf("%w (and its spelling gives no vector in this space)", err)
		} else {
			return "", err
		}
		for dim, x := range unit {
			g.unit[dim] += x
		}
	}
	if !vec.Normalise(g.unit) {
		return "", fmt.Errorf("the vectors of the words in %q cancel out", text)
	}
	return source, nil
}

// findVector returns the row of a word, and whether it has a vector.
func (s *Space) findVector(word string) (row int, known bool) {
	id, ok := s.find(word)
	return int(id), ok && s.norms.At(int(id)) > 0
}

// unit returns a row that is not zero, scaled to length 1, in buffer if it has room.
func (s *Space) unit(buffer []float32, row int) []float32 {
	vector, norm := resized(buffer, s.Dims()), s.norms.At(row)
	s.row(row).expand(vector)
	for dim := range vector {
		vector[dim] /= norm
	}
	return vector
}
