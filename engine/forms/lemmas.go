package forms

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// A Lemma is a row of a form-to-lemma table.
type Lemma struct{ Form, Lemma string }

// ReadLemmas reads a table with a form and its lemma on each line, parted by a
// tab, semicolon, bar, comma or spaces. Cells may be quoted, and lines that
// begin with # are comments. A header that names the columns "form" (or "word")
// and "lemma" gives their order, allows other columns, and may follow a title.
// Without one, the lemmas are first if that column repeats far more than the other, and is shorter.
//
// It also reads lines such as "be -> was, were", as AntConc and WordSmith do.
func ReadLemmas(path string) ([]Lemma, error) {
	s, err := sheet.Open(path)
	if err != nil {
		return nil, err
	}
	if rows := withoutNotes(s.Rows); len(rows) > 0 && strings.Contains(rows[len(rows)/2].Text, arrow) {
		return readArrows(s)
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
			return nil, s.Errorf(row, "%d cells, where a form and its lemma are expected; name the columns in a header, such as form, tag, lemma, or begin a title with #", len(row.Cells))
		}
		table[i] = Lemma{row.Cells[0], row.Cells[1]}
	}
	if named || !looksReversed(table) {
		return table, nil
	}
	longer := 0 // how many more bytes the second column has
	for i, entry := range table {
		longer += len(entry.Lemma) - len(entry.Form)
		table[i] = Lemma{Form: entry.Lemma, Lemma: entry.Form}
	}
	if longer <= 0 {
		return nil, s.Errorf(s.Rows[0], `the first column repeats far more than the second, so it may hold the lemmas; name the columns in a first line, "lemma form" or "form lemma"`)
	}
	return table, nil
}

const arrow = "->"

// lemmaCount is the frequency that some lists put after a lemma, as in be/4109826.
var lemmaCount = lazy.Regexp(`/\d+$`)

// withoutNotes drops the notes of lists with arrows, which begin with ; or [.
func withoutNotes(rows []sheet.Row) []sheet.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row sheet.Row) bool { return strings.ContainsAny(row.Cells[0][:1], ";[") })
}

func readArrows(s *sheet.Sheet) (table []Lemma, err error) {
	for _, row := range withoutNotes(s.Rows) {
		lemma, list, found := strings.Cut(row.Text, arrow)
		lemma = lemmaCount().ReplaceAllString(strings.TrimSpace(lemma), "")
		if !found || lemma == "" {
			return nil, s.Unexpected(row, "a lemma, "+arrow+" and its forms")
		}
		for _, form := range strings.FieldsFunc(list, func(c rune) bool { return c == ',' || unicode.IsSpace(c) }) {
			table = append(table, Lemma{form, lemma})
		}
	}
	if len(table) == 0 {
		return nil, fmt.Errorf("%s: no lemma has a form", s.Name)
	}
	if looksReversed(table) {
		return nil, s.Errorf(s.Rows[0], "the words after the arrows repeat, so they seem to be the lemmas: write a form, a tab and its lemma on each line")
	}
	return table, nil
}

// looksReversed reports whether a table has far fewer forms than lemmas. A
// form may have two lemmas, but far more often a lemma has several forms.
func looksReversed(table []Lemma) bool {
	forms, lemmas := map[string]bool{}, map[string]bool{}
	for _, entry := range table {
		forms[entry.Form] = true
		lemmas[entry.Lemma] = true
	}
	return len(table) >= 4 && 4*len(forms) < 3*len(lemmas)
}
