// Package concordance finds a word or a phrase with wildcards in an index. It
// counts the matches, shows them in context, and ranks the words that co-occur with them.
// It also lists words by their frequency, and those that set one corpus apart from another.
//
// A match is a sequence of adjacent tokens, punctuation included, in one document.
// Matches may overlap. No result depends on threads, on memory or on how the index is cut.
package concordance

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// maxTerms is the number of tokens that a pattern may have, since each wildcard costs a bit for every word of a segment.
const maxTerms = 256

// ErrPattern is wrapped by the error for a pattern that cannot be read.
var ErrPattern = errors.New("bad pattern")

// A term is what may stand at one place of a pattern: a token that fits any of its alternatives.
type term struct {
	anything bool
	words    []string
	globs    []vocab.Glob
	untagged []vocab.Glob // which a token's word must fit, whatever its tag
}

// isLiteral reports whether the term's tokens can be looked up, without reading a vocabulary through.
func (t *term) isLiteral() bool { return !t.anything && len(t.globs)+len(t.untagged) == 0 }

// matches reports whether a token fits. That of a boundary, which is empty, does not.
func (t *term) matches(token []byte) bool {
	if len(token) == 0 || t.anything {
		return len(token) > 0
	}
	for _, g := range t.globs {
		if g.Matches(token) {
			return true
		}
	}
	if len(t.untagged) > 0 {
		word, _ := text.SplitTag(string(token))
		if slices.ContainsFunc(t.untagged, func(g vocab.Glob) bool { return g.Matches(token[:len(word)]) }) {
			return true
		}
	}
	return slices.Contains(t.words, string(token))
}

// A parser cuts a pattern into tokens as the corpus was cut. Meanwhile each
// wildcard is disguised as a letter, so that it stays in its word.
type parser struct {
	ix       *index.Index
	wildcard string
}

func parse(ix *index.Index, pattern string) (terms []*term, err error) {
	const firstVai, lastVai = 0xa500, 0xa60b // letters that have no case and join others
	letter := rune(firstVai)
	for ; strings.ContainsRune(pattern, letter); letter++ {
		if letter == lastVai {
			return nil, fmt.Errorf("%w: it is too long", ErrPattern)
		}
	}
	p := parser{ix, string(letter)}
	for _, field := range strings.FieldsFunc(pattern, func(c rune) bool { return c == ' ' || c == '\t' || c == '\n' }) {
		more, err := p.terms(field)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrPattern, err)
		}
		terms = append(terms, more...)
	}
	if len(terms) == 0 || len(terms) > maxTerms {
		return nil, fmt.Errorf("%w: it has %d tokens, and needs from 1 to %d", ErrPattern, len(terms), maxTerms)
	}
	return terms, nil
}

// terms returns those of what stands between two spaces.
func (p parser) terms(field string) (terms []*term, err error) {
	// A field has no newline, which can so stand for each bar that parts alternatives.
	marked := strings.NewReplacer(`\*`, "*", "*", p.wildcard, `\|`, "|", "|", "\n").Replace(field)
	alternatives := strings.Split(marked, "\n")
	if len(alternatives) == 1 || slices.Contains(alternatives, "") { // as in "||", where the bars are punctuation
		tokens, err := p.tokens(strings.Join(alternatives, "|"))
		for _, token := range tokens {
			terms = append(terms, p.term(token))
		}
		return terms, err
	}
	for i, alternative := range alternatives {
		tokens, err := p.tokens(alternative)
		if err != nil {
			return nil, err
		} else if len(tokens) != 1 {
			return nil, fmt.Errorf(`each alternative must be one token, but one in %.100q is %d; set punctuation apart with a space, and write \| for a bar`, field, len(tokens))
		}
		alternatives[i] = tokens[0]
	}
	return []*term{p.term(alternatives...)}, nil
}

// tokens cuts text that has no space. A tagged corpus was cut only at spaces.
func (p parser) tokens(field string) ([]string, error) {
	rules := p.ix.Rules()
	tokens, err := p.ix.Split(field)
	if rules.Tagged && len(tokens) > 1 {
		return []string{rules.Normalize(field)}, err
	}
	return attach(rules, tokens, p.wildcard), err
}

func (p parser) term(alternatives ...string) *term {
	t := new(term)
	for _, token := range alternatives {
		glob := vocab.Glob(bytes.Split([]byte(token), []byte(p.wildcard)))
		switch _, tag := text.SplitTag(token); {
		case len(bytes.Join(glob, nil)) == 0:
			t.anything = true
		case p.ix.Rules().Tagged && tag == "":
			t.untagged = append(t.untagged, glob)
		case len(glob) > 1:
			t.globs = append(t.globs, glob)
		case !slices.Contains(t.words, token):
			t.words = append(t.words, token)
		}
	}
	return t
}

// attach joins wildcards to the words that they touch. Chinese and Japanese, unlike
// other scripts, join no letter. Under version 1 of the rules they have no words to join.
func attach(rules text.Rules, tokens []string, wildcard string) (joined []string) {
	for _, token := range tokens {
		last := len(joined) - 1
		touches := last >= 0 && (token == wildcard || strings.HasSuffix(joined[last], wildcard))
		if touches && !rules.Legacy() && rules.IsWord(token) && rules.IsWord(joined[last]) {
			joined[last] += token
		} else {
			joined = append(joined, token)
		}
	}
	return joined
}
