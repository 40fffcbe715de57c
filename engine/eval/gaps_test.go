package eval

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// fixedModel gives every gap the same scores, by lexicon id.
type fixedModel struct {
	ix     *index.Index
	scores []float32
}

func (m fixedModel) Index() *index.Index { return m.ix }

func (m fixedModel) Expect(context.Context, expect.Gap) (expect.Vector, error) {
	return expect.Vector{Dense: m.scores}, nil
}

// newFixedModel scores the comma 9, a 4, b and c 2, and d 1.
func newFixedModel(t *testing.T) fixedModel {
	return fixedModel{indextest.Open(t, ", , a b c d", text.Format{}, 0), []float32{0, 9, 4, 2, 2, 1}}
}

func TestGapsShareTiesAndLeaveOutPunctuation(t *testing.T) {
	got, _, err := Gaps(t.Context(), newFixedModel(t), HeldOut{Words: []Cloze{{Answer: 2}, {Answer: 4}}}, job.Options{})
	want := GapScore{Gaps: 2, Top1: 0.5, Top10: 1, MeanReciprocalRank: (1 + (1.0/2+1.0/3)/2) / 2, Perplexity: math.Sqrt(9.0 / 4 * 9 / 2)}
	if err != nil || fmt.Sprintf("%.6v", got) != fmt.Sprintf("%.6v", want) {
		t.Errorf("got %+v, want %+v: %v", got, want, err)
	}
}

func TestDrawGapsFromWholeSentences(t *testing.T) {
	var corpus strings.Builder
	for i := range 300 {
		fmt.Fprintf(&corpus, "we met mr . smith . smith met w%03d and we\n", i)
	}
	ix := indextest.Open(t, corpus.String(), text.Format{}, 0)
	const sentence = "we met mr . smith and w299 and xyzzy ."
	held, err := DrawGaps(t.Context(), ix, strings.NewReader("We met. "+sentence+" We met."), GapOptions{})
	if err != nil || len(held.Words) != 7 || held.Coverage != 7.0/8 || len(held.Content) != 1 || held.Content[0].Word != "w299" {
		t.Fatalf("got %+v: %v", held, err)
	}
	for _, c := range held.Words {
		if got := strings.Replace(c.String(), "___", c.Word, 1); got != sentence {
			t.Errorf("a gap is from %q", got)
		}
	}
	late := 0
	for seed := range uint64(200) {
		held, _ := DrawGaps(t.Context(), ix, strings.NewReader(sentence+"\nand "+sentence), GapOptions{Gaps: 1, Seed: seed})
		if len(held.Content[0].Left) == 7 {
			late++
		}
	}
	if late < 70 || late > 130 {
		t.Errorf("the second of two gaps was drawn %d times in 200", late)
	}
	if _, err := DrawGaps(t.Context(), ix, strings.NewReader("we met ."), GapOptions{Name: "x.txt"}); err == nil || !strings.Contains(err.Error(), "x.txt has no sentence") {
		t.Errorf("got %v", err)
	}
}

func TestCompletion(t *testing.T) {
	m := newFixedModel(t)
	read := func(table string) ([]Completion, error) {
		path := filepath.Join(t.TempDir(), "questions")
		if err := os.WriteFile(path, []byte(table), 0o666); err != nil {
			t.Fatal(err)
		}
		return ReadCompletion(path, m.ix)
	}
	for _, table := range []string{ // right, tied, wrong, and lost for being unknown
		"so, ___ it is\tA\tb\n\"x\" ___\tb\tc\n___ y\td\tb\n___\txyzzy\td\n",
		"sentence,answer,wrong\r\n\"so, ___ it is\",A,b\r\nx ___,b,c\r\n___ y,d,b\r\n___,xyzzy,d\r\n",
	} {
		items, err := read(table)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Complete(t.Context(), m, items, job.Options{})
		if want := (CompletionScore{Accuracy: 1.5 / 4, Coverage: 3.0 / 4}); got != want || err != nil {
			t.Errorf("%q: got %+v, want %+v: %v", table, got, want, err)
		}
	}
	for table, want := range map[string]string{
		"___ x\ta\tb\nno gap\ta\tb\n":       ":2: no gap",
		"___ x\ta\tb\n___ y\ta\n":           ":2:",
		"___ x,a,b\n___ y, and so on,a,b\n": "is not one word",
		"___ x\ta\tb\n___ and ___\ta\tb\n":  ":2: more than one gap",
	} {
		if _, err := read(table); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", table, err, want)
		}
	}
}
