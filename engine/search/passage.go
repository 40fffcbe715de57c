package search

// A long document is judged, and shown, by the stretch of it that fits the
// query best. That is found from the postings, without reading the document.

import (
	"slices"
)

const (
	passageTokens = 512 // about a page: it bounds what is read of a hit
	snippetTokens = 24  // about two lines on a screen
)

// A clue is a term of a query, ready to be looked for in documents.
type clue struct {
	probe
	weight float32
}

// clues leaves out the deferred terms, which say little and cost much.
func (r *request) clues(terms []weighted) ([]clue, error) {
	walked, _ := r.split(terms)
	return mapAll(r, walked, func(t weighted) clue {
		return clue{r.probe(t.term), t.weight * r.terms.word(t.variants[0].text).rarity}
	})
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
		c.visit(s, func(position uint64) { counts[(position-s.lo)/half]++ })
		for i := range scores {
			count := counts[i] + counts[i+1]
			scores[i] += c.weight * count / (count + k1)
		}
	}
	lo := min(s.lo+uint64(slices.Index(scores, slices.Max(scores)))*half, s.hi-width)
	return span{lo, lo + width}
}

// snippet returns the position of the weightiest clue in a document's best window, and the text around it.
func (s *Searcher) snippet(document span, clues []clue) (centre uint64, text string, err error) {
	window := bestWindow(bestWindow(document, passageTokens, clues), snippetTokens, clues)
	centre = window.lo
	var weight float32
	for _, c := range clues {
		c.visit(window, func(position uint64) {
			if c.weight > weight || c.weight == weight && position < centre {
				centre, weight = position, c.weight
			}
		})
	}
	// The window is widened so that this clue is never at its edge.
	const margin = 4
	lo := max(min(window.lo+margin, centre), document.lo+margin) - margin
	hi := min(max(window.hi, centre+1+margin), document.hi)
	excerpt, err := s.ix.Excerpt(lo, int(hi-lo), 0)
	text = excerpt.Match
	if lo > document.lo {
		text = "… " + text
	}
	if hi < document.hi {
		text += " …"
	}
	return centre, text, err
}
