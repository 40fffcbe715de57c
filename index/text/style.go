package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style says how a token was written: a byte of flags, and then the spelling itself if a change
// of case does not give it. A filler is a style with no token, for what stood between two tokens.
// A space parts each token or filler from the next, unless one of them is tight on that side.
type Style string

// Ordinary is the style of a token that was written as it is spelled, between two spaces.
const Ordinary Style = "\x00"

// The flags.
const (
	tightLeft = 1 << iota
	tightRight
	capital // the first letter is in title case
	upper   // all letters are in upper case
	literal // the spelling follows the flags
	filler
)

// styleMark parts a token from its style in the words of an [Encoder]. No token holds white space.
const styleMark = "\n"

// CutStyle parts a word of a [Encoder.Styled] encoder. A filler's token is empty, as is that of [Boundary].
func CutStyle(word string) (token string, style Style) {
	if token, style, ok := strings.Cut(word, styleMark); ok {
		return token, Style(style)
	}
	return word, Ordinary
}

// IsFiller reports whether the style stands alone, and takes no position.
func (s Style) IsFiller() bool { return s[0]&filler != 0 }

// SpacedFrom reports whether a space stands between a token or filler and the one before it.
func (s Style) SpacedFrom(before Style) bool { return before[0]&tightRight == 0 && s[0]&tightLeft == 0 }

// Append appends a token as it was written.
func (s Style) Append(dst, token []byte) []byte {
	if s[0]&literal != 0 {
		return append(dst, s[1:]...)
	}
	return appendCased(dst, token, s[0])
}

func appendCased(dst, token []byte, flags byte) []byte {
	switch {
	case flags&capital != 0:
		first, size := utf8.DecodeRune(token)
		return append(utf8.AppendRune(dst, unicode.ToTitle(first)), token[size:]...)
	case flags&upper != 0:
		for _, c := range string(token) {
			dst = utf8.AppendRune(dst, unicode.ToUpper(c))
		}
		return dst
	}
	return append(dst, token...)
}
