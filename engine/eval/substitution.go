package eval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A SubstitutionItem is a word in a sentence, with the substitutes that people gave for it.
type SubstitutionItem struct {
	Lemma         string
	Before, After string         // the text on each side of the word
	Candidates    []string       // to be ranked; distinct
	Gold          map[string]int // how many people gave each substitute; never empty
}

// Substitution returns the mean generalised average precision (GAP) of ranking
// each item's candidates by falling score, and ties by their bytes. score is
// given the index of an item and that of one of its candidates.
func Substitution(items []SubstitutionItem, score func(item, candidate int) float64) (float64, error) {
	if len(items) == 0 {
		return 0, errors.New("there are no items to score")
	}
	sum := 0.0
	for i, item := range items {
		scores := map[string]float64{}
		for j, candidate := range item.Candidates {
			scores[candidate] = score(i, j)
			if !isFinite(scores[candidate]) {
				return 0, fmt.Errorf("the score of %q for %q is not a number", candidate, item.Lemma)
			}
		}
		ranked := slices.SortedFunc(slices.Values(item.Candidates), func(a, b string) int {
			return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
		})
		var found []int
		for _, candidate := range ranked {
			found = append(found, item.Gold[candidate])
		}
		ideal := weightedPrecision(falling(item.Gold))
		if ideal <= 0 {
			return 0, fmt.Errorf("item %d, for %q, has no gold substitute", i+1, item.Lemma)
		}
		sum += weightedPrecision(found) / ideal
	}
	return sum / float64(len(items)), nil
}

// weightedPrecision adds up, at each rank that has votes, the mean of the votes so far.
func weightedPrecision(votes []int) (sum float64) {
	total := 0
	for rank, n := range votes {
		total += n
		if n > 0 {
			sum += float64(total) / float64(rank+1)
		}
	}
	return sum
}
