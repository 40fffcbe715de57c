package search

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

// A Line is a query of a file.
type Line struct {
	Number int    // from 1, blank lines included
	ID     string // its own, or else its number
	Text   string
}

// ReadQueries reads one query from each line that is not blank. With ids, each
// begins with its id and then white space. Errors give name and the line.
func ReadQueries(r io.Reader, name string, ids bool) (lines []Line, err error) {
	s, err := sheet.Read(r, name, "")
	if err != nil {
		return nil, err
	}
	s.IsData = func(string) bool { return true } // a query may begin with #
	s.Cut(sheet.Whole)
	if len(s.Rows) == 0 {
		return nil, fmt.Errorf("%s: the file has no queries", name)
	}
	seen := make(map[string]int)
	for _, row := range s.Rows {
		line := Line{row.Line, strconv.Itoa(row.Line), row.Text}
		if ids {
			end := strings.IndexFunc(row.Cells[0], unicode.IsSpace)
			if end < 0 {
				return nil, s.Errorf(row, "expected an id, a tab or a space, and then the query")
			}
			line.ID, line.Text = row.Cells[0][:end], row.Cells[0][end:]
		}
		if first := seen[line.ID]; first > 0 {
			return nil, s.Errorf(row, "the id %q is also on line %d", line.ID, first)
		}
		seen[line.ID] = row.Line
		lines = append(lines, line)
	}
	return lines, s.CheckUTF8()
}

// Name returns what relevance files call a hit's document: its own id if it
// has one and [Sources] were asked for, and otherwise its number.
func (h Hit) Name() string {
	if h.ID != "" {
		return h.ID
	}
	return strconv.FormatUint(h.Document, 10)
}

// AppendTREC appends hits as the lines of a TREC run.
func AppendTREC(dst []byte, query string, hits []Hit, run string) ([]byte, error) {
	for i, h := range hits {
		if strings.ContainsFunc(h.ID, unicode.IsSpace) {
			return dst, fmt.Errorf("document %d has the id %q, and a TREC run cannot hold white space", h.Document, h.ID)
		}
		dst = fmt.Appendf(dst, "%s Q0 %s %d %g %s\n", query, h.Name(), i+1, h.Score, run)
	}
	return dst, nil
}

// Distinct returns the best hit of each [Hit.Name]. Documents may share an id,
// as the paragraphs of an article do, but a run may name it only once.
func (r Result) Distinct() []Hit {
	seen := make(map[string]bool)
	return slices.DeleteFunc(slices.Clone(r.Hits), func(h Hit) bool {
		repeat := seen[h.Name()]
		seen[h.Name()] = true
		return repeat
	})
}
