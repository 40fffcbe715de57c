package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// generate returns documents of a mean length, whose words w1, w2… follow Zipf's law.
func generate(documents, length int) [][]string {
	random := rand.New(rand.NewPCG(1, 2))
	all := make([][]string, documents)
	for i := range all {
		for range random.IntN(2*length + 1) {
			all[i] = append(all[i], fmt.Sprint("w", int(math.Pow(5000, random.Float64()))))
		}
	}
	return all
}

func buildSpace(t testing.TB, corpus string, forms space.Forms) *space.Space {
	t.Helper()
	path, settings := filepath.Join(t.TempDir(), "test.space"), space.RI2001()
	settings.Dims, settings.MinCount, settings.Forms = 256, 1, forms
	if _, err := space.Build(t.Context(), path, indextest.Corpus(t, corpus, text.Format{}, 0), settings, job.Options{Memory: 64 << 20}); err != nil {
		t.Fatal(err)
	}
	s, err := space.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func find(t *testing.T, s *Searcher, q Query) (documents []uint64, result Result) {
	t.Helper()
	result, err := s.Search(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range result.Hits {
		documents = append(documents, h.Document)
	}
	return documents, result
}

func TestResultsDependOnNoCutThreadOrCache(t *testing.T) {
	corpus := strings.ReplaceAll(lines(slices.Concat(generate(150, 30), generate(30, 900), generate(20, 30))), "1 ", "ings ")
	settings := Settings{Space: buildSpace(t, corpus, space.Forms{Truncate: 4})}
	var queries []Query
	for i, words := range generate(6, 4) {
		queries = append(queries, Query{Text: "w7 " + strings.Join(words, " "), Top: 120, Detail: Snippets}, Query{Like: uint64(1 + 31*i), Top: 5})
	}
	answers := func(cut, threads int, budget uint64, cached bool) (all []Result) {
		s := open(t, corpus, cut, settings)
		if s.walkBudget = budget; !cached {
			s.scores.Limit, s.profiles.Limit = 0, 0
		}
		err := s.SearchAll(t.Context(), queries, job.Options{Threads: threads}, func(_ int, r Result, _ error) error {
			all = append(all, r)
			return nil
		})
		if err != nil || len(all[0].Hits) != 120 {
			t.Fatal(err, all)
		}
		return all
	}
	for _, budget := range []uint64{1 << 20, 2000} {
		want := answers(0, 1, budget, true)
		for i, got := range answers(2003, 200, budget, false) {
			if !reflect.DeepEqual(got, want[i]) {
				t.Fatalf("query %d differs:\n%v\n%v", i, got, want[i])
			}
		}
	}
}

func TestSmoothingAgainstEveryPair(t *testing.T) {
	s := open(t, lines(generate(40, 50)), 0, Settings{})
	var profiles []passage
	var pool []scored
	for i := range uint64(40) {
		profiles, pool = append(profiles, passage{profile: s.newRequest(t.Context(), Query{}).profile(s.spanOf(i))}), append(pool, scored{i, 1 / float32(i+1)})
	}
	smooth(pool, likeness(new(scratch), profiles))
	for i, p := range profiles {
		var others []scored
		for j, q := range profiles {
			other := scored{document: uint64(j)}
			for _, a := range p.descriptors {
				for _, b := range q.descriptors {
					if i != j && a.word.form == b.word.form {
						other.score += a.weight * b.weight
					}
				}
			}
			others = append(others, other)
		}
		slices.SortFunc(others, byScore)
		own := 1 / float64(i+1)
		sum, weights := selfLikeness*own, selfLikeness
		for _, other := range others {
			if other.score < others[lookAlikes-1].score {
				break
			}
			weight := float64(other.score * other.score)
			sum, weights = sum+weight/float64(other.document+1), weights+weight
		}
		if want := (own + sum/weights) / 2; math.Abs(float64(pool[i].score)-want) > 1e-5 {
			t.Errorf("document %d scores %g, want %g", i, pool[i].score, want)
		}
	}
}

const instruments = `violin strings bow
cello strings bow

bread oven flour
cake oven flour
`

func TestFeedbackFindsOtherWordsUnlessStruckOut(t *testing.T) {
	s := open(t, instruments, 0, Settings{})
	for _, c := range []struct {
		q       Query
		want    []uint64
		widened int
	}{
		{Query{Text: "Violin"}, []uint64{1, 2}, 2},
		{Query{Text: "violin", Plain: true}, []uint64{1}, 0},
		{Query{Text: "violin", Without: []string{"Strings, bow", "violin"}}, []uint64{1}, 0},
		{Query{Like: 4}, []uint64{5}, 4},
	} {
		if got, result := find(t, s, c.q); !slices.Equal(got, c.want) || len(result.Widened) != c.widened {
			t.Errorf("%+v finds %v with %v", c.q, got, result.Widened)
		}
	}
	if words, err := s.Describe(4, 2); err != nil || len(words) != 2 || words[0].Word != "bread" {
		t.Errorf("described by %v, %v", words, err)
	}
	if words, err := s.Describe(4, 0); err != nil || len(words) != 3 {
		t.Errorf("a top of 0 gives %v, %v", words, err)
	}
	if _, err := s.Describe(4, -1); !errors.Is(err, ErrQuery) {
		t.Errorf("a negative top gives %v", err)
	}
}

func TestSpaceStandsInForAWordThatTheIndexLacks(t *testing.T) {
	other := buildSpace(t, "she plays the fiddles well\nshe plays the violins well\n", space.Forms{Stem: "english"})
	got, result := find(t, open(t, instruments, 0, Settings{Space: other}), Query{Text: "fiddle"})
	if !slices.Equal(got, []uint64{1, 2}) || !slices.Equal(result.Unknown, []string{"fiddle"}) || result.Widened[0].Word != "violin" {
		t.Errorf("got %+v", result)
	}
}

func TestVectorsBreakATie(t *testing.T) {
	const corpus = "old bread\nold cello\n"
	other := buildSpace(t, "plays cello well\nplays viola well\neats bread daily\n", space.Forms{})
	q := Query{Text: "old viola", Without: []string{"bread cello"}}
	without, _ := find(t, open(t, corpus, 0, Settings{}), q)
	with, _ := find(t, open(t, corpus, 0, Settings{Space: other}), q)
	if !slices.Equal(without, []uint64{1, 2}) || !slices.Equal(with, []uint64{2, 1}) {
		t.Errorf("%v without the space, and %v with it", without, with)
	}
}

func TestLongDocumentIsReadWhereItMatches(t *testing.T) {
	filler := strings.Repeat("and so on ", 3000)
	s := open(t, "bread\n"+filler+"oven "+filler+"the violin bow "+filler+"\nbow\noven\n", 7001, Settings{})
	got, result := find(t, s, Query{Text: "violin", Detail: Snippets})
	if h := result.Hits[0]; !slices.Equal(got, []uint64{2, 3}) || h.Line != 2 || h.Source != "corpus.txt" || !strings.Contains(h.Snippet, " the violin bow ") || len(h.Snippet) > 150 {
		t.Errorf("got %+v", result)
	}
}

func TestTaggedIndexTakesPlainQueries(t *testing.T) {
	s, err := New(indextest.Open(t, "roll/VB on/IN\nbread/NN roll/NN\nbread/NN\n", text.Format{Rules: text.Rules{Tagged: true}}, 0), Settings{})
	if err != nil {
		t.Fatal(err)
	}
	if got, result := find(t, s, Query{Text: "roll", Without: []string{"on"}}); len(got) != 3 || len(result.Widened) != 1 || result.Widened[0].Word != "bread" {
		t.Errorf("got %+v", result)
	}
}

func TestBadQueries(t *testing.T) {
	s := open(t, instruments, 0, Settings{Space: buildSpace(t, instruments, space.Forms{Stop: []string{"bow"}})})
	for i, c := range []struct {
		q    Query
		want error
	}{
		{Query{}, ErrEmpty}, {Query{Text: " ?! "}, ErrEmpty}, {Query{Text: "bow"}, ErrEmpty}, {Query{Like: 3}, ErrEmpty},
		{Query{Text: "zzz"}, ErrUnknown}, {Query{Text: "zzz", Plain: true}, ErrUnknown},
		{Query{Like: 6}, ErrQuery}, {Query{Text: "cake", Like: 1}, ErrQuery}, {Query{Text: "cake", Top: -1}, ErrQuery},
		{Query{Text: strings.Repeat("cake ", maxQueryWords+1)}, ErrQuery},
		{Query{Text: "-cake"}, ErrEmpty}, {Query{Text: `cake "bow"`}, ErrQuery}, {Query{Text: "cake", Skip: -1}, ErrQuery},
		{Query{Text: strings.Repeat(`"cake" `, maxOperators+1)}, ErrQuery}, {Query{Text: "cake", Where: []string{"?"}}, ErrQuery},
	} {
		if _, err := s.Search(t.Context(), c.q); !errors.Is(err, c.want) {
			t.Errorf("case %d gives %v, want %v", i, err, c.want)
		}
	}
	if got, _ := find(t, s, Query{Text: "cake", Top: math.MaxInt}); got[0] != 5 {
		t.Errorf("got %v", got)
	}
}

func TestCancelledClosedAndTruncated(t *testing.T) {
	q, words := Query{Text: "violin"}, buildSpace(t, instruments, space.Forms{})
	s := open(t, instruments, 0, Settings{Space: words})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Search(cancelled, q); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
	find(t, s, q)
	words.Close()
	if _, err := s.Search(t.Context(), q); !errors.Is(err, store.ErrClosed) {
		t.Errorf("with the space closed: %v", err)
	}

	s = open(t, lines(generate(500, 20)), 0, Settings{})
	find(t, s, Query{Text: "w1"})
	segments, _ := filepath.Glob(filepath.Join(s.ix.Path(), "*.segment"))
	if os.Truncate(segments[0], 0) == nil { // Windows refuses
		if _, err := s.Search(t.Context(), Query{Text: "w1"}); !errors.Is(err, fault.ErrMapping) {
			t.Errorf("with the index truncated: %v", err)
		}
	}
	s.ix.Close()
	if _, err := s.Describe(1, 5); !errors.Is(err, store.ErrClosed) {
		t.Errorf("with the index closed: %v", err)
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, shape := range []struct{ documents, length int }{{500000, 10}, {2000, 2500}} {
		corpus := lines(generate(shape.documents, shape.length))
		settings := Settings{Space: buildSpace(b, corpus, space.Forms{})}
		ix, queries := indextest.Open(b, corpus, text.Format{}, 0), generate(1000, 4)
		for _, state := range []string{"new", "shared"} {
			b.Run(fmt.Sprintf("documents=%d/searcher=%s", shape.documents, state), func(b *testing.B) {
				var s *Searcher
				for i := 0; b.Loop(); i++ {
					if s == nil || state == "new" {
						s, _ = New(ix, settings)
					}
					if _, err := s.Search(b.Context(), Query{Text: "w99 " + strings.Join(queries[i%len(queries)], " ")}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestQuotationComesFirst(t *testing.T) {
	s := open(t, "man bites dog\ndog bites man\n", 5, Settings{})
	if got, _ := find(t, s, Query{Text: "dog bites man"}); !slices.Equal(got, []uint64{2, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestShortDocumentsAreNotWidenedWithFunctionWords(t *testing.T) {
	s := open(t, "violin bow and and\n"+strings.Repeat("this and that\nsome others\n", 500), 0, Settings{})
	if _, result := find(t, s, Query{Text: "violin"}); result.Widened[0].Word != "bow" || result.Widened[0].Weight < 5*result.Widened[1].Weight {
		t.Errorf("widened with %v", result.Widened)
	}
}
