package search

// A long document is judged, and shown, by the stretch of it that fits the
// query best. That is found from the postings, without reading the document.

import (
	"iter"
	"slices"
)

// passageTokens is about a page. It bounds what is read of a hit.
const passageTokens = 512

// maxClues bounds the passes over a long document.
const maxClues = 64

// A clue is a term or a phrase of a query, ready to be looked for in documents.
type clue struct {
	positions func(span) iter.Seq[uint64]
	tokens    uint64 // from each position
	weight    float32
}

// clues leaves out the deferred terms, which say little and cost much. A phrase outweighs all the terms together.
func (r *request) clues(terms []weighted) ([]clue, error) {
	const addedShare = 0.25 // readers look for their own words first
	walked, _ := r.partition(terms)
	clues, err := mapAll(r, walked[:min(len(walked), maxClues)], func(t weighted) clue {
		c := clue{r.probe(t.term).positions, 1, t.weight * r.terms.word(t.variants[0].text).rarity}
		if t.added {
			c.weight *= addedShare
		}
		return c
	})
	var total float32
	for _, c := range clues {
		total += c.weight
	}
	for _, p := range r.required {
		clues = append(clues, clue{func(s span) iter.Seq[uint64] { return r.starts(p, s) }, uint64(len(p.tokens)), 2 * total})
	}
	return clues, err
}

// bestWindow returns the first stretch of s, of an even width, that has the most
// of the clues. It tries those that start every half width. Repeats count for less and less.
func bestWindow(s span, width uint64, clues []clue) span {
	if s.len() <= width {
		return s
	}
	half := width / 2
	halves := int((s.len() + half - 1) / half)
	work := borrow()
	defer work.release()
	zeros(&work.floats, 2*halves-1)
	counts, scores := work.floats[:halves], work.floats[halves:]
	for _, c := range clues {
		clear(counts)
		for position := range c.positions(s) {
			counts[(position-s.lo)/half]++
		}
		for i := range scores {
			scores[i] += float32(c.weight * saturated(counts[i]+counts[i+1]))
		}
	}
	lo := min(s.lo+uint64(slices.Index(scores, slices.Max(scores)))*half, s.hi-width)
	return span{lo, lo + width}
}
