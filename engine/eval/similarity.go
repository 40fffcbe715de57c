package eval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A RatedPair is two words or texts, and how alike people find them.
type RatedPair struct {
	A, B   string
	Rating float64
}

// A SimilarityScore is the result of [Similarity] or [Sentences].
type SimilarityScore struct {
	Pairs    int
	Covered  int     // pairs with both words known, or a word of each text
	Coverage float64 // Covered / Pairs
	Spearman float64 // from -1 to 1
}

// Similarity returns Spearman's rank correlation between the cosines and the
// ratings of the pairs that the space knows. Ties share the mean of their ranks.
func Similarity(space Space, pairs []RatedPair) (SimilarityScore, error) {
	var cosines, ratings []float64
	for _, pair := range pairs {
		if !isFinite(pair.Rating) {
			return SimilarityScore{}, fmt.Errorf("the rating of %q and %q is not a number", pair.A, pair.B)
		}
		cosine, known, err := finiteCosine(space, pair.A, pair.B)
		if err != nil {
			return SimilarityScore{}, err
		}
		if known {
			cosines = append(cosines, cosine)
			ratings = append(ratings, pair.Rating)
		}
	}
	return SimilarityScore{Pairs: len(pairs), Covered: len(cosines)}.correlate(cosines, ratings)
}

// correlate completes a score that has its counts.
func (s SimilarityScore) correlate(cosines, ratings []float64) (SimilarityScore, error) {
	switch {
	case s.Covered < 2:
		return SimilarityScore{}, fmt.Errorf("%w: it knows %d of the %d pairs, and a correlation needs 2", ErrNoKnownWords, s.Covered, s.Pairs)
	case slices.Min(ratings) == slices.Max(ratings):
		return SimilarityScore{}, errors.New("all known pairs have the same rating, so there is no correlation to measure")
	case slices.Min(cosines) == slices.Max(cosines):
		return SimilarityScore{}, errors.New("all known pairs have the same cosine, so there is no correlation to measure")
	}
	s.Coverage = share(s.Covered, s.Pairs)
	s.Spearman = max(-1, min(1, stat.Correlation(meanRanks(cosines), meanRanks(ratings), nil)))
	return s, nil
}

// meanRanks ranks the values from 1, giving equal values the mean of their ranks.
func meanRanks(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	ranks := make([]float64, len(values))
	for i, value := range values {
		below, _ := slices.BinarySearch(sorted, value)
		through, _ := slices.BinarySearchFunc(sorted, value, func(a, b float64) int { return cmp.Or(cmp.Compare(a, b), -1) })
		ranks[i] = float64(below+1+through) / 2
	}
	return ranks
}
