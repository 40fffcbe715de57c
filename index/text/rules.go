// Package text turns users' files into token ids.
//
// A [Reader] cuts sources into blocks of one canonical form, a document a line.
// An [Encoder] turns blocks into ids on many threads. [Rules] say what a token
// is, and serve corpora and queries alike.
package text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Tokenizer is a way to cut text into tokens.
type Tokenizer string

const (
	// Unicode finds the words of UAX #29, or of a dictionary in Chinese and Japanese,
	// and folds their spellings. Tokens with no letter or digit are kept, as punctuation.
	Unicode Tokenizer = "unicode"
	// Whitespace splits at ASCII white space and changes no byte. Every token is a word.
	Whitespace Tokenizer = "whitespace"
)

// Rules say how text becomes tokens. The zero value is the default: Unicode words in lower case.
type Rules struct {
	Tokenizer Tokenizer `json:"tokenizer"`
	KeepCase  bool      `json:"keep_case"`
	// Tagged says that tokens are spelled word/TAG. Such a token is never cut
	// further: its word is normalised and its tag is kept as it is.
	Tagged bool `json:"tagged,omitempty"`
	// Version is the edition of the rules. Zero means the newest, or that of the index which is appended to.
	Version Version `json:"version,omitzero"`
	// Dictionaries names the data that splits Chinese and Japanese. [Rules.Canonical] sets it.
	Dictionaries string `json:"dictionaries,omitempty"`
}

// A Version is an edition of the rules. What it does to a text never changes,
// so that a saved file goes on reading queries as it read its corpus.
type Version int

const (
	// Version1 only composes and lower-cases words, and reads Chinese and Japanese a character at a time.
	Version1 Version = 1
	// Version2 folds words as Unicode does, and splits Chinese and Japanese by dictionary.
	Version2 Version = 2
)

// IsZero reports whether JSON leaves v out. Files of version 1 do not name it.
func (v Version) IsZero() bool { return v <= Version1 }

// dictionaries are those of version 2.
const dictionaries = "gse-0.80.3 ipadic-2.7.0-20070801"

// Legacy reports whether r is of version 1.
func (r Rules) Legacy() bool { return r.Version == Version1 }

// SplitTag parts a token at its last slash. If nothing stands before or after
// that slash, or there is none, the token is all word and the tag is empty.
func SplitTag(token string) (word, tag string) {
	at := strings.LastIndexByte(token, '/')
	if at <= 0 || at == len(token)-1 {
		return token, ""
	}
	return token[:at], token[at+1:]
}

// Bare returns a token without its tag, if tokens have tags under these rules.
func (r Rules) Bare(token string) string {
	if r.Tagged {
		token, _ = SplitTag(token)
	}
	return token
}

// Canonical checks r and returns it in the one form that is stored and compared.
func (r Rules) Canonical() (Rules, error) {
	switch r.Tokenizer {
	case "", Unicode:
		r.Tokenizer = Unicode
	case Whitespace:
		r.KeepCase = true
	default:
		return r, fmt.Errorf("unknown tokenizer %q: use unicode or whitespace", r.Tokenizer)
	}
	r.Version = cmp.Or(r.Version, Version2)
	switch {
	case r.Version != Version1 && r.Version != Version2:
		return r, fmt.Errorf("the rules for words are of version %d, but this lexspace knows 1 and 2: use a newer one", r.Version)
	case r.Dictionaries != "" && r.Dictionaries != dictionaries:
		return r, fmt.Errorf("the rules for words name the dictionaries %q, but this lexspace has %q: use a newer one", r.Dictionaries, dictionaries)
	case r.Legacy() || r.Tokenizer == Whitespace:
		r.Dictionaries = ""
	default:
		r.Dictionaries = dictionaries
	}
	return r, nil
}

// Recorded is [Rules.Canonical] for rules that were read from a file, where no version means 1.
func (r Rules) Recorded() (Rules, error) {
	r.Version = cmp.Or(r.Version, Version1)
	return r.Canonical()
}

// Agree returns an error unless two texts that were read under r and other spell
// their words alike. Tags do not matter. The caller adds the texts' names, and the remedy.
func (r Rules) Agree(other Rules) error {
	r.Tagged, other.Tagged = false, false
	switch {
	case r.String() != other.String():
		return fmt.Errorf("were tokenised differently (%v, and %v)", r, other)
	case r.Version != other.Version && r.Tokenizer != Whitespace:
		return fmt.Errorf("follow different versions of the rules for words (%d, and %d)", r.Version, other.Version)
	}
	return nil
}

func (r Rules) String() string {
	s := string(r.Tokenizer)
	if r.Tokenizer != Whitespace && r.KeepCase {
		s += ", case kept"
	}
	if r.Tagged {
		s += ", tagged"
	}
	return s
}

// A Splitter cuts queries into tokens, punctuation included. [Rules] are one.
// An index and a space are better ones for their own queries, as they know their words.
type Splitter interface {
	Split(query string) ([]string, error)
}

// Split returns the tokens of s. It fails if bytes that are not UTF-8 would be read as spaces,
// or if s needs the dictionaries of Chinese and Japanese and the program does not link them.
func (r Rules) Split(s string) ([]string, error) { return r.SplitKnown(s, nil) }

// SplitKnown is [Rules.Split] for a query of a vocabulary, in which a word occurs count times.
// A few Han characters do not show their language, so they take the split that the vocabulary knows.
func (r Rules) SplitKnown(s string, count func(word string) uint64) ([]string, error) {
	var tokens []string
	splitter := splitter{rules: r, count: count}
	for raw := range bytes.FieldsFuncSeq([]byte(s), isASCIISpace) {
		splitter.split(raw, func(token []byte) { tokens = append(tokens, string(token)) })
	}
	if r.Tokenizer != Whitespace && !utf8.ValidString(s) {
		return tokens, errors.New("this is not UTF-8 text: save it as UTF-8, or name its encoding")
	}
	return tokens, splitter.err
}

// Tokens is [Rules.Split] without the error: such bytes part tokens, and what needs a dictionary stays whole.
func (r Rules) Tokens(s string) []string {
	tokens, _ := r.Split(s)
	return tokens
}

// Words returns the tokens of s that are words.
func (r Rules) Words(s string) []string {
	return slices.DeleteFunc(r.Tokens(s), func(token string) bool { return !r.IsWord(token) })
}

// IsWord reports whether a token is a word rather than punctuation.
func (r Rules) IsWord(token string) bool {
	if r.Tokenizer == Whitespace {
		return token != ""
	}
	return strings.ContainsFunc(r.Bare(token), func(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) })
}

// Normalize returns s as it would be spelled if it were one token.
func (r Rules) Normalize(s string) string {
	if r.Tokenizer == Whitespace || isNormal(s) {
		return s
	}
	word := r.Bare(s)
	splitter := splitter{rules: r}
	spelling := []byte(word)
	if !r.Legacy() {
		spelling = dropEmphasis(foldForms(spelling))
	}
	return string(splitter.foldCase(spelling)) + s[len(word):]
}

// hasTokens reports whether text is more than space.
func (r Rules) hasTokens(text []byte) bool {
	if r.Tokenizer == Whitespace {
		return len(bytes.TrimLeftFunc(text, isASCIISpace)) > 0
	}
	if r.Legacy() {
		return !isBlank(text)
	}
	// Only the start is looked at, unless it holds what may be a colour code.
	rest := bytes.TrimLeftFunc(text, func(c rune) bool { return c != escape && (separates(c) || isIgnorable(c)) })
	return len(rest) > 0 && (rest[0] != escape || !isBlank(foldForms(rest)))
}

// isNormal reports whether s is ASCII that no rule changes.
func isNormal(s string) bool {
	inWord := func(i int) bool { return 0 <= i && i < len(s) && (s[i]-'a' < 26 || s[i]-'0' < 10) }
	for i, c := range []byte(s) {
		if c >= utf8.RuneSelf || c-'A' < 26 || c == escape || c == '_' && !(inWord(i-1) && inWord(i+1)) {
			return false
		}
	}
	return true
}

func isASCIISpace(c rune) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// separates reports whether c parts tokens without being one. The no-break
// spaces are among these, so that text reads the same however it was typeset.
func separates(c rune) bool {
	const zeroWidthNoBreakSpace = 0xfeff
	if c < utf8.RuneSelf {
		return c <= ' ' || c == 0x7f
	}
	if scriptOf(c) != spaced {
		return false
	}
	return unicode.IsSpace(c) || unicode.IsControl(c) || c == utf8.RuneError || c == zeroWidthSpace || c == zeroWidthNoBreakSpace
}

func isASCII(s []byte) bool {
	var all uint64
	for ; len(s) >= 8; s = s[8:] {
		all |= binary.LittleEndian.Uint64(s)
	}
	for _, c := range s {
		all |= uint64(c)
	}
	return all&0x8080808080808080 == 0
}
