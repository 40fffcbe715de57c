package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

var (
	// labelledWord is a line of a .qst file: "12. prompt" or "c. choice".
	labelledWord = regexp.MustCompile(`^\s*"?(?:0*(\d+)|([A-Za-z]))(?:[.)]"?[\s,;|]*|"?[\t,;|]+)"?([^\t,;|"]*[^\s,;|"])"?[\s,;|]*$`)
	// synonymHeading is the name of a column in the one-line layout.
	synonymHeading = regexp.MustCompile(`(?i)^((prompt|question|word|target|stem|answer|correct|right|wrong|synonym|choice|option|distractor)[ _-]?)+(\d+|[a-e])?$|^[a-e]$`)
	promptHeading  = regexp.MustCompile(`(?i)^(prompt|question|word|target|stem)`)
	answerHeading  = regexp.MustCompile(`(?i)^(answer|correct|right|synonym)\D*$`)
)

// ReadSynonyms reads a synonym test in either layout of the TOEFL items.
//
// In one, a line holds a prompt, the right choice and the wrong ones, and
// answersPath must be empty. In the other (.qst), the line "1. prompt" is
// followed by lines "a. choice", "b. choice" and so on. Each line of its
// answers starts with an item's number and ends with the right letter. If
// answersPath is empty, they are in the .ans file beside the questions.
func ReadSynonyms(questionsPath, answersPath string) ([]SynonymItem, error) {
	lines, err := sheet.Lines(questionsPath)
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(lines); i++ {
		prompt, choice := labelledWord.FindStringSubmatch(lines[i-1].Text), labelledWord.FindStringSubmatch(lines[i].Text)
		if prompt != nil && prompt[1] != "" && choice != nil && choice[2] != "" {
			if slices.ContainsFunc(lines[:i-1], func(l sheet.Line) bool { return labelledWord.MatchString(l.Text) }) {
				return nil, fmt.Errorf("%s:%d: an item above this line lacks its prompt or its choices", questionsPath, lines[i-1].Number)
			}
			return readLetteredItems(questionsPath, answersPath, lines[i-1:])
		}
	}
	if answersPath != "" {
		return nil, fmt.Errorf("%s has no numbered items with lettered choices, so the answers in %s do not apply", questionsPath, answersPath)
	}
	return readOneLineItems(questionsPath)
}

func readOneLineItems(path string) ([]SynonymItem, error) {
	const minCells = 3
	s, err := readTable(path, minCells)
	if err != nil {
		return nil, err
	}
	width := usualWidth(s.rows, minCells)
	// Only real separators tell a further choice from the rest of a phrase.
	fits := func(row tableRow) bool { return len(row.cells) == width || !s.spaced && len(row.cells) >= minCells }
	if err := s.skipTitles(width, fits); err != nil {
		return nil, err
	}
	if err := s.skipSynonymHeader(); err != nil {
		return nil, err
	}
	var items []SynonymItem
	for _, row := range s.rows {
		if !fits(row) || slices.Contains(row.cells, "") {
			return nil, s.errorf(row, "expected a prompt and %d choices, found %q", width-1, row.cells)
		}
		items = append(items, SynonymItem{Prompt: row.cells[0], Choices: row.cells[1:]})
	}
	return items, nil
}

// skipSynonymHeader drops a header, unless it shows that the columns mean something else.
func (s *table) skipSynonymHeader() error {
	header := s.rows[0]
	others := slices.DeleteFunc(slices.Clone(header.cells), synonymHeading.MatchString)
	switch {
	case len(header.cells)-len(others) < 3:
		return nil
	case len(others) > 0 || !promptHeading.MatchString(header.cells[0]) || slices.ContainsFunc(header.cells[2:], answerHeading.MatchString):
		return s.errorf(header, "the columns must be the prompt, the right choice and the wrong choices, not %q", header.cells)
	case len(s.rows) == 1:
		return s.errorf(header, "no item follows the header")
	}
	s.rows = s.rows[1:]
	return nil
}

// usualWidth is the commonest number of cells in the rows that have enough.
func usualWidth(rows []tableRow, minCells int) (width int) {
	counts := map[int]int{}
	for _, row := range rows {
		if n := len(row.cells); n >= minCells {
			if counts[n]++; counts[n] >= counts[width] {
				width = n
			}
		}
	}
	return width
}

func allMatch(pattern *regexp.Regexp, cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !pattern.MatchString(cell) })
}

// readLetteredItems parses lines that begin with a numbered prompt.
func readLetteredItems(path, answersPath string, lines []sheet.Line) ([]SynonymItem, error) {
	var items []SynonymItem
	var starts []int
	byNumber := map[string]int{}
	for _, line := range lines {
		m := labelledWord.FindStringSubmatch(line.Text)
		switch {
		case m == nil && strings.Trim(line.Text, " \t,;|\"") == "":
		case m == nil:
			return nil, fmt.Errorf(`%s:%d: expected "1. prompt" or "a. choice", found %.60q`, path, line.Number, line.Text)
		case m[1] != "":
			if i, seen := byNumber[m[1]]; seen {
				return nil, fmt.Errorf("%s:%d: item %s was already on line %d", path, line.Number, m[1], starts[i])
			}
			byNumber[m[1]] = len(items)
			items, starts = append(items, SynonymItem{Prompt: m[3], Answer: -1}), append(starts, line.Number)
		default:
			item := &items[len(items)-1]
			if letterIndex(m[2]) != len(item.Choices) {
				return nil, fmt.Errorf("%s:%d: expected choice %c, found %s", path, line.Number, 'a'+len(item.Choices), m[2])
			}
			item.Choices = append(item.Choices, m[3])
		}
	}
	if answersPath == "" {
		var err error
		if answersPath, err = answersBeside(path); err != nil {
			return nil, err
		}
	}
	if err := readAnswers(answersPath, items, byNumber); err != nil {
		return nil, err
	}
	for i, item := range items {
		if len(item.Choices) < 2 {
			return nil, fmt.Errorf("%s:%d: item %q needs two choices or more", path, starts[i], item.Prompt)
		}
		if item.Answer < 0 {
			return nil, fmt.Errorf("%s:%d: item %q has no answer in %s", path, starts[i], item.Prompt, answersPath)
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
var answerLine = regexp.MustCompile(`^\s*"?0*(\d+)\b(?:.*[\s,;|])?"?([A-Za-z])[.)]?"?[\s,;|]*$`)

// readAnswers sets the answers of the items. Lines with no leading number are titles.
func readAnswers(path string, items []SynonymItem, byNumber map[string]int) error {
	lines, err := sheet.Lines(path)
	if err != nil {
		return err
	}
	for _, line := range lines {
		m := answerLine.FindStringSubmatch(line.Text)
		if m == nil {
			if startsWithDigit(line.Text) {
				return fmt.Errorf("%s:%d: expected an item's number and a letter, found %.60q", path, line.Number, line.Text)
			}
			continue
		}
		i, ok := byNumber[m[1]]
		switch answer := letterIndex(m[2]); {
		case !ok:
			return fmt.Errorf("%s:%d: the questions have no item %s", path, line.Number, m[1])
		case items[i].Answer >= 0:
			return fmt.Errorf("%s:%d: item %s is answered twice", path, line.Number, m[1])
		case answer >= len(items[i].Choices):
			return fmt.Errorf("%s:%d: item %s has no choice %s", path, line.Number, m[1], m[2])
		default:
			items[i].Answer = answer
		}
	}
	return nil
}

func letterIndex(letter string) int { return int(strings.ToLower(letter)[0] - 'a') }

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }
