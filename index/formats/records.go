package formats

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// A Passage is a record, or a part of one, with its markup gone.
type Passage struct {
	Text          []byte // may hold newlines
	Line          uint64
	Name          string // the record's id
	Fields        Values
	Titled        bool // Text, up to its first blank line, is the record's title
	EndsRecord    bool
	EndsParagraph bool

	broken error // why a record was left out
}

// A parser reads the records of one layout.
type parser interface {
	// next fills in p, which is zero but for room in its text, or returns io.EOF.
	next(p *Passage) error
}

// A recordReader counts the records that its parser gives.
type recordReader struct {
	parser        parser // nil if the file is empty
	sound, broken int
	firstBroken   error
}

// Next replaces p with the next passage, or returns io.EOF and keeps only p's line.
// A broken record is noted and comes out empty, but a file with more broken
// records than sound ones is refused.
func (f *File) Next(p *Passage) error {
	r, line := &f.records, p.Line
	*p = Passage{Text: p.Text[:0]}
	if r.parser == nil {
		return io.EOF
	}
	err := r.parser.next(p)
	if err != nil && err != io.EOF {
		return f.ErrorAt(p.Line, err)
	}
	tolerated := 1000 // broken records, while sound ones may still come to outnumber them
	switch {
	case err == io.EOF:
		p.Line, tolerated = line, 1
		if r.sound+r.broken == 0 {
			f.notes.Note(0, "the file has no records")
		}
	case p.broken != nil:
		p.Text = p.Text[:0]
		f.notes.Note(p.Line, "a broken record was left out: "+p.broken.Error())
		if r.broken == 0 {
			r.firstBroken = f.ErrorAt(p.Line, p.broken)
		}
		r.broken++
	case len(p.Text) > 0 || p.EndsRecord:
		r.sound++
	}
	if r.broken > max(tolerated, r.sound) {
		remedy := fmt.Sprintf("if this is not %s, give Format.Layout", f.Layout)
		if f.Layout == Parquet {
			remedy = "fetch it again, or leave it out"
		}
		return fmt.Errorf("%w; %d of %d records are broken, so %s", r.firstBroken, r.broken, r.broken+r.sound, remedy)
	}
	return err
}

// Check reads the first records, and reports what would stop the file from being read.
func (f *File) Check() error {
	var p Passage
	for read := 0; read < headSize/4; read += len(p.Text) + 1 {
		if err := f.Next(&p); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// addField appends a field's text to p, as a paragraph of its own.
func addField[T string | []byte](p *Passage, text T) {
	if len(p.Text) > 0 {
		p.Text = append(p.Text, "\n\n"...)
	}
	p.Text = append(p.Text, text...)
}

// breakIfLong turns the error of a line that is too long into a broken record.
func (p *Passage) breakIfLong(err error) error {
	if err != errLongRecord {
		return err
	}
	p.broken = err
	return nil
}

// maxName is the length in bytes at which a record's id is cut.
const maxName = 1 << 10

// cleanName returns a record's id in a form that fits in a cell of a result.
func cleanName[T string | []byte](id T) string {
	return strings.TrimSpace(strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, string(id[:min(len(id), maxName)])))
}

func isBlank(text []byte) bool { return !bytes.ContainsFunc(text, isVisible) }

func isVisible(c rune) bool {
	return !unicode.IsSpace(c) && !unicode.IsControl(c) && c != '\u200b' && c != '\ufeff'
}
