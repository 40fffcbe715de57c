package concordance

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

// generate returns documents of words w1, w2…, whose frequencies fall as in a language, and their text.
func generate(rng *rand.Rand, n, longest, types int) (documents [][]string, corpus string) {
	var all strings.Builder
	for range n {
		tokens := make([]string, rng.IntN(longest+1))
		for i := range tokens {
			tokens[i] = fmt.Sprint("w", int(math.Pow(float64(types), rng.Float64())))
		}
		documents = append(documents, tokens)
		fmt.Fprintln(&all, strings.Join(tokens, " "))
	}
	return append(documents, []string{"w1"}), all.String() + "w1\n"
}

type naiveResult struct {
	lines         []index.Excerpt
	forms         map[string]uint64
	near, outside map[string]uint64
}

func naive(documents [][]string, pattern []string, width, left, right int) naiveResult {
	want := naiveResult{nil, map[string]uint64{}, map[string]uint64{}, map[string]uint64{}}
	fits := func(glob, token string) bool {
		return slices.ContainsFunc(strings.Split(glob, "|"), func(glob string) bool {
			ok, _ := path.Match(glob, token)
			return ok
		})
	}
	for number, tokens := range documents {
		near, matched := map[int]bool{}, map[int]bool{}
		for lo, hi := 0, len(pattern); hi <= len(tokens); lo, hi = lo+1, hi+1 {
			if !slices.EqualFunc(pattern, tokens[lo:hi], fits) {
				continue
			}
			join := func(lo, hi int) string { return strings.Join(tokens[max(lo, 0):min(hi, len(tokens))], " ") }
			origin := index.Origin{Source: "corpus.txt", Line: uint64(number + 1), Document: uint64(number + 1)}
			want.lines = append(want.lines, index.Excerpt{Origin: origin, Token: uint64(lo), Left: join(lo-width, lo), Match: join(lo, hi), Right: join(hi, hi+width)})
			want.forms[join(lo, hi)]++
			for i := lo - left; i < hi+right; i++ {
				near[i], matched[i] = true, matched[i] || lo <= i && i < hi
			}
		}
		for i, token := range tokens {
			if !matched[i] {
				if want.outside[token]++; near[i] {
					want.near[token]++
				}
			}
		}
	}
	return want
}

func TestSearchMatchesNaive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(name string, values ...int) int { return rapid.SampledFrom(values).Draw(t, name) }
		documents, corpus := generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), 8, pick("longest", 80, 5), 30)
		ix, opts := indextest.Open(t, corpus, text.Format{}, pick("segment", 0, 100, 23)), job.Options{Threads: pick("threads", 1, 3), Memory: int64(pick("memory", 0, 0, 4000))}
		globs := rapid.SampledFrom([]string{"w1", "*", "w2", "w9", "w1*", "*7", "w*2*", "w1*1", "w2*9", "absent", "w2|w9|w2", "w1|*3"})
		for range 8 {
			pattern := rapid.SliceOfN(globs, 1, 3).Draw(t, "pattern")
			s, err := New(ix, strings.Join(pattern, " "))
			if err != nil {
				t.Fatal(err)
			}
			s.task = pick("task", 1, 16, 100, taskPositions)
			o := CollocateOptions{Left: pick("left", 0, 1, 5), Right: pick("right", 1, 4), Measure: MutualInformation, Top: math.MaxInt}
			checkSearch(t, s, o, opts, naive(documents, pattern, 3, o.Left, o.Right))
		}
	})
}

func checkSearch(t *rapid.T, s *Search, o CollocateOptions, opts job.Options, want naiveResult) {
	ctx := context.Background()
	var lines []index.Excerpt
	err1 := s.Lines(ctx, 3, opts, func(line index.Excerpt) bool { lines = append(lines, line); return true })
	count, err2 := s.Count(ctx, opts)
	forms, err3 := s.Forms(ctx, math.MaxInt, opts)
	top, err4 := s.Forms(ctx, 2, opts)
	collocates, err5 := s.Collocates(ctx, o, opts)
	o.Top = 2
	best, err6 := s.Collocates(ctx, o, opts)
	if err := errors.Join(err1, err2, err3, err4, err5, err6); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(best, collocates[:min(2, len(collocates))]) {
		t.Fatalf("the best collocates are %v, of %v", best, collocates)
	}
	if !slices.Equal(lines, want.lines) || count != uint64(len(lines)) {
		t.Fatalf("count %d, lines %v, want %v", count, lines, want.lines)
	}
	if len(forms) != len(want.forms) || !slices.Equal(top, forms[:min(2, len(forms))]) ||
		slices.ContainsFunc(forms, func(f Form) bool { return want.forms[f.Text] != f.Count }) {
		t.Fatalf("forms %v and %v, want %v", forms, top, want.forms)
	}
	var near, outside uint64
	for word := range want.outside {
		near, outside = near+want.near[word], outside+want.outside[word]
	}
	for word, total := range want.outside {
		i := slices.IndexFunc(collocates, func(c Collocate) bool { return c.Word == word })
		if drawn := want.near[word]*outside > near*total; drawn != (i >= 0) {
			t.Fatalf("%s is drawn: %v, but collocates are %v", word, drawn, collocates)
		}
		score := math.Log2(float64(want.near[word]) / float64(near) / (float64(total) / float64(outside)))
		if i >= 0 && (collocates[i].Count != want.near[word] || math.Abs(collocates[i].Score-score) > 1e-9) {
			t.Fatalf("got %v, want count %d and score %v", collocates[i], want.near[word], score)
		}
	}
}

// The values are from SciPy's chi2_contingency(table, correction=False, lambda_="log-likelihood").
func TestLogLikelihood(t *testing.T) {
	for _, c := range [][5]float64{{10, 30, 40, 1000, 30.0690751}, {5, 20, 5, 100, 17.2096429}} {
		if got := logLikelihood(c[0], c[1], c[2], c[3]); math.Abs(got-c[4]) > 1e-6 {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestPatterns(t *testing.T) {
	ix := indextest.Open(t, "Walking, she walked 2 * 3 miles.\nThe CAFÉ’s walk in 1990 ꔀ\n", text.Format{}, 0)
	for pattern, want := range map[string]string{
		"WALK*":                "[{walk 1} {walked 1} {walking 1}]",
		"walk*,":               "[{walking , 1}]",
		"*'s":                  "[{café's 1}]",
		"Café’* *":             "[{café's walk 1}]",
		`* \* *`:               "[{2 * 3 1}]",
		"19* ꔀ":                "[{1990 ꔀ 1}]",
		". *":                  "[]",
		"She|the walk*|café’s": "[{she walked 1} {the café's 1}]",
		",|. *":                "[{, she 1}]",
		`a\|b ||`:              "[]",
	} {
		s, err := New(ix, pattern)
		if err != nil {
			t.Fatal(err)
		}
		if forms, err := s.Forms(t.Context(), 0, job.Options{}); err != nil || fmt.Sprint(forms) != want {
			t.Errorf("%s: got %v, %v, want %s", pattern, forms, err, want)
		}
	}
	for _, pattern := range []string{"", " \t", "e-mail|email", strings.Repeat("a ", maxTerms+1)} {
		if _, err := New(ix, pattern); !errors.Is(err, ErrPattern) {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}

func TestStopping(t *testing.T) {
	ix := indextest.Open(t, strings.Repeat("a b ", 100), text.Format{}, 0)
	s, _ := New(ix, "a b")
	s.task = 8
	lines := 0
	if err := s.Lines(t.Context(), 1, job.Options{Threads: 3}, func(index.Excerpt) bool { lines++; return lines < 7 }); err != nil || lines != 7 {
		t.Errorf("%d lines, %v", lines, err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Count(ended, job.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	ix.Close()
	if _, err := s.Collocates(t.Context(), CollocateOptions{}, job.Options{}); !errors.Is(err, store.ErrClosed) {
		t.Errorf("closed: %v", err)
	}
}

func BenchmarkSearch(b *testing.B) {
	_, corpus := generate(rand.New(rand.NewPCG(1, 0)), 10000, 400, 100000)
	ix := indextest.Open(b, corpus, text.Format{}, 0)
	for _, pattern := range []string{"w1", "w1 * w2", "w77*", "w5000"} {
		for _, call := range []string{"forms", "collocates"} {
			b.Run(call+"/"+pattern, func(b *testing.B) {
				for b.Loop() {
					s, err := New(ix, pattern)
					if err == nil && call == "forms" {
						_, err = s.Forms(b.Context(), 20, job.Options{})
					} else if err == nil {
						_, err = s.Collocates(b.Context(), CollocateOptions{Top: 20}, job.Options{})
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
