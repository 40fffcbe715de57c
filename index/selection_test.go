package index

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
)

func TestSelect(t *testing.T) {
	for _, segmentTokens := range []int{0, 3} {
		d := newDesk(t)
		d.segmentTokens = segmentTokens
		d.format.KeepFields = "year,tags"
		d.write("x", Rebuild, d.file("a.jsonl", `{"id":"7","year":1990.0,"tags":["News","a|b"],"title":"On Tea","text":"one two three four"}
{"id":"07","year":"2001-05-06T10:00","tags":"blog*","text":""}
{"id":"x","year":"unknown","title":"On Ale","text":"five"}
{"id":"y","year":950,"text":"six"}
`), d.file("b.txt", "seven\n\neight\n"))
		ix := d.open("x")
		for where, want := range map[string]string{
			"year=1990":             "[0]",
			"YEAR >= 1990":          "[0 1]",
			"year<1990":             "[3]",
			"year<=2001-05-06":      "[0 1]",
			"year>1000;year<=2001":  "[0 1]",
			"year!=1990":            "[1 2 3 4 5 6]",
			"year=":                 "[4 5 6]",
			"year=*":                "[0 1 2 3]",
			"tags=news | blog":      "[0]",
			"tags=news|blog*":       "[0 1]",
			`tags=a\|b`:             "[0]",
			`tags=blog\*`:           "[1]",
			`tags=\`:                "[]",
			"id=7":                  "[0]",
			"title=on *;title!=*ea": "[2]",
			"source=*.txt":          "[4 5 6]",
			"file!=b.txt":           "[0 1 2 3]",
		} {
			s, err := ix.Select(t.Context(), strings.Split(where, ";"))
			must(t, err)
			if got := fmt.Sprint(s.Documents.ToArray()); got != want || s.Len()+s.Rest().Len() != 7 {
				t.Errorf("%s: got %s, want %s", where, got, want)
			}
		}
		for _, where := range []string{"", "year", "=1", "genre=news", "id=" + strings.Repeat("a*|", maxGlobs+1)} {
			if _, err := ix.Select(t.Context(), []string{where}); !errors.Is(err, ErrFilter) {
				t.Errorf("%q: %v", where, err)
			}
		}
	}
}

// Subsampling goes by a token's place, so a space of a part needs those that its text alone would give.
func TestChunksOfAPartKnowTheirPlaces(t *testing.T) {
	d := newDesk(t)
	d.write("x", Rebuild, d.file("a.txt", "left out\n"), d.file("b.txt", strings.Repeat("a b c\n", 40_000)))
	part, err := d.open("x").Select(t.Context(), []string{"file=b.txt"})
	must(t, err)
	corpus, err := part.Corpus(t.Context(), job.Options{})
	must(t, err)
	defer corpus.Close()
	chunks := corpus.Parts[0].Chunks
	last := chunks[len(chunks)-1]
	if end := last.Before + uint64(last.Len-last.boundaries); len(chunks) < 2 || end != corpus.Tokens {
		t.Errorf("the last of %d chunks ends at token %d of %d", len(chunks), end, corpus.Tokens)
	}
}
