package expect

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

var (
	_ Ranker    = (*Sentence)(nil)
	_ Batcher   = (*Sentence)(nil)
	_ Explainer = (*Sentence)(nil)
)

// sentenceOver returns a model with a head of up to so many tokens, so that a small corpus has a tail.
func sentenceOver(t indextest.T, corpus string, segmentTokens, headSize int, opts job.Options) *Sentence {
	m := succeeds(NewSentence(indextest.Open(t, corpus, text.Format{}, segmentTokens), opts))
	succeeds(0, m.ix.Use(func() error {
		m.head = newHead(m.ix, m.ngram.unigram, headSize)
		return nil
	}))
	return m
}

func wordsOf(fillers []Filler) (words []string) {
	for _, f := range fillers {
		words = append(words, f.Word)
	}
	return words
}

// checkNeighbours compares a clue's row with a count of the documents, in which every step-th occurrence is read.
func checkNeighbours(t indextest.T, s *scorer, c *clue, documents naiveNgram) {
	lexicon := s.ix.Lexicon()
	word := lexicon.Word(c.word)
	step := int(lexicon.Count(c.word)-1)/sampleSize + 1
	want := map[uint32]uint64{}
	seen, total := 0, 0
	for _, tokens := range documents {
		for i, token := range tokens {
			if token != word {
				continue
			}
			for j := max(0, i+c.from); seen%step == 0 && j <= min(len(tokens)-1, i+c.to); j++ {
				if j != i {
					want[min(s.words.find(tokens[j]), s.head.tail)]++
					total++
				}
			}
			seen++
		}
	}
	cells := c.row.cells
	if c.row.own > 0 {
		cells = append(slices.Clone(cells), cell{uint16(c.word), c.row.own})
	}
	if len(cells) != len(want) || c.row.total != float32(total) {
		t.Fatal(word, c.span, ": ", len(cells), " tokens in ", c.row.total, ", want ", len(want), " in ", total)
	}
	for _, cell := range cells {
		if log := math.Log1p(float64(want[uint32(cell.id)]) / smoothing); math.Abs(float64(cell.log)*logUnit-log) > 0.001 {
			t.Fatal(word, c.span, ": ", cell, ", want ", log)
		}
	}
}

// checkFirstStage compares the scores that are summed row by row with the weighted sums of each token's features.
func checkFirstStage(t indextest.T, s *scorer) {
	s.scoreLinear()
	var ids []uint32
	for id := uint32(1); id < s.head.tail; id++ {
		ids = append(ids, id)
	}
	if s.head.shares[s.head.tail] > 0 {
		ids = append(ids, restID)
	}
	s.fillTable(ids, nil)
	for i, id := range ids {
		var want float64
		for f, weight := range weights().linear {
			want += float64(weight) * float64(s.table.feature(f)[i])
		}
		if got := s.scores[min(id, s.head.tail)]; !(math.Abs(float64(got)-want) < 0.001) {
			t.Fatal(s.gap, ": token ", id, " has ", got, ", want ", want)
		}
	}
}

func TestSentenceEqualsItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		pick := func(values ...int) int { return values[random.IntN(len(values))] }
		size := 1 + random.IntN(pick(10, 300, 2000))
		kinds := 2 + random.IntN(pick(5, 5000))
		corpus := skewedCorpus(random, size, kinds, pick(3, 40, 1000))
		headSize := pick(3, 200, headTokens)
		whole := sentenceOver(t, corpus, 0, headSize, job.Options{Threads: 1})
		cut := sentenceOver(t, corpus, 1+size/pick(2, 5), headSize, job.Options{Threads: 3, Memory: int64(pick(1, 1<<30))})
		tokens := strings.Fields(corpus)
		for _, gap := range []Gap{skewedGap(random, tokens, kinds), GapAt(tokens, random.IntN(len(tokens)))} {
			v := succeeds(whole.Expect(t.Context(), gap))
			all := sortedWhole(whole.Index(), v, true)
			sum := 0.0
			for _, f := range all {
				sum += float64(f.Score)
			}
			if !(math.Abs(sum-1) < 1e-4) || !(all[len(all)-1].Score > 0) {
				t.Fatal(gap, ": the scores sum to ", sum, ", and the least is ", all[len(all)-1])
			}
			prepared := succeeds(cut.Prepare(t.Context(), []Gap{gap}, job.Options{}))
			for _, m := range []Model{cut, prepared} {
				if top := succeeds(Top(t.Context(), m, gap, Query{Top: len(all), Punctuation: true})); !slices.Equal(top, all) {
					t.Fatal(gap, ": in segments it gives ", top, ", want ", all)
				}
			}
			succeeds(0, cut.withScores(t.Context(), gap, func(s *scorer) error {
				for i := range min(len(s.clues), 30) {
					if c := &s.clues[i]; c.token != "" {
						checkNeighbours(t, s, c, newNaiveNgram(corpus))
					}
				}
				checkFirstStage(t, s)
				return nil
			}))
		}
	})
}

// The commonest words are sampled, and there are more words than the network scores.
func TestSentenceOnCommonWords(t *testing.T) {
	corpus := skewedCorpus(rand.New(rand.NewPCG(1, 2)), 150_000, 20_000, 500)
	gap := Gap{strings.Fields("w900 w1 w3 ,"), strings.Fields("w5 w1 w700 w15000")}
	want := succeeds(sentenceOver(t, corpus, 0, 5000, job.Options{}).Expect(t.Context(), gap))
	ix := indextest.Open(t, corpus, text.Format{}, 40_000)
	asmtest.EachISA(t, func(t *testing.T) {
		m := succeeds(NewSentence(ix, job.Options{}))
		succeeds(0, ix.Use(func() error {
			m.head = newHead(m.ix, m.ngram.unigram, 5000)
			return nil
		}))
		got := succeeds(m.Expect(t.Context(), gap))
		if !slices.Equal(got.Scores, want.Scores) || got.weight != want.weight || math.Abs(got.sum()-1) > 1e-4 {
			t.Errorf("the vector differs, or sums to %v", got.sum())
		}
		all := sortedWhole(ix, got, false)
		for _, n := range []int{10, 2 * ceilingPlace, 3000} {
			if !slices.Equal(succeeds(m.Top(t.Context(), gap, Query{Top: n})), all[:n]) {
				t.Errorf("the top %d differ from the vector's", n)
			}
		}
		succeeds(0, m.withScores(t.Context(), gap, func(s *scorer) error {
			if slices.Equal(s.vector().Scores, got.Scores) {
				t.Error("the runners-up are not ordered")
			}
			if n := len(s.shortlist); n < shortlistHead/2 || n > 2*shortlistHead || len(s.rare.IDs) == 0 {
				t.Errorf("the network scores %d tokens, %d of them rare", n, len(s.rare.IDs))
			}
			i := slices.IndexFunc(s.clues, func(c clue) bool { return c.token == "w1" })
			if s.ix.Lexicon().Count(s.clues[i].word) <= sampleSize {
				t.Error("no word is sampled")
			}
			checkNeighbours(t, s, &s.clues[i], newNaiveNgram(corpus))
			return nil
		}))
	})
}

// plantedModel has the given lines, each so many times, among 100,000 words of noise.
func plantedModel(t *testing.T, lines map[string]int) *Sentence {
	random := rand.New(rand.NewPCG(5, 6))
	var corpus strings.Builder
	corpus.WriteString(skewedCorpus(random, 100_000, 3000, 20))
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		for range lines[line] {
			corpus.WriteByte('\n')
			for token := range strings.FieldsSeq(line) {
				if token == "*" {
					token = skewedToken(random, 3000)
				}
				corpus.WriteString(token + " ")
			}
		}
	}
	return succeeds(NewSentence(indextest.Open(t, corpus.String(), text.Format{}, 0), job.Options{}))
}

func TestADistantWordDecides(t *testing.T) {
	m := plantedModel(t, map[string]int{
		"* the violin and * * * * * orchestra *": 20,
		"* the striker and * * * * * stadium *":  20,
		"* the people and *":                     30,
	})
	for far, want := range map[string]string{"orchestra": "violin", "stadium": "striker", "orchestras": "violin"} {
		gap := succeeds(ParseGap(m.ix, "the ___ and w1 w3 w4 w1 w5 "+far))
		top := succeeds(Explain(t.Context(), m, gap, Query{Top: 1}, 1))[0]
		if top.Word != want {
			t.Errorf("%v: got %s", gap, top.Word)
		}
		why := top.Evidence[0]
		if far == "stadium" && (!strings.Contains(why.Reason, " over ") || why.Match != want || !strings.Contains(why.Right, far)) {
			t.Errorf("%v: the evidence is %+v", gap, why)
		}
		if unknown := succeeds(UnknownWords(m, gap)); slices.Contains(unknown, far) != (far == "orchestras") {
			t.Errorf("%v: the index is said to lack %v", gap, unknown)
		}
	}
}

func TestAFinalFullStopEndsTheSentence(t *testing.T) {
	m := plantedModel(t, map[string]int{"* a friend of mr . * *": 60, "* a friend of mine . *": 30, "* mine * *": 100})
	for text, want := range map[string]string{"a friend of ___.": "mine", "a friend of ___. w7 w9": "mr"} {
		if top := succeeds(m.Top(t.Context(), succeeds(ParseGap(m.ix, text)), Query{Top: 1})); top[0].Word != want {
			t.Errorf("%s: got %v", text, top)
		}
	}
}

func TestSentenceWithNoContextOrAHugeOne(t *testing.T) {
	m := plantedModel(t, nil)
	for _, gap := range []Gap{{}, {Left: []string{"xyzzy"}, Right: []string{"plugh"}}} {
		for _, f := range succeeds(m.Top(t.Context(), gap, Query{})) {
			if f.Score != m.ngram.Unigram()[f.ID] {
				t.Errorf("%v: %v is not its share of the corpus", gap, f)
			}
		}
	}
	tokens := make([]string, 10_001)
	for i := range tokens {
		tokens[i] = fmt.Sprint("w", i%3000)
	}
	whole := succeeds(m.Top(t.Context(), GapAt(tokens, 5000), Query{}))
	near := succeeds(m.Top(t.Context(), GapAt(tokens[5000-contextSize:5001+contextSize], contextSize), Query{}))
	if !slices.Equal(whole, near) {
		t.Errorf("words beyond the reach changed %v to %v", wordsOf(near), wordsOf(whole))
	}
}

func TestRankKeepsEveryCandidate(t *testing.T) {
	m := plantedModel(t, map[string]int{"* a cup of tea *": 9, "* gravel *": 9})
	gap := succeeds(ParseGap(m.ix, "a cup of ___"))
	ranked := succeeds(Rank(t.Context(), m, gap, []string{"xyzzy", "gravel", "Tea", "gravel", "two words"}, 1))
	var got []string
	for _, f := range ranked {
		got = append(got, fmt.Sprint(f.Word, " ", f.Unknown))
	}
	if want := []string{"Tea false", "gravel false", "xyzzy true", "two words true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if best := succeeds(m.Top(t.Context(), gap, Query{Top: 1}))[0]; ranked[0].Score != best.Score || !strings.Contains(ranked[0].Evidence[0].Reason, "over gravel") {
		t.Errorf("got %+v, and the best word is %v", ranked[0], best)
	}
	if _, err := m.Why(t.Context(), gap, index.Boundary, 1); err == nil {
		t.Error("the boundary has evidence")
	}
}

func TestTheWeightsFitTheFeatures(t *testing.T) {
	inputs := tokenFeatures + gapFeatures
	for _, l := range weights().layers {
		if len(l.values) != l.units*(1+inputs) {
			t.Fatalf("a layer of %d units and %d inputs has %d weights", l.units, inputs, len(l.values))
		}
		inputs = l.units
	}
	if len(weights().linear) != linearFeatures || inputs != 1 {
		t.Errorf("%d linear weights, and %d outputs", len(weights().linear), inputs)
	}
}

func BenchmarkSentenceBatch(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	corpus := skewedCorpus(random, 4_000_000, 100_000, 1000)
	ix := indextest.Open(b, corpus, text.Format{}, 0)
	tokens := strings.Fields(corpus)
	gaps := make([]Gap, 1000)
	for i := range gaps {
		gaps[i] = GapAt(tokens[random.IntN(len(tokens)-21):][:21], 10)
	}
	for b.Loop() {
		succeeds(0, Each(b.Context(), succeeds(NewSentence(ix, job.Options{})), gaps, job.Options{},
			func(m Model, i int) ([]Filler, error) { return Top(b.Context(), m, gaps[i], Query{}) },
			func(int, []Filler) error { return nil }))
	}
}
