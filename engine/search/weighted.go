package search

import (
	"cmp"
	"slices"
	"strings"
)

// A weighted is a term of a query.
type weighted struct {
	*term
	weight float32
	added  bool // the user did not ask for it
}

// combine adds up the weights of repeated terms, and sorts them by falling weight.
func combine(terms []weighted) []weighted {
	places := make(map[string]int, len(terms))
	distinct := make([]weighted, 0, len(terms))
	for _, t := range terms {
		if i, ok := places[t.form]; ok {
			distinct[i].weight += t.weight
			distinct[i].added = distinct[i].added && t.added
		} else {
			places[t.form] = len(distinct)
			distinct = append(distinct, t)
		}
	}
	slices.SortFunc(distinct, func(a, b weighted) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.form, b.form))
	})
	return distinct
}

// scaled returns a copy of terms whose weights sum to total.
func scaled(terms []weighted, total float32) []weighted {
	var sum float32
	for _, t := range terms {
		sum += t.weight
	}
	terms = slices.Clone(terms)
	for i := range terms {
		terms[i].weight *= total / sum
	}
	return terms
}
