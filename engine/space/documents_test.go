package space_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
)

func TestTooManyDocumentsArePooled(t *testing.T) {
	const pool = 3
	s := space.LSA(true)
	s.Dims, s.Core, s.MinCount = 16, 64, 1
	random := rand.New(rand.NewPCG(1, 2))
	var apart, joined strings.Builder
	for d := range 8*s.Core*pool - 1 {
		line := fmt.Sprintf("w%d w%d w%d only%d ", random.IntN(5), random.IntN(50), random.IntN(50), d)
		apart.WriteString(line + "\n")
		if joined.WriteString(line); d%pool == pool-1 {
			joined.WriteByte('\n')
		}
	}
	_, got := buildFrom(t, corpusOf(t, apart.String()), s, job.Options{}).rows(t)
	words, want := buildFrom(t, corpusOf(t, joined.String()), s, job.Options{}).rows(t)
	for _, word := range words {
		if !slices.Equal(got[word], want[word]) || !slices.ContainsFunc(got[word], func(x float32) bool { return x != 0 }) {
			t.Fatalf("%s has %v, and %v from joined lines", word, got[word], want[word])
		}
	}
}

func TestABasisPastTheBudgetIsRefused(t *testing.T) {
	corpus := corpusOf(t, strings.Repeat("a b\n", 100_000))
	_, err := space.Build(t.Context(), filepath.Join(t.TempDir(), "x"), corpus, space.LSA(true), job.Options{Memory: 512 << 20})
	if err == nil || !strings.Contains(err.Error(), "100000 contexts needs a budget of 855 MiB") {
		t.Errorf("got %v", err)
	}
}
