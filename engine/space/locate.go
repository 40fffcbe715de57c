package space

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/vocab"
	"github.com/viterin/vek/vek32"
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
	FromVector   Source = "vector" // given by the caller
)

// LeastCertain returns the source that stands for a result made from several.
func LeastCertain(sources []Source) Source {
	for _, source := range []Source{FromSpelling, FromExamples, FromPhrase, FromVector} {
		if slices.Contains(sources, source) {
			return source
		}
	}
	return FromWord
}

// Locate writes the vector of a word or phrase to dst, whose length must be
// [Space.Dims]. A word's own vector is as stored, and any other has length 1.
func (s *Space) Locate(dst []float32, text string, guess Guess) (source Source, err error) {
	if err := s.checkLength(dst); err != nil {
		return "", err
	}
	err = s.file.Use(func() error {
		pooled := batches.Get().(*batch)
		defer batches.Put(pooled)
		t := &pooled.emptyTargets(1)[0]
		if source, err = s.locate(t, text, guess); err == nil && source == FromWord {
			return s.RowVector(dst, t.excluded[0])
		}
		copy(dst, t.unit)
		return err
	})
	return source, err
}

// Compare returns the cosine of two words or phrases, and where their vectors came from.
func (s *Space) Compare(a, b string, guess Guess) (cosine float32, sources [2]Source, err error) {
	err = s.file.Use(func() error {
		pooled := batches.Get().(*batch)
		defer batches.Put(pooled)
		targets := pooled.emptyTargets(2)
		x, y := &targets[0], &targets[1]
		var errA, errB error
		sources[0], errA = s.locate(x, a, guess)
		sources[1], errB = s.locate(y, b, guess)
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		cosine = spacefile.Row{Values: y.unit}.Cosine(x.unit, 1)
		if sources[1] == FromWord {
			cosine = s.rows.At(y.excluded[0]).Cosine(x.unit, s.norm(y.excluded[0])) // to the bit what a search gives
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
			pooled := batches.Get().(*batch)
			defer batches.Put(pooled)
			t := &pooled.emptyTargets(1)[0]
			s.placeAtRow(t, x)
			cosine = s.rows.At(y).Cosine(t.unit, s.norm(y))
		}
		return nil
	})
	return cosine, known, err
}

// locate places an empty target at a text, and excludes the text's own rows.
// After an error the target finds nothing.
func (s *Space) locate(t *target, text string, guess Guess) (source Source, err error) {
	t.unit = offheap.Resize(t.unit, s.Dims())
	clear(t.unit)
	id, found := s.find(text)
	if found {
		t.excluded = append(t.excluded, int(id))
	}
	switch {
	case len(guess.Examples) > 0:
		source = FromExamples
		if err = s.fromExamples(t.unit, text, guess.Examples); err == nil && !vec.Normalise(t.unit) {
			err = fmt.Errorf("%q %w", text, ErrNoVector)
		}
	case found && s.norm(int(id)) > 0:
		source = FromWord
		t.unit = s.unit(t.unit, int(id))
	default:
		source, err = s.addWords(t, text, guess.Spelling)
	}
	if err != nil {
		t.unit = t.unit[:0]
		return "", err
	}
	return source, nil
}

// maxGuesses bounds the work of one phrase, which cannot be cancelled: each guess reads the common words.
const maxGuesses = 50

// addWords places a zero target at the sum of a text's words, stop words left out.
func (s *Space) addWords(t *target, text string, spell bool) (Source, error) {
	words, err := s.Split(text)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrQuery, err)
	}
	if settings := s.header.Settings; settings != nil && settings.Forms.POS {
		words = strings.Fields(text) // roll/VERB is one word
	}
	words = slices.DeleteFunc(words, func(word string) bool { return !s.header.Rules.IsWord(word) || s.form(word) == "" })
	if len(words) == 0 {
		return "", fmt.Errorf("%w: it is empty, punctuation or a stop word", &vocab.UnknownError{Word: text})
	}
	source := FromPhrase
	guesses := 0
	unit := make([]float32, s.Dims())
	for _, word := range words {
		if len(words) == 1 && s.form(word) == s.form(text) {
			word = text // messages show it as it was typed
		}
		clear(unit)
		if id, known := s.findVector(word); known {
			t.excluded = append(t.excluded, id)
			unit = s.unit(unit, id)
		} else if err := s.canGuess(); spell && err != nil {
			return "", errors.Join(s.missing(word), err)
		} else if spell && s.guess(unit, s.form(word)) {
			source = FromSpelling
			guesses++
		} else if spell {
			return "", fmt.Errorf("%w (and its spelling gives no vector in this space)", s.missing(word))
		} else {
			return "", s.missing(word)
		}
		if guesses > maxGuesses {
			return "", fmt.Errorf("%w: over %d words of the phrase are unknown; embed takes whole texts", ErrQuery, maxGuesses)
		}
		vek32.Add_Inplace(t.unit, unit)
	}
	if !vec.Normalise(t.unit) {
		return "", fmt.Errorf("the vectors of the words in %q cancel out", text)
	}
	return source, nil
}

// placeAtRow places an empty target at a row that is not zero, and excludes that row.
func (s *Space) placeAtRow(t *target, row int) {
	t.unit = s.unit(t.unit, row)
	t.excluded = append(t.excluded, row)
}

// unit returns a row that is not zero, scaled to length 1, in buffer if it has room.
func (s *Space) unit(buffer []float32, row int) []float32 {
	vector, norm := offheap.Resize(buffer, s.Dims()), s.norm(row)
	s.rows.At(row).Expand(vector)
	for dim := range vector {
		vector[dim] /= norm
	}
	return vector
}
