package search

// A document's head is its title, or its first words if it has none. A word counts for more
// there. A head that begins with the whole query gains again, and a title that is the query wins.

import (
	"slices"
)

const headTokens = 16 // of a document with no title: about the length of a paper's

// titleBonus is more than any other score can be. A title gets it for having the query's
// words, and again for its punctuation, which is all that tells C from C++.
const titleBonus = 4

func (r *request) headOf(document uint64) span {
	if lo, hi := r.ix.TitleSpan(document); lo < hi {
		return span{lo, hi}
	}
	return r.spanOf(document).first(headTokens)
}

// opening returns as much of a span as the query's words may take, with punctuation among them.
func (r *request) opening(s span) span { return s.first(uint64(3*len(r.tokens) + 4)) }

// opensWithQuery reports whether a document's first words are the query's, in any form.
func (r *request) opensWithQuery(document span) bool {
	own := r.own
	head := r.opening(document)
	for position := head.lo; position < head.hi && len(own) > 0; position++ {
		if form := r.terms.form(r.tokenAt(position)); form == own[0].form {
			own = own[1:]
		} else if form != "" {
			break
		}
	}
	return len(own) == 0 && len(r.own) > 0
}

// titleScores returns the bonus of each document whose title is the query.
// They are among those that have the query's rarest term in their heads.
func (r *request) titleScores(terms []weighted) (map[uint64]float32, error) {
	if !r.ix.HasTitles() || len(r.own) == 0 || len(terms) == 0 {
		return nil, nil
	}
	matches, err := r.score(slices.MinFunc(terms, byCount))
	bonuses := map[uint64]float32{}
	words := r.wordsOf(r.tokens)
	var title []string
	for _, m := range matches {
		if !m.inHead || r.ctx.Err() != nil {
			continue
		}
		lo, hi := r.ix.TitleSpan(m.document)
		if hi-lo < uint64(len(words)) || r.opening(span{lo, hi}).hi < hi {
			continue
		}
		title = title[:0]
		for position := lo; position < hi; position++ {
			title = append(title, r.tokenAt(position))
		}
		if slices.Equal(r.wordsOf(title), words) && r.admits(m.document) {
			bonuses[m.document] = titleBonus
			if slices.Equal(title, r.tokens) {
				bonuses[m.document] += titleBonus
			}
		}
	}
	return bonuses, err
}

// promote adds bonuses to a ranking, and uses them up. Outside the pool a bonus is
// the whole score, so that the order is the same however deep the ranking is.
func promote(ranking []scored, bonuses map[uint64]float32) []scored {
	if len(bonuses) == 0 {
		return ranking
	}
	for i, s := range ranking {
		if bonus, ok := bonuses[s.document]; ok && i < poolSize {
			ranking[i].score += bonus
		} else if ok {
			ranking[i].score = bonus
		}
		delete(bonuses, s.document)
	}
	for document, bonus := range bonuses {
		ranking = append(ranking, scored{document, bonus})
	}
	slices.SortFunc(ranking, byScore)
	return ranking
}
