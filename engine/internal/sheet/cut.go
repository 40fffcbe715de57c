package sheet

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// Separators that are not one character.
const (
	Whole  rune = 0   // none: a line is one cell
	Spaces rune = ' ' // any run of spaces and tabs
)

// marks may part cells. Those that words are least likely to hold come first.
const marks = "\t;|,"

const (
	sampleRows  = 1000 // outvote any titles, and spare a run of millions of rows being cut five times
	maxRowLines = 100  // bounds the search for a closing quote, which would otherwise be quadratic
)

// Cut sets the rows by cutting the lines at a separator.
func (s *Sheet) Cut(separator rune) { s.cutFrom(0, separator) }

func (s *Sheet) cutFrom(first int, separator rune) {
	s.Separator = separator
	s.Rows = s.Rows[:0]
	for i := first; i < len(s.Lines); {
		n := s.span(s.Lines[i:])
		text := strings.Join(s.Lines[i:i+n], "\n")
		if cells := Cells(text, separator); len(cells) > 0 && !s.isComment(text) {
			s.Rows = append(s.Rows, Row{Line: i + 1, Text: text, Cells: cells})
		}
		i += n
	}
}

func (s *Sheet) isData(line string) bool { return s.IsData != nil && s.IsData(line) }

func (s *Sheet) isComment(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "#") && !s.isData(line) && !formulaError().MatchString(line)
}

// formulaError is what a spreadsheet leaves in a cell that it could not compute.
var formulaError = lazy.Regexp(`^#(N/A|NAME\?|(DIV/0|REF|VALUE|NUM)!)`)

// span returns how many of the lines the first row takes.
func (s *Sheet) span(lines []string) int {
	if s.IsData == nil || strings.Count(lines[0], `"`)%2 == 0 {
		return 1
	}
	var quotes, data int
	for i, line := range lines[:min(len(lines), maxRowLines)] {
		quotes += strings.Count(line, `"`)
		if s.IsData(line) {
			data++
		}
		if quotes%2 == 0 {
			if data <= 1 && unquote(strings.Join(lines[:i+1], "\n"), s.Separator) != nil {
				return i + 1
			}
			break
		}
	}
	return 1
}

// Guess returns the separator that gives the rows at least minCells cells. A
// tab needs to cut half as many rows as the best does. So does another mark,
// which must also be near the best of the marks, since prose has them too.
// Spaces come last: they also cut titles and phrases.
func (s *Sheet) Guess(minCells int) rune {
	var fits [len(marks) + 1]int
	for i, separator := range marks + string(Spaces) {
		for _, row := range s.Rows[:min(len(s.Rows), sampleRows)] {
			if len(Cells(row.Text, separator)) >= minCells {
				fits[i]++
			}
		}
	}
	best, bestMark := slices.Max(fits[:]), slices.Max(fits[:len(marks)])
	for i, mark := range marks {
		if best > 0 && 2*fits[i] >= best && (mark == '\t' || 4*fits[i] >= 3*bestMark) {
			return mark
		}
	}
	return Spaces
}

// Split cuts a table of words at the separator that [Sheet.Guess] finds.
func (s *Sheet) Split(minCells int) error {
	first := s.Rows[0]
	s.Cut(s.Guess(minCells))
	if len(s.Rows) == 0 {
		return s.Errorf(first, "the table has only empty cells")
	}
	opensQuote := func(cell string) bool { return len(cell) > 1 && strings.LastIndex(cell, `"`) == 0 }
	for _, row := range s.Rows {
		if slices.ContainsFunc(row.Cells, opensQuote) {
			return s.Errorf(row, "a quote is not closed on its line: close it, or remove it")
		}
	}
	return nil
}

// Cells cuts a row's text at a separator. The cells are trimmed, and the last is not empty.
func Cells(text string, separator rune) []string {
	cells := rawCells(text, separator)
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func rawCells(text string, separator rune) []string {
	if separator == Whole {
		return []string{text}
	}
	if cells := unquote(text, separator); cells != nil {
		return cells
	}
	if separator == Spaces {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' })
	}
	return strings.Split(text, string(separator))
}

// unquote returns nil unless the text has quotes that follow the rules of CSV. Other quotes are part of a word.
func unquote(text string, separator rune) []string {
	if !strings.Contains(text, `"`) {
		return nil
	}
	r := csv.NewReader(strings.NewReader(strings.Trim(text, " ")))
	r.Comma = separator
	r.TrimLeadingSpace = separator != '\t'
	cells, err := r.Read()
	if err != nil {
		return nil
	}
	return cells
}
