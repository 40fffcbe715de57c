package index

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/text"
)

// A writtenToken is a position's text, which lives until the next is read.
type writtenToken struct {
	before, text []byte // what stood between the last token and this one, and the token itself
	isBoundary   bool
}

// longestGap bounds the bytes that are shown between two tokens, as a file may hold any amount of padding.
const longestGap = 64 << 10

// written yields the text of each position from lo on. A segment that has only tokens puts a space between them.
func (ix View) written(lo uint64) iter.Seq[writtenToken] {
	return func(yield func(writtenToken) bool) {
		var t writtenToken
		last := text.Ordinary
		from := max(lo, 1) - 1 // the token before says whether a space follows it
		for _, s := range ix.segments[ix.SegmentAt(from):] {
			position := max(from, s.Start)
			for code := range s.codes(int(position - s.Start)) {
				style := s.style(code)
				if style.SpacedFrom(last) {
					t.before = append(t.before, ' ')
				}
				last = style
				if style.IsFiller() {
					t.before = style.Append(t.before, nil)
					t.before = cutAt(t.before, longestGap)
					continue
				}
				id := s.Tokens.At(int(position - s.Start))
				t.text = style.Append(t.text[:0], s.Words.Bytes(id))
				t.isBoundary = id == Boundary
				if position >= lo && !yield(t) {
					return
				}
				t.before = t.before[:0]
				position++
			}
		}
	}
}

// cutAt returns at most size bytes of text, in whole characters.
func cutAt(text []byte, size int) []byte {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// A Passage is a stretch of a document as it was written, but on one line.
type Passage struct {
	Text  string
	Spans [][2]int // the bytes of Text that each token takes
}

// longestShown is the bytes at which a line cuts a token or a gap. It is above any word, and bounds a line of base64.
const longestShown = 256

// Passage returns the positions [lo, hi), which lie in one document. White space that has
// a line break or a tab becomes one space. Tokens of over 256 bytes end in an ellipsis.
func (ix View) Passage(lo, hi uint64) Passage {
	if lo >= hi {
		return Passage{}
	}
	var line []byte
	spans := make([][2]int, 0, hi-lo)
	for t := range ix.written(lo) {
		gap := onOneLine(cutAt(t.before, longestShown))
		if len(spans) == int(hi-lo) {
			if t.isBoundary { // what the rules dropped at a document's end, such as the underscore of _italics_
				line = append(line, bytes.TrimRightFunc(gap, unicode.IsSpace)...)
			}
			break
		}
		if len(spans) > 0 {
			line = append(line, gap...)
		} else if lo == 0 || len(ix.TokenAt(lo-1)) == 0 {
			line = append(line, bytes.TrimLeftFunc(gap, unicode.IsSpace)...)
		}
		start := len(line)
		line = append(line, cutAt(t.text, longestShown)...)
		if len(t.text) > longestShown {
			line = append(line, "…"...)
		}
		spans = append(spans, [2]int{start, len(line)})
	}
	return Passage{string(line), spans}
}

// onOneLine returns a gap with one space for each run of white space, if any of it would break a line or a cell.
func onOneLine(gap []byte) []byte {
	breaks := func(c rune) bool { return unicode.IsControl(c) || c == '\u2028' || c == '\u2029' }
	if !bytes.ContainsFunc(gap, breaks) {
		return gap
	}
	var line []byte
	for _, c := range string(gap) {
		if !breaks(c) && !unicode.IsSpace(c) {
			line = utf8.AppendRune(line, c)
		} else if !bytes.HasSuffix(line, []byte(" ")) {
			line = append(line, ' ')
		}
	}
	return line
}

// An Excerpt is a stretch of a document with its surroundings, as a [Passage] gives them. An
// index that has only tokens shows those, with a space between them. No part starts or ends with a space.
type Excerpt struct {
	Origin
	Token      uint64 `json:"token" doc:"Where the match starts in its document, from 0."`
	Left       string `json:"left"`
	Match      string `json:"match"`
	Right      string `json:"right"`
	TightLeft  bool   `json:"tight_left,omitempty" doc:"No space stood between left and match."`
	TightRight bool   `json:"tight_right,omitempty" doc:"No space stood between match and right."`
}

// Marked returns the excerpt as one line, with its match between two marks.
func (e Excerpt) Marked(open, close string) string {
	if e.Left != "" && !e.TightLeft {
		open = " " + open
	}
	if e.Right != "" && !e.TightRight {
		close += " "
	}
	return e.Left + open + e.Match + close + e.Right
}

// excerpt returns the passage with its tokens [first, end) as the match.
func (p Passage) excerpt(first, end int) (e Excerpt) {
	lo := len(p.Text)
	if first < len(p.Spans) {
		lo = p.Spans[first][0]
	}
	hi := lo
	if end > first {
		hi = p.Spans[end-1][1]
	}
	e.Left = strings.TrimRightFunc(p.Text[:lo], unicode.IsSpace)
	e.Match = p.Text[lo:hi]
	e.Right = strings.TrimLeftFunc(p.Text[hi:], unicode.IsSpace)
	e.TightLeft = e.Left != "" && len(e.Left) == lo
	e.TightRight = e.Right != "" && len(e.Right) == len(p.Text)-hi
	return e
}
