package text

import (
	"bytes"
	"io"

	"github.com/lexspace/lexspace/index/formats"
)

// A joiner makes documents of a file's passages, and cuts those into blocks.
type joiner struct {
	*input
	passage formats.Passage
	unread  []byte         // of the passage's text
	open    bool           // the current document has begun
	inLine  bool           // the passage's current line has text
	inTitle int            // bytes of the unread text that are the document's title
	title   formats.Values // the record's, for those of its paragraphs that do not start with it
	last    Mark           // what the block's marks imply for the text that comes next
}

func (j *joiner) fill(b *Block, size int) error {
	j.last = Mark{}
	for limit := len(b.Text) + size; len(b.Text) < limit; {
		if len(j.unread) == 0 {
			err := j.file.Next(&j.passage)
			if err == io.EOF && (j.open || j.format.Docs == Files) {
				j.endDocument(b)
			}
			if err != nil {
				return err
			}
			j.begin()
		}
		j.write(b, limit-len(b.Text))
	}
	return nil
}

// begin takes up the passage that has just been read.
func (j *joiner) begin() {
	p := &j.passage
	j.unread = p.Text
	j.inTitle = 0
	if p.Titled && !j.open {
		title, _, _ := bytes.Cut(p.Text, []byte("\n\n"))
		j.inTitle = len(title)
		if j.format.Docs == Paragraphs && p.Fields.Get(formats.Title) == nil {
			j.title = formats.Values("").With(formats.Title, string(title))
		}
	}
	p.Fields += j.title
	if p.EndsRecord {
		j.title = ""
	}
}

// write moves about room bytes of the passage to b.
func (j *joiner) write(b *Block, room int) {
	text := j.take(room)
	docs := j.format.Docs
	if docs == Paragraphs {
		j.appendParagraphs(b, text)
	} else if len(text) > 0 {
		j.append(b, text)
	}
	if len(j.unread) > 0 {
		return
	}
	j.inLine = false
	if docs == Lines && j.passage.EndsRecord || docs == Paragraphs && j.passage.EndsParagraph && j.open {
		j.endDocument(b)
	} else if len(text) > 0 {
		j.mark(b)
		b.Text = append(b.Text, ' ')
		if j.passage.EndsRecord || j.passage.EndsParagraph {
			b.Text[len(b.Text)-1] = lineBreak
		}
	}
}

// take returns about room bytes of the unread text, in whole tokens.
func (j *joiner) take(room int) []byte {
	text := j.unread
	for size := room; size < len(text); size *= 2 {
		if cut := lastBreak(text[:size], j.format.Rules); cut > 0 {
			j.unread = text[cut:]
			return text[:cut]
		}
		if size > maxToken {
			j.notes.Note(j.passage.Line, errLongToken.Error()+", and was left out")
			j.unread = bytes.TrimLeftFunc(text, func(c rune) bool { return !isASCIISpace(c) })
			return nil
		}
	}
	j.unread = nil
	return text
}

// appendParagraphs adds text in which a blank line ends a document.
func (j *joiner) appendParagraphs(b *Block, text []byte) {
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
}

// append adds text to the current document.
func (j *joiner) append(b *Block, text []byte) {
	if size := j.inTitle; 0 < size && size < len(text) {
		j.append(b, text[:size])
		text = text[size:]
	}
	j.mark(b)
	j.inTitle = max(0, j.inTitle-len(text))
	for line := range bytes.Lines(text) {
		b.Text = append(b.Text, line...)
		if last := &b.Text[len(b.Text)-1]; *last == '\n' {
			*last = lineBreak
		}
	}
	j.open = true
}

func (j *joiner) endDocument(b *Block) {
	j.inTitle = 0
	j.mark(b)
	b.Text = append(b.Text, '\n')
	j.last.Line++
	j.open = false
}

// mark marks the passage's place, unless the last mark implies it.
func (j *joiner) mark(b *Block) {
	p := &j.passage
	m := Mark{Source: j.number, Line: max(p.Line, 1), Name: p.Name, Fields: p.Fields, InTitle: j.inTitle > 0}
	if m != j.last {
		b.mark(m)
		j.last = m
	}
}

func isBlank(text []byte) bool { return len(bytes.TrimLeftFunc(text, separates)) == 0 }
