package forms

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

// A Lemma is a row of a form-to-lemma table.
type Lemma struct{ Form, Lemma string }

// A line is a line of a user's list, with its cells.
type line struct {
	sheet.Line
	cells []string // the last is not empty
}

// readList reads the lines in which split finds cells.
func readList(path string, split func(line string) []string) ([]line, error) {
	all, err := sheet.Lines(path)
	if err != nil {
		return nil, err
	}
	var lines []line
	for _, l := range all {
		if cells := split(l.Text); len(cells) > 0 {
			lines = append(lines, line{l, cells})
		}
	}
	if len(lines) == 0 {
		return nil, sheet.Empty(path)
	}
	return lines, nil
}

// ReadStopWords reads a stop list: a word a line, or words parted by spaces,
// commas or semicolons. Words may be in double quotes. A comment is a line that
// begins with #, or what follows a bar, as in Snowball's lists. A header
// such as "word" is skipped.
func ReadStopWords(path string) ([]string, error) {
	lines, err := readList(path, func(s string) []string {
		s, _, _ = strings.Cut(s, "|")
		return strings.FieldsFunc(s, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`,;"`, c) })
	})
	if err != nil {
		return nil, err
	}
	if first := lines[0]; len(lines) > 1 && len(first.cells) == 1 && first.column("word", "words", "stopword", "stopwords", "stop_word", "stop_words") == 0 {
		lines = lines[1:]
	}
	var words []string
	var several []line
	for _, l := range lines {
		if words = append(words, l.cells...); len(l.cells) > 1 {
			several = append(several, l)
		}
	}
	if len(several) > 0 && 2*len(several) < len(lines) { // a title or a phrase would lose each of its words
		return nil, fmt.Errorf("%s:%d: %d words, in a list of one word a line; if this is a title, begin it with #", path, several[0].Number, len(several[0].cells))
	}
	return words, nil
}

// ReadLemmas reads a table with a form and its lemma on each line, parted by a
// tab, bar, semicolon, comma or spaces. Cells may be quoted, and lines that
// begin with # are comments. A header that names the columns "form" (or "word")
// and "lemma" gives their order, allows other columns, and may follow a title.
func ReadLemmas(path string) ([]Lemma, error) {
	lines, err := readList(path, lemmaCells)
	if err != nil {
		return nil, err
	}
	form, lemma, named := 0, 1, false
	for i, l := range lines[:min(len(lines), 10)] {
		if f, m := l.column("form", "word", "token"), l.column("lemma"); f >= 0 && m >= 0 {
			form, lemma, named, lines = f, m, true, lines[i+1:]
			break
		}
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("%s: the table has a header but no rows", path)
	}
	table := make([]Lemma, len(lines))
	for i, l := range lines {
		title := i == 0 && !named && len(lines) > 1 && !strings.ContainsAny(l.Text, sheet.Separators) && strings.ContainsAny(lines[1].Text, sheet.Separators)
		if title || len(l.cells) <= max(form, lemma) || l.cells[form] == "" || l.cells[lemma] == "" {
			return nil, fmt.Errorf("%s:%d: expected a form and its lemma; if this is a title, begin it with #", path, l.Number)
		} else if !named && len(l.cells) > 2 {
			return nil, fmt.Errorf("%s:%d: %d cells, where a form and its lemma are expected; name the columns in a header, or begin a title with #", path, l.Number, len(l.cells))
		}
		table[i] = Lemma{l.cells[form], l.cells[lemma]}
	}
	if !named && looksReversed(table) {
		return nil, fmt.Errorf("%s: the first column repeats far more than the second, so it seems to hold the lemmas; name the columns in a first line, \"lemma form\" or \"form lemma\"", path)
	}
	return table, nil
}

func (l line) column(names ...string) int {
	return slices.IndexFunc(l.cells, func(cell string) bool { return slices.Contains(names, strings.ToLower(cell)) })
}

// lemmaCells cuts a line at the first separator that parts it, or else at spaces.
func lemmaCells(s string) []string {
	for _, separator := range sheet.Separators {
		if !strings.ContainsRune(s, separator) {
			continue
		}
		// One cell that still holds the separator was quoted.
		if cells := sheet.Cells(s, separator); len(cells) != 1 || !strings.ContainsRune(cells[0], separator) {
			return cells
		}
	}
	return sheet.Cells(s, ' ')
}

// looksReversed reports whether a table has far fewer forms than lemmas.
func looksReversed(table []Lemma) bool {
	forms, lemmas := map[string]bool{}, map[string]bool{}
	for _, entry := range table {
		forms[entry.Form], lemmas[entry.Lemma] = true, true
	}
	return len(table) >= 4 && 4*len(forms) < 3*len(lemmas)
}
