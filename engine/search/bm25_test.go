package search

import (
	"errors"
	"flag"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "25")
	os.Exit(m.Run())
}

func open(t indextest.T, corpus string, segmentTokens int, settings Settings) *Searcher {
	t.Helper()
	s, err := New(indextest.Open(t, corpus, text.Format{}, segmentTokens), settings)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// naiveBM25 returns the score of each document, from 1, that has a word of the query.
func naiveBM25(documents [][]string, query []string, formOf func(string) string) map[uint64]float64 {
	scores, n := make(map[uint64]float64), float64(len(documents))
	mean := float64(len(slices.Concat(documents...))) / n
	for _, wanted := range query {
		counts := make(map[int]float64)
		for i, document := range documents {
			for _, token := range document {
				if token != "," && formOf(token) == formOf(wanted) {
					counts[i]++
				}
			}
		}
		idf := math.Log(1 + (n-float64(len(counts))+0.5)/(float64(len(counts))+0.5))
		for i, count := range counts {
			scores[uint64(i+1)] += idf * count * 2.2 / (count + 1.2*(0.25+0.75*float64(len(documents[i]))/mean))
		}
	}
	return scores
}

func checkRanking(t indextest.T, hits []Hit, want map[uint64]float64, top int) {
	t.Helper()
	if len(hits) != min(top, len(want)) {
		t.Fatal("got", len(hits), "hits, want", min(top, len(want)))
	}
	for i, h := range hits {
		if !(math.Abs(float64(h.Score)/want[h.Document]-1) < 1e-5) {
			t.Fatal("document", h.Document, "scores", h.Score, "not", want[h.Document])
		}
		if i > 0 && byScore(scored{hits[i-1].Document, hits[i-1].Score}, scored{h.Document, h.Score}) >= 0 {
			t.Fatal("hit", i, "is out of order")
		}
		delete(want, h.Document)
	}
	for document, score := range want {
		if score > float64(hits[len(hits)-1].Score)*(1+1e-5) {
			t.Fatal("document", document, "is missing")
		}
	}
}

func lines(documents [][]string) string {
	var corpus strings.Builder
	for _, document := range documents {
		corpus.WriteString(strings.Join(document, " ") + "\n")
	}
	return corpus.String()
}

func TestPlainIsBM25(t *testing.T) {
	words := rapid.SampledFrom(strings.Fields("a the die dying dies hope hoping hop sky skies häuser haus ,"))
	rapid.Check(t, func(t *rapid.T) {
		documents := append(rapid.SliceOfN(rapid.SliceOfN(words, 0, 40), 0, 20).Draw(t, "documents"), []string{"the"})
		language, formOf := rapid.SampledFrom([]string{"", "english", "german"}).Draw(t, "language"), strings.Clone
		if language != "" {
			formOf, _ = forms.Stemmer(language)
		}
		s := open(t, lines(documents), rapid.SampledFrom([]int{0, 31, 100}).Draw(t, "cut"), Settings{Stem: language})
		for range 10 {
			query, top := rapid.SliceOfN(words, 1, 5).Draw(t, "query"), rapid.IntRange(1, 25).Draw(t, "top")
			want := naiveBM25(documents, query, formOf)
			got, err := s.Search(t.Context(), Query{Text: strings.Join(query, " "), Top: top, Plain: true})
			if (err != nil) != (len(want) == 0) || err != nil && !errors.Is(err, ErrQuery) {
				t.Fatalf("error %v, with %d documents to find", err, len(want))
			}
			checkRanking(t, got.Hits, want, top)
		}
	})
}

// Enough documents for several windows of sums and many pages of ends.
func TestManyShortDocuments(t *testing.T) {
	documents := generate(40000, 5)
	s := open(t, lines(documents), 70001, Settings{})
	for _, query := range [][]string{{"w1"}, {"w2", "w40", "w900"}, {"w3000", "w3001", "w3002"}} {
		got, err := s.Search(t.Context(), Query{Text: strings.Join(query, " "), Top: 3000, Plain: true})
		if err != nil {
			t.Fatal(err)
		}
		checkRanking(t, got.Hits, naiveBM25(documents, query, strings.Clone), 3000)
	}
}

// With no more documents than the sample and the nominees, deferring changes
// no score: it only loses the documents that lack the rarest word.
func TestDeferredWordsAreCountedExactly(t *testing.T) {
	documents, query := generate(800, 60), []string{"w1", "w2", "w30"}
	for _, cut := range []int{0, 5003} {
		s := open(t, lines(documents), cut, Settings{})
		s.walkBudget = 1
		got, err := s.Search(t.Context(), Query{Text: strings.Join(query, " "), Top: 800, Plain: true})
		if err != nil {
			t.Fatal(err)
		}
		want := naiveBM25(documents, query, strings.Clone)
		for i, document := range documents {
			if !slices.Contains(document, "w30") {
				delete(want, uint64(i+1))
			}
		}
		checkRanking(t, got.Hits, want, 800)
	}
}

func TestEnglishShortCutFindsEverySpelling(t *testing.T) {
	var words []string
	for _, root := range strings.Fields("a b d l t sk id hop happ possib nob rel oper gener fl cr t é agr ug commun ab") {
		for _, first := range strings.Fields("- e y ie il at ation iz enc anc abl iv ous al ful p") {
			for _, last := range strings.Fields("- s 's e y ed ing ings ly ity ities or al ation er ness ement ism") {
				words = append(words, strings.ReplaceAll(root+first+last, "-", ""))
			}
		}
	}
	slices.Sort(words)
	s, want := open(t, strings.Join(words, " "), 0, Settings{Stem: "en"}), make(map[string][]string)
	for _, word := range slices.Compact(words) {
		want[s.given.form(word)] = append(want[s.given.form(word)], word)
	}
	err := s.ix.Use(func() error {
		for stem, want := range want {
			if got := slices.DeleteFunc(s.given.spellings(stem), func(w string) bool { return s.ix.Count(w) == 0 }); !reflect.DeepEqual(got, want) {
				t.Errorf("%s has the spellings %q, want %q", stem, got, want)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
