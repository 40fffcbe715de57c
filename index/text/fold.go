package text

// One word should have one spelling. The folding here is Unicode's NFKC_Casefold,
// but for what would make a wrong word of it: symbols keep their forms, since
// "Java™" and "note²" are not "javatm" and "note2"; joiners stay where they
// spell; and the dot of a lower-cased İ goes.

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

const (
	escape             = 0x1b
	softHyphen         = 0xad
	zeroWidthSpace     = 0x200b
	zeroWidthNonJoiner = 0x200c
	zeroWidthJoiner    = 0x200d
)

// terminalCodes matches ECMA-48's control sequences, such as colours; its operating
// system commands, such as links; and the choice of a character set, which ends tput's reset.
var terminalCodes = lazy.Regexp(`\x1b(\[[0-?]*[!-/]*[@-~]|\][!-~]*(\a|\x1b\\)|\([0-~])`)

// foldForms returns text in NFC, without what is invisible, and with plain
// letters for ligatures, wide letters and the like.
func foldForms(text []byte) []byte {
	if bytes.IndexByte(text, escape) >= 0 {
		text = terminalCodes().ReplaceAll(text, nil)
	}
	if !bytes.ContainsFunc(text, mayChange) {
		return text
	}
	var folded []byte
	done := 0 // text before this is in folded
	for at := 0; at < len(text); {
		c, size := utf8.DecodeRune(text[at:])
		from := at
		at += size
		if !mayChange(c) {
			continue
		}
		var plain []byte
		if !isIgnorable(c) {
			plain = norm.NFKD.Properties(text[from:]).Decomposition()
			// A character stays that stands for a whole phrase, as ﷺ does. So tokens never outnumber bytes.
			if plain == nil || !isPartOfWord(c) || bytes.IndexByte(plain, ' ') >= 0 {
				continue
			}
		}
		folded = append(append(folded, text[done:from]...), plain...)
		if (c == zeroWidthJoiner || c == zeroWidthNonJoiner) && joinerSpells(folded, text[at:]) {
			folded = utf8.AppendRune(folded, c)
		}
		done = at
	}
	if done > 0 {
		text = append(folded, text[done:]...)
	}
	return norm.NFC.Bytes(text)
}

// mayChange is false for the commonest characters that neither fold nor compose with the one before,
// which spares most text the tables. Unspaced text needs that most, as the memo does not help it.
func mayChange(c rune) bool {
	isEuropean := 'À' <= c && c <= 'ı' || 'Ѐ' <= c && c <= 'џ' || c == '«' || c == '»'
	if c < utf8.RuneSelf || isEuropean || scriptOf(c) != spaced {
		return false
	}
	return !('、' <= c && c <= '】' || '‐' <= c && c <= '…' || '！' <= c && c <= '？' && strings.ContainsRune("！（），：；？", c))
}

// isIgnorable reports whether c is one of Unicode's default ignorable code points.
// The zero-width space is left out, as it parts words in Thai and Khmer.
func isIgnorable(c rune) bool {
	const (
		graphemeJoiner   = 0x34f
		arabicLetterMark = 0x61c // the third, and most letters come before it
	)
	if c < arabicLetterMark {
		return c == softHyphen || c == graphemeJoiner
	}
	if unicode.Is(unicode.Cf, c) {
		return c != zeroWidthSpace && !unicode.Is(unicode.Prepended_Concatenation_Mark, c)
	}
	return unicode.In(c, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// isPartOfWord reports whether c is a letter, a digit, or stands for or within them.
// Text from PDFs often has radicals for the Han characters that they look like.
func isPartOfWord(c rune) bool {
	return unicode.In(c, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Radical) || c == '＇' || c == '．' || c == '＿'
}

// joinerSpells reports whether a joiner or non-joiner between two texts changes how they are
// written: after a virama, between letters of the Arabic and Indic scripts, or within an emoji.
func joinerSpells(before, after []byte) bool {
	const virama = 9 // its combining class
	last, size := utf8.DecodeLastRune(before)
	next, _ := utf8.DecodeRune(after)
	joins := func(c rune) bool { return 0x600 <= c && c < 0xe00 && unicode.In(c, unicode.L, unicode.M) } // Arabic to Sinhala
	isEmoji := func(c rune) bool { return c != utf8.RuneError && unicode.In(c, unicode.So, unicode.Sk) }
	return joins(last) && (joins(next) || norm.NFC.Properties(before[len(before)-size:]).CCC() == virama) || isEmoji(last) && isEmoji(next)
}

// dropEmphasis removes the underscores of _italics_, and keeps those of snake_case and of a blank, ___.
func dropEmphasis(run []byte) []byte {
	inWord := func(c rune) bool { return unicode.In(c, unicode.L, unicode.M, unicode.N) }
	if bytes.IndexByte(run, '_') < 0 || !bytes.ContainsFunc(run, inWord) {
		return run
	}
	var kept []byte
	for at := bytes.IndexByte(run, '_'); at >= 0; at = bytes.IndexByte(run, '_') {
		rest := bytes.TrimLeft(run[at:], "_")
		last, _ := utf8.DecodeLastRune(run[:at])
		next, _ := utf8.DecodeRune(rest)
		if inWord(last) && inWord(next) {
			at = len(run) - len(rest)
		}
		kept = append(kept, run[:at]...)
		run = rest
	}
	return append(kept, run...)
}

// foldCase returns a token in NFC, with ’ as ', and in lower case unless case is kept.
func (s *splitter) foldCase(token []byte) []byte {
	if isASCII(token) {
		return s.foldASCII(token)
	}
	switch {
	case s.rules.KeepCase:
	case s.rules.Legacy():
		if s.caser == nil {
			s.caser = new(cases.Lower(language.Und))
		}
		if bytes.ContainsFunc(token, func(c rune) bool { return unicode.ToLower(c) != c }) {
			token = s.caser.Bytes(token)
		}
	default:
		if s.caser == nil {
			s.caser = new(cases.Fold())
		}
		if unchanged, _ := s.caser.Span(token, true); unchanged < len(token) {
			token = bytes.ToLower(s.caser.Bytes(token)) // cases.Fold swaps the two cases of Cherokee
		}
		token = withFinalSigma(replace(token, "i\u0307", "i"))
	}
	token = replace(token, "’", "'")
	if !bytes.ContainsFunc(token, mayChange) {
		return token
	}
	return norm.NFC.Bytes(token)
}

// withFinalSigma undoes the folding of ς at the end of a word. That parts no words, and spells Greek as it is read.
func withFinalSigma(word []byte) []byte {
	if stem, ok := bytes.CutSuffix(word, []byte("σ")); ok && len(stem) > 0 {
		return slices.Concat(stem, []byte("ς"))
	}
	return word
}

// replace is bytes.ReplaceAll, with no copy if nothing changes.
func replace(text []byte, old, new string) []byte {
	if !bytes.Contains(text, []byte(old)) {
		return text
	}
	return bytes.ReplaceAll(text, []byte(old), []byte(new))
}

func (s *splitter) foldASCII(text []byte) []byte {
	if s.rules.KeepCase {
		return text
	}
	s.buffer = slices.Grow(s.buffer[:0], len(text)+16)[:len(text)] // keyOf reads 16 bytes at a time
	lower := s.buffer
	for i, c := range text {
		isUpper := byte((int(c-'A') - 26) >> 8) // all ones or none: a branch would be mispredicted
		lower[i] = c + isUpper&('a'-'A')
	}
	return lower
}
