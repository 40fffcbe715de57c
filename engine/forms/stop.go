package forms

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

// ReadStopWords reads a stop list: an entry a line, entries parted by commas,
// semicolons or tabs, running text, or a list as JSON, Python or R prints it.
// A comment follows # or //, or a bar as in Snowball's lists. A header such as
// "word" is skipped, and so are the counts in a table of words and counts.
//
// An entry of several words stops none of them. It is left out, and the warning says so.
func ReadStopWords(path string) (words, warnings []string, err error) {
	s, err := sheet.Open(path)
	if err != nil {
		return nil, nil, err
	}
	if err := cutStopList(s); err != nil {
		return nil, nil, err
	}
	var phrases []sheet.Row
	for _, row := range s.Rows {
		for _, entry := range row.Cells {
			if strings.ContainsFunc(entry, unicode.IsSpace) {
				phrases = append(phrases, sheet.Row{Line: row.Line, Text: entry})
			} else if entry != "" {
				words = append(words, entry)
			}
		}
	}
	switch {
	case len(words) == 0 && len(phrases) > 0:
		return nil, nil, s.Errorf(phrases[0], "the list holds only phrases, such as %.60q, which stop no word: write a word a line", phrases[0].Text)
	case len(words) == 0:
		return nil, nil, fmt.Errorf("%s: the list holds no word", path)
	case len(phrases) > 0:
		warning := s.Errorf(phrases[0], "%.60q is not one word, so it stops nothing", phrases[0].Text).Error()
		if len(phrases) > 1 {
			warning += fmt.Sprintf("; nor do the other phrases, of which there are %d", len(phrases)-1)
		}
		warnings = append(warnings, warning)
	}
	return words, warnings, nil
}

var (
	stopHeading = regexp.MustCompile(`(?i)^(stop[ _]?)?(words?|terms?|tokens?)$`)
	stopComment = regexp.MustCompile(`\|.*|\s#.*|(^|\s)//.*`)
	// printedList is the start of a list in code, perhaps assigned to a name, through its first string.
	printedList = regexp.MustCompile(`^\s*(\w[\w. ]*(=|<-)\s*)?(\w*[\[{(]\s*)+u?("""|('[^'\n]+'|"[^"\n]+")\s*[,:\])}])`)
	quoted      = regexp.MustCompile(`"""[^"]*"""|"(?:[^"\\]|\\.)*"\s*:?|'(?:[^'\\]|\\.)*'\s*:?|#.*`)
)

// cutStopList makes each row's cells its entries.
func cutStopList(s *sheet.Sheet) error {
	var lines []string
	for _, row := range s.Rows {
		lines = append(lines, row.Text)
	}
	if all := strings.TrimSpace(strings.Join(lines, "\n")); printedList.MatchString(all) && strings.ContainsAny(all[len(all)-1:], "]});") {
		return cutPrintedList(s, all)
	}
	var lengths []int // in words, of the rows that have any
	for i, row := range s.Rows {
		line := stopComment.ReplaceAllString(row.Text, "")
		entries := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(",;\t\"", c) })
		for j := range entries {
			entries[j] = strings.TrimSpace(entries[j])
			if entry := entries[j]; len(entry) > 2 && entry[0] == '\'' && entry[len(entry)-1] == '\'' && strings.Contains(line, ",") {
				entries[j] = entry[1 : len(entry)-1]
			}
		}
		s.Rows[i].Cells = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
		if len(s.Rows[i].Cells) > 0 {
			lengths = append(lengths, len(strings.Fields(s.Rows[i].Cells[0])))
		}
	}
	s.Rows = slices.DeleteFunc(s.Rows, func(row sheet.Row) bool { return len(row.Cells) == 0 })
	if len(s.Rows) == 0 {
		return nil
	}
	// Most phrases in stop lists have two or three words, so longer lines are running text.
	const longestPhrase = 3
	slices.Sort(lengths)
	running := len(s.Rows) == 1 && len(s.Rows[0].Cells) == 1 || lengths[(len(lengths)-1)/2] > longestPhrase
	counted := len(s.Rows) > 1 && !slices.ContainsFunc(s.Rows[1:], func(row sheet.Row) bool { return !hasCount(row) })
	for i, row := range s.Rows {
		words := strings.Fields(strings.Join(row.Cells, " "))
		switch {
		case counted && i == 0 && !hasCount(row) && len(row.Cells) > 1: // a header
			s.Rows[i].Cells = nil
		case counted && hasCount(row):
			s.Rows[i].Cells = []string{strings.Join(words[:len(words)-1], " ")}
		case running:
			s.Rows[i].Cells = words
		}
	}
	if first := s.Rows[0].Cells; len(s.Rows) > 1 && len(first) == 1 && stopHeading.MatchString(first[0]) {
		s.Rows = s.Rows[1:]
	}
	return nil
}

func hasCount(row sheet.Row) bool {
	words := strings.Fields(strings.Join(row.Cells, " "))
	return len(words) > 1 && sheet.IsNumber(words[len(words)-1]) && !sheet.IsNumber(words[0])
}

// cutPrintedList takes the strings of a list in code as one row's cells.
func cutPrintedList(s *sheet.Sheet, code string) error {
	row := sheet.Row{Line: s.Rows[0].Line}
	for _, literal := range quoted.FindAllString(code, -1) {
		literal = strings.TrimSpace(literal)
		var entry string
		switch {
		case literal[0] == '#':
		case strings.HasSuffix(literal, ":"):
			return s.Errorf(row, "this is a dictionary, not a list: save one of its lists by itself")
		case strings.HasPrefix(literal, `"""`) && len(literal) >= 6:
			row.Cells = append(row.Cells, strings.Fields(strings.Trim(literal, `"`))...)
		case json.Unmarshal([]byte(literal), &entry) == nil:
			row.Cells = append(row.Cells, strings.TrimSpace(entry))
		default:
			row.Cells = append(row.Cells, strings.ReplaceAll(literal[1:len(literal)-1], `\'`, "'"))
		}
	}
	s.Rows = []sheet.Row{row}
	return nil
}
