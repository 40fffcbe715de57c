package expect

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
	"github.com/lexspace/lexspace/index/text"
)

// A Gap is a context with one word missing. Both sides hold an index's tokens,
// punctuation included, in reading order, and either may be empty.
type Gap struct {
	Left  []string `json:"left"`
	Right []string `json:"right"`
}

// The errors of [ParseGap].
var (
	ErrNoGap    = errors.New("no gap: mark the missing word with ___ or <?>")
	ErrManyGaps = errors.New("more than one gap")
)

// ParseGap reads a text in which three or more underscores, or <?>, mark one
// gap. The marker may touch its neighbours, but underscores between two ASCII
// letters or digits are part of a word. Give the index as the splitter.
func ParseGap(splitter text.Splitter, s string) (Gap, error) {
	before, after, found := cutMarker(wideMarker().ReplaceAllString(s, "<?>"))
	if !found {
		return Gap{}, ErrNoGap
	}
	if _, _, again := cutMarker(after); again {
		return Gap{}, fmt.Errorf("%w: mark only one word with ___ or <?>", ErrManyGaps)
	}
	return GapBetween(splitter, before, after)
}

// GapBetween returns the gap between two texts.
func GapBetween(splitter text.Splitter, before, after string) (Gap, error) {
	left, leftErr := splitter.Split(before)
	right, rightErr := splitter.Split(after)
	return Gap{left, right}, cmp.Or(leftErr, rightErr)
}

// wideMarker is the underscores that Chinese and Japanese keyboards type.
var wideMarker = lazy.Regexp("＿{3,}")

func cutMarker(s string) (before, after string, found bool) {
	inWord := func(i int) bool { return 0 <= i && i < len(s) && (s[i]-'0' < 10 || s[i]|0x20-'a' < 26) }
	for i := 0; i < len(s); i++ {
		if strings.HasPrefix(s[i:], "<?>") {
			return s[:i], s[i+len("<?>"):], true
		}
		if strings.HasPrefix(s[i:], "___") {
			end := len(s) - len(strings.TrimLeft(s[i:], "_"))
			if !inWord(i-1) || !inWord(end) {
				return s[:i], s[end:], true
			}
			i = end
		}
	}
	return s, "", false
}

// GapAt returns the gap that taking out tokens[i] leaves. It shares their memory.
func GapAt(tokens []string, i int) Gap { return Gap{tokens[:i:i], tokens[i+1:]} }

func (g Gap) String() string {
	return strings.TrimSpace(strings.Join(g.Left, " ") + " ___ " + strings.Join(g.Right, " "))
}
