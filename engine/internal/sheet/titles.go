package sheet

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Layout tells the rows of a table apart by their cells.
type Layout struct {
	Expected string // what a row holds, for messages
	IsRow    func(cells []string) bool
	IsHeader func(cells []string) bool // may be nil
}

// Start drops the titles and the header of a table that has been split, and
// returns the header. That may be a comment just above the data, as NumPy writes
// it. Without one, its Cells are nil.
func (s *Sheet) Start(l Layout) (header Row, err error) {
	isHeader := func(row Row) bool { return l.IsHeader != nil && l.IsHeader(row.Cells) }
	first := slices.IndexFunc(s.Rows, func(row Row) bool { return l.IsRow(row.Cells) && !isHeader(row) })
	if first < 0 {
		last := s.Rows[len(s.Rows)-1]
		if isHeader(last) {
			return Row{}, s.Errorf(last, noRows)
		}
		return Row{}, s.Unexpected(s.Rows[0], l.Expected)
	}
	above := s.Rows[:first]
	s.Rows = s.Rows[first:]
	if first > 0 && isHeader(above[first-1]) {
		header = above[first-1]
		s.dropRepeats(header.Cells)
		return header, s.checkAbove(header)
	}
	for _, row := range slices.Backward(above) {
		if isHeader(row) || !s.isTitle(row, l) {
			return Row{}, s.Unexpected(row, l.Expected)
		}
	}
	if line := s.Rows[0].Line - 1; line > 0 && s.isComment(s.Lines[line-1]) {
		if row := s.headerAt(line-1, s.Separator); len(row.Cells) == len(s.Rows[0].Cells) && isHeader(row) {
			return row, nil
		}
	}
	return Row{}, nil
}

const noRows = "the table has a header but no rows"

// isTitle reports whether a row above the data cannot be a faulty part of it.
// A title stands apart, after a blank line or by its capital, and has another width.
func (s *Sheet) isTitle(row Row, l Layout) bool {
	data := s.Rows[0]
	width, dataWidth := len(row.Cells), len(data.Cells)
	if row.Cells[0] == data.Cells[0] || IsNumber(row.Cells[0]) {
		return false
	}
	doubleSpaced := len(s.Rows) > 1 && s.Rows[1].Line > data.Line+1
	apart := !doubleSpaced && slices.ContainsFunc(s.Lines[row.Line:data.Line-1], s.isBlank)
	if apart {
		return width < dataWidth || isCapitalised(row.Cells[0])
	}
	return isCapitalised(row.Cells[0]) && !isCapitalised(data.Cells[0]) &&
		(width == 1 || s.Separator == Spaces && width > dataWidth+1) && !l.IsRow(strings.Fields(row.Text))
}

func (s *Sheet) isBlank(line string) bool { return len(Cells(line, s.Separator)) == 0 }

func isCapitalised(cell string) bool {
	first, _ := utf8.DecodeRuneInString(cell)
	return unicode.IsLetter(first) && !unicode.IsLower(first)
}

// headerAt cuts the line with the given index, less any mark of a comment.
func (s *Sheet) headerAt(i int, separator rune) Row {
	text := strings.TrimPrefix(strings.TrimLeft(s.Lines[i], " "), "#")
	return Row{Line: i + 1, Text: text, Cells: Cells(text, separator)}
}

// checkAbove refuses a header that stands right below what may be data.
func (s *Sheet) checkAbove(header Row) error {
	if header.Line == 1 || s.IsData != nil || s.isComment(s.Lines[header.Line-2]) {
		return nil
	}
	row := s.headerAt(header.Line-2, s.Separator)
	if len(row.Cells) == len(header.Cells) && !slices.Contains(row.Cells, "") && !isCapitalised(row.Cells[0]) {
		return s.Errorf(row, "this row is above the header: move it below, or if it is a title, begin it with #")
	}
	return nil
}

// dropRepeats drops the headers of files that were joined. A row is one only if
// it repeats every name, and there are several: one word may be data.
func (s *Sheet) dropRepeats(header []string) {
	repeats := func(row Row) bool { return slices.Equal(row.Cells, header) }
	if len(header) > 1 {
		s.Rows = slices.DeleteFunc(s.Rows, repeats)
	}
}
