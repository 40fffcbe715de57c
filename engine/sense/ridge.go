package sense

// Kernel ridge regression scores each sense as a weighted sum of an instance's
// kernel values with the examples. With kernel matrix K and labels Y, the weights
// solve (K + λI) W = Y. That is cubic in the examples, so past maxExamples only
// that many are kept as landmarks, and the regression is on the Nyström features
// Z = K L⁻ᵀ, where L Lᵀ is the landmarks' own kernel matrix. Every example still
// counts, in one pass and in memory that does not grow with their number.

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/mat"
)

const (
	// lambda is small because the sparse views already regularise: they mostly match an example with itself.
	lambda = 0.03
	// sharpness turns scores into chances. It was fitted with the views' weights.
	sharpness = 8
	// maxExamples bounds the cubic solve, and a kernel matrix to 9 MiB.
	maxExamples = 1536
	// jitter keeps the landmarks' kernel matrix invertible when examples repeat.
	jitter = 0.01
	// passRows is how many instances' kernel values are held at once.
	passRows = 1024
)

var errSingular = errors.New("the kernel matrix is singular: the space holds values that are not finite")

// fit finds a word's weights, and drops the examples that are not needed.
func (r *reading) fit(ctx context.Context, w *wordModel, threads int, meter *job.Meter) error {
	all := w.Examples
	w.Examples = w.landmarks(r.maxExamples)
	b, gram, err := r.newGram(ctx, forTagging, w.Examples, threads)
	if err != nil {
		return err
	}
	n := len(w.Examples)
	weights := new(mat.Dense)
	if n == len(all) {
		err = solve(weights, gram.symmetric(), w.targets(all))
		meter.Add(int64(n))
	} else {
		err = b.fitLandmarks(ctx, weights, w, all, gram.symmetric(), threads, meter)
	}
	if err != nil {
		return err
	}
	for sense, count := range w.Counts {
		for i := range n {
			w.weights = append(w.weights, float32(weights.At(i, sense)*rarityBoost(count, len(all))))
		}
	}
	return nil
}

// rarityBoost multiplies the weights of a sense that count of n examples have. Regression shrinks each score
// towards its sense's share, which holds a rare sense back. Undoing some of that raised leave-one-out
// accuracy on the training parts of Senseval-3 by 0.4 and of SemEval-2007 by 0.8 to 1, with powers from 0.2 to 0.3.
func rarityBoost(count, n int) float64 {
	const (
		power   = 0.25
		floor   = 0.02 // added to the share, so that one example cannot win everything
		neutral = 0.3  // the share with no boost, which keeps the chances calibrated
	)
	return math.Pow(neutral/(float64(count)/float64(n)+floor), power)
}

// landmarks returns at most limit examples: a quarter shared among the senses, and the
// others evenly from the whole, in an order that the file's own cannot bias.
func (w *wordModel) landmarks(limit int) []Instance {
	if len(w.Examples) <= limit {
		return w.Examples
	}
	priorities, seen := make([]float32, len(w.Examples)), map[string]int{}
	for i, in := range w.Examples {
		priorities[i] = float32(scatter(uint64(i)))
		seen[in.Senses[0]]++
		if seen[in.Senses[0]] <= max(1, limit/4/len(w.Senses)) {
			priorities[i]++
		}
	}
	return vocab.Pick(w.Examples, slices.Sorted(slices.Values(highest(priorities, limit))))
}

// scatter maps 0, 1, 2... to numbers that cover [0, 1) evenly, by the golden ratio.
func scatter(i uint64) float64 { return float64(i*0x9e3779b97f4a7c15>>11) / (1 << 53) }

// targets returns a row for each instance, which its senses share.
func (w *wordModel) targets(instances []Instance) *mat.Dense {
	y := mat.NewDense(len(instances), len(w.Senses), nil)
	for i, in := range instances {
		for _, sense := range w.labels(in) {
			y.Set(i, sense, 1/float64(len(in.Senses)))
		}
	}
	return y
}

// symmetric returns the upper triangle in double precision.
func (k kernelMatrix) symmetric() *mat.SymDense {
	s := mat.NewSymDense(k.size, nil)
	for i := range k.size {
		for j := i; j < k.size; j++ {
			s.SetSym(i, j, float64(k.at(i, j)))
		}
	}
	return s
}

// factor adds ridge to the diagonal of a, and returns the Cholesky factors.
func factor(a *mat.SymDense, ridge float64) (*mat.Cholesky, error) {
	for i := range a.SymmetricDim() {
		a.SetSym(i, i, a.At(i, i)+ridge)
	}
	factors := new(mat.Cholesky)
	if !factors.Factorize(a) {
		return nil, errSingular
	}
	return factors, nil
}

// solve writes (a + lambda I)⁻¹ y to dst.
func solve(dst *mat.Dense, a *mat.SymDense, y *mat.Dense) error {
	factors, err := factor(a, lambda)
	if err != nil {
		return err
	}
	return factors.SolveTo(dst, y)
}

func (b *basis) fitLandmarks(ctx context.Context, dst *mat.Dense, w *wordModel, all []Instance, gram *mat.SymDense, threads int, meter *job.Meter) error {
	factors, err := factor(gram, jitter)
	if err != nil {
		return err
	}
	var inverse mat.TriDense
	if err := inverse.InverseTri(factors.RawU()); err != nil {
		return err
	}
	n, stride := b.size, b.stride
	whiten := make([]float32, n*stride)
	for i := range n {
		for j := i; j < n; j++ {
			whiten[i*stride+j] = float32(inverse.At(i, j))
		}
	}
	zz := mat.NewSymDense(n, nil)
	zy := mat.NewDense(n, len(w.Senses), nil)
	z, sums := make([]float32, passRows*stride), make([]float32, n*stride)
	for part := range slices.Chunk(all, passRows) {
		clear(z)
		clear(sums)
		err := b.eachBlock(ctx, part, threads, func(lo, hi int, kernel []float32) {
			asm.MulAdd(z[lo*stride:], stride, kernel, stride, 1, whiten, stride, hi-lo, stride, n)
		})
		err = cmp.Or(err, parallel.Spans(ctx, threads, n, blockRows, func(_, lo, hi int) {
			asm.MulAdd(sums[lo*stride+lo:], stride, z[lo:], 1, stride, z[lo:], stride, hi-lo, stride-lo, len(part))
		}))
		if err != nil {
			return err
		}
		zz.AddSym(zz, kernelMatrix{sums, n, stride}.symmetric())
		for i, in := range part {
			for _, sense := range w.labels(in) {
				for j, value := range z[i*stride:][:n] {
					zy.Set(j, sense, zy.At(j, sense)+float64(value)/float64(len(in.Senses)))
				}
			}
		}
		meter.Add(int64(len(part)))
	}
	var primal mat.Dense
	if err := solve(&primal, zz, zy); err != nil {
		return err
	}
	dst.Mul(&inverse, &primal)
	return nil
}

// predict fills in the tags of a batch.
func (r *reading) predict(ctx context.Context, blend *blend, w *batch, tags []Tag, nearest, threads int, meter *job.Meter) error {
	b, err := r.newBasis(ctx, blend, w.Examples, threads)
	if err != nil {
		return err
	}
	return b.eachBlock(ctx, w.instances, threads, func(lo, hi int, kernel []float32) {
		scores := make([]float32, len(w.Senses))
		for i := lo; i < hi; i++ {
			row := kernel[(i-lo)*b.stride:][:b.size]
			for sense := range scores {
				scores[sense] = asm.Dot(row, w.weights[sense*b.size:][:b.size])
			}
			vek32.SubNumber_Inplace(row, blend.bias)
			softmax(scores)
			w.decide(&tags[w.places[i]], scores)
			tags[w.places[i]].Nearest = w.nearest(row, nearest)
		}
		meter.Add(int64(hi - lo))
	})
}

func softmax(scores []float32) {
	best := slices.Max(scores)
	var sum float32
	for i, score := range scores {
		scores[i] = float32(math.Exp(sharpness * float64(score-best)))
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
}
