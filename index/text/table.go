package text

// CSV and TSV, as in RFC 4180 and as spreadsheets write them. encoding/csv
// cannot serve: after a quote that is never closed it takes the rest of the
// file into memory, where we lose one line and go on with the next.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

var (
	errOpenQuote  = errors.New("a quote is not closed")
	errStrayQuote = errors.New("text follows a closing quote")
)

// headerReach is how many rows are searched for the header, and then show which columns hold text.
const headerReach = 20

type table struct {
	lines     *window
	separator byte // LF if there is one column
	header    []string
	choice
	needed int // cells that a row must have
	cells  [][]byte
}

// A row is a parsed record and the offset of its end.
type row struct {
	cells []string
	end   int
}

func openTable(in *input, lines *window) (records, error) {
	t := &table{lines: lines}
	rows := t.findHeader(in)
	if len(rows) == 0 && lines.err != nil && lines.err != io.EOF {
		return nil, lines.err
	} else if len(rows) == 0 {
		return nil, fmt.Errorf("it has no row that can be read as %s; Format.Layout names another format", in.layout)
	}
	if in.format.Columns != "" {
		t.header = splitNames(in.format.Columns)
	} else {
		t.header = rows[0].cells
		lines.skip(rows[0].end)
		rows = rows[1:]
	}
	fields := namedFields(t.header)
	// A first row that reads like data must not pass for the name of a lone text column.
	if in.format.Columns != "" || !slices.ContainsFunc(t.header, looksLikeData) {
		for i := range fields {
			fields[i].isText = slices.ContainsFunc(rows, func(r row) bool {
				return i < len(r.cells) && strings.ContainsFunc(r.cells[i], unicode.IsLetter)
			})
		}
	}
	var err error
	if t.choice, err = in.chooseFields(fields); err != nil {
		return nil, fmt.Errorf("%w (if the file has no header, name its columns with Format.Columns)", err)
	}
	if t.needed = 1 + max(t.id, slices.Max(t.text)); len(t.header) == 1 && t.separator != '\t' {
		t.separator = '\n'
	}
	return t, nil
}

func looksLikeData(cell string) bool {
	cell = strings.TrimSpace(cell)
	return strings.Contains(cell, " ") || cell != "" && cell[0]-'0' <= 9
}

// findHeader sets the separator, and returns the first rows from the header on.
// The header is the first row that names the text, unless a row above is as
// full, and so no title. Failing that, it is the first row.
func (t *table) findHeader(in *input) (best []row) {
	wanted, separators := usualText, ",;\t|"
	if in.format.TextFields != "" {
		wanted = in.format.TextFields
	}
	if in.layout == TSV {
		separators = "\t,;|"
	}
	plausible := func(first row) bool {
		if in.format.Columns != "" {
			return len(first.cells) == len(splitNames(in.format.Columns))
		}
		return len(first.cells) > 1
	}
	sample := t.lines.sample(headSize)
	for _, separator := range []byte(separators) {
		rows, fullest := firstRows(sample, separator), 0
		for i, r := range rows {
			filled := len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return strings.TrimSpace(cell) == "" }))
			isHeader := slices.ContainsFunc(r.cells, func(cell string) bool { return isAmong(cell, wanted) })
			if isHeader && in.format.Columns == "" && (i == 0 || filled > fullest) {
				t.separator = separator
				return rows[i:]
			}
			fullest = max(fullest, filled)
		}
		if len(rows) > 0 && (best == nil || !plausible(best[0]) && plausible(rows[0])) {
			best, t.separator = rows, separator
		}
	}
	return best
}

// firstRows returns the first sound rows of text that are not empty.
func firstRows(text []byte, separator byte) (rows []row) {
	for at := 0; at < len(text) && len(rows) < headerReach; {
		cells, n, err := splitRow(nil, text[at:], separator, true)
		if err != nil {
			cells, n, _ = splitRow(nil, text[at:], separator, false)
		}
		r := row{end: at + n}
		for _, cell := range cells {
			r.cells = append(r.cells, string(cell))
		}
		if at += n; !allBlank(cells) && !(len(rows) == 0 && strings.HasPrefix(r.cells[0], "sep=")) { // Excel's hint
			rows = append(rows, r)
		}
	}
	return rows
}

func allBlank(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return !isBlank(cell) })
}

func (t *table) next(p *passage) error {
	p.endsRecord, p.endsParagraph = true, true
	for {
		p.line = t.lines.line
		if len(t.lines.sample(0)) == 0 { // the end, or a line that is too long
			_, _, err := t.lines.next()
			return p.breakIfLong(err)
		}
		if p.broken = t.readRow(); p.broken != nil {
			return nil
		}
		// Files that were joined repeat their header.
		if !allBlank(t.cells) && !slices.EqualFunc(t.cells, t.header, func(cell []byte, name string) bool { return string(cell) == name }) {
			break
		}
	}
	for _, i := range t.text {
		p.addField(t.cells[i])
	}
	if t.id >= 0 {
		p.name = cleanName(t.cells[t.id])
	}
	return nil
}

// readRow sets cells to the next row, of which a whole line must be in the window.
func (t *table) readRow() (err error) {
	w, n := t.lines, 0
	w.data = bytes.TrimPrefix(w.data, []byte(byteOrderMark))
	for {
		if t.cells, n, err = splitRow(t.cells[:0], w.data, t.separator, true); err != errOpenQuote || !w.grow() {
			break
		}
	}
	// Much TSV is written without quoting, so there a quote may be just text.
	if t.separator == '\t' && (err != nil || !t.fits() || t.holdsRows(w.data[:n])) {
		t.cells, n, err = splitRow(t.cells[:0], w.data, t.separator, false)
	}
	if err != nil {
		n = bytes.IndexByte(w.data, '\n') + 1
	} else if !t.fits() && !allBlank(t.cells) {
		err = errFieldCount
	}
	w.skip(n)
	return err
}

// fits reports whether the cells include the chosen ones, and nothing beyond the header.
func (t *table) fits() bool {
	return len(t.cells) >= t.needed && allBlank(t.cells[min(len(t.header), len(t.cells)):])
}

// holdsRows reports whether text is several lines that are each a full row.
func (t *table) holdsRows(text []byte) bool {
	if len(t.header) == 1 || bytes.IndexByte(text, '\n') == len(text)-1 {
		return false
	}
	for line := range bytes.Lines(text) {
		if bytes.Count(line, []byte{t.separator}) != len(t.header)-1 && !isBlank(line) {
			return false
		}
	}
	return true
}

// splitRow appends the cells of the first row in text, which must hold an LF,
// and returns the row's length. If text ends too soon, it returns errOpenQuote.
func splitRow(cells [][]byte, text []byte, separator byte, quoting bool) (_ [][]byte, n int, _ error) {
	for lineEnd := -1; ; n++ {
		cell, quoted := []byte(nil), false
		if opening := len(text) - len(bytes.TrimLeft(text[n:], " ")); quoting && opening < len(text) && text[opening] == '"' {
			var size int
			if cell, size = unquote(text[opening+1:]); size < 0 {
				return cells, 0, errOpenQuote
			}
			n, quoted = opening+1+size, true
		}
		if lineEnd < n {
			at := bytes.IndexByte(text[n:], '\n')
			if at < 0 {
				return cells, 0, errOpenQuote
			}
			lineEnd = n + at
		}
		rest, _, more := bytes.Cut(text[n:lineEnd], []byte{separator})
		if n += len(rest); !quoted {
			cell = bytes.TrimSuffix(rest, []byte{'\r'})
		} else if !isBlank(rest) {
			return cells, 0, errStrayQuote
		}
		if cells = append(cells, cell); !more {
			return cells, n + 1, nil
		}
	}
}

// unquote returns the cell that text holds after an opening quote, and its
// length up to the closing quote's end, or -1 if there is none.
func unquote(text []byte) (cell []byte, n int) {
	for doubled := false; ; n, doubled = n+1, true {
		at := bytes.IndexByte(text[n:], '"')
		if at < 0 {
			return nil, -1
		}
		if n += at + 1; n < len(text) && text[n] == '"' {
			continue
		}
		if doubled {
			return bytes.ReplaceAll(text[:n-1], []byte(`""`), []byte(`"`)), n
		}
		return text[:n-1], n
	}
}
