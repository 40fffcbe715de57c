package space_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/lexspace/lexspace/index/job"
)

func shrunk(t *testing.T, s *space.Space, how space.Shrinking, opts job.Options) saved {
	return saveWith(t, func(path string) (space.Info, error) { return s.Shrink(t.Context(), path, how, opts) })
}

// checkRounded makes sure that the first rows of a space are those of another, and that the rest are within half a step of them.
func checkRounded(t *testing.T, rounded, whole *space.Space, first int) {
	t.Helper()
	got, want := make([]float32, whole.Dims()), make([]float32, whole.Dims())
	for row := range rounded.Len() {
		word, count, _ := rounded.Word(row)
		oldWord, oldCount, _ := whole.Word(row)
		if rounded.RowVector(got, row) != nil || whole.RowVector(want, row) != nil || word != oldWord || count != oldCount {
			t.Fatalf("row %d is %s, seen %d times, and was %s, seen %d times", row, word, count, oldWord, oldCount)
		}
		length := vec.Length(want)
		if row < first || length == 0 {
			if !slices.Equal(got, want) {
				t.Fatalf("row %d has changed", row)
			}
			continue
		}
		step := float64(max(slices.Max(want), -slices.Min(want))) / 127
		sine := step / 2 * math.Sqrt(float64(len(want))) / length
		if cosine := cosineOf(got, want); math.Abs(vec.Length(got)/length-1) > 1e-5 || !(cosine >= 1-sine*sine-1e-6) {
			t.Fatalf("row %d has the length %g for %g, and a cosine of %f with what it was", row, vec.Length(got), length, cosine)
		}
	}
}

func TestShrunkRowsAreRoundedAndSearchedExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	for _, dims := range []int{1, 7, 300} {
		table := clusteredTable(rng, 330, dims, 0.05)
		roughen(rng, table)
		whole := importTable(t, table)
		small := shrunk(t, whole, space.Shrinking{MaxWords: 320}, job.Options{})
		checkRounded(t, small.Space, whole, 0)
		if info := small.Info(); info.Rows != 320 || info.Bytes > int64(320*(dims+55)+1500) || info.Shrunk.From != whole.ID() {
			t.Errorf("%d dimensions: %+v", dims, info)
		}
		asmtest.EachISA(t, func(t *testing.T) {
			small.sameFile(t, shrunk(t, whole, space.Shrinking{MaxWords: 320}, job.Options{Threads: 3, Memory: 1}), "under a small budget")
			for range 5 {
				checkRandomQuery(t, rng, small.Space)
			}
		})
	}
}

func TestABuildRoundsItsRareRows(t *testing.T) {
	corpus, settings := corpusOf(t, zipf.Text(30_000, 1)), small()
	settings.FloatRows = 0
	whole := buildFrom(t, corpus, settings, job.Options{})
	settings.FloatRows = 100
	mixed := buildFrom(t, corpus, settings, job.Options{})
	checkRounded(t, mixed.Space, whole.Space, 100)
	if saved := whole.Info().Bytes - mixed.Info().Bytes; saved < int64(4*whole.Dims()*(whole.Len()-100)) {
		t.Errorf("%d rows save %d bytes", whole.Len(), saved)
	}
	checkRandomQuery(t, rand.New(rand.NewPCG(7, 0)), mixed.Space)
}

func TestShrunkSpacesGuessUnlessToldNotTo(t *testing.T) {
	village := string(succeed(os.ReadFile("../../testdata/village.txt")))
	spaces := map[string]*space.Space{"new": buildFrom(t, corpusOf(t, village+strings.ReplaceAll(village, "violin", "violins")), small(), job.Options{}).Space}
	for _, name := range []string{"v1-linear", "v1-reflected"} {
		spaces[name] = openUntilCleanup(t, "../../testdata/golden/village-"+name+".space")
	}
	for name, whole := range spaces {
		bare := shrunk(t, whole, space.Shrinking{NoGuess: true}, job.Options{})
		checkRounded(t, bare.Space, whole, 0)
		for _, guess := range []space.Guess{{Spelling: true}, {Examples: []string{"she plays the violinist in the hall"}}} {
			got, want := make([]float32, whole.Dims()), make([]float32, whole.Dims())
			if _, err := bare.Locate(got, "violinist", guess); err == nil || !strings.Contains(err.Error(), "NoGuess") {
				t.Errorf("%s, with no model: %v", name, err)
			}
			if name != "new" && guess.Spelling { // they share no n-grams with it
				continue
			}
			succeed(whole.Locate(want, "violinist", guess))
			how := space.Shrinking{}
			if name != "v1-linear" && !guess.Spelling {
				how.MaxWords = 5 // fewer than its contexts
			}
			if _, err := shrunk(t, whole, how, job.Options{}).Locate(got, "violinist", guess); err != nil || cosineOf(got, want) < 0.9999 {
				t.Errorf("%s, %+v: the cosine with the whole space's guess is %f (%v)", name, guess, cosineOf(got, want), err)
			}
		}
		if err := bare.CanBuildLike(whole.Rules()); err == nil || !strings.Contains(err.Error(), "is shrunk") {
			t.Errorf("%s: a build like it gives %v", name, err)
		}
	}
}
