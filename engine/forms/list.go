package forms

import (
	"strings"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

// An Entry is a line of a list.
type Entry struct {
	Line string // as written, without the blanks around it
	Cell string // also without the quotes and empty cells that a spreadsheet may have added
}

// ReadList returns the lines of a file that are not blank. None is a comment, and they need not be UTF-8.
func ReadList(path string) (entries []Entry, err error) {
	s, err := sheet.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for _, line := range s.Lines {
		if line = strings.Trim(line, " \t"); line != "" {
			cells := sheet.Cells(strings.TrimRight(line, ",;\t "), '\t')
			entries = append(entries, Entry{line, strings.Join(cells, "\t")})
		}
	}
	return entries, nil
}
