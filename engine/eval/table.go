package eval

// A table is a user's file cut into cells. Its separator is not declared, so
// each is tried, and the least common in prose wins among those that cut a
// good share of the lines. Spaces come last: they also cut titles and phrases.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

type table struct {
	path   string
	rows   []tableRow // never empty
	spaced bool       // white space separates the cells
}

type tableRow struct {
	line  int
	cells []string // trimmed; the last is not empty
}

// readTable reads a file whose data rows have at least minCells cells.
func readTable(path string, minCells int) (*table, error) {
	lines, err := sheet.Lines(path)
	if err != nil {
		return nil, err
	}
	var tables []*table
	var fits []int
	for _, separator := range sheet.Separators + " " {
		s, fit := &table{path: path, spaced: separator == ' '}, 0
		for _, line := range lines {
			cells := sheet.Cells(line.Text, separator)
			if len(cells) > 0 {
				s.rows = append(s.rows, tableRow{line.Number, cells})
			}
			if len(cells) >= minCells {
				fit++
			}
		}
		tables, fits = append(tables, s), append(fits, fit)
	}
	best := slices.Max(fits)
	s := tables[slices.IndexFunc(fits, func(fit int) bool { return 2*fit >= best })]
	if best == 0 {
		return nil, fmt.Errorf("%s: no line has %d or more cells, separated by tabs, bars, semicolons, commas or spaces", path, minCells)
	}
	for _, row := range s.rows {
		if slices.ContainsFunc(row.cells, opensQuote) {
			return nil, s.errorf(row, "a quote is not closed on its line")
		}
	}
	return s, nil
}

func opensQuote(cell string) bool { return len(cell) > 1 && strings.LastIndex(cell, `"`) == 0 }

// errorf returns an error that names the file and the row's line.
func (s *table) errorf(row tableRow, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", s.path, row.line, fmt.Sprintf(format, args...))
}

// skipTitles drops the rows above the first that starts the data. A row that
// touches the data and is one cell off its width may be either, and is refused.
func (s *table) skipTitles(width int, starts func(tableRow) bool) error {
	first := slices.IndexFunc(s.rows, starts)
	if first < 0 {
		return s.errorf(s.rows[0], "expected %d words on a line, found %d", width, len(s.rows[0].cells))
	}
	if first > 0 {
		above, data := s.rows[first-1], s.rows[first]
		n := len(above.cells)
		if above.line+1 == data.line && len(data.cells) == width && n > 1 && (n == width-1 || n == width+1) {
			return s.errorf(above, "expected %d words, found %d; if this is a title, begin it with #", width, n)
		}
	}
	s.rows = s.rows[first:]
	return nil
}
