package tagger

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// The kinds of feature. In the model, a feature's name is a letter for its kind, from a, and then its value.
// The neighbours' words and suffixes, and a token's own word, are normalised. The other affixes are as written.
const (
	bias = iota
	suffix3
	prefix1
	lastTag
	tagBeforeLast
	bothTags
	ownWord
	tagAndWord
	lastWord
	lastSuffix
	wordBeforeLast
	nextWord
	nextSuffix
	wordAfterNext
	suffix2
	suffix4
	prefix2
	prefix3
	shape
	tagAndSuffix
	kinds
)

// A token has the features that one spelling gives to itself and to its neighbours.
type token struct {
	hash                           xxh3.Uint128 // of the word; comparing the word itself would cost a cache miss
	fixed                          *tag         // nil unless a rule or a list decides it
	rows                           [kinds]row
	wordAfterTags, suffixAfterTags taggedRows
}

// token returns the features of a word, from the cache if it is still there.
func (m *model) token(word string) *token {
	hash := xxh3.HashString128(word)
	slot := &m.cache[hash.Lo%cachedTokens]
	t := slot.Load()
	if t == nil || t.hash != hash {
		t = m.describe(word)
		t.hash = hash
		slot.Store(t)
	}
	return t
}

func (m *model) describe(word string) *token {
	t := m.neighbour(normalise(word))
	for kind, value := range [kinds]string{
		suffix2: suffix(word, 2), suffix3: suffix(word, 3), suffix4: suffix(word, 4),
		prefix1: prefix(word, 1), prefix2: prefix(word, 2), prefix3: prefix(word, 3), shape: shapeOf(word),
	} {
		if value != "" {
			t.rows[kind] = m.find(value).rows[kind]
		}
	}
	t.rows[bias] = m.find("").rows[bias]
	t.suffixAfterTags = m.find(suffix(word, 3)).suffixAfterTags
	t.fixed = m.unambiguous[word]
	if strings.ContainsFunc(word, func(c rune) bool { return c < 'a' || c > 'z' }) { // no rule takes a plain word
		if name := m.rules.Tag([]string{word})[0].Tag; name != "" {
			t.fixed = m.tag(name)
		}
	}
	return t
}

// neighbour returns a token with the features of a normalised word.
func (m *model) neighbour(word string) *token {
	whole, ending := m.find(word), m.find(suffix(word, 3))
	t := &token{wordAfterTags: whole.wordAfterTags}
	for _, kind := range []int{wordBeforeLast, lastWord, ownWord, nextWord, wordAfterNext} {
		t.rows[kind] = whole.rows[kind]
	}
	t.rows[lastSuffix] = ending.rows[lastSuffix]
	t.rows[nextSuffix] = ending.rows[nextSuffix]
	return t
}

func prefix(word string, letters int) string {
	for at := range word {
		if letters == 0 {
			return word[:at]
		}
		letters--
	}
	return word
}

func suffix(word string, letters int) string {
	start := len(word)
	for range letters {
		_, size := utf8.DecodeLastRuneInString(word[:start])
		start -= size
	}
	return word[start:]
}

// normalise spells a word as the model's training did.
func normalise(word string) string {
	const digits = "0123456789"
	switch {
	case word == "":
		return ""
	case word[0] != '-' && strings.Contains(word, "-"):
		return "!HYPHEN"
	case len(word) == 4 && strings.Contains("+-"+digits, word[:1]) && strings.Trim(word[1:], digits) == "":
		return "!YEAR"
	case strings.Contains(digits, word[:1]):
		return "!DIGITS"
	}
	return strings.ToLower(word)
}

// shapeOf names a word's use of capitals, or else its kind of character, as the model's training did.
func shapeOf(word string) string {
	has := func(test func(rune) bool) bool { return strings.ContainsFunc(word, test) }
	first, size := utf8.DecodeRuneInString(word)
	switch upper, lower := has(unicode.IsUpper), has(unicode.IsLower); {
	case upper && lower && unicode.IsUpper(first) && !strings.ContainsFunc(word[size:], unicode.IsUpper):
		return "Xx"
	case upper && lower:
		return "xX"
	case upper:
		return "XX"
	case lower:
		return "xx"
	case has(unicode.IsDigit):
		return "d"
	case has(unicode.IsPunct) || has(unicode.IsSymbol):
		return "p"
	}
	return "o"
}
