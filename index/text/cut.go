package text

import (
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// maxToken is the length in bytes past which a token is refused.
const maxToken = 1 << 20

var errLongToken = fmt.Errorf("a word is longer than the limit of %d bytes", maxToken)

// lastBreak returns a late offset at which text can be cut without changing
// its tokens, or 0 if there is none.
func lastBreak(text []byte, rules Rules) int {
	for at := len(text); at > 0; at-- {
		if isASCIISpace(rune(text[at-1])) {
			return at
		}
	}
	if rules.Tokenizer == Whitespace || rules.Tagged {
		return 0
	}
	// A script without spaces. The segmenter looks two tokens around a break
	// at most, so one with three on each side is a break of the whole text.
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
