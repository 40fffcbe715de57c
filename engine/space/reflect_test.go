package space_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	"gonum.org/v1/gonum/mat"
)

// small is the default with a core and vectors that suit a quick test.
func small() space.Settings {
	s := space.Default()
	s.Dims, s.Core = 200, 4096
	return s
}

func cosineOf(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

// purity returns the share of the words' five nearest neighbours that are of their group.
func (s saved) purity(t *testing.T, words []string, group func(word string) string) float64 {
	t.Helper()
	same, all := 0, 0
	for _, word := range words {
		if _, known, _ := s.Row(word); !known {
			continue
		}
		nearest, err := s.Similar(t.Context(), word, space.Query{Top: 5})
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range nearest {
			if all++; group(n.Word) == group(word) {
				same++
			}
		}
	}
	if all < 2*len(words) {
		t.Fatalf("only %d neighbours for %d words", all, len(words))
	}
	return float64(same) / float64(all)
}

func TestReflectedFilesDoNotDependOnTheMachine(t *testing.T) {
	corpus := zipf.Text(60_000, 1)
	want := buildFrom(t, corpusOf(t, corpus), small(), job.Options{Threads: 1})
	for name, c := range cutCorpora(t, corpus) {
		want.sameFile(t, buildFrom(t, c, small(), job.Options{Threads: 7, Memory: 300 << 10}), name)
	}

	asmtest.EachISA(t, func(t *testing.T) {
		want.sameFile(t, buildFrom(t, corpusOf(t, corpus), small(), job.Options{}), "another kernel set")
	})
}

// With enough rounds, a plain reflection is the truncated SVD of the counts.
func TestPlainReflectionIsTheSVD(t *testing.T) {
	t.Run("a factor for each topic", func(t *testing.T) { compareWithSVD(t, 60, 4, 0) })
	t.Run("one word far above the rest", func(t *testing.T) { compareWithSVD(t, 60, 4, 30_000) })
	t.Run("fewer documents than factors", func(t *testing.T) { compareWithSVD(t, 30, 32, 30_000) })
}

// compareWithSVD builds from documents on four topics, in each of which one word stands so many more times.
func compareWithSVD(t *testing.T, documents, factors, commonest int) {
	const words, topics = 40, 4
	random := rand.New(rand.NewPCG(1, 2))
	counts := mat.NewDense(words, documents, nil)
	var corpus strings.Builder
	for d := range documents {
		counts.Set(0, d, float64(commonest))
		corpus.WriteString(strings.Repeat("w0 ", commonest))
		for range 50 {
			w := random.IntN(words)
			if random.IntN(3) > 0 {
				w += d%topics - w%topics
			}
			counts.Set(w, d, counts.At(w, d)+1)
			fmt.Fprint(&corpus, "w", w, " ")
		}
		corpus.WriteByte('\n')
	}
	var svd mat.SVD
	var u mat.Dense
	svd.Factorize(counts, mat.SVDThin)
	svd.UTo(&u)
	want := func(w int) (vector []float32) {
		for f, value := range svd.Values(nil)[:min(factors, documents)] {
			vector = append(vector, float32(u.At(w, f)*value))
		}
		return vector
	}
	s := space.LSA(false)
	s.Dims, s.NonZeros, s.Rounds = factors, 2, 12
	_, rows := buildFrom(t, corpusOf(t, corpus.String()), s, job.Options{}).rows(t)
	for a := range words {
		for b := range a {
			if got, want := cosineOf(rows[fmt.Sprint("w", a)], rows[fmt.Sprint("w", b)]), cosineOf(want(a), want(b)); !(math.Abs(got-want) < 0.02) {
				t.Fatalf("the cosine of words %d and %d is %f, and %f by SVD", a, b, got, want)
			}
		}
	}
}

func TestAVocabularySmallerThanTheDimensions(t *testing.T) {
	village, err := os.ReadFile("../../testdata/village.txt")
	if err != nil {
		t.Fatal(err)
	}
	s := buildFrom(t, corpusOf(t, string(village)+"alone\nalone\nalone\n"), space.Default(), job.Options{})
	for word, want := range map[string]string{"violin": "cello", "tea": "coffee", "dog": "cat", "river": "lake"} {
		nearest, err := s.Similar(t.Context(), word, space.Query{Top: 1000})
		if err != nil || nearest[0].Word != want || slices.ContainsFunc(nearest, func(n space.Neighbour) bool { return n.Word == "alone" }) {
			t.Errorf("near %s: %v, %v", word, nearest, err)
		}
	}
	if err := s.Vector(make([]float32, 300), "alone"); !errors.Is(err, space.ErrNoVector) {
		t.Errorf("a word with no context: %v", err)
	}
	for _, corpus := range []string{"a a a", "a b a b a b", "a b c\na b c\na b c"} {
		if _, rows := buildFrom(t, corpusOf(t, corpus), space.Default(), job.Options{}).rows(t); !(cosineOf(rows["a"], rows["a"]) > 0.99) {
			t.Errorf("%q gives %v", corpus, rows["a"])
		}
	}
}

// Most items, and most of their neighbours, lie outside the core.
func TestBasketsOverALongTail(t *testing.T) {
	items, settings := 30_000, space.Default()
	if settings.Core = 1024; os.Getenv("LEXSPACE_LONG") != "" {
		items, settings = 500_000, space.Default()
	}
	var corpus strings.Builder
	zipf.WriteBaskets(&corpus, items, 50, items, 1)
	s := buildFrom(t, indextest.Corpus(t, corpus.String(), text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}, 0), settings, job.Options{})
	var sample []string
	for item := 0; item < items; item += items / 293 {
		sample = append(sample, zipf.Item(item, 50))
	}
	purity := s.purity(t, sample, func(item string) string { return strings.Split(item, "-")[0] })
	if t.Logf("%.3f of neighbours are of the same cluster", purity); purity < 0.95 || s.Info().Settings.Spelling != 0 {
		t.Errorf("purity %.3f, spelling %g", purity, s.Info().Settings.Spelling)
	}
}

func TestLikeKeepsTheCoordinates(t *testing.T) {
	corpus := zipf.Text(150_000, 1)
	old := buildFrom(t, corpusOf(t, corpus), small(), job.Options{})
	_, before := old.rows(t)
	if _, again := buildLike(t, corpusOf(t, corpus), old).rows(t); !maps.EqualFunc(again, before, slices.Equal) {
		t.Error("the same text gives other vectors")
	}
	renamed := strings.ReplaceAll(zipf.Text(150_000, 2), " "+zipf.Word(70)+" ", " novelty ")
	_, after := buildLike(t, corpusOf(t, renamed), old).rows(t)
	var same, other float64
	for rank := uint64(71); rank < 171; rank++ {
		same += cosineOf(before[zipf.Word(rank)], after[zipf.Word(rank)]) / 100
		other += cosineOf(before[zipf.Word(rank)], after[zipf.Word(rank+1)]) / 100
	}
	if novel := cosineOf(before[zipf.Word(70)], after["novelty"]); same < other+0.3 || novel < other+0.3 {
		t.Errorf("cosines across the spaces: %.2f for one word, %.2f for a renamed one, %.2f for different ones", same, novel, other)
	}
	_, err := space.BuildLike(t.Context(), filepath.Join(t.TempDir(), "x"), indextest.Corpus(t, corpus, text.Format{Rules: text.Rules{KeepCase: true}}, 0), old.Space, space.Like{}, job.Options{})
	if err == nil || !strings.Contains(err.Error(), "tokenised") {
		t.Errorf("text under other rules: %v", err)
	}
}

func TestUnseenWords(t *testing.T) {
	village, err := os.ReadFile("../../testdata/village.txt")
	if err != nil {
		t.Fatal(err)
	}
	plurals := strings.NewReplacer("violin", "violins", "river", "rivers").Replace(string(village))
	s := buildFrom(t, corpusOf(t, string(village)+plurals), space.Default(), job.Options{})
	_, rows := s.rows(t)
	for word, guess := range map[string]space.Guess{
		"violinist": {Spelling: true},
		"zither":    {Examples: []string{"She tunes her zither before the concert.", "The old zither has strings."}},
	} {
		vector := make([]float32, s.Dims())
		if _, err := s.Locate(vector, word, guess); err != nil || !(cosineOf(vector, rows["violin"]) > cosineOf(vector, rows["river"])+0.3) {
			t.Errorf("%s: %.2f with violin and %.2f with river, %v", word, cosineOf(vector, rows["violin"]), cosineOf(vector, rows["river"]), err)
		}
	}
}

func TestJoinedPartsAreTheWholeBuild(t *testing.T) {
	ix := indextest.Open(t, zipf.Text(40_000, 1), text.Format{}, 0)
	corpus, _ := ix.Corpus()
	stemmed := small()
	stemmed.Forms = space.Forms{Truncate: 4, Stop: []string{zipf.Word(3)}}
	for name, s := range map[string]space.Settings{"linear": space.RI2001(), "reflected": stemmed} {
		dir := t.TempDir()
		learn := func(s space.Settings, name string, parts int) (paths []string) {
			paths = []string{filepath.Join(dir, name)}
			_, err := space.LearnBasis(t.Context(), paths[0], ix, s, job.Options{})
			for part := 1; part <= parts && err == nil; part++ {
				paths = append(paths, fmt.Sprint(paths[0], part))
				_, err = space.BuildPart(t.Context(), paths[part], ix, paths[0], part, parts, nil, job.Options{})
			}
			if err != nil {
				t.Fatal(err)
			}
			return paths
		}
		files := learn(s, "basis", 3)
		join := func(parts ...string) func(string) (space.Info, error) {
			return func(path string) (space.Info, error) {
				return space.Join(t.Context(), path, files[0], parts, job.Options{})
			}
		}
		buildFrom(t, corpus, s, job.Options{}).sameFile(t, saveWith(t, join(files[3], files[1], files[2])), name)
		s.Seed++
		for want, parts := range map[string][]string{
			"part 2 of 3 is missing":  {files[1], files[3]},
			"part 3 of 3 is missing":  {files[1], files[2]},
			"part 3 of 3 is repeated": {files[1], files[2], files[3], files[3]},
			"another build":           {files[1], files[2], learn(s, "other", 1)[1]},
		} {
			if _, err := join(parts...)(filepath.Join(dir, "x")); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}
