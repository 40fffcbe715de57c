package eval

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Space compares words. It normalises them as it did its corpus.
type Space interface {
	// Cosine reports known as false if either word has no vector.
	Cosine(a, b string) (cosine float32, known bool, err error)
}

// ErrNoKnownWords is wrapped by the error of a word test with no item that the
// model can answer.
var ErrNoKnownWords = errors.New("the space knows too few of the test's words")

// A SynonymItem asks which choice is nearest in meaning to the prompt.
type SynonymItem struct {
	Prompt  string
	Choices []string
	Answer  int // index of the right choice
}

// A SynonymScore is the result of [Synonyms].
type SynonymScore struct {
	Items           int
	Covered         int     // items whose prompt and choices are all known
	Coverage        float64 // Covered / Items
	Accuracy        float64 // over all items
	CoveredAccuracy float64 // over the covered items; 0 if there are none
}

// Synonyms answers each item with the choice nearest to its prompt.
//
// The order of the choices has no effect: k choices that tie for first place
// earn 1/k each. Unknown choices tie below all known ones, so an item with an
// unknown prompt or no known choice earns what a guess would.
func Synonyms(space Space, items []SynonymItem) (SynonymScore, error) {
	var credit, coveredCredit float64
	var answered, covered int
	for _, item := range items {
		earned, known, err := item.grade(space)
		if err != nil {
			return SynonymScore{}, err
		}
		credit += earned
		if known > 0 {
			answered++
		}
		if known == len(item.Choices) {
			covered++
			coveredCredit += earned
		}
	}
	if answered == 0 {
		return SynonymScore{}, fmt.Errorf("%w: none of the %d items has a known prompt and a known choice", ErrNoKnownWords, len(items))
	}
	return SynonymScore{
		Items:           len(items),
		Covered:         covered,
		Coverage:        share(covered, len(items)),
		Accuracy:        share(credit, len(items)),
		CoveredAccuracy: share(coveredCredit, covered),
	}, nil
}

// grade returns the item's credit, and how many choices could be compared with its prompt.
func (item SynonymItem) grade(space Space) (credit float64, compared int, err error) {
	if item.Answer < 0 || item.Answer >= len(item.Choices) {
		return 0, 0, fmt.Errorf("item %q has %d choices, but its answer has index %d", item.Prompt, len(item.Choices), item.Answer)
	}
	cosines := slices.Repeat([]float64{math.Inf(-1)}, len(item.Choices))
	for i, choice := range item.Choices {
		cosine, known, err := finiteCosine(space, item.Prompt, choice)
		if err != nil {
			return 0, 0, err
		}
		if known {
			compared++
			cosines[i] = cosine
		}
	}
	if best := slices.Max(cosines); cosines[item.Answer] == best {
		credit = share(1, floats.Count(func(cosine float64) bool { return cosine == best }, cosines))
	}
	return credit, compared, nil
}

func finiteCosine(space Space, a, b string) (float64, bool, error) {
	c, known, err := space.Cosine(a, b)
	cosine := float64(c)
	if err == nil && known && !isFinite(cosine) {
		err = fmt.Errorf("the cosine of %q and %q is not a number", a, b)
	}
	return cosine, known, err
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// share is part / whole, or 0 for an empty whole.
func share[T int | float64](part T, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
