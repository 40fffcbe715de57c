package space

// In king - man + woman, the step from man to woman is applied to king. Pooling
// families draws a word's forms close, so the plain sum stays among them: it finds
// kings and kingship, and then whatever is nearest to king. Two things mend that. A short step
// is lengthened, and a form of the word is an answer only if it lies the way that the step points.

import (
	"context"
	"fmt"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/viterin/vek/vek32"
)

// Both were chosen on the odd items of Mikolov et al.'s analogies, from 60M words.
const (
	shortestStep = 1.2 // 1.1 scores the same; beyond 1.3, the step's own neighbours win
	leastHeading = 0.2 // the cosine of the step and the way to a form; by chance it is about 1/√dimensions
)

// Analogy returns the words that are to c as b is to a: those nearest to b - a + c, each at length 1,
// with the three left out. It also says where the three vectors came from.
//
// In a space with families, the step from a to whichever of b and c is more like it is first lengthened,
// if it is short, and the three words' other forms are left out unless that step leads to them.
func (s *Space) Analogy(ctx context.Context, a, b, c string, q Query) (nearest []Neighbour, sources [3]Source, err error) {
	nearest, found, err := s.SimilarSum(ctx, []Term{{Text: b, Weight: 1}, {Text: a, Weight: -1}, {Text: c, Weight: 1}}, q)
	if err != nil {
		return nil, sources, err
	}
	return nearest, [3]Source{found[1], found[0], found[2]}, nil
}

// An analogy applies the step between two words to a third, its base.
type analogy struct {
	*Space
	from, to, base *target
	step           []float32 // its direction, at length 1
	length         float32
	inflects       bool // from and to share a stem, so any form of the base may be the answer
}

// asAnalogy reads two texts less a third as an analogy, if the space has families.
func (s *Space) asAnalogy(terms []Term, placed []target) (*analogy, bool) {
	if settings := s.header.Settings; settings == nil || settings.Families == 0 || len(terms) != 3 {
		return nil, false
	}
	var added, subtracted []*target
	for i, term := range terms {
		if term.Vector == nil && term.Weight == 1 {
			added = append(added, &placed[i])
		} else if term.Vector == nil && term.Weight == -1 {
			subtracted = append(subtracted, &placed[i])
		}
	}
	if len(added) != 2 || len(subtracted) != 1 {
		return nil, false
	}
	a := &analogy{Space: s, from: subtracted[0], to: added[0], base: added[1]}
	toIsKin, baseIsKin := s.shareStem(a.from, a.to), s.shareStem(a.from, a.base)
	swap := baseIsKin
	if toIsKin == baseIsKin {
		swap = asm.Dot(a.from.unit, a.base.unit) > asm.Dot(a.from.unit, a.to.unit)
	}
	if swap {
		a.to, a.base = a.base, a.to
	}
	a.inflects = toIsKin || baseIsKin
	a.step = vek32.Sub(a.to.unit, a.from.unit)
	a.length = float32(vec.Length(a.step))
	return a, vec.Normalise(a.step)
}

// shareStem reports whether two targets are forms of one word, or start alike, as piano and pianist do.
func (s *Space) shareStem(a, b *target) bool {
	if len(a.excluded) != 1 || len(b.excluded) != 1 {
		return false
	}
	x, y := a.excluded[0], b.excluded[0]
	return s.areForms(x, y) || weight(commonStem(s.words.Word(uint32(x)), s.words.Word(uint32(y)))) >= sureStem
}

// place puts a target where the step ends.
func (a *analogy) place(t *target) {
	copy(t.unit, a.base.unit)
	asm.Mix(t.unit, 1, a.step, max(a.length, shortestStep))
	t.rejects = a.rejects
}

// rejects reports whether a row is near the answer only by being a form of a word of the question.
func (a *analogy) rejects(row int) bool {
	if !a.isFormOf(a.base, row) {
		return a.isFormOf(a.from, row) || a.isFormOf(a.to, row)
	}
	if a.inflects {
		return false
	}
	way := a.unit(nil, row)
	vek32.Sub_Inplace(way, a.base.unit)
	return float64(asm.Dot(way, a.step)) < leastHeading*vec.Length(way)
}

// offset places an empty target at b - a + c, unless that is zero.
func (t *target) offset(a, b, c []float32) {
	t.unit = append(t.unit, b...)
	vek32.Sub_Inplace(t.unit, a)
	vek32.Add_Inplace(t.unit, c)
	if !vec.Normalise(t.unit) {
		t.unit = t.unit[:0]
	}
}

// Solve returns, for each question's rows a, b and c, the row nearest to
// b - a + c among the first limit rows, or -1 if there is none. As in the published
// tests, the sum is plain, and only those three are left out. A limit of 0 is no limit.
func (s *Space) Solve(ctx context.Context, questions [][3]int, limit int) ([]int, error) {
	q := Query{Top: 1, Limit: limit}
	answers := slices.Repeat([]int{-1}, len(questions))
	err := s.useFilter(q, func(f *filter) error {
		for _, rows := range questions {
			for _, row := range rows {
				if row < 0 || row >= s.Len() || s.norm(row) == 0 {
					return fmt.Errorf("no row %d with a vector in a space of %d", row, s.Len())
				}
			}
		}
		return s.search(ctx, len(questions), f, q.workers(),
			func(i int, t *target) {
				rows := questions[i]
				t.excluded = append(t.excluded, rows[:]...)
				t.offset(s.unit(nil, rows[0]), s.unit(nil, rows[1]), s.unit(nil, rows[2]))
			},
			func(i int, hits []hit) error {
				if len(hits) > 0 {
					answers[i] = int(hits[0].row)
				}
				return nil
			})
	})
	if err != nil {
		return nil, err
	}
	return answers, nil
}
