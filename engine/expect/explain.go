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
func Explain(ctx context.Context, m Model, gap Gap, q Query, lines int) ([]Explained, error) {
	if err := q.resolve(); err != nil {
		return nil, err
	}
	size := q.Top
	if lines > 0 && size < math.MaxInt {
		q.Top++ // the last word is explained against the one after it
	}
	top, err := Top(ctx, m, gap, q)
	if err != nil {
		return nil, err
	}
	ranked := make([]Explained, len(top))
	for i, f := range top {
		ranked[i].Filler = f
	}
	return explain(ctx, m, gap, ranked, size, lines)
}

// Rank is [Explain] for the given words, which keep their spelling. Each is listed
// once, by falling score and then in the order given. Those that the index lacks come last.
func Rank(ctx context.Context, m Model, gap Gap, candidates []string, lines int) ([]Explained, error) {
	ix := m.Index()
	var ranked []Explained
	err := ix.View(func(ix index.View) error {
		v, err := checkedVector(ctx, m, gap, ix.Lexicon().Len())
		if err != nil {
			return err
		}
		words := dictionaryOf(m)
		seen := map[string]bool{}
		for _, candidate := range candidates {
			if seen[candidate] {
				continue
			}
			seen[candidate] = true
			e := Explained{Filler: Filler{Word: candidate}, Unknown: true}
			for _, id := range words.appendIDs(nil, ix.Rules().Normalize(candidate)) { // its best tag, if it has none
				if e.Unknown || v.At(id) > e.Score {
					e = Explained{Filler: Filler{id, candidate, v.At(id)}}
				}
			}
			ranked = append(ranked, e)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(ranked, func(a, b Explained) int {
		if a.Unknown || b.Unknown {
			return cmp.Compare(b.ID, a.ID) // an unknown word's is 0
		}
		return cmp.Compare(b.Score, a.Score)
	})
	return explain(ctx, m, gap, ranked, len(ranked), lines)
}

// explain returns the first n of some ranked words, with their evidence.
func explain(ctx context.Context, m Model, gap Gap, ranked []Explained, n, lines int) (_ []Explained, err error) {
	n = min(n, len(ranked))
	if lines <= 0 {
		return ranked[:n], nil
	}
	explainer, ok := m.(Explainer)
	if !ok {
		return nil, errors.New("this model cannot show the lines behind a score")
	}
	for i := 0; i < n && !ranked[i].Unknown; i++ {
		if sentence, ok := m.(*Sentence); ok {
			next := uint32(index.Boundary)
			if i+1 < len(ranked) {
				next = ranked[i+1].ID
			}
			ranked[i].Evidence, err = sentence.WhyAbove(ctx, gap, ranked[i].ID, next, lines)
		} else {
			ranked[i].Evidence, err = explainer.Why(ctx, gap, ranked[i].ID, lines)
		}
		if err != nil {
			return nil, err
		}
	}
	return ranked[:n], nil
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
