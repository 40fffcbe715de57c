// Package sheet reads the lines and cells of the small tables that people save
// or type: test sets, stop lists and lemma tables.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/text"
)

// Separators may part a table's cells, as spaces may if none of them does.
// Those that words are least likely to hold come first.
const Separators = "\t|;,"

// A Line is a line of a file, and its number from 1.
type Line struct {
	Number int
	Text   string
}

// Lines returns the lines that are neither blank nor comments, which begin
// with #. It is an error if there are none.
func Lines(path string) ([]Line, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var lines []Line
	err = text.ReadLines(f, path, "", func(number int, line string) error {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return errors.New("this is not UTF-8 text: save the file as UTF-8")
		}
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' {
			lines = append(lines, Line{number, line})
		}
		return nil
	})
	if err == nil && len(lines) == 0 {
		err = Empty(path)
	}
	return lines, err
}

// Empty returns the error for a file with nothing to read.
func Empty(path string) error {
	return fmt.Errorf("%s: the file is empty, or holds only comments", path)
}

// Cells cuts a line at a separator, where a space stands for any run of spaces
// and tabs. Cells may be quoted. They are trimmed, and the last is not empty.
func Cells(line string, separator rune) []string {
	var cells []string
	if strings.Contains(line, `"`) {
		r := csv.NewReader(strings.NewReader(strings.Trim(line, " ")))
		r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
		if quoted, err := r.Read(); err == nil { // otherwise the quotes are part of a word
			cells = quoted
		}
	}
	switch {
	case cells != nil:
	case separator == ' ':
		cells = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	default:
		cells = strings.Split(line, string(separator))
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
