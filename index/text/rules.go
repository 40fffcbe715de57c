// Package text turns users' files into token ids.
//
// A [Reader] cuts sources into blocks of one canonical form, a document a line.
// An [Encoder] turns blocks into ids on many threads. [Rules] say what a token
// is, and serve corpora and queries alike.
package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// A Tokenizer is a way to cut text into tokens.
type Tokenizer string

const (
	// Unicode finds the words of UAX #29, puts them in NFC, lower-cases them and
	// reads ’ as '. Tokens with no letter or digit are kept, as punctuation.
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
}

// SplitTag parts a token at its last slash. If nothing stands before or after
// that slash, or there is none, the token is all word and the tag is empty.
func SplitTag(token string) (word, tag string) {
	at := strings.LastIndexByte(token, '/')
	if at <= 0 || at == len(token)-1 {
		return token, ""
	}
	return token[:at], token[at+1:]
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
	return r, nil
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

// Tokens returns the tokens of s, punctuation included.
func (r Rules) Tokens(s string) []string {
	var tokens []string
	splitter := splitter{rules: r}
	for raw := range bytes.FieldsFuncSeq([]byte(s), isASCIISpace) {
		splitter.split(raw, func(token []byte) { tokens = append(tokens, string(token)) })
	}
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
	if r.Tagged {
		token, _ = SplitTag(token)
	}
	return strings.ContainsFunc(token, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) })
}

// Normalize returns s as it would be spelled if it were one token.
func (r Rules) Normalize(s string) string {
	if r.Tokenizer == Whitespace || isNormal(s) {
		return s
	}
	word := s
	if r.Tagged {
		word, _ = SplitTag(s)
	}
	splitter := splitter{rules: r}
	return string(splitter.normalize([]byte(word))) + s[len(word):]
}

// hasTokens reports whether text is more than space.
func (r Rules) hasTokens(text []byte) bool {
	if r.Tokenizer == Whitespace {
		return len(bytes.TrimLeftFunc(text, isASCIISpace)) > 0
	}
	return !isBlank(text)
}

// isNormal reports whether s is ASCII with no capitals, which no rule changes.
func isNormal[T string | []byte](s T) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf || s[i]-'A' < 26 {
			return false
		}
	}
	return true
}

func isASCIISpace(c rune) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// separates reports whether c parts tokens without being one. The no-break
// spaces are among these, so that text reads the same however it was typeset.
func separates(c rune) bool {
	const (
		zeroWidthSpace        = 0x200b
		zeroWidthNoBreakSpace = 0xfeff
	)
	if c < utf8.RuneSelf {
		return c <= ' ' || c == 0x7f
	}
	return unicode.IsSpace(c) || unicode.IsControl(c) || c == utf8.RuneError || c == zeroWidthSpace || c == zeroWidthNoBreakSpace
}

// A splitter applies the rules to raw tokens, the bytes between ASCII spaces.
// It serves one goroutine.
type splitter struct {
	rules    Rules
	segments words.Iterator[[]byte]
	lower    *cases.Caser
	buffer   []byte
}

// split calls emit with each token of raw. A token lives until emit returns.
func (s *splitter) split(raw []byte, emit func(token []byte)) {
	if s.rules.Tokenizer == Whitespace {
		emit(raw)
		return
	}
	if !s.rules.Tagged && isVisibleASCII(raw) { // which has no separators, and breaks alike in any case
		for s.segments = *words.FromBytes(s.foldASCII(raw)); s.segments.Next(); {
			emit(s.segments.Value())
		}
		return
	}
	for piece := range bytes.FieldsFuncSeq(raw, separates) {
		if !isASCII(piece) { // so that composed and decomposed text break alike
			piece = norm.NFC.Bytes(piece)
		}
		if s.rules.Tagged {
			if word, tag := SplitTag(string(piece)); tag != "" {
				emit(slices.Concat(s.normalize(piece[:len(word)]), piece[len(word):]))
				continue
			}
		}
		for s.segments = *words.FromBytes(piece); s.segments.Next(); {
			emit(s.normalize(s.segments.Value()))
		}
	}
}

func (s *splitter) normalize(token []byte) []byte {
	if isNormal(token) {
		return token
	}
	if isASCII(token) {
		return s.foldASCII(token)
	}
	if !s.rules.KeepCase && bytes.ContainsFunc(token, func(c rune) bool { return unicode.ToLower(c) != c }) {
		if s.lower == nil {
			s.lower = new(cases.Lower(language.Und))
		}
		token = s.lower.Bytes(token)
	}
	if bytes.Contains(token, []byte("’")) {
		token = bytes.ReplaceAll(token, []byte("’"), []byte("'"))
	}
	return norm.NFC.Bytes(token)
}

func (s *splitter) foldASCII(text []byte) []byte {
	if s.rules.KeepCase {
		return text
	}
	s.buffer = slices.Grow(s.buffer[:0], len(text)+16)[:len(text)] // keyOf reads 16 bytes at a time
	for i, c := range text {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		s.buffer[i] = c
	}
	return s.buffer
}

func isVisibleASCII(s []byte) bool {
	return !slices.ContainsFunc(s, func(c byte) bool { return c-'!' > '~'-'!' })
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
