// Package concordance finds a word or a phrase with wildcards in an index. It
// counts the matches, shows them in context, and ranks the words that co-occur with them.
//
// A match is a sequence of adjacent tokens, punctuation included, in one document.
// Matches may overlap. No result depends on threads or on how the index is cut.
package concordance

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/text"
)

// maxTerms is the number of tokens that a pattern may have, since each wildcard costs a bit for every word of the index.
const maxTerms = 256

// ErrPattern is wrapped by the error for a pattern that is empty or too long.
var ErrPattern = errors.New("bad pattern")

// A glob is the literal parts of a token, with a wildcard between each two.
type glob [][]byte

// parse cuts a pattern into tokens as the corpus was cut. Meanwhile each
// wildcard is disguised as a letter, so that it stays in its word.
func parse(ix *index.Index, pattern string) ([]glob, error) {
	const firstVai, lastVai = 0xa500, 0xa60b // letters that have no case and join others
	letter := rune(firstVai)
	for ; strings.ContainsRune(pattern, letter); letter++ {
		if letter == lastVai {
			return nil, fmt.Errorf("%w: it is too long", ErrPattern)
		}
	}
	if strings.Contains(pattern, "*") {
		pattern = strings.NewReplacer(`\*`, "*", "*", string(letter)).Replace(pattern)
	}
	var tokens []string
	for _, field := range strings.FieldsFunc(pattern, func(c rune) bool { return c == ' ' || c == '\t' || c == '\n' }) {
		split, err := ix.Split(field)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrPattern, err)
		}
		tokens = append(tokens, attach(ix.Rules(), split, string(letter))...)
	}
	if len(tokens) == 0 || len(tokens) > maxTerms {
		return nil, fmt.Errorf("%w: it has %d tokens, and needs from 1 to %d", ErrPattern, len(tokens), maxTerms)
	}
	globs := make([]glob, len(tokens))
	for i, token := range tokens {
		globs[i] = bytes.Split([]byte(token), []byte(string(letter)))
	}
	return globs, nil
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

// matches reports whether a word fits a glob that has at least one wildcard.
func (g glob) matches(word []byte) bool {
	word, ok := bytes.CutPrefix(word, g[0])
	for _, part := range g[1 : len(g)-1] {
		if ok {
			_, word, ok = bytes.Cut(word, part)
		}
	}
	return ok && bytes.HasSuffix(word, g[len(g)-1])
}

// A term is the lexicon ids that may stand at one place of a pattern.
type term struct {
	set   []uint64 // a bit for each id; nil if there is no wildcard
	only  uint32   // the id, if there is no wildcard
	count uint64   // of their tokens
}

// absent is no token's id.
const absent = math.MaxUint32

func newTerm(lexicon *index.Lexicon, g glob) term {
	if len(g) == 1 {
		if id, ok := lexicon.Find(string(g[0])); ok && id != index.Boundary {
			return term{only: id, count: lexicon.Count(id)}
		}
		return term{only: absent}
	}
	t := term{set: make([]uint64, (lexicon.Len()+63)/64)}
	counts := lexicon.Counts()
	anything := len(bytes.Join(g, nil)) == 0
	for id := uint32(index.Boundary + 1); int(id) < len(counts); id++ {
		if anything || g.matches(lexicon.Bytes(id)) {
			t.set[id/64] |= 1 << (id % 64)
			t.count += counts[id]
		}
	}
	return t
}

func (t *term) has(id uint32) bool {
	if t.set == nil {
		return id == t.only
	}
	return t.set[id/64]>>(id%64)&1 != 0
}

func (t *term) ids() (ids []uint32) {
	if t.set == nil && t.only != absent {
		return []uint32{t.only}
	}
	for i, word := range t.set {
		for ; word != 0; word &= word - 1 {
			ids = append(ids, uint32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return ids
}
