package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// ErrNoDocument is wrapped by the error for a number or an id that no document has.
var ErrNoDocument = errors.New("no such document")

// A Document is a page of a document's text, with all that the index knows about it.
type Document struct {
	Origin
	Fields map[string]string `json:"fields,omitempty" doc:"Those that were kept. A list's values are parted by line breaks."`
	Text   string            `json:"text" doc:"As it was written, starting with the title if that was read as text. Successive pages join as they are."`
	From   uint64            `json:"from" doc:"The page's first token, from 0."`
	To     uint64            `json:"to" doc:"Where the next page starts. It equals tokens after the last."`
	Tokens uint64            `json:"tokens" doc:"In the whole document."`
}

// longestPage is the bytes after which a page ends, however few tokens it has, so that it takes bounded memory.
const longestPage = 4 << 20

// Document returns up to so many tokens of the document with a number from 1, starting with the
// one at from. The text is as it was written, but for the white space before and after the document.
func (ix *Index) Document(number, from uint64, tokens int) (d Document, err error) {
	if number < 1 || number > ix.Documents() {
		return d, fmt.Errorf("%w: %s has documents 1 to %d, not %d", ErrNoDocument, ix.dir, ix.Documents(), number)
	}
	err = ix.View(func(ix View) error {
		lo, hi := ix.DocumentSpan(number - 1)
		d = Document{Origin: ix.Origin(lo), Fields: map[string]string{}, From: min(from, hi-lo), Tokens: hi - lo}
		fields := ix.fieldsAt(lo)
		for name := range fields.All() {
			d.Fields[name] = strings.Join(fields.Get(name), "\n")
		}
		d.To = d.From
		if d.From == d.Tokens {
			return nil
		}
		var page []byte
		for t := range ix.written(lo + d.From) {
			if t.isBoundary {
				page = append(page, bytes.TrimRightFunc(t.before, unicode.IsSpace)...)
			}
			if t.isBoundary || int(d.To-d.From) >= tokens || len(page) >= longestPage {
				break
			}
			if d.To == 0 {
				t.before = bytes.TrimLeftFunc(t.before, unicode.IsSpace)
			}
			page = append(append(page, t.before...), t.text...)
			d.To++
		}
		d.Text = string(page)
		return nil
	})
	return d, err
}

// FindDocument returns the number, from 1, of the first document that has an id. It reads the ids in order.
func (ix *Index) FindDocument(ctx context.Context, id string) (number uint64, err error) {
	err = ix.View(func(ix View) error {
		for _, s := range ix.segments {
			for i := range s.marks.nameEnds.Len() - 1 {
				if i%marksPerCheck == 0 && ctx.Err() != nil {
					return ctx.Err()
				}
				if id == "" || string(s.marks.name(i)) != id {
					continue
				}
				if lo, hi := s.markSpan(i); lo < hi {
					number = ix.DocumentAt(lo) + 1
					return nil
				}
			}
		}
		return fmt.Errorf("%w: %s has none with the id %.100q", ErrNoDocument, ix.dir, id)
	})
	return number, err
}
