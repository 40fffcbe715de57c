package eval

// Search is scored as "trec_eval -c" scores it: over every judged query, with 0
// for one that found nothing, and with tied documents in falling order of their ids' bytes.

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Topic is a query's id with the grade of each judged document. Above 0 is relevant.
type Topic struct {
	ID     string
	Grades map[string]int
}

// A Run holds what was retrieved for each query's id, in any order.
type Run map[string][]Retrieved

// A Retrieved is a document's id with its score.
type Retrieved struct {
	Document string
	Score    float64
}

// A SearchScore holds means over the judged queries.
type SearchScore struct {
	MAP      float64 `json:"map"`
	P10      float64 `json:"p10"`
	NDCG10   float64 `json:"ndcg10"` // with the grades as gains
	Coverage float64 `json:"coverage"`
	Covered  int     `json:"covered"` // queries that retrieved anything
	Queries  int     `json:"queries"`
}

const searchCutoff = 10 // the rank in P@10 and nDCG@10

// Search scores a run against relevance judgements.
func Search(run Run, topics []Topic) (SearchScore, error) {
	score := SearchScore{Queries: len(topics)}
	for _, topic := range topics {
		if len(run[topic.ID]) > 0 {
			score.Covered++
			score.add(run[topic.ID], topic.Grades)
		}
	}
	if score.Covered == 0 {
		return SearchScore{}, errors.New("no judged query retrieved anything: do the queries and the judgements use the same ids?")
	}
	n := float64(len(topics))
	score.MAP /= n
	score.P10 /= n
	score.NDCG10 /= n
	score.Coverage = share(score.Covered, len(topics))
	return score, nil
}

func (s *SearchScore) add(retrieved []Retrieved, grades map[string]int) {
	ideal := slices.DeleteFunc(falling(grades), func(grade int) bool { return grade <= 0 })
	if len(ideal) == 0 {
		return
	}
	ranked := slices.SortedFunc(slices.Values(retrieved), func(a, b Retrieved) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(b.Document, a.Document))
	})
	gains := make([]int, len(ranked))
	found := 0
	for i, r := range ranked {
		gains[i] = max(0, grades[r.Document])
		if gains[i] == 0 {
			continue
		}
		found++
		s.MAP += float64(found) / float64(i+1) / float64(len(ideal))
		if i < searchCutoff {
			s.P10 += 1.0 / searchCutoff
		}
	}
	s.NDCG10 += discountedGain(gains) / discountedGain(ideal)
}

// falling returns the values from the highest down: the ideal ranking.
func falling(grades map[string]int) []int {
	return slices.SortedFunc(maps.Values(grades), func(a, b int) int { return cmp.Compare(b, a) })
}

func discountedGain(gains []int) (sum float64) {
	for i, gain := range gains[:min(searchCutoff, len(gains))] {
		sum += float64(gain) / math.Log2(float64(i+2))
	}
	return sum
}
