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
// b - a + c, each at length 1, with the three left out. It also says where
// the three vectors came from.
func (s *Space) Analogy(ctx context.Context, a, b, c string, q Query) (nearest []Neighbour, sources [3]Source, err error) {
	nearest, err = s.appendNearest(ctx, nil, q, func(g *goal) error {
		var terms [3]goal
		var errs [3]error
		for i, text := range [3]string{a, b, c} {
			sources[i], errs[i] = s.locate(&terms[i], text, q.Guess)
			g.excluded = append(g.excluded, terms[i].excluded...)
		}
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		if g.offset(terms[0].unit, terms[1].unit, terms[2].unit); len(g.unit) == 0 {
			return fmt.Errorf("the vectors of %q, %q and %q cancel out", a, b, c)
		}
		return nil
	})
	return nearest, sources, err
}

// offset aims an empty goal at b - a + c, unless that is zero.
func (g *goal) offset(a, b, c []float32) {
	g.unit = append(g.unit, b...)
	vek32.Sub_Inplace(g.unit, a)
	vek32.Add_Inplace(g.unit, c)
	if !vec.Normalise(g.unit) {
		g.unit = g.unit[:0]
	}
}

// Solve returns, for each question's rows a, b and c, the row that
// [Space.Analogy] puts first among the first limit rows, or -1 if there is
// none. A limit of 0 is no limit.
func (s *Space) Solve(ctx context.Context, questions [][3]int, limit int) ([]int, error) {
	q, answers := Query{Top: 1, Limit: limit}, slices.Repeat([]int{-1}, len(questions))
	err := s.useFilter(q, func(f *filter) error {
		for _, rows := range questions {
			for _, row := range rows {
				if row < 0 || row >= s.Len() || s.norms.At(row) == 0 {
					return fmt.Errorf("no row %d with a vector in a space of %d", row, s.Len())
				}
			}
		}
		return s.search(ctx, len(questions), f, q.workers(),
			func(i int, g *goal) {
				rows := questions[i]
				g.excluded = append(g.excluded, rows[:]...)
				g.offset(s.unit(nil, rows[0]), s.unit(nil, rows[1]), s.unit(nil, rows[2]))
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
