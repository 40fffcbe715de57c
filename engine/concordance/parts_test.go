package concordance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func list(t *testing.T, s *Search, o LineOptions) (lines []index.Excerpt) {
	t.Helper()
	err := s.List(t.Context(), o, job.Options{Threads: 2}, func(line index.Excerpt) bool {
		lines = append(lines, line)
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestOrdersAndSamples(t *testing.T) {
	documents, corpus := generate(rand.New(rand.NewPCG(1, 0)), 40, 30, 12)
	s := succeed(New(indextest.Open(t, corpus, text.Format{}, 100), "w1* *"))
	all := naive(documents, []string{"w1*", "*"}, sortTokens, 0, 0).lines
	for order, key := range map[Order]func(index.Excerpt) []string{
		ByPosition: func(index.Excerpt) []string { return nil },
		ByRight:    func(e index.Excerpt) []string { return strings.Fields(e.Right) },
		ByMatch:    func(e index.Excerpt) []string { return strings.Fields(e.Match + " " + e.Right) },
		ByLeft: func(e index.Excerpt) []string {
			tokens := strings.Fields(e.Left)
			slices.Reverse(tokens)
			return tokens
		},
	} {
		compare := func(a, b index.Excerpt) int {
			return cmp.Or(slices.Compare(key(a), key(b)), cmp.Compare(a.Document, b.Document), cmp.Compare(a.Token, b.Token))
		}
		want := slices.SortedFunc(slices.Values(all), compare)
		o := LineOptions{Width: sortTokens, Order: order, Top: 30, Offset: 7}
		if got := list(t, s, o); !slices.Equal(got, want[7:37]) {
			t.Errorf("%s: got %v, want %v", order, got, want[7:37])
		}
		o.Sample, o.Offset = true, 0
		first := list(t, s, o)
		o.Offset, o.Top = 30, math.MaxInt
		both := slices.SortedFunc(slices.Values(slices.Concat(first, list(t, s, o))), compare)
		if !slices.IsSortedFunc(first, compare) || slices.Equal(first, want[:30]) || !slices.Equal(both, want) {
			t.Errorf("%s: a sample is %v", order, first)
		}
	}
	if slices.Equal(list(t, s, LineOptions{Sample: true, Seed: 1}), list(t, s, LineOptions{Sample: true, Seed: 2})) {
		t.Error("the seed changes nothing")
	}
}

func TestPartIsAsIfIndexedAlone(t *testing.T) {
	documents, _ := generate(rand.New(rand.NewPCG(2, 0)), 40, 30, 20)
	var table string
	var alone [2]string
	for i, tokens := range documents {
		side := i / 3 % 2
		table += fmt.Sprintf(`{"side":%d,"text":%q}`+"\n", side, strings.Join(tokens, " "))
		alone[side] += strings.Join(tokens, " ") + "\n"
	}
	ix := indextest.Open(t, table, text.Format{KeepFields: "side"}, 100)
	part := succeed(ix.Select(t.Context(), []string{"side=0"}))
	answers := func(c, rest Corpus) string {
		ctx, opts, all := t.Context(), job.Options{}, WordOptions{Top: math.MaxInt}
		got := fmt.Sprint(succeed(Frequencies(ctx, c, all)), succeed(Keywords(ctx, c, rest, all)))
		for _, pattern := range []string{"w2", "w1*", "w1 *"} {
			s := succeed(New(c.Index, pattern)).Within(c.Part)
			got += fmt.Sprint(succeed(s.Count(ctx, opts)), succeed(s.Forms(ctx, 5, opts)), succeed(s.Collocates(ctx, CollocateOptions{}, opts)))
			for _, line := range list(t, s, LineOptions{Width: 2}) {
				got += line.Marked("[", "]")
			}
		}
		return got
	}
	got := answers(Corpus{ix, part}, Corpus{ix, part.Rest()})
	want := answers(Corpus{Index: indextest.Open(t, alone[0], text.Format{}, 0)}, Corpus{Index: indextest.Open(t, alone[1], text.Format{}, 0)})
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// The score is that of TestLogLikelihood's second table.
func TestKeywordsWorkedByHand(t *testing.T) {
	a := Corpus{Index: indextest.Open(t, strings.Repeat("Tea, ", 5)+strings.Repeat("and ", 15), text.Format{}, 0)}
	b := Corpus{Index: indextest.Open(t, strings.Repeat("and ", 80), text.Format{}, 0)}
	if got := fmt.Sprintf("%.4v", succeed(Keywords(t.Context(), a, b, WordOptions{}))); got != "[{tea 0005 0000 5.322 17.21}]" {
		t.Errorf("keywords: %s", got)
	}
	if got := fmt.Sprint(succeed(Frequencies(t.Context(), a, WordOptions{}))); got != "[{and 15 750000} {tea 5 250000}]" {
		t.Errorf("frequencies: %s", got)
	}
}

func TestPlainWordsMatchAnyTag(t *testing.T) {
	ix := indextest.Open(t, "Walk/VB the/DT walk/NN ,/, e-mail/NN walking/VBG walk\n", text.Format{Rules: text.Rules{Tagged: true}}, 0)
	for pattern, want := range map[string]uint64{"walk": 3, "walk/NN": 1, "*/NN": 2, "*ing": 1, "the walk ,": 1, "E-mail": 1, "the|walk/VB": 2, "nn": 0} {
		if got := succeed(succeed(New(ix, pattern)).Count(t.Context(), job.Options{})); got != want {
			t.Errorf("%s: %d matches, want %d", pattern, got, want)
		}
	}
}

func TestGlobsStopWithTheContext(t *testing.T) {
	s := succeed(New(indextest.Open(t, "a b\n", text.Format{}, 0), "a*"))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Count(ended, job.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
