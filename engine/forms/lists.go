package forms

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

// A Lemma is a row of a form-to-lemma table.
type Lemma struct{ Form, Lemma string }

// ReadStopWords reads a stop list: a word a line, or words parted by spaces,
// commas or semicolons. Words may be in double quotes. A comment is a line that
// begins with #, or what follows a bar, as in Snowball's lists. A header
// such as "word" is skipped.
func ReadStopWords(path string) ([]string, error) {
	s, err := sheet.Open(path)
	if err != nil {
		return nil, err
	}
	var words []string
	var several []sheet.Row
	for i, row := range s.Rows {
		line, _, _ := strings.Cut(row.Text, "|")
		row.Cells = strings.FieldsFunc(line, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`,;"`, c) })
		if len(row.Cells) > 1 {
			several = append(several, row)
		} else if i == 0 && len(s.Rows) > 1 && stopHeading.MatchString(line) {
			continue
		}
		words = append(words, row.Cells...)
	}
	if len(several) > 0 && 2*len(several) < len(s.Rows) { // a title or a phrase would lose each of its words
		return nil, s.Errorf(several[0], "%d words, in a list of one word a line; if this is a title, begin it with #", len(several[0].Cells))
	}
	return words, nil
}

var stopHeading = regexp.MustCompile(`(?i)^\W*(stop_?)?words?\W*$`)

// ReadLemmas reads a table with a form and its lemma on each line, parted by a
// tab, bar, semicolon, comma or spaces. Cells may be quoted, and lines that
// begin with # are comments. A header that names the columns "form" (or "word")
// and "lemma" gives their order, allows other columns, and may follow a title.
func ReadLemmas(path string) ([]Lemma, error) {
	s, err := sheet.Open(path)
	if err != nil {
		return nil, err
	}
	header, err := s.Select(sheet.Field{Names: "form wordform | word | token"}, sheet.Field{Names: "lemma"}, sheet.Field{Names: "tag | pos", Optional: true})
	named := header.Line > 0
	if err == nil && !named {
		err = s.Split(2)
	}
	if err := cmp.Or(err, s.Err()); err != nil {
		return nil, err
	}
	table := make([]Lemma, len(s.Rows))
	for i, row := range s.Rows {
		if len(row.Cells) < 2 || slices.Contains(row.Cells[:2], "") {
			return nil, s.Unexpected(row, "a form and its lemma")
		}
		if !named && len(row.Cells) > 2 {
			return nil, s.Errorf(row, "%d cells, where a form and its lemma are expected; name the columns in a header, or begin a title with #", len(row.Cells))
		}
		table[i] = Lemma{row.Cells[0], row.Cells[1]}
	}
	if !named && looksReversed(table) {
		return nil, fmt.Errorf("%s: the first column repeats far more than the second, so it seems to hold the lemmas; name the columns in a first line, \"lemma form\" or \"form lemma\"", path)
	}
	return table, nil
}

// looksReversed reports whether a table has far fewer forms than lemmas.
func looksReversed(table []Lemma) bool {
	forms, lemmas := map[string]bool{}, map[string]bool{}
	for _, entry := range table {
		forms[entry.Form] = true
		lemmas[entry.Lemma] = true
	}
	return len(table) >= 4 && 4*len(forms) < 3*len(lemmas)
}
