package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/engine/tagger"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

const village = "../../testdata/village.txt"

func TestRunPrintsEveryRow(t *testing.T) {
	test := filepath.Join(t.TempDir(), "test.txt")
	// The first item is right, and the second is a guess among four.
	if err := os.WriteFile(test, []byte("violin violin bread market zebra\nzebra tea milk cake pie\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	e := experiment{seeds: 2, progress: io.Discard, opts: job.Options{TempDir: t.TempDir()}}
	if err := e.run(context.Background(), village, test, &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| None | 62.5 ± 0.0 (64.5) |", "| PoS+WS | 62.5 ± 0.0 (66.0) |", "| average | 62.5 (63.0) | 62.5 (65.4) |", "| normalised | 62.5 (65) | 0 of 2 |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestTheCorpusMayQuoteChinese(t *testing.T) {
	path := filepath.Join(t.TempDir(), "corpus.txt")
	if err := os.WriteFile(path, []byte("It means 我们今天在北京大学学习中文和历史.\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	corpus, err := readCorpus(t.Context(), path, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	corpus.Close()
}

func TestShortcutsChangeNoResult(t *testing.T) {
	ctx := context.Background()
	corpus, err := readCorpus(ctx, village, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer corpus.Close()
	e := experiment{seeds: 1, progress: io.Discard, opts: job.Options{TempDir: t.TempDir()}, items: []eval.SynonymItem{
		{Prompt: "Violins", Choices: []string{"cello", "morning"}}, {Prompt: "children", Choices: []string{"baker", "evening", "drinks"}},
	}}
	for _, a := range analyses() {
		got, err := e.runAnalysis(ctx, corpus, a)
		if err != nil {
			t.Fatal(err)
		}
		s := space.RI2001()
		s.VaryLabels, s.NonZeros, s.Forms = true, nonZeros, a.forms
		s.Forms.Tagger = tagger.English{}
		if want, err := e.score(ctx, corpus, s); err != nil || !reflect.DeepEqual(got.cells[1][0], want) {
			t.Errorf("%s: got %v, but a whole build gives %v, %v", a.name, got.cells[1][0], want, err)
		}
	}
}

func TestShortDocuments(t *testing.T) {
	cut, err := shortDocuments(context.Background(), indextest.Corpus(t, "a, b. c d e\nf g\n", text.Format{}, 0), 2, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer cut.Close()
	if got, want := indextest.Text(t, cut), "a , b .\nc d\ne\nf g\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDifferenceIsPairedByItem(t *testing.T) {
	a := []result{{percents: []float64{100, 100, 0, 100}}, {percents: []float64{100, 100, 0, 100}}}
	b := []result{{percents: []float64{100, 0, 0, 100}}}
	if got, want := difference(a, b), "+25.0 ± 25.0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
