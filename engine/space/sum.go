package space

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A Term is a word, a phrase or a vector in a sum. It counts at length 1, times its weight.
type Term struct {
	Text   string
	Vector []float32 // of [Space.Dims] values; unless it is nil, it stands in place of Text
	Weight float32   // 1 adds the term, and -1 subtracts it
}

// Terms returns the terms that add some texts and subtract others.
func Terms(plus, minus []string) (terms []Term) {
	for _, text := range plus {
		terms = append(terms, Term{Text: text, Weight: 1})
	}
	for _, text := range minus {
		terms = append(terms, Term{Text: text, Weight: -1})
	}
	return terms
}

// SimilarSum returns the words nearest to a sum of terms, the terms' own words left out,
// and says where each term's vector came from. In a space with families, two texts less
// a third are read as [Space.Analogy] reads them. A sum that holds a vector is always taken as it is.
func (s *Space) SimilarSum(ctx context.Context, terms []Term, q Query) (nearest []Neighbour, sources []Source, err error) {
	nearest, err = s.appendNearest(ctx, nil, q, func(t *target) (err error) {
		sources, err = s.placeSum(ctx, t, terms, q.Guess)
		return err
	})
	return nearest, sources, err
}

// Nearest returns the words nearest to a vector of [Space.Dims] values. If the
// vector is zero or not finite, the error wraps [ErrQuery].
func (s *Space) Nearest(ctx context.Context, vector []float32, q Query) ([]Neighbour, error) {
	return s.appendNearest(ctx, nil, q, func(t *target) error { return s.placeAtVector(t, vector) })
}

// placeSum places an empty target at a sum, and excludes its terms' rows.
func (s *Space) placeSum(ctx context.Context, t *target, terms []Term, guess Guess) ([]Source, error) {
	if len(terms) == 0 {
		return nil, fmt.Errorf("%w: a sum needs a word or a vector", ErrQuery)
	}
	placed := make([]target, len(terms))
	sources := make([]Source, len(terms))
	errs := make([]error, len(terms))
	var heaviest float32
	for i, term := range terms {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		weight := math.Abs(float64(term.Weight))
		switch {
		case !(0 < weight && weight <= math.MaxFloat32):
			errs[i] = fmt.Errorf("%w: a term's weight must be finite and not 0, but is %g", ErrQuery, term.Weight)
		case term.Vector != nil:
			sources[i], errs[i] = FromVector, s.placeAtVector(&placed[i], term.Vector)
		default:
			sources[i], errs[i] = s.locate(&placed[i], term.Text, guess)
		}
		heaviest = max(heaviest, float32(weight))
		t.excluded = append(t.excluded, placed[i].excluded...)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(terms) == 1 && terms[0].Weight > 0 {
		t.unit = append(t.unit, placed[0].unit...) // to the bit what the term gives alone
		return sources, nil
	}

	t.unit = offheap.Resize(t.unit, s.Dims())
	clear(t.unit)
	if a, ok := s.asAnalogy(terms, placed); ok {
		a.place(t)
	} else {
		for i, term := range terms {
			asm.Mix(t.unit, 1, placed[i].unit, term.Weight/heaviest)
		}
	}
	// What is left of equal and opposite terms is rounding, which points nowhere.
	if vec.Length(t.unit) < leastSum {
		return nil, fmt.Errorf("%w: the vectors of the terms cancel out", ErrQuery)
	}
	vec.Normalise(t.unit)
	return sources, nil
}

const leastSum = 1e-6 // some float32 roundings of a unit vector

// placeAtVector places an empty target in the direction of a vector.
func (s *Space) placeAtVector(t *target, vector []float32) error {
	if err := s.checkLength(vector); err != nil {
		return err
	}
	t.unit = append(t.unit, vector...)
	if !vec.Normalise(t.unit) {
		return fmt.Errorf("%w: the vector is zero or not finite", ErrQuery)
	}
	return nil
}

// isFormOf reports whether a row is one of a target's own, or another form of one.
func (s *Space) isFormOf(t *target, row int) bool {
	return slices.ContainsFunc(t.excluded, func(own int) bool { return own == row || s.areForms(own, row) })
}
