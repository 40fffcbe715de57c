package sense

// The paper's classifiers compare a test instance's vector with that of every
// training example. An expectation vector has an element for each word of the
// corpus, so only a bounded block of test vectors is held. The examples' vectors
// are made a few at a time, multiplied with the block a stretch at a time so that
// they stay in cache, and dropped. All the classifiers follow from those products.

import (
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/viterin/vek/vek32"
)

const (
	maxHeldBytes   = 512 << 20 // of test vectors and their products
	examplesAtOnce = 8         // so that a stretch of each, 128 KiB in all, stays in the L2 cache
	stretch        = 4096      // floats
	excessWords    = 1 << 15   // the commonest, which DistanceExcess reads
)

// Compare tags test with CosMax, EucMax, CosOr and MostFrequent, trained on
// train, for the cost of one of them.
func (e *Engine) Compare(ctx context.Context, train, test []Instance, vectors Vectors, opts job.Options) (map[Classifier][]Tag, error) {
	m, err := e.newModel(train, Settings{CosMax, vectors})
	if err != nil {
		return nil, err
	}
	return e.tag(ctx, m, []Classifier{CosMax, EucMax, CosOr, MostFrequent}, test, 0, opts)
}

// products are a test vector's dot products with each example's, and the squared lengths of all.
type products struct {
	dots, squares []float64
	square        float64
}

// choose fills in a tag. CosOr is decided on -log(1 - OR), as the OR of many rounds to 1.
func (w *wordModel) choose(tag *Tag, c Classifier, p products, nearest int) {
	similarities := make([]float32, len(p.dots))
	scores := make([]float32, len(w.Senses))
	for i, dot := range p.dots {
		var s float32
		if c == EucMax {
			s = float32(1 / (1 + math.Sqrt(max(0, p.square+p.squares[i]-2*dot))))
		} else if dot != 0 {
			s = float32(max(-1, min(1, dot/math.Sqrt(p.square*p.squares[i]))))
		}
		similarities[i] = s
		for _, sense := range w.labels(w.Examples[i]) {
			if c == CosOr {
				scores[sense] -= float32(math.Log1p(-float64(s * s)))
			} else {
				scores[sense] = max(scores[sense], s)
			}
		}
	}
	w.decide(tag, scores)
	if c == CosOr {
		tag.Confidence = float32(-math.Expm1(-float64(tag.Confidence)))
	}
	tag.Nearest = w.nearest(similarities, nearest)
}

// compare fills in a batch's tags for each classifier.
func (r *reading) compare(ctx context.Context, kind Vectors, b *batch, tags map[Classifier][]Tag, nearest int, opts job.Options) error {
	opts.Progress = nil
	n := len(b.Examples)
	dims, fill, err := r.vectoriser(ctx, kind, slices.Concat(b.Examples, b.instances), opts)
	if err != nil {
		return err
	}
	budget := int(min(maxHeldBytes, opts.Budget()/4))
	block := max(1, min(len(b.instances), budget/(4*dims+8*n)))
	threads := max(1, min(opts.Workers(), budget/(4*dims*examplesAtOnce+1)))
	held := make([]float32, block*dims)
	dots := make([]float64, block*n)
	squares := make([]float64, n)
	for first := 0; first < len(b.instances); first += block {
		tests := min(block, len(b.instances)-first)
		clear(dots)
		err := parallel.For(ctx, threads, tests, func(_, i int) error { return fill(held[i*dims:][:dims], n+first+i) })
		if err != nil {
			return err
		}
		err = spans(ctx, threads, n, examplesAtOnce, func(_, lo, hi int) error {
			scratch := borrow(examplesAtOnce * dims)
			defer scratches.Put(scratch)
			for j := lo; j < hi; j++ {
				vector := (*scratch)[(j-lo)*dims:][:dims]
				if err := fill(vector, j); err != nil {
					return err
				}
				squares[j] = squaredLength(vector)
			}
			addProducts(dots[lo:], n, held, tests, *scratch, hi-lo, dims)
			return nil
		})
		if err != nil {
			return err
		}
		for i := range tests {
			p := products{dots[i*n:][:n], squares, squaredLength(held[i*dims:][:dims])}
			for c := range tags {
				if c != MostFrequent {
					b.choose(&tags[c][b.places[first+i]], c, p, nearest)
				}
			}
		}
	}
	return nil
}

// addProducts adds the dot product of row i of a and row j of b to dots[i*stride+j].
func addProducts(dots []float64, stride int, a []float32, aRows int, b []float32, bRows, dims int) {
	for at := 0; at < dims; at += stretch {
		size := min(stretch, dims-at)
		for i := range aRows {
			for j := range bRows {
				dots[i*stride+j] += float64(asm.Dot(a[i*dims+at:][:size], b[j*dims+at:][:size]))
			}
		}
	}
}

func squaredLength(vector []float32) float64 {
	var sum [1]float64
	addProducts(sum[:], 1, vector, 1, vector, 1, len(vector))
	return sum[0]
}

// vectoriser returns the length of a kind of vector, and a function that writes
// that of one of the instances.
func (r *reading) vectoriser(ctx context.Context, kind Vectors, instances []Instance, opts job.Options) (dims int, fill func(dst []float32, i int) error, err error) {
	passages, gaps := make([]passage, len(instances)), make([]expect.Gap, len(instances))
	for i, in := range instances {
		if passages[i], err = r.passage(ctx, in, maxReach); err != nil {
			return 0, nil, err
		}
		gaps[i] = passages[i].gap()
	}
	var model expect.Model = r.fillers
	switch kind {
	case FirstOrder:
		dims, fill = firstOrder(passages)
		return dims, fill, nil
	case SecondOrder:
		return r.dims, func(dst []float32, i int) error {
			clear(dst)
			passages[i].addContext(dst)
			return nil
		}, nil
	case Distance, DistanceExcess:
		if model, err = r.distance(); err == nil {
			model, err = expect.Prepare(ctx, model, gaps, opts)
		}
	}
	dims = r.index.Lexicon().Len()
	if kind == DistanceExcess {
		dims = min(dims, excessWords)
	}
	return dims, func(dst []float32, i int) error {
		v, err := model.Expect(ctx, gaps[i])
		if err != nil {
			return err
		}
		v.Fill(dst)
		dst[index.Boundary] = 0
		switch kind {
		case NgramRatio:
			logRatios(dst, dst, r.ngram.Unigram())
		case DistanceExcess:
			keepExcess(dst[index.Boundary+1:])
		}
		return nil
	}, err
}

// keepExcess leaves of each score what exceeds the mean of the words that are
// about as frequent. The score is a maximum over a word's occurrences, so in any
// gap it mostly tells how many there are.
func keepExcess(scores []float32) {
	for lo := 0; lo < len(scores); {
		peers := scores[lo:min(len(scores), lo+max(16, lo/8))] // within an eighth in rank, and enough for a steady mean
		var sum float32
		for _, score := range peers {
			sum += score
		}
		vek32.SubNumber_Inplace(peers, sum/float32(len(peers)))
		vek32.MaximumNumber_Inplace(peers, 0)
		lo += len(peers)
	}
}

// firstOrder numbers the words of the passages, and counts them, each by its weight.
func firstOrder(passages []passage) (dims int, fill func(dst []float32, i int) error) {
	numbers := map[string]int{}
	for _, p := range passages {
		for _, token := range p.tokens {
			if _, ok := numbers[token]; !ok {
				numbers[token] = len(numbers)
			}
		}
	}
	return len(numbers), func(dst []float32, i int) error {
		clear(dst)
		for j, t := range passages[i].entries {
			if j != passages[i].head {
				dst[numbers[t.token]] += t.weight(topicDamping)
			}
		}
		return nil
	}
}

// addContext adds the vectors of the context's words to dst, each by its weight.
func (p passage) addContext(dst []float32) {
	for i, t := range p.entries {
		if i != p.head {
			t.addTo(dst, t.weight(topicDamping))
		}
	}
}
