package expect

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

var (
	_ Ranker    = (*Distance)(nil)
	_ Explainer = (*Distance)(nil)
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

// nearestPlaces returns the nearest distance of each word on one side of tokens[head]. The head is "".
func nearestPlaces(tokens []string, head, step, reach int) map[string]int {
	places := map[string]int{"": 0}
	for d := 1; d <= reach && 0 <= head+step*d && head+step*d < len(tokens); d++ {
		if word := tokens[head+step*d]; places[word] == 0 {
			places[word] = d
		}
	}
	return places
}

// naiveFlank is the definition, in exact fractions.
func naiveFlank(documents [][]string, gap Gap, step int, options DistanceOptions) map[string]*big.Rat {
	c := nearestPlaces(slices.Concat(gap.Left, []string{"___"}, gap.Right), len(gap.Left), step, options.QueryReach)
	best := map[string]*big.Rat{}
	for _, tokens := range documents {
		for head, word := range tokens {
			o, sum := nearestPlaces(tokens, head, step, options.CorpusReach), new(big.Rat)
			var shared []string
			for p := range c {
				if _, ok := o[p]; ok {
					shared = append(shared, p)
				}
			}
			for _, p := range shared {
				for _, q := range shared {
					if a, b := int64(o[q]-o[p]), int64(c[q]-c[p]); a > 0 && b > 0 {
						sum.Add(sum, big.NewRat(2*min(a, b), max(a, b)))
					}
				}
			}
			size := int64(len(c))
			if options.PaperDivisor {
				size = min(size, int64(len(o)))
			}
			sum.Add(sum, big.NewRat(int64(len(shared)), 1)).Mul(sum, big.NewRat(1, size*size))
			if best[word] == nil || sum.Cmp(best[word]) > 0 {
				best[word] = sum
			}
		}
	}
	return best
}

// skewedWords returns words whose frequencies fall as in a language.
func skewedWords(rng *rand.Rand, n, types int) []string {
	words := make([]string, n)
	for i := range words {
		words[i] = fmt.Sprint("w", int(math.Pow(float64(types), rng.Float64())))
	}
	return words
}

func distanceOver(t indextest.T, documents [][]string, segmentTokens int, options DistanceOptions) *Distance {
	var corpus strings.Builder
	for _, tokens := range documents {
		fmt.Fprintln(&corpus, strings.Join(tokens, " "))
	}
	m, err := NewDistance(indextest.Open(t, corpus.String(), text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}, segmentTokens), options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func checkDistance(t *rapid.T, m *Distance, documents [][]string, gap Gap) {
	ctx := context.Background()
	wantLeft, wantRight := naiveFlank(documents, gap, -1, m.options), naiveFlank(documents, gap, 1, m.options)
	top, err4 := m.Top(ctx, gap, Query{Top: 5}) // first, while it has no sightings to use
	v, err1 := m.Expect(ctx, gap)
	left, right, err2 := m.Sides(ctx, gap)
	all, err3 := v.Top(m.Index(), Query{Top: math.MaxInt})
	if err := errors.Join(err1, err2, err3, err4); err != nil || len(all) != len(wantLeft) {
		t.Fatalf("%d words, want %d: %v", len(all), len(wantLeft), err)
	}
	if !reflect.DeepEqual(top, all[:min(5, len(all))]) {
		t.Fatalf("%v: top %v, but the vector starts %v", gap, top, all)
	}
	if !slices.IsSortedFunc(all, func(a, b Filler) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) }) {
		t.Fatalf("%v: ties are not commonest first in %v", gap, all)
	}
	byFraction := map[string]float32{}
	for _, filler := range all {
		l, r := wantLeft[filler.Word], wantRight[filler.Word]
		product := new(big.Rat).Mul(l, r)
		for got, exact := range map[*float32]*big.Rat{&left.Dense[filler.ID]: l, &right.Dense[filler.ID]: r, &v.Dense[filler.ID]: product} {
			if want, _ := exact.Float64(); math.Abs(float64(*got)-want) > 1e-7 {
				t.Fatalf("%v: %s has %v, want %v", gap, filler.Word, *got, want)
			}
		}
		if tied, ok := byFraction[product.String()]; ok && tied != filler.Score {
			t.Fatalf("%v: %v is both %v and %v", gap, product, tied, filler.Score)
		}
		byFraction[product.String()] = filler.Score
	}

	word := all[len(all)/3]
	lines, err := m.Why(ctx, gap, word.ID, 4)
	if err != nil {
		t.Fatal(err)
	}
	for _, side := range []struct {
		name    string
		context []string
		want    *big.Rat
	}{{"left", gap.Left, wantLeft[word.Word]}, {"right", gap.Right, wantRight[word.Word]}} {
		if len(side.context) == 0 {
			continue
		}
		var got float64
		want, _ := side.want.Float64()
		if _, err := fmt.Sscanf(lines[0].Reason, side.name+" %f:", &got); err != nil || math.Abs(got-want) > 1e-4 ||
			lines[0].Match != word.Word || !slices.Contains(documents[lines[0].Line-1], word.Word) {
			t.Fatalf("%v: evidence for %s is %+v, want %s %v", gap, word.Word, lines[0], side.name, want)
		}
		lines = lines[1:]
	}
}

func TestDistanceMatchesDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(name string, values ...int) int { return rapid.SampledFrom(values).Draw(t, name) }
		rng, types := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), pick("types", 200, 30, 6)
		documents := [][]string{skewedWords(rng, pick("first", 1, 40, 300), types)}
		for range rng.IntN(8) {
			documents = append(documents, skewedWords(rng, rng.IntN(30), types))
		}
		m := distanceOver(t, documents, pick("segment", 0, 0, 100, 37, 11), DistanceOptions{
			QueryReach: pick("query", 0, 0, 1, 3, 5, 8, Unlimited), CorpusReach: pick("corpus", 0, 0, 0, 1, 6, 9, 20, Unlimited),
			PaperDivisor: pick("divisor", 0, 0, 0, 1) == 1, Threads: pick("threads", 1, 3), Cache: int64(pick("cache", 0, 4000)),
		})
		m.commonShare, m.cheapStage = uint64(pick("common", 20, 0, 1000)), uint64(pick("cheap", 0, 0, 20, cheapStage))
		for range 3 {
			checkDistance(t, m, documents, Gap{skewedWords(rng, rng.IntN(10), types+3), skewedWords(rng, rng.IntN(10), types+3)})
		}
	})
}

// The corpus is large enough for roaring postings, full batches and many blocks of bits.
func TestDistanceScanMatchesWalk(t *testing.T) {
	rng, documents := rand.New(rand.NewPCG(1, 0)), make([][]string, 1000)
	for i := range documents {
		documents[i] = skewedWords(rng, rng.IntN(160), 20000)
	}
	for _, segmentTokens := range []int{0, 30000} {
		ix := distanceOver(t, documents, segmentTokens, DistanceOptions{}).Index()
		asmtest.EachISA(t, func(t *testing.T) {
			m, _ := NewDistance(ix, DistanceOptions{QueryReach: 5})
			m.cheapStage = 10
			err := parallel.For(t.Context(), 3, 12, func(_, i int) error {
				rng := rand.New(rand.NewPCG(uint64(i), 1))
				gap := Gap{skewedWords(rng, 5, 10), skewedWords(rng, 4, 2000)}
				if i%2 == 0 {
					gap.Left, gap.Right = gap.Right, gap.Left
				}
				top, err1 := m.Top(t.Context(), gap, Query{Top: 1 + 5*i})
				scanned, err2 := m.Expect(t.Context(), gap)
				return errors.Join(err1, err2, m.use(gap, func(flanks [2]*flank, _ int) error {
					left, err1 := m.walk(t.Context(), flanks[0], 2)
					right, err2 := m.walk(t.Context(), flanks[1], 2)
					want, err3 := left.times(right).Top(ix, Query{Top: 1 + 5*i})
					if !slices.Equal(scanned.Dense, left.times(right).Dense) || !slices.Equal(top, want) {
						return fmt.Errorf("%v: the scan and the walk differ", gap)
					}
					return errors.Join(err1, err2, err3)
				}))
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestDistanceEvidenceIgnoresSegments(t *testing.T) {
	rng, documents := rand.New(rand.NewPCG(2, 0)), make([][]string, 20)
	for i := range documents {
		documents[i] = skewedWords(rng, 40, 20)
	}
	whole, cut := distanceOver(t, documents, 0, DistanceOptions{}), distanceOver(t, documents, 50, DistanceOptions{})
	for id := uint32(1); id < 15; id++ {
		gap := GapAt(skewedWords(rng, 7, 20), 3)
		want, err1 := whole.Why(t.Context(), gap, id, 6)
		got, err2 := cut.Why(t.Context(), gap, id, 6)
		if err := errors.Join(err1, err2); err != nil || len(want) < 2 || !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v: %v", gap, got, want, err)
		}
	}
}

func TestDistanceErrors(t *testing.T) {
	documents, gap := [][]string{strings.Fields("a b c a b d")}, Gap{Left: []string{"a"}}
	m := distanceOver(t, documents, 0, DistanceOptions{QueryReach: Unlimited})
	if _, err := NewDistance(m.Index(), DistanceOptions{CorpusReach: -2}); err == nil {
		t.Error("a negative reach was accepted")
	}
	var long Gap
	for i := range maxFlankWords + 1 {
		long.Right = append(long.Right, fmt.Sprint(i))
	}
	if _, err := m.Expect(t.Context(), long); err == nil || !strings.Contains(err.Error(), "shorter query reach") {
		t.Errorf("a huge context: %v", err)
	}
	for _, id := range []uint32{index.Boundary, 5} {
		if _, err := m.Why(t.Context(), gap, id, 1); err == nil {
			t.Errorf("evidence for id %d", id)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Expect(ended, gap); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	m.ix.Close()
	if _, err := m.Expect(t.Context(), gap); !errors.Is(err, store.ErrClosed) {
		t.Errorf("closed: %v", err)
	}
}

// Each round starts a new model, so it pays for the work that gaps share.
func BenchmarkDistance(b *testing.B) {
	rng, documents := rand.New(rand.NewPCG(1, 0)), make([][]string, 10000)
	for i := range documents {
		documents[i] = skewedWords(rng, 200, 100000)
	}
	ix := distanceOver(b, documents, 0, DistanceOptions{}).Index()
	run := func(name string, options DistanceOptions, n, types int, q Query) {
		gaps := make([]Gap, n)
		for i := range gaps {
			gaps[i] = GapAt(skewedWords(rng, 21, types), 10)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m, _ := NewDistance(ix, options)
				for _, gap := range gaps {
					var err error
					if q.Top > 0 {
						_, err = m.Top(b.Context(), gap, q)
					} else {
						_, err = m.Expect(b.Context(), gap)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*n), "ms/gap")
		})
	}
	run("top", DistanceOptions{Threads: 1}, 300, 100000, Query{Top: 10})
	run("common", DistanceOptions{Threads: 1}, 300, 8, Query{Top: 10})
	run("vector", DistanceOptions{Threads: 1}, 300, 100000, Query{})
	run("paper", DistanceOptions{QueryReach: Unlimited, CorpusReach: Unlimited, PaperDivisor: true}, 3, 100000, Query{})
}
