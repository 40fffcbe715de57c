package formats

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	separators  = ",;\t|"
	noSeparator = '\uffff' // for a table of one column; it is no character
	// headerReach is how many rows are searched for the header, and then show which columns hold text.
	headerReach   = 20
	longestHeader = 4 << 10 // bytes; a longer first line is not taken for a header, unless the name says that it is a table
)

type table struct {
	*rowReader
	choice
	header []string
	values []string // of the chosen columns
	lists  []bool   // says of each whether it holds lists of items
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
	for _, i := range t.fields[:t.texts] {
		t.lists = append(t.lists, f.WholeTokens && !f.Legacy && holdsLists(rows, i))
	}
	t.rowReader = newRowReader(lines, separator)
	return t, nil
}

func looksLikeData(cell string) bool {
	cell = strings.TrimSpace(cell)
	return strings.Contains(cell, " ") || cell != "" && cell[0]-'0' <= 9
}

// tableLayout returns CSV or TSV if the text starts as a table whose header names its text, or else "".
func (f *File) tableLayout() Layout {
	if _, ok := hintedSeparator(f.head); ok {
		return CSV
	}
	first, _, _ := bytes.Cut(f.head, []byte("\n"))
	for _, separator := range separators {
		// A sentence may have the word "text" between commas, but a space follows those.
		if at := bytes.IndexRune(first, separator); at < 0 || len(first) > longestHeader || bytes.HasPrefix(first[at+1:], []byte(" ")) {
			continue
		}
		header := row{cells: strings.Split(strings.ReplaceAll(string(first), `"`, ""), string(separator))}
		if !header.has(cmp.Or(f.TextFields, usualText)) {
			continue
		}
		rows := firstRows(f.head, separator)
		fitting := 0
		for _, r := range rows {
			if len(r.cells) == len(header.cells) {
				fitting++
			}
		}
		if fitting >= max(2, len(rows)-1) { // the last row may be cut
			if separator == '\t' {
				return TSV
			}
			return CSV
		}
	}
	return ""
}

// hintedSeparator returns the separator that a first line of "sep=" names, as for Excel.
func hintedSeparator(text []byte) (separator rune, ok bool) {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	hint, ok := bytes.CutPrefix(bytes.Trim(first, "\"\r"), []byte("sep="))
	separator, size := utf8.DecodeRune(hint)
	return separator, ok && size > 0 && !bytes.ContainsFunc(hint, isLetter)
}

// findHeader returns the first rows from the header on, and their separator.
// The header is the first row that names the text, unless a row above reaches as
// far to the right, and so is no title. Failing that, it is the first row.
func (f *File) findHeader(sample []byte) (best []row, bestSeparator rune) {
	wanted := cmp.Or(f.TextFields, usualText)
	candidates := separators
	if hinted, ok := hintedSeparator(sample); ok {
		candidates = string(hinted)
	} else if f.Layout == TSV {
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
		widest := 0
		for i, r := range rows {
			width := len(r.cells)
			for isBlankCell(r.cells[width-1]) {
				width--
			}
			_, notNumber := strconv.Atoi(r.cells[0]) // R's header has no cell above its row numbers
			if r.has(wanted) && f.Columns == "" && (i == 0 || width > widest && notNumber != nil) {
				return rows[i:], separator
			}
			widest = max(widest, width)
		}
		if len(rows) > 0 && (best == nil || !plausible(best[0]) && plausible(rows[0])) {
			best, bestSeparator = rows, separator
		}
	}
	return best, bestSeparator
}

// firstRows returns the first rows of text that are not empty.
func firstRows(text []byte, separator rune) (rows []row) {
	r := newRowReader(sampleWindow(text), separator)
	if _, ok := hintedSeparator(text); ok {
		r.unquoted()
	}
	for len(rows) < headerReach && r.more() {
		cells, err := r.quoted()
		if err != nil {
			cells = r.unquoted()
		}
		if !allBlank(cells) {
			rows = append(rows, row{slices.Clone(cells), len(text) + 1 - len(r.lines.data) + r.size})
		}
	}
	return rows
}

// listItem matches an item of a list as Python, NumPy, JSON, Spark or PostgreSQL writes one in a cell.
const listItem = `'([^']*)'|"([^"]*)"|([^\s,'"\[\](){}]+)`

var listPatterns = sync.OnceValues(func() (list, item *regexp.Regexp) {
	return regexp.MustCompile(`^\s*[\[({]((\s*(` + listItem + `),?)*)\s*[\])}]\s*$`), regexp.MustCompile(listItem)
})

// holdsLists reports whether all of a column's cells that are not blank are lists.
func holdsLists(rows []row, column int) (any bool) {
	list, _ := listPatterns()
	for _, r := range rows {
		if column < len(r.cells) && !isBlankCell(r.cells[column]) {
			if !list.MatchString(r.cells[column]) {
				return false
			}
			any = true
		}
	}
	return any
}

// listItems returns the items of a list, with spaces between them.
func listItems(cell string) string {
	_, item := listPatterns()
	var items strings.Builder
	for _, match := range item.FindAllStringSubmatch(cell, -1) {
		items.WriteString(match[1] + match[2] + match[3] + " ")
	}
	return items.String()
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
		t.values = append(t.values, "")
		if i < len(cells) { // a short row may lack a field that is only kept
			t.values[len(t.values)-1] = cells[i]
		}
	}
	for i, isList := range t.lists {
		if isList {
			t.values[i] = listItems(t.values[i])
		}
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

// fits reports whether the cells include the needed ones, and nothing beyond the header.
func (t *table) fits(cells []string) bool {
	return len(cells) > slices.Max(t.fields[:t.needed()]) && allBlank(cells[min(len(t.header), len(cells)):])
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
