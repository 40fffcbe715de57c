package eval

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// ReadTopics reads a TREC relevance file, whose rows are query, iteration,
// document and grade. The iteration may be left out, as in BEIR's files. Topics
// come in the order of their first rows.
func ReadTopics(path string) (topics []Topic, err error) {
	s, err := readRecords(path, "query, iteration, document and grade", map[int]int{3: 2, 4: 3})
	if err != nil {
		return nil, err
	}
	places := make(map[string]int)
	for _, row := range s.rows {
		query, document, cell := row.cells[0], row.cells[len(row.cells)-2], row.cells[len(row.cells)-1]
		grade, ok := finite(cell)
		if !ok || grade != float64(int32(grade)) {
			return nil, s.errorf(row, "the grade %q is not a whole number", cell)
		}
		if _, ok := places[query]; !ok {
			places[query], topics = len(topics), append(topics, Topic{query, make(map[string]int)})
		}
		grades := topics[places[query]].Grades
		if earlier, ok := grades[document]; ok && earlier != int(grade) {
			return nil, s.errorf(row, "document %s already has the grade %d for query %s", document, earlier, query)
		}
		grades[document] = int(grade)
	}
	return topics, nil
}

// ReadRun reads a TREC run, whose rows are query, Q0, document, rank, score and
// name, or rows of only query, document and score.
func ReadRun(path string) (Run, error) {
	s, err := readRecords(path, "query, Q0, document, rank, score and name", map[int]int{3: 2, 6: 4})
	if err != nil {
		return nil, err
	}
	run, seen := make(Run), make(map[[2]string]bool, len(s.rows))
	for _, row := range s.rows {
		query, document, cell := row.cells[0], row.cells[1], row.cells[2]
		if len(row.cells) == 6 {
			document, cell = row.cells[2], row.cells[4]
		}
		score, ok := finite(cell)
		if !ok {
			return nil, s.errorf(row, "the score %q is not a number", cell)
		} else if seen[[2]string{query, document}] {
			return nil, s.errorf(row, "document %s is listed twice for query %s", document, query)
		}
		seen[[2]string{query, document}] = true
		run[query] = append(run[query], Retrieved{document, score})
	}
	return run, nil
}

// readRecords reads a table whose rows all have one width. numberAt gives, for
// each allowed width, the cell that holds a number; titles and a header have none there.
func readRecords(path, columns string, numberAt map[int]int) (*table, error) {
	s, err := readTable(path, 3)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(s.rows, func(row tableRow) bool {
		at, ok := numberAt[len(row.cells)]
		if ok {
			_, ok = finite(row.cells[at])
		}
		return ok
	})
	if first < 0 {
		return nil, s.errorf(s.rows[0], "expected rows of %s", columns)
	}
	// A faulty first row is not a title.
	for first > 0 && len(s.rows[first-1].cells) > 1 && s.rows[first-1].cells[0] == s.rows[first].cells[0] {
		if first--; numberAt[len(s.rows[first].cells)] == 0 {
			return nil, s.errorf(s.rows[first], "expected %s", columns)
		}
	}
	s.rows = s.rows[first:]
	for _, row := range s.rows {
		if width := len(s.rows[0].cells); len(row.cells) != width || slices.Contains(row.cells, "") {
			return nil, s.errorf(row, "expected %d filled cells, as on line %d; a title there must begin with #", width, s.rows[0].line)
		}
	}
	return s, nil
}

// finite parses a number, which may have a decimal comma.
func finite(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}
