package text

import (
	"bytes"
	"io"
	"slices"
)

// plain reads plain text. It never holds a whole line, so a line may be any length.
type plain struct {
	*input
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
			return p.file.ErrorAt(p.line, errLongToken)
		}
		size = max(size, len(text)-start)   // so that a long word is not searched over and over
		size = min(size, p.file.MostText()) // so that a tiny file does not pay for a block's pages
		text = slices.Grow(text, size+slack)
		n, err := p.file.ReadText(text[len(text) : len(text)+size])
		text = text[:len(text)+n]
		end = err == io.EOF
		if end {
			cut = len(text) - start
		} else if err != nil {
			return p.file.ErrorAt(p.line, err)
		} else {
			cut = lastBreak(text[start:], p.format.Rules)
		}
	}
	p.carry = append(p.carry[:0], text[start+cut:]...)
	piece := text[start : start+cut]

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
	} else if last := len(b.Text) - 1; last >= start && !isASCIISpace(rune(b.Text[last])) {
		b.Text = append(b.Text, ' ') // or what is invisible here would join the next file's first word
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

// joinLines is keepLines for documents of many lines: it replaces the
// newlines that end no document, and marks each line that has text.
func (p *plain) joinLines(b *Block, piece []byte) {
	for line := range bytes.Lines(piece) {
		hasText := p.format.hasTokens(line)
		if hasText || len(b.Marks) == 0 {
			b.mark(Mark{Source: p.number, Line: p.line})
		}
		b.Text = b.Text[:len(b.Text)+len(line)]
		p.blank = p.blank && !hasText
		p.open = p.open || hasText
		if last := &line[len(line)-1]; *last == '\n' {
			if p.format.Docs == Paragraphs && p.blank && p.open {
				p.open = false
			} else {
				*last = lineBreak
			}
			p.line++
			p.blank = true
		}
	}
}
