package sense

// The kernel of two instances is made of their cosines c in each view:
//
//	bias + Σ linear·c + (Σ squared·c)²
//
// The square multiplies views in pairs, so that a topic can mean one thing for
// "plant" and another for "Plants". Dense views are first centred on the mean of
// the word's examples, since what they all share tells no sense from another.

import (
	"cmp"
	"context"
	"math"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/viterin/vek/vek32"
)

// A blend weights the views.
type blend struct {
	bias            float32 // lets the regression learn how common each sense is
	linear, squared [views]float32
}

func (b *blend) has(view int) bool { return b.linear[view] != 0 || b.squared[view] != 0 }

// recipes are the blends that models are saved with, by number.
var recipes = map[int]*blend{1: firstRecipe, recipe: forTagging}

// forTagging minimises the leave-one-out log loss on the training parts of Senseval-3 and SemEval-2007
// together. Fitted on half their words, it lowered the loss on the others by 2 to 6% against firstRecipe.
// An instance's kernel with itself is near bias + 1.
var forTagging = &blend{
	bias: 0.037,
	linear: [views]float32{
		topicView: 0.008, passageView: 0.032, nearView: 0.056, plainNearView: 0.041, leftWordsView: 0.016, rightWordsView: 0.039,
		substituteView: 0.019, rightRatioView: 0.054, rightRootView: 0.013,
		stemsView: 0.111, beforeView: 0.032, afterView: 0.037,
	},
	squared: [views]float32{
		topicView: 0.153, followerView: 0.015, plainTopicView: 0.135, plainNearView: 0.048, leftWordsView: 0.041,
		fillerView: 0.039, leftRatioView: 0.075, rightRootView: 0.019,
		stemsView: 0.067, headView: 0.075, capitalView: 0.05,
	},
}

var firstRecipe = &blend{
	bias: 1,
	linear: [views]float32{
		passageView: 0.12, nearView: 0.09, followerView: 0.03, substituteView: 0.03,
		leftRatioView: 0.03, rightRatioView: 0.08, rightRootView: 0.02,
		stemsView: 0.14, beforeView: 0.05, afterView: 0.04,
	},
	squared: [views]float32{
		topicView: 0.27, passageView: 0.04, nearView: 0.06, formView: 0.02, fillerView: 0.05, substituteView: 0.02,
		rightRootView: 0.03, headView: 0.06, capitalView: 0.05,
	},
}

// forClusters was the best of nine blends on SemEval-2007's training part.
var forClusters = &blend{
	bias: 1,
	linear: [views]float32{
		topicView: 0.2, passageView: 0.25, nearView: 0.25, followerView: 0.05, formView: 0.02,
		substituteView: 0.1, leftRatioView: 0.05, rightRatioView: 0.05, rightRootView: 0.03,
	},
}

const (
	minLength = 0.01 // a centred view that is shorter is mostly rounding, and is not stretched to length 1
	blockRows = 32   // instances encoded together; a multiple of 16
	gramRows  = 96   // of a kernel matrix that are made together; a multiple of 16, and of asm.MulAdd's tile
)

// A basis is a word's examples, laid out for comparing instances with them.
type basis struct {
	*reading
	blend   *blend // the views that it lacks are not used, and those of the space take no room
	target  target
	common  *commonWords
	favours []float32           // how much each common word counts as a substitute
	starts  [denseViews + 1]int // of each dense view in a row

	size, stride int
	mean         []float32
	columns      []float32                             // a column of dense views for each example
	postings     [views - denseViews]map[uint64][]term // the examples that have each key

	rows   []float32 // the examples' own views
	sparse []sparseViews
}

func (r *reading) newBasis(ctx context.Context, blend *blend, examples []Instance, threads int) (*basis, error) {
	common, err := r.common()
	target, targetErr := r.newTarget(ctx, examples)
	if err = cmp.Or(err, targetErr); err != nil {
		return nil, err
	}
	n := len(examples)
	b := &basis{reading: r, blend: blend, target: target, common: common, size: n, stride: padded(n), sparse: make([]sparseViews, n)}
	for _, word := range common.entries {
		b.favours = append(b.favours, float32(math.Exp(substituteBias*float64(target.likeness(word)))))
	}
	for view := range denseViews {
		b.starts[view+1] = b.starts[view]
		if view >= spaceViews {
			b.starts[view+1] += min(sideFillers, len(common.entries))
		} else if blend.has(view) {
			b.starts[view+1] += r.dims
		}
	}
	width := b.width()
	b.mean = make([]float32, width)
	b.rows = make([]float32, n*width)
	err = spans(ctx, threads, n, blockRows, func(_, lo, hi int) error {
		return b.encode(ctx, b.rows[lo*width:], b.sparse[lo:], examples[lo:hi])
	})
	if err != nil {
		return nil, err
	}
	for i := range n {
		asm.Mix(b.mean, 1, b.rows[i*width:][:width], 1/float32(n))
	}
	for view := range b.postings {
		b.postings[view] = map[uint64][]term{}
		for i := range n {
			for _, t := range b.sparse[i][view] {
				b.postings[view][t.key] = append(b.postings[view][t.key], term{uint64(i), t.value})
			}
		}
	}
	b.columns = make([]float32, width*b.stride)
	return b, spans(ctx, threads, n, 16, func(_, lo, hi int) error {
		b.centre(b.rows[lo*width:], hi-lo)
		for j := range width {
			for i := lo; i < hi; i++ {
				b.columns[j*b.stride+i] = b.rows[i*width+j]
			}
		}
		return nil
	})
}

// centre subtracts the mean from n rows, and gives their views length 1 again.
func (b *basis) centre(rows []float32, n int) {
	for i := range n {
		row := rows[i*b.width():][:b.width()]
		vek32.Sub_Inplace(row, b.mean)
		for view := range denseViews {
			vec.NormaliseAbove(b.view(row, view), minLength)
		}
	}
}

// kernel writes a row of kernel values for each of some centred instances: one
// for each example, up to a number that is a multiple of 16.
func (b *basis) kernel(dst, rows []float32, sparse []sparseViews, examples int) {
	n := len(sparse) * examples
	scratch := borrow(3 * n)
	defer scratches.Put(scratch)
	clear(*scratch)
	cosines, linear, squared := (*scratch)[:n], (*scratch)[n:2*n], (*scratch)[2*n:]
	for view := range views {
		if !b.blend.has(view) {
			continue
		}
		clear(cosines)
		if view < denseViews {
			start := b.starts[view]
			asm.MulAdd(cosines, examples, rows[start:], b.width(), 1, b.columns[start*b.stride:], b.stride, len(sparse), examples, b.starts[view+1]-start)
		} else {
			for i := range sparse {
				for _, t := range sparse[i][view-denseViews] {
					for _, example := range b.postings[view-denseViews][t.key] {
						if int(example.key) >= examples {
							break
						}
						cosines[i*examples+int(example.key)] += float32(t.value * example.value)
					}
				}
			}
		}
		asm.Mix(linear, 1, cosines, b.blend.linear[view])
		asm.Mix(squared, 1, cosines, b.blend.squared[view])
	}
	squares := vek32.Mul_Into(cosines, squared, squared)
	vek32.AddNumber_Inplace(squares, b.blend.bias)
	for i := range sparse {
		vek32.Add_Into(dst[i*b.stride:][:examples], linear[i*examples:][:examples], squares[i*examples:][:examples])
	}
}

// newGram returns the basis of the examples, and their kernel with each other.
func (r *reading) newGram(ctx context.Context, blend *blend, examples []Instance, threads int) (*basis, kernelMatrix, error) {
	b, err := r.newBasis(ctx, blend, examples, threads)
	if err != nil {
		return nil, kernelMatrix{}, err
	}
	gram := kernelMatrix{make([]float32, b.size*b.stride), b.size, b.stride}
	// Only the lower triangle is multiplied out, the longest rows first.
	blocks := (b.size + gramRows - 1) / gramRows
	return b, gram, parallel.For(ctx, threads, blocks, func(_, block int) error {
		lo := (blocks - 1 - block) * gramRows
		hi := min(lo+gramRows, b.size)
		b.kernel(gram.values[lo*b.stride:], b.rows[lo*b.width():], b.sparse[lo:hi], padded(hi))
		for j := range lo {
			for i := lo; i < hi; i++ {
				gram.values[j*b.stride+i] = gram.at(i, j)
			}
		}
		return nil
	})
}

// A kernelMatrix is square, with rows that are stride apart.
type kernelMatrix struct {
	values       []float32
	size, stride int
}

func (k kernelMatrix) at(i, j int) float32 { return k.values[i*k.stride+j] }

func (k kernelMatrix) row(i int) []float32 { return k.values[i*k.stride:][:k.size] }

// eachBlock calls each, from many goroutines, with the kernel rows of instances[lo:hi].
func (b *basis) eachBlock(ctx context.Context, instances []Instance, threads int, each func(lo, hi int, kernel []float32)) error {
	return spans(ctx, threads, len(instances), blockRows, func(_, lo, hi int) error {
		scratch := borrow(blockRows * (b.stride + b.width()))
		defer scratches.Put(scratch)
		kernel, rows := (*scratch)[:blockRows*b.stride], (*scratch)[blockRows*b.stride:]
		sparse := make([]sparseViews, hi-lo)
		if err := b.encode(ctx, rows, sparse, instances[lo:hi]); err != nil {
			return err
		}
		b.centre(rows, hi-lo)
		b.kernel(kernel, rows, sparse, b.stride)
		each(lo, hi, kernel)
		return nil
	})
}
