package eval

import (
	"math"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/sheet"
)

// The columns of judgements and runs, under the names that BEIR, MS MARCO, TREC, ir_datasets and PyTerrier give them.
var (
	queryField     = sheet.Field{Names: "queryid qid topicid | query topic"}
	documentField  = sheet.Field{Names: "docid documentid corpusid docno did pid passageid | document doc passage"}
	gradeField     = sheet.Field{Names: "relevance rel grade relevant judgement judgment | label score rating"}
	iterationField = sheet.Field{Names: "iteration iter q0", Optional: true}
)

// ReadTopics reads a TREC relevance file, whose rows are query, iteration,
// document and grade. The iteration may be left out, as in BEIR's files. A
// header, or the keys of JSON Lines, may name the columns in any order. Topics
// come in the order of their first rows.
func ReadTopics(path string) (topics []Topic, err error) {
	s, _, err := readRecords(path, "query, iteration, document and grade",
		[]sheet.Field{queryField, documentField, gradeField, iterationField},
		map[int][]int{3: {0, 1, 2}, 4: {0, 2, 3}})
	if err != nil {
		return nil, err
	}
	places := make(map[string]int)
	for _, row := range s.Rows {
		query, document := row.Cells[0], row.Cells[1]
		grade, ok := sheet.Number(row.Cells[2])
		if !ok || grade != float64(int32(grade)) {
			return nil, s.Errorf(row, "the grade %.60q is not a whole number: correct it, or remove the row", row.Cells[2])
		}
		if _, ok := places[query]; !ok {
			places[query] = len(topics)
			topics = append(topics, Topic{query, make(map[string]int)})
		}
		grades := topics[places[query]].Grades
		if earlier, ok := grades[document]; ok && earlier != int(grade) {
			return nil, s.Errorf(row, "document %s already has the grade %d for query %s: keep one", document, earlier, query)
		}
		grades[document] = int(grade)
	}
	return topics, nil
}

// ReadRun reads a TREC run, whose rows are query, Q0, document, rank, score and
// name; or rows of only query, document, and a score or, as in MS MARCO, a rank.
// A header, or the keys of JSON Lines, may name the columns in any order.
// A rank r is read as the score -r.
func ReadRun(path string) (Run, error) {
	s, header, err := readRecords(path, "query, Q0, document, rank, score and name",
		[]sheet.Field{
			queryField, documentField, {Names: "score | sim similarity | rank"},
			iterationField, {Names: "rank", Optional: true}, {Names: "name run runid runname tag system", Optional: true},
		},
		map[int][]int{3: {0, 1, 2}, 6: {0, 2, 4}})
	if err != nil {
		return nil, err
	}
	run := make(Run)
	seen := make(map[[2]string]bool, len(s.Rows))
	for _, row := range s.Rows {
		query, document := row.Cells[0], row.Cells[1]
		score, ok := sheet.Number(row.Cells[2])
		if !ok {
			return nil, s.Errorf(row, "the score %.60q is not a number: correct it, or remove the row", row.Cells[2])
		}
		if seen[[2]string{query, document}] {
			return nil, s.Errorf(row, "document %s is listed twice for query %s: keep one", document, query)
		}
		seen[[2]string{query, document}] = true
		run[query] = append(run[query], Retrieved{document, score})
	}
	ranked := header.Line > 0 && strings.EqualFold(header.Cells[2], "rank")
	if header.Line == 0 && len(sheet.Cells(s.Rows[0].Text, s.Separator)) == 3 {
		var sure bool
		if ranked, sure = run.holdsRanks(); !sure {
			return nil, s.Errorf(s.Rows[0], "the last column may hold ranks or scores: add a header, such as query, document, rank")
		}
	}
	if ranked {
		for _, retrieved := range run {
			for i := range retrieved {
				retrieved[i].Score *= -1
			}
		}
	}
	return run, nil
}

// holdsRanks tells ranks from scores. Ranks are whole, start at 0 or 1, and
// never tie. Runs list the best first, so they rise where scores fall.
func (run Run) holdsRanks() (ranks, sure bool) {
	var rises, falls, starts bool
	for _, retrieved := range run {
		seen := map[float64]bool{}
		for i, r := range retrieved {
			if r.Score < 0 || r.Score != math.Trunc(r.Score) || seen[r.Score] {
				return false, true
			}
			seen[r.Score] = true
			starts = starts || r.Score <= 1
			rises = rises || i > 0 && r.Score > retrieved[i-1].Score
			falls = falls || i > 0 && r.Score < retrieved[i-1].Score
		}
	}
	return starts && rises, !(starts && rises && falls)
}

// readRecords reads rows that begin with a query, a document and a number. If
// no header names the fields, layouts gives their columns for each allowed width.
func readRecords(path, expected string, fields []sheet.Field, layouts map[int][]int) (s *sheet.Sheet, header sheet.Row, err error) {
	if s, err = sheet.Open(path); err != nil {
		return nil, header, err
	}
	if header, err = s.Select(fields...); err != nil {
		return nil, header, err
	}
	if header.Line == 0 {
		if err := s.Split(3); err != nil {
			return nil, header, err
		}
		isRow := func(cells []string) bool {
			columns := layouts[len(cells)]
			return columns != nil && sheet.IsNumber(cells[columns[2]])
		}
		if _, err := s.Start(sheet.Layout{Expected: expected + ", or a header that names them", IsRow: isRow}); err != nil {
			return nil, header, err
		}
		width := len(s.Rows[0].Cells)
		if i := slices.IndexFunc(s.Rows, func(row sheet.Row) bool { return len(row.Cells) != width }); i >= 0 {
			return nil, header, s.Errorf(s.Rows[i], "expected %d filled cells, as on line %d; a title there must begin with #", width, s.Rows[0].Line)
		}
		s.Arrange(fields, layouts[width], width)
	}
	if i := slices.IndexFunc(s.Rows, func(row sheet.Row) bool { return row.Err == nil && slices.Contains(row.Cells[:2], "") }); i >= 0 {
		return nil, header, s.Errorf(s.Rows[i], "the query or the document is missing: add it, or remove the row")
	}
	s.DropDecimalZeros(0)
	s.DropDecimalZeros(1)
	return s, header, s.Err()
}
