package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"
)

// A table prints results in the form that suits standard output: aligned on a
// terminal, tab-separated in a pipe, as JSON Lines whose keys are the columns,
// or as CSV, which is the pipe's rows under a header.
type table struct {
	out     *bufio.Writer
	columns []string
	json    bool
	csv     *csv.Writer // nil in the other forms
	aligned bool
	held    [][]string // rows that wait for the widths to be known
	numeric []bool
	line    []byte
}

// maxHeld bounds the rows that a terminal waits for, so that a long listing starts at once.
const maxHeld = 2000

// pipeBuffer is what a pipe holds on Linux, so one write fills it.
const pipeBuffer = 64 << 10

func newTable(cmd *cobra.Command, columns ...string) *table {
	t := &table{out: bufio.NewWriterSize(os.Stdout, pipeBuffer), columns: columns, numeric: make([]bool, len(columns))}
	t.json = isOn(cmd, "json")
	if isOn(cmd, "csv") {
		t.csv = csv.NewWriter(t.out) // it shares that buffer, which keeps the first error
		t.csv.Write(columns)
	} else if onScreen(cmd) {
		t.aligned = true
		t.held = [][]string{columns}
	}
	return t
}

// onScreen reports whether tables are aligned for a person to read.
func onScreen(cmd *cobra.Command) bool {
	return !isOn(cmd, "json") && !isOn(cmd, "csv") && isTerminal(os.Stdout)
}

// A decimal is a number shown with a fixed count of decimals.
type decimal struct {
	value  float64
	places int
}

func fixed[T float32 | float64](value T, places int) decimal { return decimal{float64(value), places} }

// percent shows a fraction as a percentage.
func percent(fraction float64) decimal { return decimal{100 * fraction, 2} }

// row prints a cell for each column. An error is kept for flush.
func (t *table) row(cells ...any) {
	if t.aligned {
		t.hold(cells)
		return
	}
	if t.csv != nil {
		record := make([]string, len(cells))
		for i, cell := range cells {
			record[i] = csvCell(cell)
		}
		t.csv.Write(record)
		return
	}
	line := t.line[:0]
	if t.json {
		line = append(line, '{')
		for i, cell := range cells {
			line = append(appendJSONString(line, t.columns[i]), ':')
			line = append(appendJSON(line, cell), ',')
		}
		line = append(line[:len(line)-1], '}')
	} else {
		for _, cell := range cells {
			line = append(appendCell(line, cell), '\t')
		}
		line = line[:len(line)-1]
	}
	t.line = append(line, '\n')
	t.out.Write(t.line)
}

func (t *table) hold(cells []any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = printable(string(appendCell(nil, cell)))
		if score, ok := cell.(float32); ok {
			row[i] = shortScore(score)
		}
		_, isText := cell.(string)
		t.numeric[i] = !isText
	}
	t.held = append(t.held, row)
	if len(t.held) == maxHeld {
		t.align()
	}
}

// shortScore spells a score for a person, who needs fewer digits than a program.
func shortScore(score float32) string {
	if score != 0 && max(score, -score) < 1e-5 { // six decimals would show little of it
		return strconv.FormatFloat(float64(score), 'e', 2, 32)
	}
	return strconv.FormatFloat(float64(score), 'f', 6, 32)
}

var inOneCell = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")

func appendCell(dst []byte, cell any) []byte {
	switch cell := cell.(type) {
	case string:
		return append(dst, inOneCell.Replace(cell)...)
	case decimal:
		return strconv.AppendFloat(dst, cell.value, 'f', cell.places, 64)
	case float32:
		return interop.AppendDecimal(dst, cell)
	case int:
		return strconv.AppendInt(dst, int64(cell), 10)
	case uint64:
		return strconv.AppendUint(dst, cell, 10)
	}
	return fmt.Append(dst, cell)
}

// csvCell puts an apostrophe before text that a spreadsheet would run as a formula. Numbers keep their signs.
func csvCell(cell any) string {
	var text string
	switch cell := cell.(type) {
	case decimal, float32, float64, int, int64, uint64:
		return string(appendCell(nil, cell))
	case string:
		text = cell
	default:
		text = fmt.Sprint(cell)
	}
	if start := strings.TrimSpace(text); start != "" && strings.Contains("=+-@", start[:1]) {
		return "'" + text
	}
	return text
}

func appendJSON(dst []byte, cell any) []byte {
	switch cell := cell.(type) {
	case decimal, int, uint64:
		return appendCell(dst, cell)
	case string:
		return appendJSONString(dst, cell)
	}
	return appendMarshalled(dst, cell)
}

// appendJSONString leaves to encoding/json, which takes much longer, only the strings that it might escape.
func appendJSONString(dst []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return appendMarshalled(dst, s)
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}

func appendMarshalled(dst []byte, cell any) []byte {
	encoded, err := json.Marshal(cell)
	if err != nil {
		return append(dst, "null"...)
	}
	return append(dst, encoded...)
}

func (t *table) align() {
	widths := make([]int, len(t.columns))
	for _, row := range t.held {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	for _, row := range t.held {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = runewidth.FillRight(cell, widths[i])
			if t.numeric[i] {
				cells[i] = runewidth.FillLeft(cell, widths[i])
			}
		}
		fmt.Fprintln(t.out, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	t.held = nil
}

// flush prints what is held, and returns the first error in writing.
func (t *table) flush() error {
	if len(t.held) == 1 && &t.held[0][0] == &t.columns[0] {
		t.held = nil // a header alone says nothing
	}
	t.align()
	return t.out.Flush()
}

// absent is the cell of a number that does not exist.
type absent struct{}

func (absent) String() string { return "NA" }

// MarshalJSON implements [json.Marshaler].
func (absent) MarshalJSON() ([]byte, error) { return []byte("null"), nil }
