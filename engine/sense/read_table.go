package sense

// A header, or the keys of JSON objects, name the fields of a table. Without
// them, the marked target shows which cell is the text, and the others are the
// sense, or the word and the sense.

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

// The fields of an instance, in the order of a row's cells.
const (
	textField = iota
	senseField
	wordField
	idField
)

var instanceFields = []sheet.Field{
	textField:  {Names: "text context sentence example", Prose: true},
	senseField: {Names: "sense senses senseid label labels answer meaning", Optional: true, List: true},
	wordField:  {Names: "word lexelt lemma item target", Optional: true},
	idField:    {Names: "id instance instanceid", Optional: true},
}

func (c *collector) readTable(s *sheet.Sheet) error {
	s.IsData = isMarked
	header, err := s.Select(instanceFields...)
	if err != nil {
		return err
	}
	if header.Line == 0 {
		if err := c.arrange(s); err != nil {
			return err
		}
	} else if c.opts.Labelled && header.Cells[senseField] == "" && s.Separator != sheet.Whole {
		return s.Errorf(header, "%w: name a column sense", ErrNoLabel)
	}
	for _, row := range s.Rows {
		cells := row.Cells
		if cells[textField] == "" && row.Err == nil && isMarked(row.Text) && len(sheet.Cells(row.Text, s.Separator)) == 1 {
			cells = []string{textField: cells[senseField] + cells[wordField] + cells[idField], idField: ""} // the row is only a text
		}
		in, fault := Parse(cells[textField])
		if row.Err != nil {
			fault = row.Err
		} else if fault != nil && isMarked(cells[senseField]) {
			fault = errors.New("the target is marked in the sense's cell: a cell is missing or out of place")
		}
		in.Line = row.Line
		in.ID = cells[idField]
		in.Word = c.respell(row.Line, wordField, cells[wordField])
		for sense := range strings.SplitSeq(cells[senseField], "|") {
			in.Senses = append(in.Senses, c.respell(row.Line, senseField, sense))
		}
		c.add(in, fault)
	}
	return nil
}

// arrange finds the fields of a table with no header. Unlabelled lines are
// prose unless tabs cut them, or the file is a .csv.
func (c *collector) arrange(s *sheet.Sheet) error {
	s.Cut(sheet.Whole)
	if len(s.Rows) == 0 {
		return nil
	}
	if !slices.ContainsFunc(s.Lines, isMarked) {
		return s.Errorf(s.Rows[0], "here and in the rest of the file, %w", errUnmarked)
	}
	separator := s.Guess(2)
	if separator == sheet.Spaces || !c.opts.Labelled && !strings.EqualFold(filepath.Ext(c.name), ".csv") {
		separator = '\t'
	}
	s.Cut(separator)
	first, text := usualRow(s.Rows)
	width := len(first.Cells)
	// namesHead reports whether a row's first cell is the word that its text marks.
	namesHead := func(row sheet.Row) bool {
		in, err := Parse(row.Cells[min(text, len(row.Cells)-1)])
		lemma, _ := PartOfSpeech(row.Cells[0])
		return err == nil && stem(lemma) == stem(in.Head)
	}
	columns := []int{textField: text, senseField: sheet.Absent, wordField: sheet.Absent, idField: sheet.Absent}
	switch {
	case width <= 1:
	case width == 2 && text == 1 && !c.opts.Labelled && !slices.ContainsFunc(s.Rows, func(row sheet.Row) bool { return !namesHead(row) }):
		columns[wordField] = 0
	case width == 2:
		columns[senseField] = 1 - text
	case width == 3 && text == 2 && slices.ContainsFunc(s.Rows, namesHead):
		columns[wordField], columns[senseField] = 0, 1
	default:
		return s.Errorf(first, "cannot tell what the %d columns hold: add a header that names them word, id, sense and text", width)
	}
	for width > 1 && len(s.Rows[0].Cells) == 1 && !isMarked(s.Rows[0].Text) {
		c.warnf(s.Rows[0].Line, "the line has no target, and is taken for a title")
		s.Rows = s.Rows[1:]
	}
	s.Arrange(instanceFields, columns, max(1, width))
	return nil
}

// usualRow returns a row of the commonest shape among those with a target, and the column of its text.
func usualRow(rows []sheet.Row) (usual sheet.Row, text int) {
	type shape struct{ width, text int }
	var best shape
	votes := map[shape]int{}
	for _, row := range rows {
		s := shape{len(row.Cells), slices.IndexFunc(row.Cells, isMarked)}
		if s.text < 0 {
			continue
		}
		votes[s]++
		// Separators in the text add cells, so the narrower shape wins a tie.
		if votes[s] > votes[best] || votes[s] == votes[best] && 1 < s.width && s.width < best.width {
			best = s
			usual = row
		}
	}
	return usual, best.text
}
