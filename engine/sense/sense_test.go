package sense

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestEveryClassifierLearnsAndSurvivesSaving(t *testing.T) {
	e, train, test := newEngine(t, 600, 0), examples(1, 45), examples(2, 60)
	all := []Settings{{}}
	for _, c := range []Classifier{CosMax, EucMax, CosOr} {
		for _, v := range []Vectors{Ngram, NgramRatio, Distance, DistanceExcess, FirstOrder, SecondOrder} {
			all = append(all, Settings{c, v})
		}
	}
	for _, settings := range all {
		m, tags := trainAndTag(t, e, train, test, settings, job.Options{Threads: 1})
		if got := accuracy(tags, test); got < 0.9 {
			t.Errorf("%v: accuracy %.2f", settings, got)
		}
		path := filepath.Join(t.TempDir(), "x.senses")
		must(t, m.Save(path))
		loaded, err := Load(path)
		must(t, err)
		// So small a budget holds a few test vectors at a time.
		again, err := e.Tag(t.Context(), loaded, test, 2, job.Options{Threads: 3, Memory: 20_000})
		if must(t, err); !reflect.DeepEqual(again, tags) {
			t.Errorf("%v: saving, threads or memory changed the tags", settings)
		}
	}
}

func TestPaperClassifiersFollowTheirDefinitions(t *testing.T) {
	e, train, test := newEngine(t, 600, 0), examples(1, 20), examples(2, 30)
	for i := range train { // labels that ignore the topic make the classifiers disagree
		train[i].Senses = []string{fmt.Sprint(min(i%5, 2))}
	}
	got, err := e.Compare(t.Context(), train, test, Ngram, job.Options{})
	must(t, err)
	vector := func(in Instance) (dense []float64) {
		p, err := newPassage(in, e.index.Index, maxReach)
		must(t, err)
		v, err := e.ngram.Expect(t.Context(), p.gap())
		must(t, err)
		for id := range e.ngram.Unigram() {
			dense = append(dense, float64(v.At(uint32(id))))
		}
		return dense
	}
	for i, in := range test {
		scores := map[Classifier][]float64{CosMax: {0, 0, 0}, EucMax: {0, 0, 0}, CosOr: {0, 0, 0}, MostFrequent: {0.2, 0.2, 0.6}}
		for j, example := range train {
			a, b, sense := vector(in), vector(example), min(j%5, 2)
			cosine := floats.Dot(a, b) / floats.Norm(a, 2) / floats.Norm(b, 2)
			scores[CosMax][sense] = max(scores[CosMax][sense], cosine)
			scores[EucMax][sense] = max(scores[EucMax][sense], 1/(1+floats.Distance(a, b, 2)))
			scores[CosOr][sense] = 1 - (1-scores[CosOr][sense])*(1-cosine*cosine)
		}
		for c, want := range scores {
			tag, best := got[c][i], slices.Max(want)
			if math.Abs(float64(tag.Confidence)-best) > 1e-3 || want[tag.Sense[0]-'0'] < best-1e-5 {
				t.Errorf("%s, instance %d: %+v, but the scores are %v", c, i, tag, want)
			}
		}
	}
}

// naiveKernel works from the uncentred views, in double precision.
func naiveKernel(t *testing.T, r *reading, instances []Instance) *mat.Dense {
	c, err := r.newBasis(t.Context(), forTagging, instances, 1)
	must(t, err)
	n := len(instances)
	dense, sparse := make([]float32, n*c.width()), make([]sparseViews, n)
	must(t, c.encode(t.Context(), dense, sparse, instances))
	vector := func(i, view int) map[uint64]float64 {
		v, square := map[uint64]float64{}, 0.0
		if view >= denseViews {
			for _, term := range sparse[i][view-denseViews] {
				v[term.key] = float64(term.value)
			}
			return v
		}
		for j := c.starts[view]; j < c.starts[view+1]; j++ {
			x := float64(dense[i*c.width()+j])
			for k := range n {
				x -= float64(dense[k*c.width()+j]) / float64(n)
			}
			v[uint64(j)], square = x, square+x*x
		}
		for key := range v {
			v[key] /= max(0.01, math.Sqrt(square))
		}
		return v
	}
	kernel := mat.NewDense(n, n, nil)
	kernel.Apply(func(i, j int, _ float64) float64 {
		var linear, squared float64
		for view := range views {
			other := vector(j, view)
			for key, x := range vector(i, view) {
				linear += float64(forTagging.linear[view]) * x * other[key]
				squared += float64(forTagging.squared[view]) * x * other[key]
			}
		}
		return float64(forTagging.bias) + linear + squared*squared
	}, kernel)
	return kernel
}

func TestWeightsSolveTheRegression(t *testing.T) {
	e, train := newEngine(t, 600, 0), examples(1, 12)
	train[0].Senses = []string{"money", "river"}
	var kernel *mat.Dense
	must(t, e.read(t.Context(), train, job.Options{}, func(r *reading) error { kernel = naiveKernel(t, r, train); return nil }))
	for _, limit := range []int{12, 7} {
		e.maxExamples = limit
		m, err := e.Train(t.Context(), train, Settings{}, job.Options{})
		must(t, err)
		w := m.words[0]
		if len(w.Examples) != limit {
			t.Fatalf("%d examples are kept, want %d", len(w.Examples), limit)
		}
		weights := mat.NewDense(limit, 3, nil)
		weights.Apply(func(i, sense int, _ float64) float64 {
			return float64(w.weights[sense*limit+i]) / rarityBoost(w.Counts[sense], len(train))
		}, weights)
		var got, want mat.Dense
		if limit == len(train) { // (K + λI) W = Y
			got.Mul(kernel, weights)
			got.Apply(func(i, j int, x float64) float64 { return x + lambda*weights.At(i, j) }, &got)
			want.CloneFrom(w.targets(train))
		} else { // (KᵀK + λ (L + jitter I)) W = KᵀY, where L is the landmarks' own kernel
			k := kernelWith(t, e, w.Examples, train)
			var a mat.Dense
			a.Mul(k.T(), k)
			own := kernelWith(t, e, w.Examples, w.Examples)
			for i := range limit {
				own.Set(i, i, own.At(i, i)+jitter)
			}
			a.Apply(func(i, j int, x float64) float64 { return x + lambda*own.At(i, j) }, &a)
			got.Mul(&a, weights)
			want.Mul(k.T(), w.targets(train))
		}
		if !mat.EqualApprox(&got, &want, 1e-4) {
			t.Errorf("with %d examples:\n%.4f\nwant\n%.4f", limit, mat.Formatted(&got), mat.Formatted(&want))
		}
	}
}

func kernelWith(t *testing.T, e *Engine, examples, instances []Instance) *mat.Dense {
	k := mat.NewDense(len(instances), len(examples), nil)
	must(t, e.read(t.Context(), nil, job.Options{}, func(r *reading) error {
		b, err := r.newBasis(t.Context(), forTagging, examples, 1)
		must(t, err)
		return b.eachBlock(t.Context(), instances, 1, func(_, _ int, rows []float32) {
			k.Apply(func(i, j int, _ float64) float64 { return float64(rows[i*b.stride+j]) }, k)
		})
	}))
	return k
}

func TestManyExamplesKeepRareSensesAtAnyThreadCount(t *testing.T) {
	e, test := newEngine(t, 600, 0), examples(2, 30)
	e.maxExamples = 70
	train := slices.DeleteFunc(examples(1, 2*passRows), func(in Instance) bool { return in.Senses[0] == "plane" && len(in.ID) > 1 })
	m, tags := trainAndTag(t, e, train, test, Settings{}, job.Options{Threads: 1})
	if got := accuracy(tags, test); got < 0.9 {
		t.Errorf("accuracy %.2f", got)
	}
	if other, _ := trainAndTag(t, e, train, test, Settings{}, job.Options{Threads: 5}); !reflect.DeepEqual(m, other) {
		t.Error("the model depends on the threads")
	}
}

func TestOddTrainingSets(t *testing.T) {
	e, one := newEngine(t, 120, 0), examples(1, 1)
	bare := Instance{Head: "Banks", Senses: []string{"money"}}
	torn := append(slices.Repeat(one, 3), Instance{Left: one[0].Left, Head: "bank", Right: one[0].Right, Senses: []string{"river"}})
	long := Instance{Left: strings.Repeat("é", 1<<20), Head: "bank", Right: strings.Repeat("x ", 1<<20), Senses: []string{"money"}}
	for name, train := range map[string][]Instance{"one example": one, "no context": {bare}, "one sense": {one[0], bare, long}, "one text with two labels": torn} {
		for _, c := range []Classifier{Ridge, CosMax, EucMax, CosOr, MostFrequent} {
			_, tags := trainAndTag(t, e, train, []Instance{one[0], bare, long}, Settings{Classifier: c}, job.Options{})
			for _, tag := range tags {
				if tag.Sense != "money" || !(0 <= tag.Confidence && tag.Confidence <= 1) {
					t.Errorf("%s, %s: %+v", name, c, tag)
				}
			}
		}
	}
	for want, in := range map[error]Instance{ErrNoLabel: {Head: "bank"}, ErrNoTarget: {Senses: []string{"a"}}} {
		if _, err := e.Train(t.Context(), []Instance{in}, Settings{}, job.Options{}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestFindingTheWord(t *testing.T) {
	labelled := func(word, head string) Instance { return Instance{Word: word, Head: head, Senses: []string{word}} }
	m, err := newEngine(t, 120, 0).newModel([]Instance{labelled("bank.n", "bank"), labelled("bank.v", "banked"), labelled("run.v", "ran")}, Settings{})
	must(t, err)
	for _, c := range []struct{ word, head, want string }{
		{"bank.v", "x", "bank.v"}, {"Bank.N", "x", "bank.n"}, {"run", "x", "run.v"}, {"", "Ran", "run.v"}, {"", "running", "run.v"},
		{"run.n", "run", "not trained on"}, {"", "walk", "not trained on"}, {"", "banks", "may be bank.n or bank.v"},
	} {
		if w, err := m.finder()(Instance{Word: c.word, Head: c.head}); err == nil && w.Word != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, %v", c, w, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	e, train := newEngine(t, 120, 0), examples(1, 6)
	m, _ := trainAndTag(t, e, train, nil, Settings{}, job.Options{})
	other := newEngine(t, 132, 0)
	for _, wrong := range []*Engine{{index: other.index, space: e.space}, {index: e.index, space: other.space}} {
		if _, err := wrong.Tag(t.Context(), m, train, 0, job.Options{}); !errors.Is(err, ErrMismatch) {
			t.Errorf("with another index or space: %v", err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Train(ctx, train, Settings{}, job.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	e.space.Close()
	if _, err := e.Tag(t.Context(), m, train, 0, job.Options{}); !errors.Is(err, store.ErrClosed) {
		t.Errorf("after closing the space: %v", err)
	}
}

func TestTreebankSpellingReadsAsProse(t *testing.T) {
	ix := indextest.Open(t, "a word", text.Format{}, 0)
	read := func(s string) passage {
		in, err := Parse(s)
		must(t, err)
		p, err := newPassage(in, ix, maxReach)
		must(t, err)
		return p
	}
	got, want := read("`` We ca n't , '' Ann 's <head> Bank </head> said -LRB- 1\\/2 -RRB- it 's"), read(`"We can't," Ann's [Bank] said (1/2) it's`)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkTrainAndTag(b *testing.B) {
	e := newEngine(b, 60_000, 0)
	for _, n := range []int{200, 50_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			train, test := examples(1, n), examples(2, 100)
			for b.Loop() {
				trainAndTag(b, e, train, test, Settings{}, job.Options{})
			}
			b.ReportMetric(float64(b.N*(n+len(test)))/b.Elapsed().Seconds(), "instances/s")
		})
	}
}
