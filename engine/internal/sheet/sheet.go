// Package sheet reads the small tables that people save or type: test sets,
// queries, judgements, examples of senses, stop lists and lemma tables.
//
// Such a file declares nothing. [Sheet.Select] reads one whose header or JSON
// keys name its fields. For any other, [Sheet.Split] finds the separator and
// [Sheet.Start] the first row of data. What could be either a title or a faulty
// row is an error, because a dropped row would change a result in silence.
package sheet

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
	"github.com/lexspace/lexspace/index/text"
)

// A Sheet is a file in memory.
type Sheet struct {
	Name      string
	Lines     []string // all of them, as written
	Rows      []Row    // without blank rows, and comments, which begin with #
	Separator rune     // at which the rows are cut

	// IsData is for tables of prose. It reports a line that is surely data, and
	// so no comment, title or header. If it is set, a quoted cell may span
	// lines, though never two such lines.
	IsData func(line string) bool
}

// A Row is a line, or several that quotes join.
type Row struct {
	Line  int // from 1
	Text  string
	Cells []string // trimmed; the last is not empty, until they are arranged by field
	Err   error    // why the cells could not be arranged
}

// wrapping is what surrounds a table without being part of it: a Markdown fence, or Excel's hint at the separator.
var wrapping = lazy.Regexp("^(```[a-z]*|sep=.)$")

// Read reads the lines of a file, decoded as by [text.Decode]. They may be invalid UTF-8.
func Read(r io.Reader, name, encoding string) (*Sheet, error) {
	s := &Sheet{Name: name}
	return s, text.ReadLines(r, name, encoding, func(_ int, line string) error {
		if strings.Contains(line, "\x00") {
			return errors.New("this is not UTF-8 text: unpack the file, or save it as text or CSV in UTF-8")
		}
		if wrapping().MatchString(line) {
			line = ""
		}
		s.Lines = append(s.Lines, strings.TrimPrefix(line, "\ufeff")) // files joined by cat keep their marks
		return nil
	})
}

// ReadFile is [Read] for the file at path.
func ReadFile(path string) (*Sheet, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path, "")
}

// Open reads a UTF-8 file that has at least one row. Each row is one cell.
func Open(path string) (*Sheet, error) {
	s, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	s.Cut(Whole)
	if len(s.Rows) == 0 {
		return nil, fmt.Errorf("%s: the file is empty, or holds only comments", path)
	}
	return s, s.CheckUTF8()
}

// OpenTable is [Open] and then [Sheet.Split].
func OpenTable(path string, minCells int) (*Sheet, error) {
	s, err := Open(path)
	if err != nil {
		return nil, err
	}
	return s, s.Split(minCells)
}

// CheckUTF8 returns an error for the first line that is not UTF-8.
func (s *Sheet) CheckUTF8() error {
	if i := slices.IndexFunc(s.Lines, func(line string) bool { return !utf8.ValidString(line) }); i >= 0 {
		return s.Errorf(Row{Line: i + 1}, "this is not UTF-8 text: save the file as UTF-8")
	}
	return nil
}

// Errorf returns an error that names the file and the row's line.
func (s *Sheet) Errorf(row Row, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.Name, row.Line, fmt.Errorf(format, args...))
}

// Unexpected returns the error for a row that does not hold what it should.
func (s *Sheet) Unexpected(row Row, expected string) error {
	return s.Errorf(row, "expected %s, found %.60q; if this is a title, begin it with #", expected, strings.TrimSpace(row.Text))
}

// Number parses a finite number, which may have a decimal comma or a typographic minus.
func Number(cell string) (float64, bool) {
	cell = strings.Replace(cell, ",", ".", 1)
	x, err := strconv.ParseFloat(strings.Replace(cell, "−", "-", 1), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// IsNumber reports whether [Number] parses the cell.
func IsNumber(cell string) bool {
	_, ok := Number(cell)
	return ok
}
