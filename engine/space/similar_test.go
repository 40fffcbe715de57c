package space_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
	"pgregory.net/rapid"
)

// succeed returns the value of a call that cannot fail in a sound program.
func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// clusteredTable returns vectors in clusters of 50, each value within spread of its centre's.
func clusteredTable(rng *rand.Rand, rows, dims int, spread float64) *interop.Table {
	table, centres := &interop.Table{Dims: dims}, make([]float64, (1+rows/50)*dims)
	for i := range centres {
		centres[i] = rng.NormFloat64()
	}
	for _, name := range rng.Perm(rows) {
		table.Words = append(table.Words, fmt.Sprint("w", name))
		for _, x := range centres[rng.IntN(1+rows/50)*dims:][:dims] {
			table.Values = append(table.Values, float32(x+spread*rng.NormFloat64()))
		}
	}
	return table
}

// roughen gives some rows what is hard for a narrow copy: ties, zeros, spikes and extreme lengths.
func roughen(rng *rand.Rand, table *interop.Table) {
	for row := 1; row < len(table.Words); row++ {
		v := table.Values[row*table.Dims:][:table.Dims]
		switch rng.IntN(12) {
		case 0:
			clear(v)
		case 1:
			copy(v, table.Values[rng.IntN(row)*table.Dims:])
		case 2:
			v[rng.IntN(len(v))] = 300
		case 3:
			clear(v[1+rng.IntN(len(v))/4:])
		case 4:
			scale := float32(math.Pow(10, float64(rng.IntN(41)-20)))
			for i := range v {
				v[i] *= scale
			}
		}
	}
}

func openUntilCleanup(t indextest.T, path string) *space.Space {
	s := succeed(space.Open(path))
	t.Cleanup(func() { s.Close() })
	return s
}

func importTable(t indextest.T, table *interop.Table) *space.Space {
	path := filepath.Join(indextest.Dir(t), "imported.space")
	succeed(space.Import(context.Background(), path, table, job.Options{}))
	return openUntilCleanup(t, path)
}

func buildFromIndex(t indextest.T, ix *index.Index, settings space.Settings) *space.Space {
	path, corpus := filepath.Join(indextest.Dir(t), "built.space"), succeed(ix.Corpus())
	defer corpus.Close()
	succeed(space.Build(context.Background(), path, corpus, settings, job.Options{}))
	return openUntilCleanup(t, path)
}

// skewedText returns lines of words whose ranks are log-uniform.
func skewedText(rng *rand.Rand, tokens, words int) string {
	var corpus strings.Builder
	for range tokens {
		fmt.Fprintf(&corpus, "w%d%c", int(math.Pow(float64(words), rng.Float64())), "    \n"[rng.IntN(5)])
	}
	return corpus.String()
}

// sortedNeighbours sorts the cosines of a word with every other that the query allows.
func sortedNeighbours(s *space.Space, word string, q space.Query) (all []space.Neighbour) {
	for row := range s.Len() {
		other, count, _ := s.Word(row)
		cosine, known, _ := s.Cosine(word, other)
		if known && other != word && count >= q.MinCount && (q.Limit == 0 || row < q.Limit) && (q.MinCosine == nil || cosine >= *q.MinCosine) &&
			(q.Allow == nil || slices.Contains(q.Allow, other)) && !slices.Contains(q.Deny, other) {
			all = append(all, space.Neighbour{Row: row, Word: other, Cosine: cosine})
		}
	}
	slices.SortFunc(all, func(a, b space.Neighbour) int {
		return cmp.Or(cmp.Compare(b.Cosine, a.Cosine), cmp.Compare(a.Word, b.Word))
	})
	return all[:min(len(all), q.Top)]
}

// checkRandomQuery compares the answers to some words with a sort.
func checkRandomQuery(t interface{ Fatalf(string, ...any) }, rng *rand.Rand, s *space.Space) {
	some := func(n int) (words []string) {
		for range n {
			word, _, _ := s.Word(rng.IntN(s.Len()))
			words = append(words, word)
		}
		return words
	}
	q := space.Query{Top: []int{1, 3, 10, 100, math.MaxInt}[rng.IntN(5)], Threads: 1 + rng.IntN(4)}
	words := some(1 + rng.IntN(9))
	for range rng.IntN(3) {
		switch rng.IntN(5) {
		case 0:
			floor, _, _ := s.Cosine(words[0], some(1)[0]) // exactly on a word
			q.MinCosine = &floor
		case 1:
			q.Limit = rng.IntN(s.Len() + 2)
		case 2:
			q.Allow = append(some(rng.IntN(40)), "unknown")
		case 3:
			q.Deny = some(rng.IntN(40))
		case 4:
			_, q.MinCount, _ = s.Word(rng.IntN(s.Len()))
		}
	}
	for _, answer := range succeed(s.SimilarEach(context.Background(), words, q)) {
		_, known, _ := s.Row(answer.Text)
		if want := sortedNeighbours(s, answer.Text, q); !slices.Equal(answer.Neighbours, want) || errors.Is(answer.Err, space.ErrNoVector) == known {
			t.Fatalf("%s, %+v: got %v (%v), want %v", answer.Text, q, answer.Neighbours, answer.Err, want)
		}
	}
}

func TestSimilarEqualsASort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		table := clusteredTable(rng, rapid.IntRange(1, 300).Draw(t, "rows"), rapid.IntRange(1, 70).Draw(t, "dims"),
			rapid.SampledFrom([]float64{1e-6, 0.01, 1}).Draw(t, "spread"))
		roughen(rng, table)
		s := importTable(t, table)
		for range 3 {
			checkRandomQuery(t, rng, s)
		}
	})
}

// The spaces are large enough for several threads and blocks. One has a narrow copy, and one only lists.
func TestLargeSpacesEqualASortInEveryKernelSet(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	table := clusteredTable(rng, 4500, 40, 0.3)
	roughen(rng, table)
	settings := space.RI2001()
	settings.MinCount = 1
	sparse := buildFromIndex(t, indextest.Open(t, skewedText(rng, 25000, 9000), text.Format{}, 0), settings)
	for i, s := range []*space.Space{importTable(t, table), sparse} {
		q := space.Query{Top: 3, Limit: []int{1600, 550}[i]}
		var first []space.Neighbour
		asmtest.EachISA(t, func(t *testing.T) {
			for range 3 {
				checkRandomQuery(t, rng, s)
			}
			var all []space.Neighbour
			entries, threads := 0, 1
			if first != nil {
				threads += rng.IntN(3)
			}
			err := s.Thesaurus(t.Context(), q, job.Options{Threads: threads}, func(word string, nearest []space.Neighbour) error {
				if all, entries = append(all, nearest...), entries+1; entries%97 == 0 && !slices.Equal(nearest, sortedNeighbours(s, word, q)) {
					return fmt.Errorf("%s has the wrong neighbours %v", word, nearest)
				}
				return nil
			})
			if first == nil {
				first = all
			}
			if err != nil || entries < q.Limit*3/4 || !slices.Equal(all, first) {
				t.Errorf("%d entries, the same as under Go: %v, error %v", entries, slices.Equal(all, first), err)
			}
		})
	}
}

func TestCosinesAgreeWithFloat64(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	table := clusteredTable(rng, 200, 300, 1)
	roughen(rng, table)
	s := importTable(t, table)
	for row, word := range table.Words {
		var ab, aa, bb float64
		for i, b := range table.Values[row*300:][:300] {
			a, b := float64(table.Values[i]), float64(b)
			ab, aa, bb = ab+a*b, aa+a*a, bb+b*b
		}
		got, known, _ := s.Cosine(table.Words[0], word)
		if known != (bb > 0) || known && !(math.Abs(float64(got)-ab/math.Sqrt(aa*bb)) < 1e-6) {
			t.Errorf("row %d: got %v (known: %v), want %v", row, got, known, ab/math.Sqrt(aa*bb))
		}
	}
}

func compassTable() *interop.Table {
	return &interop.Table{
		Words: []string{"east", "north", "northeast", "west", "northwest", "nowhere"},
		Dims:  2, Values: []float32{2, 0, 0, 3, 1, 1, -5, 0, -1, 1, 0, 0},
	}
}

func TestPhrasesAnalogiesAndVectors(t *testing.T) {
	s, ctx, one := importTable(t, compassTable()), t.Context(), space.Query{Top: 1}
	analogy, _, _ := s.Analogy(ctx, "east", "northeast", "west", one)
	for want, got := range map[string][]space.Neighbour{
		"northeast": succeed(s.Similar(ctx, "north east", one)),
		"northwest": analogy,
		"west":      succeed(s.Nearest(ctx, []float32{-1e38, 1e37}, one)),
	} {
		if len(got) != 1 || got[0].Word != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	if got := succeed(s.Solve(ctx, [][3]int{{0, 2, 3}, {0, 1, 2}}, 3)); !slices.Equal(got, []int{1, -1}) {
		t.Errorf("within three rows, the answers are %v", got)
	}
	vector := make([]float32, 2)
	if source := succeed(s.Locate(vector, "west", space.Guess{})); source != space.FromWord || vector[0] != -5 {
		t.Errorf("west is %v, from %s", vector, source)
	}
	if cosine, sources, _ := s.Compare("north west", "northwest", space.Guess{}); cosine < 0.999999 || sources[0] != space.FromPhrase {
		t.Errorf("cosine %v, from %v", cosine, sources)
	}
}

func TestQueriesThatHaveNoAnswer(t *testing.T) {
	s, ctx, one := importTable(t, compassTable()), t.Context(), space.Query{Top: 1}
	failure := func(_ any, err error) error { return err }
	nan := float32(math.NaN())
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	for want, err := range map[string]error{
		"did you mean north":   failure(s.Similar(ctx, "norht", one)),
		`unknown word "south"`: failure(s.Similar(ctx, "south west", one)),
		"has no vector":        failure(s.Similar(ctx, "nowhere", one)),
		"cancel out":           failure(s.Similar(ctx, "east west", one)),
		"it is empty":          failure(s.Similar(ctx, " ", one)),
		"negative":             failure(s.Similar(ctx, "east", space.Query{Top: -1})),
		"from -1 to 1":         failure(s.Similar(ctx, "east", space.Query{Top: 1, MinCosine: &nan})),
		"have no counts":       failure(s.Similar(ctx, "east", space.Query{Top: 1, MinCount: 2})),
		"context canceled":     failure(s.Similar(cancelled, "east", one)),
		"not finite":           failure(s.Nearest(ctx, []float32{nan, 1}, one)),
		"is zero":              failure(s.Nearest(ctx, []float32{0, 0}, one)),
		"needs 2 values":       failure(s.Nearest(ctx, []float32{1}, one)),
		"no row 5":             failure(s.Solve(ctx, [][3]int{{0, 1, 5}}, 0)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := s.Similar(ctx, "south", one); !errors.As(err, new(*vocab.UnknownError)) {
		t.Errorf("an unknown word gives %v", err)
	}
	s.Close()
	if _, err := s.Similar(ctx, "east", one); !errors.Is(err, store.ErrClosed) {
		t.Errorf("a closed space gives %v", err)
	}
}

func TestQueriesShareASpace(t *testing.T) {
	s, q := importTable(t, clusteredTable(rand.New(rand.NewPCG(3, 0)), 300, 16, 1)), space.Query{Top: 5}
	var queries sync.WaitGroup
	for i := range 40 {
		queries.Go(func() {
			word := fmt.Sprint("w", i)
			if got, err := s.Similar(t.Context(), word, q); !slices.Equal(got, sortedNeighbours(s, word, q)) {
				t.Errorf("%s: %v, %v", word, got, err)
			}
		})
	}
	queries.Wait()
}

func TestNarrowCopyIsTheSameUnderAnyBudget(t *testing.T) {
	table, path := clusteredTable(rand.New(rand.NewPCG(4, 0)), 1000, 20, 1), filepath.Join(t.TempDir(), "x.space")
	var want []byte
	asmtest.EachISA(t, func(t *testing.T) {
		for threads, memory := range []int64{1 << 30, 1, 50_000, 70_000} {
			succeed(space.Import(t.Context(), path, table, job.Options{Threads: 1 + threads, Memory: memory}))
			got := succeed(os.ReadFile(path))
			if want == nil {
				want = got
			}
			if left := succeed(os.ReadDir(filepath.Dir(path))); !bytes.Equal(got, want) || len(left) != 1 {
				t.Errorf("a budget of %d gives other bytes, or leaves %v", memory, left)
			}
		}
	})
}

func TestImportRefusesBadTables(t *testing.T) {
	for want, table := range map[string]*interop.Table{
		"has length NaN":      {Words: []string{"a"}, Dims: 2, Values: []float32{1, float32(math.NaN())}},
		"has length +Inf":     {Words: []string{"a"}, Dims: 2, Values: []float32{3e38, 3e38}},
		"has length 1e-40":    {Words: []string{"a"}, Dims: 1, Values: []float32{1e-40}},
		"every value is zero": {Words: []string{"a"}, Dims: 1, Values: []float32{0}},
		"is repeated":         {Words: []string{"a", "a"}, Dims: 1, Values: []float32{1, 2}},
		"are not 2 for each":  {Words: []string{"a"}, Dims: 2, Values: []float32{1}},
	} {
		if _, err := space.Import(t.Context(), filepath.Join(t.TempDir(), "x"), table, job.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnApproximateThesaurusKeepsToItsQuery(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 0))
	table := clusteredTable(rng, 1500, 24, 1)
	roughen(rng, table)
	s := importTable(t, table)
	q := space.Query{Top: 5, Limit: 1400, Deny: table.Words[:50]}
	exact := map[string][]space.Neighbour{}
	accuracy := succeed(s.ThesaurusBy(t.Context(), space.Auto, q, job.Options{}, func(word string, nearest []space.Neighbour) error {
		exact[word] = slices.Clone(nearest)
		return nil
	}))
	entries, same := 0, 0
	rough := succeed(s.ThesaurusBy(t.Context(), space.Approximate, q, job.Options{}, func(word string, nearest []space.Neighbour) error {
		entries++
		if slices.Equal(nearest, exact[word]) {
			same++
		}
		return nil
	}))
	if accuracy.Approximate || !rough.Approximate || entries != len(exact) || same < entries*8/10 {
		t.Errorf("%+v, then %+v: %d of %d entries are among the %d exact ones", accuracy, rough, same, entries, len(exact))
	}
}
