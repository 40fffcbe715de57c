package formats

// CSV and TSV are parsed by encoding/csv. It gets its lines one at a time from
// a window, which keeps the row in hand. So a quote that is never closed costs
// one line, where the library alone would take the rest of the file for its cell.

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var errQuote = errors.New("a quote is not closed, or text follows the closing one")

const (
	separators  = ",;\t|"
	noSeparator = '\uffff' // for a table of one column; it is no character
	// headerReach is how many rows are searched for the header, and then show which columns hold text.
	headerReach = 20
)

// A rowReader parses the row at the start of a window.
type rowReader struct {
	lines   *window
	csv     *csv.Reader
	size    int            // of the lines that the row has taken
	unread  []byte         // of the last of them
	padding *regexp.Regexp // spaces after a closing quote
	mending bool
}

func newRowReader(lines *window, separator rune) *rowReader {
	r := &rowReader{lines: lines}
	r.csv = csv.NewReader(r)
	r.csv.Comma = separator
	r.csv.FieldsPerRecord = -1
	r.csv.TrimLeadingSpace = !unicode.IsSpace(separator)
	r.csv.ReuseRecord = true
	return r
}

// Read gives the library the row's next line.
func (r *rowReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		r.unread = r.lines.sample(r.size)[r.size:]
		r.size += len(r.unread)
		if r.mending {
			r.unread = r.padding.ReplaceAll(r.unread, []byte(`"$1`))
		}
		if len(r.unread) == 0 {
			return 0, errQuote // since only an open quote asks for a line that is not there
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// quoted returns the cells of the row, which live until the next call, and leaves it unread.
// A row that breaks RFC 4180 is tried again, as people type such rows.
func (r *rowReader) quoted() ([]string, error) {
	r.size, r.mending, r.csv.LazyQuotes = 0, false, false
	cells, err := r.csv.Read()
	if err != nil {
		if r.padding == nil {
			r.padding = regexp.MustCompile(`" +(` + regexp.QuoteMeta(string(r.csv.Comma)) + `|\r?\n)`)
		}
		r.size = 0
		r.mending = true
		r.csv.LazyQuotes = errors.Is(err, csv.ErrBareQuote)
		cells, err = r.csv.Read()
	}
	if err != nil {
		r.size = len(r.lines.sample(0))
		return nil, errQuote
	}
	return cells, nil
}

// unquoted is quoted for a row of one line in which a quote is just text.
func (r *rowReader) unquoted() []string {
	line := r.lines.sample(0)
	r.size = len(line)
	return strings.Split(strings.TrimRight(string(line), "\r\n"), string(r.csv.Comma))
}

// more passes the last row and any empty lines, and reports whether a whole line follows.
func (r *rowReader) more() bool {
	for {
		r.lines.skip(r.size)
		r.lines.data = bytes.TrimPrefix(r.lines.data, []byte(byteOrderMark)) // files that were joined keep their marks
		line := r.lines.sample(0)
		if len(line) == 0 || !isBlank(line) {
			r.size = 0
			return len(line) > 0
		}
		r.size = len(line)
	}
}

type table struct {
	*rowReader
	choice
	header []string
	values []string // of the chosen columns
}

// A row is a parsed record and the offset of its end.
type row struct {
	cells []string
	end   int
}

// has reports whether a cell holds one of the names.
func (r row) has(names string) bool { return findAny(namedFields(r.cells), names) >= 0 }

func openTable(f *File, lines *window) (parser, error) {
	rows, separator := f.findHeader(lines.sample(headSize))
	if len(rows) == 0 {
		return nil, lines.failureOr(fmt.Errorf("it has no row that can be read as %s; Format.Layout names another format", f.Layout))
	}
	t := &table{header: splitNames(f.Columns)}
	if f.Columns == "" {
		t.header = rows[0].cells
		lines.skip(rows[0].end)
		rows = rows[1:]
	}
	fields := namedFields(t.header)
	// A first row that reads like data must not pass for the name of a lone text column.
	if f.Columns != "" || !slices.ContainsFunc(t.header, looksLikeData) {
		for i := range fields {
			fields[i].IsText = slices.ContainsFunc(rows, func(r row) bool {
				return i < len(r.cells) && strings.ContainsFunc(r.cells[i], unicode.IsLetter)
			})
		}
	}
	var err error
	if t.choice, err = f.chooseFields(fields); err != nil {
		return nil, fmt.Errorf("%w (if the file has no header, name its columns with Format.Columns)", err)
	}
	if len(t.header) == 1 && separator != '\t' {
		separator = noSeparator
	}
	t.rowReader = newRowReader(lines, separator)
	return t, nil
}

func looksLikeData(cell string) bool {
	cell = strings.TrimSpace(cell)
	return strings.Contains(cell, " ") || cell != "" && cell[0]-'0' <= 9
}

// findHeader returns the first rows from the header on, and their separator.
// The header is the first row that names the text, unless a row above is as
// full, and so no title. Failing that, it is the first row.
func (f *File) findHeader(sample []byte) (best []row, bestSeparator rune) {
	wanted := cmp.Or(f.TextFields, usualText)
	candidates := separators
	if f.Layout == TSV {
		candidates = "\t,;|"
	}
	plausible := func(first row) bool {
		if f.Columns != "" {
			return len(first.cells) == len(splitNames(f.Columns))
		}
		return len(first.cells) > 1
	}
	for _, separator := range candidates {
		rows := firstRows(sample, separator)
		fullest := 0
		for i, r := range rows {
			filled := len(slices.DeleteFunc(slices.Clone(r.cells), isBlankCell))
			if r.has(wanted) && f.Columns == "" && (i == 0 || filled > fullest) {
				return rows[i:], separator
			}
			fullest = max(fullest, filled)
		}
		if len(rows) > 0 && (best == nil || !plausible(best[0]) && plausible(rows[0])) {
			best, bestSeparator = rows, separator
		}
	}
	return best, bestSeparator
}

// firstRows returns the first rows of text that are not empty.
func firstRows(text []byte, separator rune) (rows []row) {
	r := newRowReader(&window{data: text, err: io.EOF}, separator)
	for len(rows) < headerReach && r.more() {
		cells, err := r.quoted()
		if err != nil {
			cells = r.unquoted()
		}
		if !allBlank(cells) && !(len(rows) == 0 && strings.HasPrefix(cells[0], "sep=")) { // Excel's hint
			rows = append(rows, row{slices.Clone(cells), len(text) - len(r.lines.data) + r.size})
		}
	}
	return rows
}

func isBlankCell(cell string) bool { return !strings.ContainsFunc(cell, isVisible) }

func allBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isBlankCell(cell) })
}

func (t *table) next(p *Passage) (err error) {
	p.EndsRecord, p.EndsParagraph = true, true
	var cells []string
	// Files that were joined repeat their header.
	for allBlank(cells) || slices.Equal(cells, t.header) {
		if !t.more() { // the end, or a line that is too long
			_, p.Line, err = t.lines.next()
			return p.breakIfLong(err)
		}
		p.Line = t.lines.line
		if cells, p.broken = t.readRow(); p.broken != nil {
			return nil
		}
	}
	t.values = t.values[:0]
	for _, i := range t.fields {
		t.values = append(t.values, cells[i])
	}
	addValues(p, t.choice, t.values)
	return nil
}

func (t *table) readRow() ([]string, error) {
	cells, err := t.quoted()
	// Much TSV is written without quoting, so there a quote may be just text.
	if t.csv.Comma == '\t' && (err != nil || !t.fits(cells) || t.holdsRows(t.lines.data[:t.size])) {
		cells = t.unquoted()
		err = nil
	}
	if err == nil && !t.fits(cells) && !allBlank(cells) {
		err = errFieldCount
	}
	return cells, err
}

// fits reports whether the cells include the chosen ones, and nothing beyond the header.
func (t *table) fits(cells []string) bool {
	return len(cells) > slices.Max(t.fields) && allBlank(cells[min(len(t.header), len(cells)):])
}

// holdsRows reports whether text is several lines that are each a full row of TSV.
func (t *table) holdsRows(text []byte) bool {
	if len(t.header) == 1 || bytes.IndexByte(text, '\n') == len(text)-1 {
		return false
	}
	for line := range bytes.Lines(text) {
		if bytes.Count(line, []byte{'\t'}) != len(t.header)-1 && !isBlank(line) {
			return false
		}
	}
	return true
}
