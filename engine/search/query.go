package search

// Reading a query: its words become weighted terms, and its operators and its filter become conditions on documents.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// These bound the work of one query, and leave room to paste a whole article.
const (
	maxQueryWords = 10000
	maxQueryBytes = 256 * maxQueryWords
	maxOperators  = 64
	maxRespelled  = 4 // words, each of which costs a pass over the vocabulary
)

// readQuery returns a query's terms, and its words that no document has.
func (r *request) readQuery(q Query) (terms []weighted, unknown []string, err error) {
	if r.selected, err = r.ix.Select(r.ctx, q.Where); errors.Is(err, index.ErrFilter) {
		return nil, nil, fmt.Errorf("%w is refused: %w", ErrQuery, err)
	} else if err != nil {
		return nil, nil, err
	}
	struck, err := r.split(strings.Join(q.Without, " "))
	if err != nil {
		return nil, nil, err
	}
	r.without = make(map[string]bool, len(struck))
	for _, token := range struck {
		r.without[r.terms.form(token)] = true
	}
	switch {
	case q.Like == 0:
		return r.readText(q.Text, q.Literal)
	case q.Text == "":
		terms, err = r.readDocument(q.Like)
		return terms, nil, err
	}
	return nil, nil, fmt.Errorf("%w needs either a text or a document, not both", ErrQuery)
}

var errTooLong = fmt.Errorf("%w is over the limit of %d words or %d bytes", ErrQuery, maxQueryWords, maxQueryBytes)

// split returns the tokens of a part of a query.
func (r *request) split(text string) ([]string, error) {
	if len(text) > maxQueryBytes {
		return nil, errTooLong
	}
	tokens, err := r.ix.SplitAs(r.terms.rules, text)
	if err != nil {
		return nil, fmt.Errorf("%w cannot be read: %w", ErrQuery, err)
	}
	if len(r.wordsOf(tokens)) > maxQueryWords {
		return nil, errTooLong
	}
	return tokens, nil
}

// wordsOf returns tokens without their punctuation.
func (r *request) wordsOf(tokens []string) []string {
	return slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { return !r.terms.rules.IsWord(token) })
}

// readText returns a text's terms, each weighted by its repeats, and its unknown words.
func (r *request) readText(text string, literal bool) (terms []weighted, unknown []string, err error) {
	if !literal && len(text) <= maxQueryBytes {
		if text, err = r.readOperators(text); err != nil {
			return nil, nil, err
		}
	}
	if r.tokens, err = r.split(text); err != nil {
		return nil, nil, err
	}
	words := r.wordsOf(r.tokens)
	for _, token := range words {
		if w := r.terms.word(token); w.form != "" {
			r.own = append(r.own, w)
			r.wordy = r.wordy || !r.plain && len(words) > 2 && !r.terms.functionWords[token]
		}
	}
	switch {
	case len(words) == 0 && len(r.excluded) > 0:
		return nil, nil, fmt.Errorf("%w but those that it leaves out", ErrEmpty)
	case len(words) == 0:
		return nil, nil, ErrEmpty
	case len(r.own) == 0:
		return nil, nil, fmt.Errorf("%w but stop words", ErrEmpty)
	}
	r.vector = r.vectorOf(byRarity(r.own))
	listed := map[string]bool{}
	for _, w := range r.own {
		if err := r.ctx.Err(); err != nil {
			return nil, nil, err
		}
		if r.isFunctionWord(w) && len(r.required) == 0 {
			continue
		}
		if t := r.terms.term(w.form); t.count > 0 {
			terms = append(terms, r.weigh(w, t)...)
		} else if !listed[w.text] {
			listed[w.text] = true
			unknown = append(unknown, w.text)
		}
	}
	return combine(terms), unknown, nil
}

// Chosen on the odd-numbered queries of Cranfield, SciFact and NPL.
const (
	damping     = 0.2  // the power of idf, and of the cosine with the query, that a word's weight is divided by
	leastCosine = 0.1  // so that an unrelated word gains no more than 60%
	exactShare  = 0.15 // of a word's weight goes to its own spelling, as universe and university have one stem
)

// weigh returns the terms for a word of the query, whose form has the term t. A rare word, or
// a topic that several words share, is damped, or it would drown the rest of what was asked.
func (r *request) weigh(w *word, t *term) []weighted {
	if r.plain {
		return []weighted{{term: t, weight: 1}}
	}
	dominance := r.idf(w)
	if own := r.vectorOf([]descriptor{{w, 1}}); own != nil && r.vector != nil {
		dominance *= max(asm.Dot(own, r.vector), leastCosine)
	}
	weight := float32(math.Pow(float64(dominance), -damping))
	if exact := r.terms.spelled(t, w.text); 0 < exact.count && exact.count < t.count {
		return []weighted{{term: t, weight: (1 - exactShare) * weight}, {term: exact, weight: exactShare * weight}}
	}
	return []weighted{{term: t, weight: weight}}
}

// idf returns about the idf that BM25 gives a word, which in short documents is well above its rarity.
func (r *request) idf(w *word) float32 {
	shortness := max(1, rarityScale*float64(r.ix.Documents())/float64(r.ix.Len()))
	return float32(math.Log1p(shortness * math.Expm1(float64(w.rarity))))
}

// readDocument returns a document's descriptive words as terms, all of them added.
func (r *request) readDocument(document uint64) (terms []weighted, err error) {
	if err := r.checkDocument(document); err != nil {
		return nil, err
	}
	p := r.profile(r.described(document - 1))
	r.like = document
	r.vector = p.vector
	for _, d := range p.descriptors {
		if !r.without[d.word.form] {
			terms = append(terms, r.added(d))
		}
	}
	if len(terms) == 0 {
		return nil, fmt.Errorf("%w: document %d has none to search with", ErrEmpty, document)
	}
	return combine(scaled(terms, 1)), nil
}

var spelledWord = lazy.Regexp(`[\pL\pM\pN_]+`)

// respell returns text with the index's nearest word for each unknown one, or "" if that changes
// nothing. A word that the space knows is no slip, and neither is one with digits.
func (r *request) respell(text string, unknown []string) string {
	better := map[string]string{}
	for _, token := range unknown[:min(len(unknown), maxRespelled)] {
		if r.ctx.Err() != nil || strings.ContainsFunc(token, unicode.IsNumber) || r.space != nil && r.rowOf(r.terms.word(token)) >= 0 {
			continue
		}
		if near := r.wordsOf(r.ix.Lexicon().Unknown(token).Suggestions); len(near) > 0 {
			better[token] = r.ix.Rules().Bare(near[0])
		}
	}
	if len(better) == 0 {
		return ""
	}
	respelled := spelledWord().ReplaceAllStringFunc(text, func(word string) string {
		return cmp.Or(better[r.terms.rules.Normalize(word)], word)
	})
	if respelled == text {
		return ""
	}
	return respelled
}
