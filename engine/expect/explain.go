package expect

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lexspace/lexspace/index"
)

// An Explained is a word in a gap, with the corpus lines behind its score.
type Explained struct {
	Filler
	Unknown  bool       `json:"unknown,omitempty"` // it is a candidate that the index lacks, and its score is 0
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Explain is [Top] with up to the given number of lines for each word. Unless
// that is 0, the model must be an [Explainer].
func Explain(ctx context.Context, m Model, gap Gap, q Query, lines int) (ranked []Explained, err error) {
	if err := q.resolve(); err != nil {
		return nil, err
	}
	size := q.Top
	if lines > 0 && size < math.MaxInt {
		q.Top++ // the last word is explained against the one after it
	}
	err = m.Index().Use(func() error {
		top, err := Top(ctx, m, gap, q)
		if err != nil {
			return err
		}
		ranked = make([]Explained, len(top))
		for i, f := range top {
			ranked[i].Filler = f
		}
		size = min(size, len(ranked))
		return addEvidence(ctx, m, gap, ranked, size, lines)
	})
	if err != nil {
		return nil, err
	}
	return ranked[:size], nil
}

// Rank is [Explain] for the given words, which keep their spelling. Each is listed
// once, by falling score and then in the order given. Those that the index lacks come last.
func Rank(ctx context.Context, m Model, gap Gap, candidates []string, lines int) (ranked []Explained, err error) {
	err = m.Index().View(func(ix index.View) error {
		v, err := checkedVector(ctx, m, gap, ix.Lexicon().Len())
		if err != nil {
			return err
		}
		words := dictionaryOf(m)
		seen := map[string]bool{}
		var lacking []Explained
		for _, candidate := range candidates {
			if seen[candidate] {
				continue
			}
			seen[candidate] = true
			ids := words.appendIDs(nil, ix.Rules().Normalize(candidate))
			if len(ids) == 0 {
				lacking = append(lacking, Explained{Filler: Filler{Word: candidate}, Unknown: true})
				continue
			}
			id := slices.MaxFunc(ids, func(a, b uint32) int { return cmp.Compare(v.At(a), v.At(b)) }) // its best tag, if it has none
			ranked = append(ranked, Explained{Filler: Filler{id, candidate, v.At(id)}})
		}
		slices.SortStableFunc(ranked, func(a, b Explained) int { return cmp.Compare(b.Score, a.Score) })
		err = addEvidence(ctx, m, gap, ranked, len(ranked), lines)
		ranked = append(ranked, lacking...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return ranked, nil
}

// addEvidence explains the first n of some ranked words.
func addEvidence(ctx context.Context, m Model, gap Gap, ranked []Explained, n, lines int) (err error) {
	if lines <= 0 {
		return nil
	}
	switch m := m.(type) {
	case *Sentence:
		return m.explainOrder(ctx, gap, ranked, n, lines)
	case Explainer:
		for i := 0; i < n && err == nil; i++ {
			ranked[i].Evidence, err = m.Why(ctx, gap, ranked[i].ID, lines)
		}
		return err
	}
	return errors.New("this model cannot show the lines behind a score")
}

// UnknownWords returns the words of a gap's context that a model's index lacks, each once, in reading order.
func UnknownWords(m Model, gap Gap) (lacking []string, err error) {
	ix := m.Index()
	err = ix.Use(func() error {
		words := dictionaryOf(m)
		seen := map[string]bool{}
		for _, token := range slices.Concat(gap.Left, gap.Right) {
			if words.find(token) == unknown && ix.Rules().IsWord(token) && !seen[token] {
				seen[token] = true
				lacking = append(lacking, token)
			}
		}
		return nil
	})
	return lacking, err
}
