package space_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

// corpusOf reads text as a corpus, open until the test ends.
func corpusOf(t indextest.T, corpus string) *index.Corpus {
	t.Helper()
	return indextest.Corpus(t, corpus, text.Format{}, 0)
}

// cutCorpora returns text as an index of several segments, and as a reading that is partly on disk.
func cutCorpora(t *testing.T, corpus string) map[string]*index.Corpus {
	t.Helper()
	parted, spilled := indextest.Corpus(t, corpus, text.Format{}, 20_000), indextest.Read(t, indextest.Input(corpus, text.Format{}, 10_000), 512<<10)
	if chunks := spilled.Parts[0].Chunks; len(parted.Parts) < 2 || chunks[0].Spilled() || !chunks[len(chunks)-1].Spilled() {
		t.Fatal("the corpora are not cut as the test needs")
	}
	return map[string]*index.Corpus{"segments": parted, "spilled": spilled}
}

// A saved space is open until its test ends.
type saved struct {
	*space.Space
	path string
}

// saveWith calls write with a new path, and opens the space there.
func saveWith(t indextest.T, write func(path string) (space.Info, error)) saved {
	t.Helper()
	path := filepath.Join(indextest.Dir(t), "test.space")
	if _, err := write(path); err != nil {
		t.Fatal(err)
	}
	s, err := space.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return saved{s, path}
}

func buildFrom(t indextest.T, c *index.Corpus, s space.Settings, opts job.Options) saved {
	t.Helper()
	return saveWith(t, func(path string) (space.Info, error) { return space.Build(context.Background(), path, c, s, opts) })
}

// rows returns the space's words in order, and their vectors.
func (s saved) rows(t indextest.T) (words []string, vectors map[string][]float32) {
	vectors = map[string][]float32{}
	for row := range s.Len() {
		word, _, err := s.Word(row)
		words, vectors[word] = append(words, word), make([]float32, s.Dims())
		if err != nil || s.RowVector(vectors[word], row) != nil {
			t.Fatal("row", row, "cannot be read")
		}
	}
	return words, vectors
}

func (s saved) sameFile(t *testing.T, other saved, what string) {
	t.Helper()
	a, errA := os.ReadFile(s.path)
	b, errB := os.ReadFile(other.path)
	if errA != nil || errB != nil || !bytes.Equal(a, b) {
		t.Errorf("%s: the files differ (%v, %v)", what, errA, errB)
	}
}

// naiveRows is the paper's procedure: for every token, add its neighbours' labels.
func naiveRows(documents [][]string, s space.Settings) (words []string, rows map[string][]float64) {
	counts := map[string]uint64{}
	var kept [][]string
	for _, document := range documents {
		document = slices.DeleteFunc(slices.Clone(document), func(token string) bool { return token == "," })
		for _, word := range document {
			counts[word]++
		}
		if len(document) > 0 {
			kept = append(kept, document)
		}
	}
	for word, n := range counts {
		if n >= s.MinCount {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	slices.SortStableFunc(words, func(a, b string) int { return int(counts[b]) - int(counts[a]) })
	if s.MaxWords > 0 {
		words = words[:min(len(words), s.MaxWords)]
	}
	rows = map[string][]float64{}
	for _, word := range words {
		rows[word] = make([]float64, s.Dims)
	}
	add := func(row []float64, name string, weight float64, turns int) {
		plus, minus := space.Label(name, s)
		for i, position := range append(plus, minus...) {
			row[(int(position)+turns)%s.Dims] += math.Copysign(weight, float64(len(plus)-i)-0.5)
		}
	}
	for number, document := range kept {
		for at, word := range document {
			if rows[word] != nil && s.ByDocument {
				add(rows[word], fmt.Sprint(number), 1, 0)
			}
			for side, weights := range [][]float64{s.Left, s.Right} {
				for d, weight := range weights {
					other := at + (2*side-1)*(d+1)
					if rows[word] == nil || other < 0 || other >= len(document) || rows[document[other]] == nil {
						continue
					}
					if n := counts[document[other]]; n >= s.MinContext && (s.MaxContext == 0 || n <= s.MaxContext) {
						add(rows[word], document[other], weight, map[space.Order]int{space.ByDirection: side, space.ByPosition: 2*d + side}[s.Order])
					}
				}
			}
		}
	}
	return words, rows
}

func TestRowsEqualTheNaiveReference(t *testing.T) {
	space.SplitRowsFrom(t, 3)
	rapid.Check(t, func(t *rapid.T) {
		token := rapid.SampledFrom(strings.Fields("a a a a b b c d e f g h , , é long-word"))
		documents := rapid.SliceOfN(rapid.SliceOfN(token, 0, 30), 1, 8).Draw(t, "documents")
		var corpus strings.Builder
		for i, document := range documents {
			fmt.Fprintln(&corpus, strings.Join(document, " "))
			documents[i] = strings.Fields(strings.ReplaceAll(strings.Join(document, " "), "-", " , "))
		}
		s := space.RI2001()
		weights := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.1, 0.25, 1, 3}), 0, 5)
		s.Left, s.Right = weights.Draw(t, "left"), append(weights.Draw(t, "right"), 1)
		s.Dims, s.Seed = rapid.SampledFrom([]int{8, 33, 1800}).Draw(t, "dims"), rapid.Uint64().Draw(t, "seed")
		s.VaryLabels, s.Order = rapid.Bool().Draw(t, "vary"), rapid.SampledFrom([]space.Order{space.Unordered, space.ByDirection, space.ByPosition}).Draw(t, "order")
		s.MinCount, s.MaxWords = rapid.Uint64Range(1, 3).Draw(t, "min"), rapid.SampledFrom([]int{0, 0, 4}).Draw(t, "words")
		s.MinContext, s.MaxContext, s.ScaleMaxContext = rapid.Uint64Range(0, 4).Draw(t, "least"), rapid.SampledFrom([]uint64{0, 9}).Draw(t, "most"), false
		if rapid.IntRange(0, 5).Draw(t, "by document") == 0 {
			s.ByDocument, s.Left, s.Right = true, nil, nil
			s.Order = space.Unordered
			all, longest := 0, 0
			for _, document := range documents {
				words := len(document) - strings.Count(strings.Join(document, ""), ",")
				all += words
				longest = max(longest, words)
			}
			if 10*longest > 9*all {
				t.Skip("one document has nearly all the words")
			}
		}
		words, want := naiveRows(documents, s)
		if !slices.ContainsFunc(words, func(w string) bool { return slices.Max(want[w]) > 1e-3 }) {
			t.Skip("no vectors")
		}
		c := indextest.Corpus(t, corpus.String(), text.Format{}, rapid.SampledFrom([]int{0, 5, 17, 60}).Draw(t, "segment"))
		opts := job.Options{Threads: rapid.IntRange(1, 5).Draw(t, "threads"), Memory: rapid.SampledFrom([]int64{0, 1, 400}).Draw(t, "memory")}
		gotWords, got := buildFrom(t, c, s, opts).rows(t)
		if !slices.Equal(gotWords, words) {
			t.Fatalf("rows are %q, want %q", gotWords, words)
		}
		for _, word := range words {
			if !slices.EqualFunc(got[word], want[word], func(x float32, y float64) bool { return math.Abs(float64(x)-y) < 1e-3 }) {
				t.Fatalf("row %q is %v, want %v", word, got[word], want[word])
			}
		}
	})
}

// The label function is part of the file format.
func TestLabelsArePinned(t *testing.T) {
	varied := space.RI2001()
	varied.VaryLabels, varied.NonZeros, varied.Seed = true, 8.7, 5
	for want, got := range map[string]string{
		"[451 516 1667 969] [1450 246 1352 77]": fmt.Sprint(space.Label("violin", space.RI2001())),
		"[138 994 450] [1214]":                  fmt.Sprint(space.Label("скрипка", varied)),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestVariedLabelsAreLikeThePapers(t *testing.T) {
	s := space.RI2001()
	s.VaryLabels, s.NonZeros = true, 8.7
	const n = 4000
	var sum, squares, signs float64
	for i := range n {
		plus, minus := space.Label(fmt.Sprint(i), s)
		k := float64(len(plus) + len(minus))
		sum, squares, signs = sum+k, squares+k*k, signs+float64(len(plus)-len(minus))
	}
	mean := sum / n
	if deviation := math.Sqrt(squares/n - mean*mean); math.Abs(mean-8.7) > 0.15 || math.Abs(deviation-2.9) > 0.15 || math.Abs(signs/n) > 0.15 {
		t.Errorf("%.2f ± %.2f non-zeros, with %.2f more plus than minus", mean, deviation, signs/n)
	}
}

func TestLinearFilesDoNotDependOnTheMachine(t *testing.T) {
	corpus := zipf.Text(40_000, 1)
	spaced := cutCorpora(t, strings.ReplaceAll(corpus, "\n", "\r\n\r\n"))
	for _, weights := range []space.Weights{space.Raw, space.Entropy, space.PPMI} {
		s := space.RI2001()
		s.Weights, s.Right, s.Thin = weights, []float64{1, 0.1}, 0.01
		want := buildFrom(t, corpusOf(t, corpus), s, job.Options{Threads: 1})
		asmtest.EachISA(t, func(t *testing.T) {
			for name, c := range spaced {
				want.sameFile(t, buildFrom(t, c, s, job.Options{Threads: 7, Memory: 200 << 10}), string(weights)+", "+name)
			}
		})
	}
}

func TestWeightsFollowTheirDefinitions(t *testing.T) {
	// With one word to the right, a has b three times and c once, of 8 words in all.
	c := corpusOf(t, "a b\na b\na b\na c\n")
	for weights, want := range map[space.Weights][2]float64{
		space.Raw:      {3, 1},
		space.Log:      {math.Log(4), math.Log(2)},
		space.PPMI:     {math.Log(0.75 / (3.0 / 8)), math.Log(0.25 / (1.0 / 8))},
		space.SoftPPMI: {math.Log(2), math.Log(2)},
	} {
		s := space.RI2001()
		s.Left, s.Right, s.MinCount, s.Weights = nil, []float64{1}, 1, weights
		_, rows := buildFrom(t, c, s, job.Options{}).rows(t)
		for i, context := range []string{"b", "c"} {
			if plus, _ := space.Label(context, s); math.Abs(float64(rows["a"][plus[0]])-want[i]) > 0.01 {
				t.Errorf("%s weight of %s is %g, want %g", weights, context, rows["a"][plus[0]], want[i])
			}
		}
	}
	// Over two documents, an even spread weighs nothing and a word of one document in full.
	s := space.RI2001()
	s.ByDocument = true
	s.Weights, s.MinCount = space.Entropy, 1
	_, rows := buildFrom(t, corpusOf(t, "even one one\neven\n"), s, job.Options{}).rows(t)
	if even, one := slices.Max(rows["even"]), slices.Max(rows["one"]); even > 1e-6 || math.Abs(float64(one)-math.Log(3)) > 0.01 {
		t.Errorf("entropy weights are %g and %g, want 0 and log 3", even, one)
	}
}

func TestSumsEqualTheBuildOfTheWhole(t *testing.T) {
	s := space.RI2001()
	s.Dims, s.MaxContext, s.ScaleMaxContext = 200, 300, false
	a, b := zipf.Text(8000, 1), zipf.Text(5000, 2)
	old := buildFrom(t, corpusOf(t, zipf.Text(9000, 3)), s, job.Options{})
	like := func(corpus string, old saved) saved { return buildLike(t, corpusOf(t, corpus), old) }
	add := func(spaces ...*space.Space) func(string) (space.Info, error) {
		return func(path string) (space.Info, error) { return space.Add(t.Context(), path, spaces, job.Options{}) }
	}
	first := like(a, old)
	second := like(b, first) // a chain keeps the first space's coordinates
	sum := saveWith(t, add(first.Space, second.Space))
	gotWords, got := sum.rows(t)
	wantWords, want := like(a+b, old).rows(t)
	if !slices.Equal(gotWords, wantWords) || !maps.EqualFunc(got, want, slices.Equal) {
		t.Error("the sum differs from the whole")
	}
	if _, own := first.rows(t); len(got) <= len(own) || first.Len() != first.Info().Rows {
		t.Errorf("%d rows in the sum, and %d in a part", len(got), len(own))
	}

	reflected := buildFrom(t, corpusOf(t, a), space.Default(), job.Options{})
	other := like(b, buildFrom(t, corpusOf(t, b), s, job.Options{}))
	for want, spaces := range map[string][]*space.Space{
		"merge the indexes and build": {first.Space, reflected.Space},
		"with space.BuildLike":        {first.Space, old.Space},
		"different spaces":            {first.Space, other.Space},
		"counted twice":               {sum.Space, second.Space},
	} {
		if _, err := add(spaces...)(filepath.Join(t.TempDir(), "x")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func buildLike(t *testing.T, c *index.Corpus, old saved) saved {
	t.Helper()
	return saveWith(t, func(path string) (space.Info, error) {
		return space.BuildLike(t.Context(), path, c, old.Space, space.Like{}, job.Options{})
	})
}
