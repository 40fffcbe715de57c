package text

// Every layout but plain text is parsed into passages: stretches of text with
// the markup gone. A joiner makes documents of them and cuts those into blocks.

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// maxName is the length in bytes at which a document's id is cut.
const maxName = 1 << 10

// A passage is a record, or a part of one.
type passage struct {
	text          []byte // may hold newlines
	line          uint64
	name          string
	endsRecord    bool
	endsParagraph bool
	broken        error // why a record was left out
}

// records is a parser of one layout.
type records interface {
	// next fills in p, which is zero but for room in its text, or returns io.EOF.
	next(p *passage) error
}

type noRecords struct{}

func (noRecords) next(*passage) error { return io.EOF }

// cleanName returns a document's id in a form that fits in a cell of a result.
func cleanName(id []byte) string {
	return strings.TrimSpace(strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, string(id[:min(len(id), maxName)])))
}

type joiner struct {
	*input
	records records
	passage passage
	unread  []byte // of the passage's text
	pending bool   // the passage is not yet all in a block
	open    bool   // the current document has begun
	inLine  bool   // the passage's current line has text
	last    Mark   // what the block's marks imply for the text that comes next

	good, broken int
	firstBroken  error
}

func (j *joiner) fill(b *Block, size int) error {
	j.last = Mark{}
	for limit := len(b.Text) + size; len(b.Text) < limit; {
		if !j.pending {
			if err := j.read(); err == io.EOF {
				return j.end(b)
			} else if err != nil {
				return err
			}
		}
		j.write(b, limit-len(b.Text))
	}
	return nil
}

// read gets the next passage.
func (j *joiner) read() error {
	p := &j.passage
	line := p.line
	*p = passage{text: p.text[:0]}
	if err := j.records.next(p); err == io.EOF {
		p.line = line
		return err
	} else if err != nil {
		return j.errorAt(p.line, err)
	}
	if p.broken != nil {
		p.text = p.text[:0]
		j.note(p.line, "a broken record was left out: "+p.broken.Error())
		if j.broken++; j.broken == 1 {
			j.firstBroken = j.errorAt(p.line, p.broken)
		}
	} else if len(p.text) > 0 || p.endsRecord {
		j.good++
	}
	j.unread, j.pending = p.text, true
	return j.checkBroken(1000)
}

// checkBroken refuses a source with more broken records than good ones, once there are more than a few.
func (j *joiner) checkBroken(few int) error {
	if j.broken <= max(few, j.good) {
		return nil
	}
	return fmt.Errorf("%w; %d of %d records are broken, so if this is not %s, give Format.Layout", j.firstBroken, j.broken, j.broken+j.good, j.layout)
}

// write moves about room bytes of the passage to b.
func (j *joiner) write(b *Block, room int) {
	text, docs := j.unread[:j.cut(room)], j.format.Docs
	j.unread = j.unread[len(text):]
	if docs == Paragraphs {
		for line := range bytes.Lines(text) {
			j.inLine = j.inLine || j.format.hasTokens(line)
			ends := line[len(line)-1] == '\n'
			if j.inLine {
				j.append(b, line)
			} else if ends && j.open {
				j.endDocument(b)
			}
			j.inLine = j.inLine && !ends
		}
	} else if len(text) > 0 {
		j.append(b, text)
	}
	if j.pending = len(j.unread) > 0; j.pending {
		return
	}
	j.inLine = false
	if docs == Lines && j.passage.endsRecord || docs == Paragraphs && j.passage.endsParagraph && j.open {
		j.endDocument(b)
	} else if len(text) > 0 {
		j.mark(b)
		b.Text = append(b.Text, ' ')
	}
}

// cut returns how much of the unread text to take: about room bytes, and whole tokens.
func (j *joiner) cut(room int) int {
	for size := room; size < len(j.unread); size *= 2 {
		if cut := lastBreak(j.unread[:size], j.format.Rules); cut > 0 {
			return cut
		}
		if size > maxToken {
			j.note(j.passage.line, errLongToken.Error()+", and was left out")
			j.unread = bytes.TrimLeftFunc(j.unread, func(c rune) bool { return !isASCIISpace(c) })
			return 0
		}
	}
	return len(j.unread)
}

// append adds text to the current document.
func (j *joiner) append(b *Block, text []byte) {
	j.mark(b)
	b.Text = append(b.Text, text...)
	replaceByte(b.Text[len(b.Text)-len(text):], '\n', ' ')
	j.open = true
}

func (j *joiner) endDocument(b *Block) {
	j.mark(b)
	b.Text = append(b.Text, '\n')
	j.last.Line++
	j.open = false
}

// mark marks the passage's place, unless the last mark implies it.
func (j *joiner) mark(b *Block) {
	if m := (Mark{Source: j.number, Line: max(j.passage.line, 1), Name: j.passage.name}); m != j.last {
		b.mark(m)
		j.last = m
	}
}

func (j *joiner) end(b *Block) error {
	if err := j.checkBroken(1); err != nil {
		return err
	}
	if _, blank := j.records.(noRecords); j.good+j.broken == 0 && !blank {
		j.note(0, "the file has no records")
	}
	if j.open || j.format.Docs == Files {
		j.endDocument(b)
	}
	return io.EOF
}

func isBlank(text []byte) bool { return len(bytes.TrimLeftFunc(text, separates)) == 0 }

func replaceByte(text []byte, old, new byte) {
	for at := bytes.IndexByte(text, old); at >= 0; at = bytes.IndexByte(text, old) {
		text[at], text = new, text[at+1:]
	}
}

// breakIfLong turns the error of a line that is too long into a broken record.
func (p *passage) breakIfLong(err error) error {
	if err != errLongRecord {
		return err
	}
	p.broken = err
	return nil
}
