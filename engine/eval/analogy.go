package eval

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

// An AnalogyQuestion says that Words[0] is to Words[1] as Words[2] is to Words[3].
type AnalogyQuestion struct {
	Section string // empty in a file without sections
	Words   [4]string
}

// A Solver completes analogies. Its rows are in order of falling frequency.
type Solver interface {
	// Row finds a word, normalised as the solver's corpus was.
	Row(word string) (row int, known bool, err error)
	// Solve returns, for each question's rows a, b and c, the row nearest to
	// b - a + c among the first limit, those three excluded, or -1 if there is
	// none. The limit is positive, and may be more than the number of rows.
	Solve(ctx context.Context, questions [][3]int, limit int) (answers []int, err error)
}

// An AnalogyTally is the score on a group of questions.
type AnalogyTally struct {
	Section   string
	Questions int
	Covered   int // questions whose four words are within the limit
	Correct   int
	Coverage  float64 // Covered / Questions
	Accuracy  float64 // Correct / Covered; 0 if none is covered
}

// An AnalogyScore is the result of [Analogy].
type AnalogyScore struct {
	Total    AnalogyTally
	Sections []AnalogyTally // in order of first appearance
}

// Analogy asks the questions whose four words are among the solver's first
// limit rows, and looks for answers among the same rows. A limit of 0 is no limit.
func Analogy(ctx context.Context, solver Solver, questions []AnalogyQuestion, limit int) (AnalogyScore, error) {
	if limit < 0 {
		return AnalogyScore{}, fmt.Errorf("the limit on words is %d, but cannot be negative", limit)
	}
	within := fmt.Sprintf("among the %d commonest", limit)
	if limit == 0 {
		limit = math.MaxInt
		within = "known"
	}
	var asked [][3]int
	wanted := slices.Repeat([]int{-1}, len(questions)) // -1 if not asked
	for i, question := range questions {
		rows, covered, err := question.rows(solver, limit)
		if err != nil {
			return AnalogyScore{}, err
		}
		if covered {
			asked = append(asked, [3]int(rows[:3]))
			wanted[i] = rows[3]
		}
	}
	if len(asked) == 0 {
		return AnalogyScore{}, fmt.Errorf("%w: none of the %d questions has all four words %s", ErrNoKnownWords, len(questions), within)
	}
	answers, err := solver.Solve(ctx, asked, limit)
	if err != nil {
		return AnalogyScore{}, err
	}
	if len(answers) != len(asked) {
		return AnalogyScore{}, fmt.Errorf("the solver gave %d answers to %d questions", len(answers), len(asked))
	}

	var score AnalogyScore
	sections := map[string]int{}
	for i, question := range questions {
		section, seen := sections[question.Section]
		if !seen {
			section = len(score.Sections)
			sections[question.Section] = section
			score.Sections = append(score.Sections, AnalogyTally{Section: question.Section})
		}
		covered := wanted[i] >= 0
		correct := covered && answers[0] == wanted[i]
		if covered {
			answers = answers[1:]
		}
		score.Total.add(covered, correct)
		score.Sections[section].add(covered, correct)
	}
	return score, nil
}

func (q AnalogyQuestion) rows(solver Solver, limit int) (rows [4]int, covered bool, err error) {
	for i, word := range q.Words {
		if rows[i], covered, err = solver.Row(word); err != nil || !covered || rows[i] >= limit {
			return rows, false, err
		}
	}
	return rows, true, nil
}

func (t *AnalogyTally) add(covered, correct bool) {
	t.Questions++
	if covered {
		t.Covered++
	}
	if correct {
		t.Correct++
	}
	t.Coverage = share(t.Covered, t.Questions)
	t.Accuracy = share(t.Correct, t.Covered)
}

var analogyFields = []sheet.Field{
	{Names: "a word1 worda"}, {Names: "b word2 wordb"}, {Names: "c word3 wordc"}, {Names: "d word4 wordd answer expected target"},
}

// ReadAnalogies reads questions of four words a line, as Mikolov and others
// published them. A line ": name" opens a section. A header may name the columns.
func ReadAnalogies(path string) ([]AnalogyQuestion, error) {
	s, err := sheet.OpenTable(path, 4)
	if err != nil {
		return nil, err
	}
	const expected = "four words"
	header, err := s.Start(sheet.Layout{
		Expected: expected,
		IsRow: func(cells []string) bool {
			return len(cells) == 4 || len(cells) > 4 && s.Separator != sheet.Spaces || opensSection(cells)
		},
		IsHeader: func(cells []string) bool { return sheet.Columns(analogyFields, cells) != nil },
	})
	if err != nil {
		return nil, err
	}
	if header.Cells != nil {
		s.Arrange(analogyFields, sheet.Columns(analogyFields, header.Cells), len(header.Cells))
	}
	var questions []AnalogyQuestion
	var section string
	for i, row := range s.Rows {
		written := sheet.Cells(row.Text, s.Separator)
		switch {
		case opensSection(written) && i == 1 && len(questions) == 1 && s.Separator == sheet.Spaces:
			return nil, s.Errorf(s.Rows[0], "this may be a title or a question: begin it with #, or put it in a section")
		case opensSection(written):
			section = strings.TrimSpace(strings.Join(written, " ")[1:])
		case len(row.Cells) != 4 || slices.Contains(row.Cells, "") || row.Err != nil:
			return nil, s.Unexpected(row, expected)
		default:
			questions = append(questions, AnalogyQuestion{section, [4]string(row.Cells)})
		}
	}
	if len(questions) == 0 {
		return nil, fmt.Errorf("%s: no line has a question of four words", path)
	}
	return questions, nil
}

// opensSection lets a question begin with a word such as ":)".
func opensSection(cells []string) bool {
	return cells[0] == ":" || strings.HasPrefix(cells[0], ":") && len(cells) != 4
}
