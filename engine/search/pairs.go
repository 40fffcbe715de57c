package search

// Feedback draws a ranking toward a topic, and away from the one document that
// a user may be quoting. Words that stand side by side, as in the query, draw it back.

import "slices"

// maxPairs bounds the work on a query that is a text of its own.
const maxPairs = 64

// A pair is two adjacent words of the query.
type pair struct {
	first, second probe
	share         float32 // of all the pairs' weight; each weighs as much as its rarer word
}

func (r *request) pairs() (pairs []pair) {
	var total float32
	for i := 1; i < min(len(r.own), maxPairs+1); i++ {
		first, second := r.own[i-1], r.own[i]
		weight := max(first.rarity, second.rarity)
		pairs = append(pairs, pair{r.probe(r.terms.term(first.form)), r.probe(r.terms.term(second.form)), weight})
		total += weight
	}
	for i := range pairs {
		pairs[i].share /= total
	}
	return pairs
}

// pairShare returns the share of the pairs that a passage has.
func pairShare(passage span, pairs []pair) (share float32) {
	for _, p := range pairs {
		var follows [passageTokens + 1]bool
		found := false
		p.first.visit(passage, func(position uint64) { follows[position-passage.lo+1] = true })
		if slices.Contains(follows[:], true) {
			p.second.visit(passage, func(position uint64) { found = found || follows[position-passage.lo] })
		}
		if found {
			share += p.share
		}
	}
	return share
}
