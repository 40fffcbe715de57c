package text

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// maxToken is the length in bytes past which a token is refused.
const maxToken = 1 << 20

var errLongToken = fmt.Errorf("a word is longer than the limit of %d bytes", maxToken)

// plain reads plain text. It never holds a whole line, so a line may be any length.
type plain struct {
	*input
	text  io.Reader
	carry []byte // read, but after the last cut
	line  uint64
	blank bool // the current line is blank so far
	open  bool // the current document has begun
}

func (p *plain) fill(b *Block, size int) error {
	start := len(b.Text)
	text := append(b.Text, p.carry...)
	cut, end := 0, false
	for cut == 0 && !end {
		if len(text)-start > maxToken {
			return p.errorAt(p.line, errLongToken)
		}
		size = max(size, len(text)-start) // so that a long word is not searched over and over
		text = slices.Grow(text, size+slack)
		added, err := readFull(p.text, text[len(text):len(text)+size])
		text = text[:len(text)+len(added)]
		if end = err == io.EOF; end {
			cut = len(text) - start
		} else if err != nil {
			return p.errorAt(p.line, err)
		} else {
			cut = lastBreak(text[start:], p.format.Rules)
		}
	}
	p.carry = append(p.carry[:0], text[start+cut:]...)
	piece := text[start : start+cut]
	endLinesWithLF(piece)

	b.Text = text[:start]
	if p.format.Docs == Lines {
		p.keepLines(b, piece)
	} else {
		p.joinLines(b, piece)
	}
	if !end {
		return nil
	}
	if p.open || p.format.Docs == Files {
		b.mark(Mark{Source: p.number, Line: p.line})
		b.Text = append(b.Text, '\n')
	}
	return io.EOF
}

// keepLines extends b over piece, which lies just past its end.
func (p *plain) keepLines(b *Block, piece []byte) {
	if len(piece) > 0 {
		b.mark(Mark{Source: p.number, Line: p.line})
		b.Text = b.Text[:len(b.Text)+len(piece)]
		p.line += uint64(bytes.Count(piece, []byte{'\n'}))
		p.open = piece[len(piece)-1] != '\n'
	}
}

// joinLines is keepLines for documents of many lines: it blanks out the
// newlines that end no document, and marks each line that has text.
func (p *plain) joinLines(b *Block, piece []byte) {
	for line := range bytes.Lines(piece) {
		hasText := p.format.hasTokens(line)
		if hasText || len(b.Marks) == 0 {
			b.mark(Mark{Source: p.number, Line: p.line})
		}
		b.Text = b.Text[:len(b.Text)+len(line)]
		p.blank, p.open = p.blank && !hasText, p.open || hasText
		if last := &line[len(line)-1]; *last == '\n' {
			if p.format.Docs == Paragraphs && p.blank && p.open {
				p.open = false
			} else {
				*last = ' '
			}
			p.line++
			p.blank = true
		}
	}
}

// endLinesWithLF turns each CR that ends a line on its own into an LF.
func endLinesWithLF(text []byte) {
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return
		}
		if at+1 == len(text) || text[at+1] != '\n' {
			text[at] = '\n'
		}
		text = text[at+1:]
	}
}

// lastBreak returns a late offset at which text can be cut without changing
// its tokens or parting a CR from its LF, or 0 if there is none.
func lastBreak(text []byte, rules Rules) int {
	text = bytes.TrimSuffix(text, []byte{'\r'})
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
