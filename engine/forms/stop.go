package forms

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// ReadStopWords reads a stop list: an entry a line, entries parted by commas,
// semicolons or tabs, running text, or a list as JSON, Python or R prints it.
// A comment follows # or //, or a bar as in Snowball's lists. Of a table, the
// column headed "word" is read, and the counts in a list of words and counts are skipped.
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
	stopFields = []sheet.Field{{Names: "stopword stopwords | word words | term terms token tokens"}}
	// otherColumn tells a table's header from a line of stop words that has "word" among them.
	otherColumn = lazy.Regexp(`(?i)^(n|count|freq.*|lexicon|lang.*|notes?|remarks?|comments?|source|id|)$`)
	stopComment = lazy.Regexp(`\|.*|\s#.*|(^|\s)//.*`)
	// printedList is the start of a list in code, perhaps assigned to a name, through its first string.
	printedList = lazy.Regexp(`^\s*(\w[\w. ]*(=|<-)\s*)?(\w*[\[{(]\s*)+u?("""|('[^'\n]+'|"[^"\n]+")\s*[,:\])}])`)
	quoted      = lazy.Regexp(`"""[^"]*"""|"(?:[^"\\]|\\.)*"\s*:?|'(?:[^'\\]|\\.)*'\s*:?|#.*`)
)

// cutStopList makes each row's cells its entries.
func cutStopList(s *sheet.Sheet) error {
	s.Rows = slices.DeleteFunc(s.Rows, func(row sheet.Row) bool { return len(stopEntries(row.Text)) == 0 })
	var lines []string
	for _, row := range s.Rows {
		lines = append(lines, row.Text)
	}
	if code := strings.TrimSpace(strings.Join(lines, "\n")); printedList().MatchString(code) && strings.ContainsAny(code[len(code)-1:], "]});") {
		return cutPrintedList(s, code)
	}
	if len(s.Rows) == 0 || cutStopTable(s) {
		return nil
	}
	var lengths []int // in words, of each row's first entry
	counted := 0
	for i, row := range s.Rows {
		s.Rows[i].Cells = stopEntries(row.Text)
		lengths = append(lengths, len(strings.Fields(s.Rows[i].Cells[0])))
		if hasCount(s.Rows[i]) {
			counted++
		}
	}
	// Most phrases in stop lists have two or three words, so longer lines are running text.
	const longestPhrase = 3
	slices.Sort(lengths)
	running := len(s.Rows) == 1 && len(s.Rows[0].Cells) == 1 || lengths[(len(lengths)-1)/2] > longestPhrase
	for i, row := range s.Rows {
		words := strings.Fields(strings.Join(row.Cells, " "))
		if 2*counted > len(s.Rows) && hasCount(row) {
			s.Rows[i].Cells = []string{strings.Join(words[:len(words)-1], " ")}
		} else if running || len(row.Cells) == 1 && strings.Contains(row.Cells[0], "  ") { // Snowball aligns paradigms in columns
			s.Rows[i].Cells = words
		}
	}
	return nil
}

// stopEntries cuts a line at commas, semicolons and tabs, and drops its comment and the quotes around entries.
func stopEntries(line string) (entries []string) {
	line = stopComment().ReplaceAllString(line, "")
	for entry := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(",;\t\"", c) }) {
		entry = strings.TrimSpace(entry)
		if len(entry) > 2 && entry[0] == '\'' && entry[len(entry)-1] == '\'' && strings.Contains(line, ",") {
			entry = entry[1 : len(entry)-1]
		}
		if entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// cutStopTable takes the column of words, if a header names one. "word" may
// itself be a stop word, so only capitalised titles may stand above the header.
func cutStopTable(s *sheet.Sheet) bool {
	hasCapital := func(row sheet.Row) bool { return row.Text != strings.ToLower(row.Text) }
	for i, row := range s.Rows[:len(s.Rows)-1] {
		for _, separator := range "\t;," {
			header := sheet.Cells(row.Text, separator)
			columns := sheet.Columns(stopFields, header)
			if columns != nil && (len(header) == 1 || slices.ContainsFunc(header, otherColumn().MatchString)) && (i == 0 || !hasCapital(s.Rows[i+1])) {
				s.Rows = s.Rows[i+1:]
				for j, row := range s.Rows {
					cells := sheet.Cells(row.Text, separator)
					s.Rows[j].Cells = cells[min(columns[0], len(cells)):min(columns[0]+1, len(cells))]
					if len(header) == 1 {
						s.Rows[j].Cells = stopEntries(row.Text)
					}
				}
				return true
			}
		}
		if !hasCapital(row) {
			break
		}
	}
	return false
}

func hasCount(row sheet.Row) bool {
	words := strings.Fields(strings.Join(row.Cells, " "))
	return len(words) > 1 && sheet.IsNumber(words[len(words)-1]) && !sheet.IsNumber(words[0])
}

// cutPrintedList takes the strings of a list in code as one row's cells.
func cutPrintedList(s *sheet.Sheet, code string) error {
	row := sheet.Row{Line: s.Rows[0].Line}
	for _, literal := range quoted().FindAllString(code, -1) {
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
