package search

import (
	"fmt"
	"html"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

// A Line is a query of a file.
type Line struct {
	Number int    // of its line, from 1, blank lines included
	ID     string // its own, or else its number
	Named  bool   // the file gave the id
	Text   string
}

// ReadQueries reads a file of queries, whose content tells its form:
//
//   - JSON Lines, as in BEIR, or a table with a header, that name an id and a text
//   - an id, a tab and the query, as in MS MARCO; or a number, a comma, semicolon, bar or colon, and the query
//   - TREC topics, of which the titles are read
//   - a query on each line that is not blank; with ids, each begins with its id and white space
//
// Errors give name and the line.
func ReadQueries(r io.Reader, name string, ids bool) ([]Line, error) {
	s, err := sheet.Read(r, name, "")
	if err != nil {
		return nil, err
	}
	if err := s.CheckUTF8(); err != nil {
		return nil, err
	}
	named, err := arrangeQueries(s, ids)
	if err != nil {
		return nil, err
	}
	if len(s.Rows) == 0 {
		return nil, fmt.Errorf("%s: the file has no queries", name)
	}
	s.DropDecimalZeros(0)
	lines := make([]Line, len(s.Rows))
	seen := make(map[string]int)
	for i, row := range s.Rows {
		id := row.Cells[0]
		switch {
		case row.Err != nil:
			return nil, s.Err()
		case id == "" || strings.ContainsFunc(id, unicode.IsSpace):
			return nil, s.Unexpected(row, "an id of one word and a query")
		case seen[id] > 0:
			return nil, s.Errorf(row, "the id %q is also on line %d: give each query its own", id, seen[id])
		}
		seen[id] = row.Line
		lines[i] = Line{Number: row.Line, ID: id, Named: named, Text: row.Cells[1]}
	}
	return lines, nil
}

// arrangeQueries gives each row two cells, an id and a text, and reports whether the ids are the file's own.
func arrangeQueries(s *sheet.Sheet, ids bool) (named bool, err error) {
	if slices.ContainsFunc(s.Lines, opensTopic().MatchString) {
		return true, readTopics(s)
	}
	// Elsewhere a line such as "text" or "title, author" is a query.
	isTable := slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(s.Name)))
	fields := []sheet.Field{
		{Names: "queryid qid topicid questionid | id | number num nr no topic", Optional: isTable},
		{Names: "text querytext | query | question | title", Prose: true},
	}
	s.IsData = idAndMark().MatchString
	header, err := s.Select(fields...)
	switch {
	case err != nil:
		return false, err
	case header.Line > 0 && header.Cells[0] == "" && isTable:
		if len(sheet.Cells(s.Lines[header.Line-1], s.Separator)) > 1 {
			return false, s.Errorf(header, "no column holds the queries' ids: name one id, or keep only the column of queries")
		}
		for i := range s.Rows {
			s.Rows[i].Cells[0] = strconv.Itoa(i + 1)
		}
		return true, nil
	case header.Line > 0:
		return true, nil
	}
	s.IsData = func(line string) bool { return idAndTab().MatchString(line) || idAndMark().MatchString(line) }
	s.Cut(sheet.Whole)
	if separator := idSeparator(s.Rows, isTable); separator != 0 && (!ids || separator != '\t') {
		s.Cut(separator)
		if i := slices.IndexFunc(s.Rows, func(row sheet.Row) bool { return !strings.ContainsRune(row.Text, separator) }); i >= 0 {
			return false, s.Unexpected(s.Rows[i], fmt.Sprintf("an id, %q and a query, as on the other lines", separator))
		}
		s.Arrange(fields, []int{0, 1}, 2)
		return true, nil
	}
	return arrangeLines(s, ids)
}

var (
	idAndTab     = lazy.Regexp(`^ *\S+ *(\t).*\S`)
	idAndMark    = lazy.Regexp(`^"?[^\s,;|"]*\d[^\s,;|"]*"? *([\t,;|])`)
	numberedLine = lazy.Regexp(`^"?[Qq]?\d+"? *([,;|:]) *(?:\D|\d{4})`) // not 1,000 or 9:30
)

// idSeparator returns what follows an id on most lines, or 0. Outside a table only a tab makes any word an id.
func idSeparator(rows []sheet.Row, isTable bool) rune {
	patterns := []*regexp.Regexp{idAndTab(), numberedLine()}
	if isTable {
		patterns = append(patterns, idAndMark())
	}
	for _, pattern := range patterns {
		votes := map[string]int{}
		for _, row := range rows {
			if m := pattern.FindStringSubmatch(row.Text); m != nil {
				votes[m[1]]++
				if 2*votes[m[1]] > len(rows) && (len(rows) > 1 || pattern != numberedLine()) { // one line may be "2001: a space odyssey"
					return rune(m[1][0])
				}
			}
		}
	}
	return 0
}

// arrangeLines reads a query a line. Numbers that count the queries are taken for their ids.
func arrangeLines(s *sheet.Sheet, ids bool) (named bool, err error) {
	s.IsData = func(string) bool { return true } // a query may begin with #
	s.Cut(sheet.Whole)
	numbers := map[int]bool{}
	counting := len(s.Rows) > 1
	for i, row := range s.Rows {
		words := strings.Fields(row.Text)
		number, err := strconv.Atoi(words[0])
		if err == nil && len(words) > 1 {
			numbers[number] = true
		}
		counting = counting && len(numbers) == i+1 && (number == i+1 && !numbers[0] || number == i && numbers[0])
	}
	const fewQueries = 4 // so few may all begin with a year or a size by chance
	if !ids && !counting && len(numbers) == len(s.Rows) && len(numbers) > fewQueries {
		return false, s.Errorf(s.Rows[0], "every line begins with a number, which may be its id: put a tab after the ids, or an id and a tab before each query")
	}
	named = ids || counting
	for i, row := range s.Rows {
		cells := []string{strconv.Itoa(row.Line), row.Text}
		if named {
			line := row.Cells[0]
			end := strings.IndexFunc(line, unicode.IsSpace)
			if end < 0 {
				return false, s.Errorf(row, "expected an id, a tab or a space, and then the query")
			}
			cells = []string{line[:end], strings.TrimSpace(line[end:])}
		}
		s.Rows[i].Cells = cells
	}
	return named, nil
}

// TREC's early topics are SGML without closing tags, and its later ones XML. Judgements write the number 051 as 51.
var (
	opensTopic  = lazy.Regexp(`(?i)^\s*<top(ic)?[\s>]`)
	topicNumber = lazy.Regexp(`(?i)(?:<(?:num|number|qid)>\s*(?:Number:)?|<topic\b[^>]*\b(?:number|id)\s*=\s*["'])\s*0*([^\s<"']+)`)
	topicTitle  = lazy.Regexp(`(?i)<(?:query|title|[a-z]+-title)>\s*(?:Topic:)?([^<]*)`)
)

func readTopics(s *sheet.Sheet) error {
	for start, line := range s.Lines {
		if !opensTopic().MatchString(line) {
			continue
		}
		end := start + 1
		for end < len(s.Lines) && !opensTopic().MatchString(s.Lines[end]) {
			end++
		}
		row := sheet.Row{Line: start + 1, Text: strings.Join(s.Lines[start:end], " ")}
		number, title := topicNumber().FindStringSubmatch(row.Text), topicTitle().FindStringSubmatch(row.Text)
		if number == nil || title == nil {
			return s.Errorf(row, "the topic lacks its number or its title: give it <num> and <title>")
		}
		row.Cells = []string{number[1], strings.Join(strings.Fields(html.UnescapeString(title[1])), " ")}
		s.Rows = append(s.Rows, row)
	}
	return nil
}
