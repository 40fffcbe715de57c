package eval

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/embedding"
	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/index/job"
)

// Sentences returns Spearman's rank correlation between the ratings of pairs of texts and the
// cosines of their vectors. Every text has a vector, so every pair counts, covered or not.
// A pair is covered if the space knows a word of each text.
func Sentences(ctx context.Context, e *embedding.Embedder, pairs []RatedPair, opts job.Options) (SimilarityScore, error) {
	const batch = 4096 // pairs, so that memory does not grow with the test

	score := SimilarityScore{Pairs: len(pairs)}
	dims := e.Dims()
	vectors := make([]float32, 2*min(batch, len(pairs))*dims)
	var cosines, ratings []float64
	for pairs := range slices.Chunk(pairs, batch) {
		var texts []string
		for _, pair := range pairs {
			if !isFinite(pair.Rating) {
				return SimilarityScore{}, fmt.Errorf("the rating of %.60q and %.60q is not a number", pair.A, pair.B)
			}
			texts = append(texts, pair.A, pair.B)
			ratings = append(ratings, pair.Rating)
		}
		known := make([]int32, len(texts))
		if err := e.Embed(ctx, vectors[:len(texts)*dims], known, texts, opts); err != nil {
			return SimilarityScore{}, err
		}
		for i := 0; i < len(texts); i += 2 {
			both := vectors[i*dims:][:2*dims]
			cosines = append(cosines, float64(asm.Dot(both[:dims], both[dims:])))
			if known[i] > 0 && known[i+1] > 0 {
				score.Covered++
			}
		}
	}
	return score.correlate(cosines, ratings)
}

// The columns of rated sentences, under the names that GLUE, MTEB and SICK give them.
var sentenceFields = []sheet.Field{
	{Names: "sentence1 sentencea text1 texta sent1 s1"},
	{Names: "sentence2 sentenceb text2 textb sent2 s2"},
	{Names: "score rating similarity similarityscore relatedness relatednessscore | label"},
}

// sentenceLayouts are the columns of those fields in files with no header: SemEval's, the same with
// the rating last, and the STS Benchmark's, whose rows may end with credits.
var sentenceLayouts = [][]int{{1, 2, 0}, {0, 1, 2}, {5, 6, 4}}

// ReadSentences reads pairs of texts with their ratings. A header, or the keys of JSON Lines, may name the
// columns, as sentence1, sentence2 and score. Otherwise the rating stands just before or after the two texts.
func ReadSentences(path string) ([]RatedPair, error) {
	s, err := sheet.Open(path)
	if err != nil {
		return nil, err
	}
	s.IsData = regexp.MustCompile(`^\s*-?\d[\d.]*[\t,;]|[\t,;]\s*-?\d[\d.]*\s*$`).MatchString
	header, err := s.Select(sentenceFields...)
	if err == nil && header.Line == 0 {
		err = arrangeSentences(s)
	}
	if err == nil {
		err = s.Err()
	}
	if err != nil {
		return nil, err
	}
	pairs := make([]RatedPair, len(s.Rows))
	for i, row := range s.Rows {
		rating, ok := sheet.Number(row.Cells[2])
		if !ok {
			return nil, s.Errorf(row, "the rating %.60q is not a number: correct it, or remove the row", row.Cells[2])
		}
		if row.Cells[0] == "" || row.Cells[1] == "" {
			return nil, s.Errorf(row, "a text is missing: add it, or remove the row")
		}
		pairs[i] = RatedPair{row.Cells[0], row.Cells[1], rating}
	}
	return pairs, nil
}

// arrangeSentences finds the fields in a table with no header.
func arrangeSentences(s *sheet.Sheet) error {
	const expected = "a rating and two texts, with tabs between them, or a header such as sentence1, sentence2, score"
	first := s.Rows[0]
	s.Cut(s.Guess(len(sentenceFields)))
	if s.Separator == sheet.Spaces || len(s.Rows) == 0 {
		return s.Unexpected(first, expected)
	}
	for i, row := range s.Rows {
		if s.Separator == '\t' && len(row.Cells) < strings.Count(strings.TrimSpace(row.Text), "\t")+1 {
			s.Rows[i].Cells = strings.Split(row.Text, "\t") // one text opens a quotation, and the other closes one
		}
	}
	cells := s.Rows[0].Cells
	for _, columns := range sentenceLayouts {
		width := slices.Max(columns) + 1
		credited := width > len(sentenceFields)
		if len(cells) < width || len(cells) > width && !credited || !sheet.IsNumber(cells[columns[2]]) {
			continue
		}
		if credited {
			width += 2
		}
		s.Arrange(sentenceFields, columns, width)
		return nil
	}
	return s.Unexpected(s.Rows[0], expected)
}
