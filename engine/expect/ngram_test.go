package expect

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
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

// skewedToken draws from about n tokens with Zipf's frequencies. The second commonest is a comma.
func skewedToken(random *rand.Rand, n int) string {
	if rank := int(math.Pow(float64(n), random.Float64())); rank != 2 {
		return fmt.Sprint("w", rank)
	}
	return ","
}

func skewedCorpus(random *rand.Rand, tokens, kinds, perDocument int) string {
	var corpus strings.Builder
	for range tokens {
		corpus.WriteString(skewedToken(random, kinds) + " ")
		if random.IntN(perDocument) == 0 {
			corpus.WriteByte('\n')
		}
	}
	return corpus.String()
}

// skewedGap returns a gap from the corpus, now and then with a token changed.
func skewedGap(random *rand.Rand, tokens []string, kinds int) Gap {
	at := random.IntN(len(tokens))
	lo, hi := max(0, at-random.IntN(6)), min(len(tokens), at+1+random.IntN(6))
	context := slices.Clone(tokens[lo:hi])
	context[random.IntN(len(context))] = skewedToken(random, 2*kinds)
	return GapAt(context, at-lo)
}

// naiveNgram is the model's definition, on strings.
type naiveNgram [][]string

func newNaiveNgram(corpus string) (documents naiveNgram) {
	for line := range strings.Lines(corpus) {
		documents = append(documents, strings.Fields(line))
	}
	return documents
}

// over interpolates the fillers between left and right over a distribution.
func (n naiveNgram) over(lower map[string]float64, left, right []string) map[string]float64 {
	counts, total := map[string]float64{}, 0.0
	for _, d := range n {
		for i := len(left); i < len(d)-len(right); i++ {
			if slices.Equal(d[i-len(left):i], left) && slices.Equal(d[i+1:i+1+len(right)], right) {
				counts[d[i]]++
				total++
			}
		}
	}
	if lower == nil {
		for word := range counts {
			counts[word] /= total
		}
		return counts
	} else if total == 0 {
		return lower
	}
	p := map[string]float64{}
	for word, q := range lower {
		p[word] = (max(counts[word]-0.8, 0) + 0.8*float64(len(counts))*q) / total
	}
	return p
}

func (n naiveNgram) expect(g Gap) (whole, left, right map[string]float64) {
	unigram := n.over(nil, nil, nil)
	whole, left, right = map[string]float64{}, unigram, unigram
	for k := 1; k <= min(3, len(g.Left)); k++ {
		left = n.over(left, g.Left[len(g.Left)-k:], nil)
	}
	for k := 1; k <= min(3, len(g.Right)); k++ {
		right = n.over(right, nil, g.Right[:k])
	}
	sum := 0.0
	for word, u := range unigram {
		sum += left[word] * right[word] / u
	}
	for word, u := range unigram {
		whole[word] = left[word] * right[word] / u / sum
	}
	if len(g.Left) > 0 && len(g.Right) > 0 {
		whole = n.over(whole, g.Left[len(g.Left)-1:], g.Right[:1])
	}
	return whole, left, right
}

func succeeds[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sortedWhole ranks a vector the plain way.
func sortedWhole(ix *index.Index, v Vector, punctuation bool) (all []Filler) {
	succeeds(0, ix.View(func(ix index.View) error {
		for id, word := range ix.Lexicon().Words() {
			if id != index.Boundary && (punctuation || ix.Rules().IsWord(word)) {
				all = append(all, Filler{uint32(id), word, v.At(uint32(id))})
			}
		}
		return nil
	}))
	slices.SortFunc(all, func(a, b Filler) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Word, b.Word)) })
	return all
}

func assertNgram(t indextest.T, m *Ngram, naive naiveNgram, gap Gap, q Query) {
	ctx := context.Background()
	v := succeeds(m.Expect(ctx, gap))
	left, right, err := m.sides(ctx, gap)
	succeeds(0, err)
	wantWhole, wantLeft, wantRight := naive.expect(gap)
	for i, want := range []map[string]float64{wantWhole, wantLeft, wantRight} {
		sum := 0.0
		for _, f := range sortedWhole(m.Index(), []Vector{v, left, right}[i], true) {
			if sum += float64(f.Score); !(math.Abs(float64(f.Score)/want[f.Word]-1) < 1e-5) {
				t.Fatal(gap, ": vector ", i, " has ", f, ", want ", want[f.Word])
			}
		}
		if math.Abs(sum-1) > 1e-6 {
			t.Fatal(gap, ": vector ", i, " sums to ", sum)
		}
	}
	want := sortedWhole(m.Index(), v, q.Punctuation)
	want = want[:min(cmp.Or(q.Top, 10), len(want))]
	for _, got := range [][]Filler{succeeds(m.Top(ctx, gap, q)), succeeds(v.Top(m.Index(), q))} {
		if !slices.Equal(got, want) {
			t.Fatal(gap, ": top is ", got, ", want ", want)
		}
	}
}

func TestNgramEqualsItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		size, kinds := 1+random.IntN([]int{10, 300, 3000}[random.IntN(3)]), 2+random.IntN([]int{5, 2000}[random.IntN(2)])
		corpus := skewedCorpus(random, size, kinds, []int{3, 1000}[random.IntN(2)])
		ix := indextest.Open(t, corpus, text.Format{}, []int{0, 1 + size/5}[random.IntN(2)])
		m, naive := succeeds(NewNgram(ix, job.Options{Threads: 1 + random.IntN(3)})), newNaiveNgram(corpus)
		gaps := make([]Gap, 8)
		for i := range gaps {
			gaps[i] = skewedGap(random, strings.Fields(corpus), kinds)
		}
		m = succeeds(m.Prepare(t.Context(), gaps[:5], job.Options{})).(*Ngram)
		for _, gap := range gaps {
			assertNgram(t, m, naive, gap, Query{Top: random.IntN(12), Punctuation: random.IntN(2) == 0})
		}
	})
}

func TestNgramReadsAcrossEveryCut(t *testing.T) {
	const corpus = "a b c d e f g a b c x e f g\nc d e\na b c"
	for segmentTokens := 1; segmentTokens < 5; segmentTokens++ {
		ix := indextest.Open(t, corpus, text.Format{}, segmentTokens)
		if n := ix.Info().Segments; n < 4 {
			t.Fatalf("only %d segments", n)
		}
		m, tokens := succeeds(NewNgram(ix, job.Options{})), strings.Fields(corpus)
		for i := range tokens {
			assertNgram(t, m, newNaiveNgram(corpus), GapAt(tokens, i), Query{Top: 3})
		}
	}
}

// Words this common are cut into stretches and cached, here in too little room.
func TestNgramOnCommonWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	corpus := strings.Repeat("w1 ", stretchSize) + skewedCorpus(random, 60_000, 20_000, 500)
	ix := indextest.Open(t, corpus, text.Format{}, 0)
	m, naive := succeeds(NewNgram(ix, job.Options{Memory: 40 << 10})), newNaiveNgram(corpus)
	gaps := []string{"w3 , w1 ___ w1 ,", "w1 ___ w700", "w900 ___ w800", "w3 , w1 ___ w1 ,"}
	succeeds(0, parallel.For(t.Context(), 4, len(gaps), func(_, i int) error {
		assertNgram(t, m, naive, succeeds(ParseGap(ix.Rules(), gaps[i])), Query{Top: 10})
		return nil
	}))
}

func TestSamplingCountsEvenBlocksWhateverTheCuts(t *testing.T) {
	var corpus strings.Builder
	for block := range 8 {
		corpus.WriteString(strings.Repeat(fmt.Sprint("a w", block, " "), sampleBlock/2))
	}
	for _, segmentTokens := range []int{0, 3001} {
		ix := indextest.Open(t, corpus.String(), text.Format{}, segmentTokens)
		m := succeeds(NewNgram(ix, job.Options{})).Sampling(sampleBlock) // a quarter of the occurrences of a
		var often []string
		for _, f := range succeeds(m.Top(t.Context(), Gap{Left: []string{"a"}}, Query{})) {
			if f.Score > 0.1 {
				often = append(often, f.Word)
			}
		}
		if slices.Sort(often); !slices.Equal(often, []string{"w0", "w4"}) {
			t.Errorf("segments of %d: got %v", segmentTokens, often)
		}
	}
}

func TestNgramCountsACostlyPatternOnce(t *testing.T) {
	ix := indextest.Open(t, strings.Repeat("a b ", costlyVisits), text.Format{}, 0)
	m := succeeds(NewNgram(ix, job.Options{}))
	succeeds(0, parallel.For(t.Context(), 8, 8, func(_, _ int) error {
		_, err := m.Expect(t.Context(), Gap{Left: []string{"a"}})
		return err
	}))
	if visits := m.visited.Load(); visits != costlyVisits {
		t.Errorf("%d visits, want %d", visits, costlyVisits)
	}
}

func TestAGapWaitsOnlyForItsOwnPatterns(t *testing.T) {
	ix := indextest.Open(t, strings.Repeat("a b ", costlyVisits), text.Format{}, 0)
	m, claimed := succeeds(NewNgram(ix, job.Options{})), Gap{Left: []string{"a"}}
	var patterns []pattern
	succeeds(0, ix.Use(func() error {
		patterns = appendPatterns(nil, m.words, claimed)
		return nil
	}))
	m.cache.Try(t.Context(), patterns[0], func() (*tally, int, error) {
		succeeds(m.Expect(t.Context(), Gap{Left: []string{"b"}}))
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := m.Expect(ended, claimed); !errors.Is(err, context.Canceled) {
			t.Errorf("while another call counts its pattern: %v", err)
		}
		return nil, 0, errors.New("failed")
	})
	if top := succeeds(m.Top(t.Context(), claimed, Query{Top: 1})); top[0].Word != "b" {
		t.Errorf("after the other call failed: %v", top)
	}
}

func TestNgramWhy(t *testing.T) {
	ix := indextest.Open(t, "a red hat\nso the red one\nthe red door\nred\nthe blue door", text.Format{}, 3)
	m, gap := succeeds(NewNgram(ix, job.Options{})), succeeds(ParseGap(ix.Rules(), "so the ___ door"))
	red := succeeds(m.Top(t.Context(), gap, Query{Top: 1}))[0]
	var got []string
	for _, e := range succeeds(m.Why(t.Context(), gap, red.ID, 5)) {
		got = append(got, fmt.Sprintf("%s|%s|%s [%s] %s", e.Reason, e.Origin, e.Left, e.Match, e.Right))
	}
	want := []string{"1× the ___ door|corpus.txt:3|the [red] door", "1× so the ___|corpus.txt:2|so the [red] one"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkNgramBatch(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	corpus := skewedCorpus(random, 4_000_000, 100_000, 1000)
	ix, tokens := indextest.Open(b, corpus, text.Format{}, 0), strings.Fields(corpus)
	gaps := make([]Gap, 5000)
	for i := range gaps {
		gaps[i] = GapAt(tokens, random.IntN(len(tokens)))
	}
	for b.Loop() {
		m := succeeds(Prepare(b.Context(), succeeds(NewNgram(ix, job.Options{})), gaps, job.Options{}))
		succeeds(0, parallel.For(b.Context(), job.Options{}.Workers(), len(gaps), func(_, i int) error {
			_, err := Top(b.Context(), m, gaps[i], Query{Top: 10})
			return err
		}))
	}
}
