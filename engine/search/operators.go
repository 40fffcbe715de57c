package search

// A hit must have each phrase that the query quotes, and nothing that it leaves out with
// a dash. A document is tested only when its score would bring it into a ranking.

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// operator finds -"a phrase", "a phrase" and -word. The dashes of well-known, -5 and --help are
// no operators, and neither is a quote without its partner, or one after a digit, as in 12".
var operator = lazy.Regexp(`((?:^|\s)-)?["“„«]([^"“”«»]*)["”“»]|(?:^|\s)-(\pL(?:\S*[\pL\pM\pN])?)|\d"`)

// A phrase is tokens that stand in a row, spelled just so. It is found from the positions of its rarest word.
type phrase struct {
	tokens []string // nil for a single word in any of its forms
	anchor *term
	offset uint64 // of the anchor among the tokens
	probe  probe
}

// readOperators notes the phrases that a text requires and excludes, and returns it without the latter.
func (r *request) readOperators(text string) (rest string, err error) {
	rest = operator().ReplaceAllStringFunc(text, func(found string) string {
		if err = cmp.Or(err, r.ctx.Err()); err != nil {
			return ""
		}
		groups := operator().FindStringSubmatch(found)
		dash, quoted, word := groups[1], groups[2], groups[3]
		excludes := dash != "" || word != ""
		err = r.addPhrase(quoted+word, quoted != "", excludes)
		if excludes {
			return " "
		}
		return found
	})
	return rest, err
}

func (r *request) addPhrase(text string, quoted, excludes bool) error {
	tokens, err := r.split(text)
	words := r.wordsOf(tokens)
	if len(words) == 0 {
		return err
	}
	p := phrase{tokens: tokens}
	for i, token := range p.tokens {
		if form := r.terms.form(token); form != "" && r.ctx.Err() == nil {
			if t := r.terms.term(form); p.anchor == nil || t.count < p.anchor.count {
				p.anchor, p.offset = t, uint64(i)
			}
		}
	}
	switch {
	case r.ctx.Err() != nil:
		return r.ctx.Err()
	case p.anchor == nil:
		return fmt.Errorf("%w cannot look for %.200q, which the space lists as stop words", ErrQuery, text)
	case len(r.required)+len(r.excluded) == maxOperators:
		return fmt.Errorf("%w has over %d phrases and words to leave out: turn its operators off, or take out its quotes and dashes", ErrQuery, maxOperators)
	case !quoted && len(p.tokens) == 1:
		p.tokens = nil
	}
	p.probe = r.probe(p.anchor)
	if excludes {
		r.excluded = append(r.excluded, p)
	} else {
		r.required = append(r.required, p)
	}
	return nil
}

// admits reports whether a document may be a hit.
func (r *request) admits(document uint64) bool {
	if document+1 == r.like || !r.selected.Has(document) {
		return false
	}
	has := func(p phrase) bool {
		for range r.starts(p, r.spanOf(document)) {
			return true
		}
		return false
	}
	lacks := func(p phrase) bool { return !has(p) }
	return !slices.ContainsFunc(r.required, lacks) && !slices.ContainsFunc(r.excluded, has)
}

// starts yields the first position of each occurrence of a phrase in a span, until the request is cancelled.
func (r *request) starts(p phrase, s span) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
	next:
		for position := range p.probe.positions(s) {
			start := position - p.offset
			if r.ctx.Err() != nil {
				return
			}
			if position < s.lo+p.offset || start+uint64(len(p.tokens)) > s.hi {
				continue
			}
			for i, token := range p.tokens {
				if r.tokenAt(start+uint64(i)) != token {
					continue next
				}
			}
			if !yield(start) {
				return
			}
		}
	}
}

// tokenAt returns the token at a position, without its tag.
func (r *request) tokenAt(position uint64) string {
	return r.ix.Rules().Bare(string(r.ix.TokenAt(position)))
}
