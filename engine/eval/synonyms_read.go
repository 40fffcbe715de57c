package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
)

var (
	// labelledWord is a line of a .qst file: "12. prompt" or "c. choice".
	labelledWord = lazy.Regexp(`^\s*"?(?:0*(\d+)|([A-Za-z]))(?:[.)]"?[\s,;|]*|"?[\t,;|]+)"?([^\t,;|"]*[^\s,;|"])"?[\s,;|]*$`)
	// synonymHeading is the name of a column in the one-line layout.
	synonymHeading = lazy.Regexp(`(?i)^((prompt|question|word|target|stem|answer|correct|right|wrong|synonym|choice|option|distractor)[ _-]?)+(\d+|[a-e])?$|^[a-e]$`)
	promptHeading  = lazy.Regexp(`(?i)^(prompt|question|word|target|stem)`)
	answerHeading  = lazy.Regexp(`(?i)^(answer|correct|right|synonym)\D*$`)
)

// ReadSynonyms reads a synonym test in either layout of the TOEFL items.
//
// In one, a line holds a prompt, the right choice and the wrong ones, and
// answersPath must be empty. In the other (.qst), the line "1. prompt" is
// followed by lines "a. choice", "b. choice" and so on. Each line of its
// answers starts with an item's number and ends with the right letter. If
// answersPath is empty, they are in the .ans file beside the questions.
func ReadSynonyms(questionsPath, answersPath string) ([]SynonymItem, error) {
	s, err := sheet.Open(questionsPath)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(s.Rows, func(row sheet.Row) bool { return labelledWord().MatchString(row.Text) })
	for i := 1; i < len(s.Rows); i++ {
		prompt := labelledWord().FindStringSubmatch(s.Rows[i-1].Text)
		choice := labelledWord().FindStringSubmatch(s.Rows[i].Text)
		if prompt != nil && prompt[1] != "" && choice != nil && choice[2] != "" {
			if first < i-1 {
				return nil, s.Errorf(s.Rows[first], "this item lacks its prompt or its choices: add them, or remove it")
			}
			s.Rows = s.Rows[first:]
			return readLetteredItems(s, answersPath)
		}
	}
	if answersPath != "" {
		return nil, fmt.Errorf("%s has no numbered items with lettered choices, so the answers in %s do not apply", questionsPath, answersPath)
	}
	return readOneLineItems(s)
}

func readOneLineItems(s *sheet.Sheet) ([]SynonymItem, error) {
	const minCells = 3 // a prompt and two choices
	if err := s.Split(minCells); err != nil {
		return nil, err
	}
	width := usualWidth(s.Rows, minCells)
	layout := sheet.Layout{
		Expected: fmt.Sprintf("a prompt and %d choices", width-1),
		// Only real separators tell a further choice from the rest of a phrase.
		IsRow: func(cells []string) bool {
			return len(cells) == width || s.Separator != sheet.Spaces && len(cells) >= minCells
		},
		IsHeader: func(cells []string) bool {
			return len(cells)-len(slices.DeleteFunc(slices.Clone(cells), synonymHeading().MatchString)) >= minCells
		},
	}
	header, err := s.Start(layout)
	if err != nil {
		return nil, err
	}
	if names := header.Cells; names != nil && (!all(names, synonymHeading().MatchString) || !promptHeading().MatchString(names[0]) || slices.ContainsFunc(names[2:], answerHeading().MatchString)) {
		return nil, s.Errorf(header, "the columns must be the prompt, the right choice and the wrong choices, not %.30q", names)
	}
	var items []SynonymItem
	for _, row := range s.Rows {
		if !layout.IsRow(row.Cells) || slices.Contains(row.Cells, "") {
			return nil, s.Unexpected(row, layout.Expected)
		}
		items = append(items, SynonymItem{Prompt: row.Cells[0], Choices: row.Cells[1:]})
	}
	return items, nil
}

// usualWidth is the commonest number of cells in the rows that have enough.
func usualWidth(rows []sheet.Row, minCells int) int {
	width := minCells
	counts := map[int]int{}
	for _, row := range rows {
		n := len(row.Cells)
		counts[n]++
		if n >= minCells && counts[n] >= counts[width] {
			width = n
		}
	}
	return width
}

// readLetteredItems parses rows that begin with a numbered prompt.
func readLetteredItems(s *sheet.Sheet, answersPath string) (items []SynonymItem, err error) {
	var starts []sheet.Row
	byNumber := map[string]int{}
	for _, row := range s.Rows {
		m := labelledWord().FindStringSubmatch(row.Text)
		switch {
		case m == nil && strings.Trim(row.Text, " \t,;|\"") == "":
		case m == nil:
			return nil, s.Unexpected(row, `"1. prompt" or "a. choice"`)
		case m[1] != "":
			if i, seen := byNumber[m[1]]; seen {
				return nil, s.Errorf(row, "item %s was already on line %d: renumber one", m[1], starts[i].Line)
			}
			byNumber[m[1]] = len(items)
			items = append(items, SynonymItem{Prompt: m[3], Answer: -1})
			starts = append(starts, row)
		default:
			item := &items[len(items)-1]
			if letterIndex(m[2]) != len(item.Choices) {
				return nil, s.Errorf(row, "expected choice %c, found %s", 'a'+len(item.Choices), m[2])
			}
			item.Choices = append(item.Choices, m[3])
		}
	}
	if answersPath == "" {
		if answersPath, err = answersBeside(s.Name); err != nil {
			return nil, err
		}
	}
	if err := readAnswers(answersPath, items, byNumber); err != nil {
		return nil, err
	}
	for i, item := range items {
		if len(item.Choices) < 2 {
			return nil, s.Errorf(starts[i], "item %q needs two choices or more", item.Prompt)
		}
		if item.Answer < 0 {
			return nil, s.Errorf(starts[i], "item %q has no answer: add it to %s", item.Prompt, answersPath)
		}
	}
	return items, nil
}

func answersBeside(path string) (string, error) {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	for _, ext := range []string{".ans", ".ANS"} {
		if _, err := os.Stat(stem + ext); err == nil {
			return stem + ext, nil
		}
	}
	return "", fmt.Errorf("%s has lettered choices, so it needs answers: put them in %s.ans, or name their file", path, stem)
}

// answerLine runs from an item's number to the letter of its right choice.
var answerLine = lazy.Regexp(`^\s*"?0*(\d+)\b(?:.*[\s,;|])?"?([A-Za-z])[.)]?"?[\s,;|]*$`)

// readAnswers sets the answers of the items. Lines with no leading number are
// titles: if one was a faulty answer, its item is reported as having none.
func readAnswers(path string, items []SynonymItem, byNumber map[string]int) error {
	s, err := sheet.Open(path)
	if err != nil {
		return err
	}
	for _, row := range s.Rows {
		m := answerLine().FindStringSubmatch(row.Text)
		if m == nil && unicode.IsDigit(rune(row.Text[0])) {
			return s.Unexpected(row, "an item's number and a letter")
		} else if m == nil {
			continue
		}
		i, ok := byNumber[m[1]]
		answer := letterIndex(m[2])
		switch {
		case !ok:
			return s.Errorf(row, "the questions have no item %s: are these their answers?", m[1])
		case items[i].Answer >= 0:
			return s.Errorf(row, "item %s is answered twice: keep one", m[1])
		case answer >= len(items[i].Choices):
			return s.Errorf(row, "item %s has no choice %s: its last is %c", m[1], m[2], 'a'+len(items[i].Choices)-1)
		}
		items[i].Answer = answer
	}
	return nil
}

func letterIndex(letter string) int { return int(strings.ToLower(letter)[0] - 'a') }
