package search

import "slices"

// snippetTokens is about two lines on a screen.
const snippetTokens = 24

// A Part is a stretch of a snippet.
type Part struct {
	Text string `json:"text"`
	Mark Mark   `json:"mark,omitempty"`
}

// A Mark says why a part of a snippet stands out. Other parts have none.
type Mark string

// The marks.
const (
	QueryWord   Mark = "query"   // a word of the query in any form, or of a phrase that it quotes
	WidenedWord Mark = "widened" // a word that the query was widened with
)

// snippetOf returns the stretch of a document to show, and the position of its weightiest clue.
func (r *request) snippetOf(document span, clues []clue, pairs []pair) (shown span, centre uint64) {
	passage := bestWindow(document, passageTokens, clues)
	clues = slices.Clip(clues)
	for _, p := range pairs { // which cost too much to look for in all of a long document
		clues = append(clues, p.clue())
	}
	window := bestWindow(passage, snippetTokens, clues)
	centre = window.lo
	var best clue
	for _, c := range clues {
		for position := range c.positions(window) {
			if c.weight > best.weight || c.weight == best.weight && position < centre {
				centre, best = position, c
			}
		}
	}
	// The window is widened so that this clue is never at its edge.
	const margin = 4
	shown.lo = max(min(window.lo+margin, centre), document.lo+margin) - margin
	shown.hi = min(max(window.hi, centre+best.tokens+margin), document.hi)
	for document.lo < shown.lo && shown.lo < centre && !r.terms.rules.IsWord(r.tokenAt(shown.lo)) {
		shown.lo++
	}
	return shown, centre
}

// marks returns the mark of each form that has one.
func (r *request) marks(terms []weighted) map[string]Mark {
	marks := make(map[string]Mark, len(terms))
	for _, t := range terms {
		if t.added && !r.terms.functionWords[r.ix.Rules().Bare(t.variants[0].text)] {
			marks[t.form] = WidenedWord
		}
	}
	for _, w := range r.own {
		if !r.isFunctionWord(w) {
			marks[w.form] = QueryWord
		}
	}
	return marks
}

// show returns a stretch of a document as it was written, whole and in parts.
func (r *request) show(shown, document span, marks map[string]Mark) (snippet string, parts []Part) {
	tokenMarks := make([]Mark, shown.len())
	for i := range tokenMarks {
		tokenMarks[i] = marks[r.terms.form(r.tokenAt(shown.lo+uint64(i)))]
	}
	for _, p := range r.required {
		for start := range r.starts(p, shown) {
			for i := range p.tokens {
				tokenMarks[int(start-shown.lo)+i] = QueryWord
			}
		}
	}
	var before, after string
	if shown.lo > document.lo {
		before = "… "
	}
	if shown.hi < document.hi {
		after = " …"
	}
	passage := r.ix.Passage(shown.lo, shown.hi)
	snippet = before + passage.Text + after
	done := 0
	cut := func(end int, mark Mark) {
		if end > done {
			parts = append(parts, Part{snippet[done:end], mark})
			done = end
		}
	}
	for i, mark := range tokenMarks {
		if mark != "" {
			cut(len(before)+passage.Spans[i][0], "")
			cut(len(before)+passage.Spans[i][1], mark)
		}
	}
	cut(len(snippet), "")
	return snippet, parts
}
