package text

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// maxToken is the length in bytes past which a token is refused.
const maxToken = 1 << 20

var errLongToken = fmt.Errorf("a word is longer than the limit of %d bytes", maxToken)

// lastBreak returns a late offset at which text can be cut without changing
// its tokens, or 0 if there is none. The text starts at a space or at such a cut.
func lastBreak(text []byte, rules Rules) int {
	for at := len(text); at > 0; at-- {
		if isASCIISpace(rune(text[at-1])) {
			return at
		}
	}
	if rules.Tokenizer == Whitespace || rules.Tagged {
		return 0
	}
	if rules.Legacy() {
		return lastWordBreak(text)
	}
	cut := 0
	for end := sentenceEnd(text); end > 0; end = sentenceEnd(text[cut:]) {
		cut += end
	}
	return cut
}

// longestSentence is in bytes. Real sentences are far shorter, and a dictionary needs a few megabytes for one so long.
const longestSentence = 32 << 10

// sentenceEnd returns the offset at which a raw token's first sentence ends, or 0 if it may go on.
// More text cannot change an offset, so a reader may end a block there.
func sentenceEnd(raw []byte) int {
	for limit := longestSentence; ; limit *= 2 {
		text := raw[:min(limit, len(raw))]
		if at := bytes.IndexFunc(text, func(c rune) bool { return c == '。' || c == '！' || c == '？' }); at >= 0 {
			return at + len("。")
		}
		if len(raw) <= limit {
			return 0
		}
		if at := bytes.LastIndexAny(text, "，、"); at >= 0 {
			return at + len("，")
		}
		if at := lastWordBreak(text); at > 0 {
			return at
		}
	}
}

// lastWordBreak returns a late break of UAX #29 in text without spaces, or 0. The segmenter looks
// two tokens around a break at most, so one with three on each side is a break of any longer text.
func lastWordBreak(text []byte) int {
	for size := 256; ; size *= 16 {
		from := max(0, len(text)-size)
		for from > 0 && from < len(text) && !utf8.RuneStart(text[from]) {
			from++
		}
		var breaks []int
		for segments := words.FromBytes(text[from:]); segments.Next(); {
			breaks = append(breaks, from+segments.Start())
		}
		if len(breaks) > 8 {
			// An unfinished character makes up to three more. Flags pair up from the start of their run.
			at := breaks[len(breaks)-6]
			if c, _ := utf8.DecodeRune(text[at:]); from == 0 || !unicode.Is(unicode.Regional_Indicator, c) {
				return at
			}
		}
		if from == 0 {
			return 0
		}
	}
}
