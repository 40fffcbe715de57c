package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/internal/sheet"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// A Completion is a sentence with a gap, and words to choose from. The first is right.
type Completion struct {
	expect.Gap
	Choices []string
}

// ReadCompletion reads a table in which a row is a sentence with one gap, the
// right word, and one or more wrong ones. It may have a header.
func ReadCompletion(path string, splitter text.Splitter) ([]Completion, error) {
	const (
		minCells = 3
		expected = "a sentence with ___, the right word, and the wrong words"
	)
	s, err := sheet.Open(path)
	if err != nil {
		return nil, err
	}
	hasGap := func(text string) bool {
		_, err := expect.ParseGap(splitter, text)
		return !errors.Is(err, expect.ErrNoGap)
	}
	s.IsData = hasGap
	if err := s.Split(minCells); err != nil {
		return nil, err
	}
	header, err := s.Start(sheet.Layout{
		Expected: expected,
		IsRow:    func(cells []string) bool { return len(cells) >= minCells && hasGap(cells[0]) },
		IsHeader: func(cells []string) bool { return len(cells) >= minCells && !slices.ContainsFunc(cells, hasGap) },
	})
	if err != nil {
		return nil, err
	}
	items := make([]Completion, len(s.Rows))
	for i, row := range s.Rows {
		if len(row.Cells) < minCells || slices.Contains(row.Cells, "") || header.Cells != nil && len(row.Cells) > len(header.Cells) {
			return nil, s.Unexpected(row, expected)
		}
		gap, err := expect.ParseGap(splitter, row.Cells[0])
		if err != nil {
			return nil, s.Errorf(row, "%v", err)
		}
		for _, choice := range row.Cells[1:] {
			if len(strings.Fields(choice)) > 1 {
				return nil, s.Errorf(row, "the choice %q is not one word: if it belongs to the sentence, put that in quotes or use tabs", choice)
			}
		}
		items[i] = Completion{gap, row.Cells[1:]}
	}
	return items, nil
}

// A CompletionScore says how often a model chooses the right word.
type CompletionScore struct {
	// Accuracy is over all questions. A word that the index lacks loses to any that it has, and a tie is shared.
	Accuracy float64
	Coverage float64 // the share of questions whose choices the index all has
}

// Complete scores a model on multiple-choice sentences.
func Complete(ctx context.Context, m expect.Model, items []Completion, opts job.Options) (total CompletionScore, err error) {
	gaps := make([]expect.Gap, len(items))
	for i, item := range items {
		gaps[i] = item.Gap
	}
	anyKnown := false
	err = expect.Each(ctx, m, gaps, opts,
		func(m expect.Model, i int) ([]expect.Explained, error) {
			return expect.Rank(ctx, m, gaps[i], items[i].Choices, 0)
		},
		func(i int, ranked []expect.Explained) error {
			share := 1 / float64(len(items))
			best := ranked[:1]
			for len(best) < len(ranked) && ranked[len(best)].Score == best[0].Score {
				best = ranked[:len(best)+1]
			}
			if slices.ContainsFunc(best, func(f expect.Explained) bool { return f.Word == items[i].Choices[0] }) {
				total.Accuracy += share / float64(len(best))
			}
			if !ranked[len(ranked)-1].Unknown {
				total.Coverage += share
			}
			anyKnown = anyKnown || !ranked[0].Unknown
			return nil
		})
	if err == nil && !anyKnown {
		err = fmt.Errorf("%w: the index has none of the choices", ErrNoKnownWords)
	}
	return total, err
}
