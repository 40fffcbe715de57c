package sense

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

func TestInductionFindsThePlantedSenses(t *testing.T) {
	e, q := newEngine(t, 600, 0), Inquiry{Forms: []string{"Bank"}, Substitutes: 1, Lines: 2, Train: true}
	found, err := e.Induce(t.Context(), q, job.Options{Threads: 1})
	must(t, err)
	if found.Occurrences != 300 || len(found.Senses) != 3 {
		t.Fatalf("%+v", found)
	}
	tags, err := e.Tag(t.Context(), found.Model, examples(5, 3), 0, job.Options{})
	must(t, err)
	for i, s := range found.Senses {
		if math.Abs(s.Share-float64(3-i)/6) > 0.01 || !slices.Contains(strings.Fields(topics[i].substitute+" "+topics[i].words), s.Substitutes[0]) || len(s.Lines) != 2 || tags[i].Sense != s.Name {
			t.Errorf("sense %d is %+v, and its topic is tagged %+v", i, s, tags[i])
		}
	}
	again, err := newEngine(t, 600, 1000).Induce(t.Context(), q, job.Options{Threads: 4})
	if must(t, err); !reflect.DeepEqual(found.Senses, again.Senses) || !reflect.DeepEqual(found.Model.words, again.Model.words) {
		t.Error("the senses depend on the threads or the segments")
	}
	if _, err := e.Induce(t.Context(), Inquiry{Forms: []string{"bank", "bnak"}}, job.Options{}); !errors.As(err, new(*vocab.UnknownError)) {
		t.Errorf("for an unknown form: %v", err)
	}
}

// plant writes lines of "bank" in each topic, as many as counts says, and 200 of each topic's substitute. It returns the topic of each line.
func plant(seed uint64, counts ...int) (corpus string, truth []int) {
	random := rand.New(rand.NewPCG(seed, 0))
	for topic, count := range counts {
		truth = append(truth, slices.Repeat([]int{topic}, count)...)
	}
	random.Shuffle(len(truth), reflect.Swapper(truth))
	var lines strings.Builder
	write := func(in Instance) { fmt.Fprintln(&lines, in.Left+in.Head+in.Right) }
	for _, topic := range truth {
		write(sentence(random, topic, "bank"))
	}
	for i := range 200 * len(topics) {
		write(sentence(random, i%len(topics), topics[i%len(topics)].substitute))
	}
	return lines.String(), truth
}

func induce(t *testing.T, corpus string, q Inquiry) *Induction {
	t.Helper()
	found, err := engineOf(t, corpus, 0).Induce(t.Context(), q, job.Options{})
	must(t, err)
	return found
}

func TestAnInducedModelIsKeptForItsInquiry(t *testing.T) {
	e := newEngine(t, 600, 0)
	model := func(senses int) *Model {
		found, err := e.induceModel(t.Context(), []string{"bank"}, Inquiry{Senses: senses}, job.Options{})
		must(t, err)
		return found.Model
	}
	if first, other, again := model(2), model(3), model(2); again != first || other.Info().Senses != 3 {
		t.Errorf("got %+v, %+v and %+v", first.Info(), other.Info(), again.Info())
	}
}

func TestOneMeaningIsOneSense(t *testing.T) {
	for seed, n := range []int{1, 2, 47, 48, 500} {
		corpus, _ := plant(uint64(seed), n)
		found := induce(t, corpus, Inquiry{Forms: []string{"bank"}, Substitutes: 3, Lines: 1000})
		if len(found.Senses) != 1 || found.Senses[0].Share != 1 || len(found.Senses[0].Lines) != n || (found.Caveat != "") != (n < 48) {
			t.Errorf("%d occurrences: %d senses, the first with %d lines, and the caveat %q", n, len(found.Senses), len(found.Senses[0].Lines), found.Caveat)
		}
	}
}

func TestOnePassageIsTooLittleEvidence(t *testing.T) {
	corpus, _ := plant(1, 50, 50)
	found := induce(t, strings.Replace(corpus, "\n", " ", 99), Inquiry{Forms: []string{"bank"}})
	if !strings.Contains(found.Caveat, "these are in 1") {
		t.Errorf("the caveat is %q", found.Caveat)
	}
}

func TestARareSenseHasItsShareAndAllItsLines(t *testing.T) {
	const common, rare = 2425, 75 // more than are sampled
	corpus, truth := plant(1, common, rare)
	found := induce(t, corpus, Inquiry{Forms: []string{"bank"}, Substitutes: 4})
	if len(found.Senses) != 2 || math.Abs(found.Senses[1].Share-0.03) > 0.005 || found.Sampled != maxSample {
		t.Fatalf("%+v", found.Senses)
	}
	for i, s := range found.Senses {
		for _, word := range slices.Concat(s.Substitutes, s.Cues) {
			if !slices.Contains(strings.Fields(topics[i].substitute+" "+topics[i].words), word) {
				t.Errorf("sense %s is described by %q", s.Name, word)
			}
		}
	}
	for name, want := range map[string]int{"": common + rare, "2": rare} {
		var lines []uint64
		must(t, found.Lines(t.Context(), name, job.Options{}, func(s *Induced, line index.Excerpt) bool {
			if s != &found.Senses[truth[line.Line-1]] {
				t.Errorf("line %d is of sense %s", line.Line, s.Name)
			}
			lines = append(lines, line.Line)
			return true
		}))
		if len(lines) != want || !slices.IsSorted(lines) {
			t.Errorf("sense %q has %d lines, want %d in order", name, len(lines), want)
		}
	}
	if err := found.Lines(t.Context(), "3", job.Options{}, nil); err == nil || !strings.Contains(err.Error(), "from 1 to 2") {
		t.Errorf("for a sense that there is not: %v", err)
	}
}

func TestAGivenNumberOfSenses(t *testing.T) {
	corpus, _ := plant(1, 90, 60, 30)
	e := engineOf(t, corpus, 0)
	for _, wanted := range []int{1, 2, 5, maxInduced} {
		found, err := e.Induce(t.Context(), Inquiry{Forms: []string{"bank"}, Senses: wanted}, job.Options{})
		must(t, err)
		total := 0.0
		for _, s := range found.Senses {
			total += s.Share
		}
		if len(found.Senses) != wanted || math.Abs(total-1) > 1e-9 {
			t.Errorf("%d senses with a share of %f, want %d", len(found.Senses), total, wanted)
		}
	}
}

func TestKindsOfUseDivideTheirSense(t *testing.T) {
	corpus, _ := plant(1, 200, 100)
	corpus = strings.NewReplacer("loan bank", "central bank", "cash bank", "central bank").Replace(corpus)
	found := induce(t, corpus, Inquiry{Forms: []string{"bank"}, Uses: true, Train: true})
	if len(found.Senses) != 2 || len(found.Senses[0].Uses) < 2 {
		t.Fatalf("%+v", found.Senses)
	}
	var names []string
	for _, s := range found.Senses {
		total := 0.0
		for i, use := range s.Uses {
			total += use.Share
			names = append(names, fmt.Sprintf("%s.%d", s.Name, i+1))
			if use.Name != names[len(names)-1] {
				t.Errorf("use %d of sense %s is named %s", i, s.Name, use.Name)
			}
		}
		if math.Abs(total-s.Share) > 1e-9 {
			t.Errorf("the uses of sense %s have a share of %f, not %f", s.Name, total, s.Share)
		}
	}
	if got := found.Model.words[0].Senses; !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(names))) {
		t.Errorf("the model has the senses %v, want %v", got, names)
	}
}

// The name and the noun have one topic, and differ only in their nearest words.
func TestANameIsApartFromTheNoun(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var corpus strings.Builder
	for i := range 6000 {
		topic := i % len(topics)
		in := sentence(random, topic, topics[topic].substitute)
		surname := fmt.Sprint("name", string(rune('a'+random.IntN(26))))
		if topic == 1 && random.IntN(10) == 0 {
			in.Head, surname = "bank", "bank"
		} else if random.IntN(10) == 0 {
			surname = "smith"
		}
		if random.IntN(3) == 0 {
			fmt.Fprintln(&corpus, in.Left, ", and mr .", surname, "said to me", in.Right)
		} else {
			fmt.Fprintln(&corpus, in.Left, "by the", in.Head, in.Right)
		}
	}
	found := induce(t, corpus.String(), Inquiry{Forms: []string{"bank"}})
	if len(found.Senses) != 2 || found.Senses[0].Personal || !found.Senses[1].Personal {
		t.Errorf("%+v", found.Senses)
	}
}

func TestPrincipalDirectionsAreSingularVectors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	const n, dims = 200, 8
	rows, matrix := make([][]float32, n), mat.NewDense(n, dims, nil)
	for i := range rows {
		for j := range dims {
			rows[i] = append(rows[i], float32(random.NormFloat64()*math.Pow(0.6, float64(j*3%dims))))
			matrix.Set(i, j, float64(rows[i][j]))
		}
	}
	var svd mat.SVD
	var want mat.Dense
	svd.Factorize(matrix, mat.SVDThinV)
	svd.VTo(&want)
	for i, direction := range principalDirections(rows, genres) {
		cosine := 0.0
		for j, x := range direction {
			cosine += float64(x) * want.At(j, i)
		}
		if math.Abs(cosine) < 0.999 {
			t.Errorf("direction %d has a cosine of %f with the singular vector", i, cosine)
		}
	}
}

func TestClusteringChoosesTheNumber(t *testing.T) {
	const n = 96
	for groups := 1; groups <= 5; groups++ {
		k := kernelMatrix{make([]float32, n*n), n, n}
		for i := range n {
			for j := i % groups; j < n; j += groups {
				k.values[i*n+j] = 0.3
			}
			k.values[i*n+i] = 1
		}
		clusters, err := cluster(t.Context(), k, 0, 2)
		if must(t, err); len(clusters) != groups {
			t.Fatalf("%d clusters, want %d", len(clusters), groups)
		}
		for _, members := range clusters {
			for _, i := range members {
				if int(i)%groups != int(members[0])%groups {
					t.Fatalf("of %d groups, a cluster mixes %v", groups, members)
				}
			}
		}
	}
}

func TestEvenRanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Uint64Range(1, 1<<40).Draw(t, "n")
		ranks := evenRanks[uint64](n, maxSample)
		if uint64(len(ranks)) != min(n, maxSample) || ranks[len(ranks)-1] >= n {
			t.Fatalf("%d ranks, up to %d", len(ranks), ranks[len(ranks)-1])
		}
		for i := 1; i < len(ranks); i++ {
			if ranks[i] <= ranks[i-1] || ranks[i]-ranks[i-1] > 2*(n/maxSample+1) {
				t.Fatalf("rank %d follows %d", ranks[i], ranks[i-1])
			}
		}
	})
}

func BenchmarkInduceAMillionOccurrences(b *testing.B) {
	e := newEngine(b, 2_000_000, 0)
	for b.Loop() {
		_, err := e.Induce(b.Context(), Inquiry{Forms: []string{"bank"}, Substitutes: 6, Lines: 3}, job.Options{})
		must(b, err)
	}
}
