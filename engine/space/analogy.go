package space

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/viterin/vek/vek32"
)

// Analogy returns the words that are to c as b is to a: those nearest to
// b - a + c, each at length 1, with the three left out. In a space with
// families, so are the other forms of a and b, which would crowd out the answer.
// It also says where the three vectors came from.
func (s *Space) Analogy(ctx context.Context, a, b, c string, q Query) (nearest []Neighbour, sources [3]Source, err error) {
	nearest, err = s.appendNearest(ctx, nil, q, func(t *target) error {
		var terms [3]target
		var errs [3]error
		for i, text := range [3]string{a, b, c} {
			sources[i], errs[i] = s.locate(&terms[i], text, q.Guess)
			t.excluded = append(t.excluded, terms[i].excluded...)
		}
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		if settings := s.header.Settings; settings != nil && settings.Families > 0 {
			t.families = slices.DeleteFunc(slices.Concat(terms[0].excluded, terms[1].excluded), func(row int) bool {
				return slices.ContainsFunc(terms[2].excluded, func(c int) bool { return c == row || s.areForms(c, row) })
			})
		}
		t.offset(terms[0].unit, terms[1].unit, terms[2].unit)
		if len(t.unit) == 0 {
			return fmt.Errorf("the vectors of %q, %q and %q cancel out", a, b, c)
		}
		return nil
	})
	return nearest, sources, err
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
// tests, only those three are left out. A limit of 0 is no limit.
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
