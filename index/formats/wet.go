package formats

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
)

var errNotWET = errors.New("it is a WARC file of pages as they were fetched, not of their text; use the crawl's WET files, or take the text out with a tool such as trafilatura")

// wet reads the text of Common Crawl, which is WARC (ISO 28500): records that each
// have a header, a blank line, and a body of a stated length. The records of type
// "conversion" hold a page's text, with a paragraph on each line.
type wet struct {
	lines    *window
	idHeader string
	options  Options
	fields   Values
	inHeader bool
	isPage   bool
	left     int // bytes of the body
	name     string
}

func openWET(f *File, lines *window) (parser, error) {
	if !isWARC(f.head) {
		return nil, errors.New("it is not a WET file, which starts with WARC/1.0; Format.Layout names another format")
	}
	return &wet{lines: lines, idHeader: cmp.Or(f.IDField, "WARC-Target-URI"), options: f.Options}, nil
}

func isWARC(line []byte) bool { return bytes.HasPrefix(line, []byte("WARC/1.")) }

func (w *wet) next(p *Passage) error {
	size := len(w.lines.sample(0))
	line, number, err := w.lines.next()
	p.Line, p.Name, p.Fields = number, w.name, w.fields
	p.EndsParagraph = true
	switch {
	case err != nil:
		return p.breakIfLong(err)
	case w.inHeader:
		return w.readHeader(line)
	case w.left <= 0 && isWARC(line):
		p.EndsRecord = w.isPage
		*w = wet{lines: w.lines, idHeader: w.idHeader, options: w.options, inHeader: true}
		return nil
	case w.isPage:
		p.Text = append(p.Text, line...)
	}
	w.left -= size
	return nil
}

func (w *wet) readHeader(line []byte) error {
	w.inHeader = !isBlank(line)
	key, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	if w.options.keeps(string(key)) {
		w.fields = w.fields.With(string(key), string(value))
	}
	switch {
	case sameName(string(key), w.idHeader):
		w.name = cleanName(bytes.Trim(value, "<>"))
	case sameName(string(key), "Content-Length"):
		w.left, _ = strconv.Atoi(string(value)) // without it, the body ends at the next header
	case sameName(string(key), "WARC-Type"):
		if string(value) == "response" {
			return errNotWET
		}
		w.isPage = string(value) == "conversion"
	}
	return nil
}
