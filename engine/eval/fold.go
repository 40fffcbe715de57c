package eval

import (
	"context"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/space"
)

// A WordModel can take all three tests of words, as a [space.Space] can.
type WordModel interface {
	Space
	Solver
}

// FoldCase returns a view of a space in which letter case means nothing, as in
// gensim's evaluations: each word stands for the first row that spells it in any
// case. So spaces that differ in case are scored on the same items.
func FoldCase(s *space.Space) (WordModel, error) {
	if s.Rules().Normalize("A") != "A" {
		return s, nil
	}
	f := folded{Space: s, spellings: make(map[string]string, s.Len())}
	for row := s.Len() - 1; row >= 0; row-- {
		word, _, err := s.Word(row)
		if err != nil {
			return nil, err
		}
		f.spellings[strings.ToUpper(word)] = word
	}
	return f, nil
}

type folded struct {
	*space.Space
	spellings map[string]string // by their upper case
}

func (f folded) spell(word string) string {
	if spelling, ok := f.spellings[strings.ToUpper(word)]; ok {
		return spelling
	}
	return word // which the space may still map to a stem or a lemma
}

func (f folded) Cosine(a, b string) (float32, bool, error) {
	return f.Space.Cosine(f.spell(a), f.spell(b))
}

func (f folded) Row(word string) (int, bool, error) { return f.Space.Row(f.spell(word)) }

func (f folded) Solve(ctx context.Context, questions [][3]int, limit int) ([]int, error) {
	answers, err := f.Space.Solve(ctx, questions, limit)
	for i := 0; i < len(answers) && err == nil; i++ {
		if answers[i] >= 0 {
			answers[i], err = f.foldAnswer(ctx, questions[i], answers[i], limit)
		}
	}
	return answers, err
}

// foldAnswer returns the row that stands for an answer. If that is one of the question's words, it takes the next best.
func (f folded) foldAnswer(ctx context.Context, question [3]int, answer, limit int) (row int, err error) {
	var words [4]string
	for i, row := range append(question[:], answer) {
		if words[i], _, err = f.Word(row); err != nil {
			return 0, err
		}
	}
	if spelling := f.spell(words[3]); spelling == words[3] {
		return answer, nil
	} else if !slices.Contains(words[:3], spelling) {
		row, _, err = f.Row(spelling)
		return row, err
	}
	c := make([]float32, f.Dims()) // given as a vector, it keeps the sum plain
	if err := f.RowVector(c, question[2]); err != nil {
		return 0, err
	}
	const candidates = 5 // as in gensim
	terms := append(space.Terms(words[1:2], words[:1]), space.Term{Vector: c, Weight: 1})
	nearest, _, err := f.SimilarSum(ctx, terms, space.Query{Top: candidates, Limit: min(limit, f.Len()), Deny: words[2:3]})
	for _, n := range nearest {
		if !slices.Contains(words[:3], f.spell(n.Word)) {
			row, _, err = f.Row(n.Word)
			return row, err
		}
	}
	return -1, err
}
