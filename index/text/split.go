package text

// A raw token becomes tokens in steps. It is cut into sentences, which bounds the
// work on text without spaces. Their characters are folded (fold.go). Chinese and
// Japanese go to a dictionary (unspaced.go), and the rest is cut by UAX #29.
// Last, each token's case is folded. Version 1 takes only the last two steps.

import (
	"bytes"
	"slices"
	"strings"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A splitter applies the rules to raw tokens, the bytes between ASCII spaces.
// It serves one goroutine.
type splitter struct {
	rules Rules
	count func(word string) uint64 // in the vocabulary that is queried; nil for a corpus
	err   error                    // why some text could not be split

	segments words.Iterator[[]byte]
	caser    *cases.Caser
	buffer   []byte
	ends     []int
}

// split calls emit with each token of raw. A token lives until emit returns.
func (s *splitter) split(raw []byte, emit func(token []byte)) {
	switch {
	case s.rules.Tokenizer == Whitespace:
		emit(raw)
	case !s.rules.Tagged && isSimple(raw):
		s.splitSimple(s.foldASCII(raw), emit)
	case s.rules.Tagged || s.rules.Legacy():
		s.splitSentence(raw, emit)
	default:
		for end := sentenceEnd(raw); end > 0; end = sentenceEnd(raw) {
			s.splitSentence(raw[:end], emit)
			raw = raw[end:]
		}
		s.splitSentence(raw, emit)
	}
}

// isSimple reports whether raw is visible ASCII without underscores. That has
// nothing to fold but its case, and breaks alike in any case.
func isSimple(raw []byte) bool {
	return !slices.ContainsFunc(raw, func(c byte) bool { return c-'!' > '~'-'!' || c == '_' })
}

// splitSimple is splitSpaced for simple text whose case is folded. UAX #29 takes a run of
// letters and digits whole and any other character alone, unless that may join two runs.
func (s *splitter) splitSimple(text []byte, emit func(token []byte)) {
	isAlphanumeric := func(at int) bool { return at < len(text) && ((text[at]|0x20)-'a' < 26 || text[at]-'0' < 10) }
	for len(text) > 0 {
		end := 0
		for isAlphanumeric(end) {
			end++
		}
		if end > 0 && isAlphanumeric(end+1) && strings.IndexByte(".,:;'", text[end]) >= 0 {
			s.segments = *words.FromBytes(text)
			s.segments.Next()
			end = len(s.segments.Value())
		}
		end = max(end, 1)
		emit(text[:end])
		text = text[end:]
	}
}

func (s *splitter) splitSentence(sentence []byte, emit func(token []byte)) {
	if !s.rules.Legacy() {
		sentence = foldForms(sentence)
	}
	for run := range bytes.FieldsFuncSeq(sentence, separates) {
		if s.rules.Legacy() && !isASCII(run) { // so that composed and decomposed text break alike
			run = norm.NFC.Bytes(run)
		}
		var tag []byte // with its slash
		if s.rules.Tagged {
			word, _ := SplitTag(string(run))
			run, tag = run[:len(word)], run[len(word):]
		}
		if !s.rules.Legacy() {
			run = dropEmphasis(run)
		}
		switch {
		case len(tag) > 0:
			emit(slices.Concat(s.foldCase(run), tag))
		case s.rules.Legacy():
			s.splitSpaced(run, emit)
		default:
			s.splitMixed(run, emit)
		}
	}
}

// splitSpaced cuts text by the rules of UAX #29.
func (s *splitter) splitSpaced(text []byte, emit func(token []byte)) {
	for s.segments = *words.FromBytes(text); s.segments.Next(); {
		emit(s.foldCase(s.segments.Value()))
	}
}
