package search

import (
	"iter"
	"slices"
)

// Words that stand together in the query should stand together in a hit, as in Metzler and Croft's
// sequential dependence model. Feedback draws a ranking toward a topic, and away from the one
// document that a user may be quoting; a passage with nearly all the query's pairs draws it back.

// maxPairs bounds the work on a query that is a text of its own.
const maxPairs = 64

// Chosen on the odd-numbered queries of Cranfield, SciFact and NPL.
const (
	nearTokens = 5    // how far apart two words may be, in either order
	nearWeight = 0.15 // of a pair's mean weight: once for being near, and again for being in order
)

// A pair is two words of the query with none between them but function words.
type pair struct {
	first, second probe
	gap           uint64  // how many words the second comes after the first
	weight        float32 // in BM25's units
}

// pairs returns the pairs of a query, whose terms have their final weights.
func (r *request) pairs(terms []weighted) (pairs []pair) {
	weights := make(map[string]float32, len(terms))
	for _, t := range terms {
		weights[t.form] = t.weight
	}
	last := -1
	for i, second := range r.own[:min(len(r.own), maxPairs+1)] {
		if r.isFunctionWord(second) {
			continue
		}
		if last >= 0 && r.own[last].form != second.form {
			first := r.own[last]
			weight := (float32(weights[first.form]*r.idf(first)) + float32(weights[second.form]*r.idf(second))) / 2
			pairs = append(pairs, pair{r.probe(r.terms.term(first.form)), r.probe(r.terms.term(second.form)), uint64(i - last), weight})
		}
		last = i
	}
	return pairs
}

// clue returns the pair as a clue, for where its words stand in order.
func (p pair) clue() clue {
	positions := func(s span) iter.Seq[uint64] {
		return func(yield func(uint64) bool) {
			for position := range p.first.positions(s) {
				if p.second.count(span{position + 1, s.hi}.first(p.gap)) > 0 && !yield(position) {
					return
				}
			}
		}
	}
	return clue{positions, p.gap + 1, p.weight}
}

// together returns what a passage gains by its pairs, and the share of their weight that it has in order.
func together(passage span, pairs []pair) (gain, share float32) {
	var total float32
	for _, p := range pairs {
		total += p.weight
		var seconds [passageTokens]bool
		found := false
		for position := range p.second.positions(passage) {
			seconds[position-passage.lo], found = true, true
		}
		if !found {
			continue
		}
		within := func(lo, hi uint64) bool { return slices.Contains(seconds[lo:min(hi+1, passageTokens)], true) }
		var near, ordered float32
		for position := range p.first.positions(passage) {
			at := position - passage.lo
			if within(at-min(at, nearTokens), at+nearTokens) {
				near++
			}
			if within(at, at+p.gap) {
				ordered++
			}
		}
		gain += float32(nearWeight * p.weight * (saturated(near) + saturated(ordered)))
		share += float32(p.weight * min(ordered, 1))
	}
	if share > 0 {
		share /= total
	}
	return gain, share
}

// saturated makes repeats count for less and less, as BM25 does in a document of the mean length.
func saturated(count float32) float32 { return (tuned.k1 + 1) * count / (count + tuned.k1) }
