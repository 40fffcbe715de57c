package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// A Field is something that a column, or a key of JSON objects, can hold.
type Field struct {
	// Names are in lower case, without spaces, hyphens and underscores. The first is
	// for messages. Those after a bar count only if none before it is there.
	Names    string
	Optional bool
	Prose    bool // it may hold the separator, unquoted
	List     bool // in JSON it may be an array, whose values are joined by bars
}

// Absent is the column of a field that a table does not have.
const Absent = -1

// maxTitles is how many lines may stand above a header: ample for titles and the details of an export.
const maxTitles = 30

// Select reads JSON Lines, or a table whose header names every field that is not
// optional. Each row then has a cell for each field, or else an Err. It returns
// the header, whose cells are the fields' names as written, or "" where absent.
// If the file is of neither kind, nothing changes and the header's Line is 0.
func (s *Sheet) Select(fields ...Field) (header Row, err error) {
	for i, line := range s.Lines[:min(len(s.Lines), maxTitles)] {
		if opensArray().MatchString(line) && (strings.Contains(line, "{") || i+1 < len(s.Lines) && strings.Contains(s.Lines[i+1], "{")) {
			return Row{}, s.Errorf(Row{Line: i + 1}, "this is a JSON array, not JSON Lines: write one object a line, as jq -c '.[]' does")
		}
		if opensObject().MatchString(line) {
			return s.selectJSON(fields), nil
		}
		if s.isData(line) {
			break
		}
		for _, separator := range marks + string(Spaces) {
			header := s.headerAt(i, separator)
			columns, err := match(fields, header.Cells)
			if !s.isHeader(header, separator, fields, columns) {
				continue
			}
			if err != nil {
				return Row{}, s.Errorf(header, "the columns %w", err)
			}
			s.cutFrom(header.Line, separator)
			s.dropRepeats(header.Cells)
			if len(s.Rows) == 0 {
				return Row{}, s.Errorf(header, noRows)
			}
			s.Arrange(fields, columns, len(header.Cells))
			return Row{Line: header.Line, Cells: pick(header.Cells, columns)}, s.checkAbove(header)
		}
	}
	return Row{}, nil
}

// isHeader holds a line to stricter rules if it is cut at spaces or is a comment, since it may then be a sentence.
func (s *Sheet) isHeader(row Row, separator rune, fields []Field, columns []int) bool {
	named := 0
	for i, column := range columns {
		if column != Absent {
			named++
		} else if !fields[i].Optional {
			return false
		}
	}
	if separator == Spaces && (named < len(row.Cells) || s.IsData != nil) {
		return false
	}
	if s.isComment(s.Lines[row.Line-1]) {
		return row.Line < len(s.Lines) && len(Cells(s.Lines[row.Line], separator)) == len(row.Cells)
	}
	return true
}

// Columns returns the column of each field, or nil unless the header names each that is not optional, once.
func Columns(fields []Field, header []string) []int {
	columns, err := match(fields, header)
	for i, column := range columns {
		if err != nil || column == Absent && !fields[i].Optional {
			return nil
		}
	}
	return columns
}

var plainName = strings.NewReplacer(" ", "", "_", "", "-", "")

// match returns the position of each field among the names, and an error if two name the same.
func match(fields []Field, names []string) (columns []int, err error) {
	columns = slices.Repeat([]int{Absent}, len(fields))
	for f, field := range fields {
		for group := range strings.SplitSeq(field.Names, "|") {
			synonyms := strings.Fields(group)
			for c, name := range names {
				if !slices.Contains(synonyms, plainName.Replace(strings.ToLower(name))) || slices.Contains(columns[:f], c) {
					continue
				}
				if columns[f] != Absent {
					err = fmt.Errorf("%q and %q mean the same: keep one", names[columns[f]], name)
				}
				columns[f] = c
			}
			if columns[f] != Absent {
				break
			}
		}
	}
	return columns, err
}

func pick(cells []string, columns []int) []string {
	picked := make([]string, len(columns))
	for i, column := range columns {
		if column != Absent && column < len(cells) {
			picked[i] = strings.TrimSpace(cells[column])
		}
	}
	return picked
}

// Arrange gives each row a cell for each field, from that field's column in a
// table of the given width. The cells that a row has too many are joined back
// into a first or last column of prose. Elsewhere, or between tabs, they are its Err.
func (s *Sheet) Arrange(fields []Field, columns []int, width int) {
	prose := Absent
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Prose }); i >= 0 {
		prose = columns[i]
	}
	rejoins := width == 1 || s.Separator != '\t' && (prose == 0 || prose == width-1)
	for i := range s.Rows {
		row := &s.Rows[i]
		if extra := len(row.Cells) - width; extra > 0 && rejoins {
			raw := rawCells(row.Text, s.Separator)
			row.Cells = slices.Replace(raw, prose, prose+extra+1, strings.Join(raw[prose:prose+extra+1], string(s.Separator)))
		} else if extra > 0 {
			row.Err = fmt.Errorf("the row has %d cells where %d are expected; if a cell holds the separator, put it in quotes", len(row.Cells), width)
		}
		row.Cells = pick(row.Cells, columns)
	}
}

// DropDecimalZeros turns ids such as 12.0, as pandas may write them, into 12, if a field has only whole numbers.
func (s *Sheet) DropDecimalZeros(field int) {
	whole := func(row Row) string { return strings.TrimSuffix(row.Cells[field], ".0") }
	if !slices.ContainsFunc(s.Rows, func(row Row) bool { return strings.Trim(whole(row), "0123456789") != "" }) {
		for _, row := range s.Rows {
			row.Cells[field] = whole(row)
		}
	}
}

// Err returns the first row's Err that is set, with its line.
func (s *Sheet) Err() error {
	if i := slices.IndexFunc(s.Rows, func(row Row) bool { return row.Err != nil }); i >= 0 {
		return s.Errorf(s.Rows[i], "%w", s.Rows[i].Err)
	}
	return nil
}

var (
	opensObject = lazy.Regexp(`^\s*\{\s*("|$)`)
	opensArray  = lazy.Regexp(`^\s*\[\s*(\{\s*("|$)|$)`)
)

// selectJSON returns as the header the first object's line, and the keys that any object has.
func (s *Sheet) selectJSON(fields []Field) Row {
	s.Cut(Whole)
	header := Row{Line: s.Rows[0].Line, Cells: make([]string, len(fields))}
	for i := range s.Rows {
		row := &s.Rows[i]
		row.Cells = make([]string, len(fields))
		row.Err = parseObject(row.Text, fields, row.Cells, header.Cells)
	}
	return header
}

// parseObject sets the cell and the name of each field that a line of JSON has.
func parseObject(line string, fields []Field, cells, names []string) error {
	var object map[string]any
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber() // an id keeps its digits
	if decoder.Decode(&object) != nil || strings.TrimSpace(line[decoder.InputOffset():]) != "" {
		return errors.New("the line is not one JSON object: write each whole on a line of its own, as jq -c does")
	}
	keys := slices.Sorted(maps.Keys(object))
	columns, err := match(fields, keys)
	if err != nil {
		return fmt.Errorf("the keys %w", err)
	}
	for f, column := range columns {
		if column == Absent && !fields[f].Optional {
			return fmt.Errorf("the object has no %q: its keys are %.30q", strings.Fields(fields[f].Names)[0], keys[:min(len(keys), 8)])
		} else if column == Absent {
			continue
		}
		names[f] = keys[column]
		values, isList := object[names[f]].([]any)
		if !isList || !fields[f].List {
			values = []any{object[names[f]]}
		}
		var parts []string
		for _, value := range values {
			switch value.(type) {
			case []any, map[string]any:
				return fmt.Errorf("%q must be a string or a number", names[f])
			case string, json.Number, bool:
				parts = append(parts, strings.TrimSpace(fmt.Sprint(value)))
			}
		}
		cells[f] = strings.Join(parts, "|")
	}
	return nil
}
