package sense

// A view is one way to turn a context into a vector. No view is good for every
// word: topic tells the two kinds of "bank" apart, and the next word the kinds of
// "turn". Words count for more in the space's views the nearer they lie to the
// target, both in the text and in the space.

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
)

const (
	// Sums of word vectors.
	topicView    = iota // the whole context
	passageView         // the same, fading slowly with distance
	nearView            // fading fast
	followerView        // the words that follow, function words too
	formView            // the target's own form
	// Expectation vectors, projected through the space.
	fillerView     // the positive log-ratios of the gap's fillers to the unigram
	substituteView // the likely fillers that are like the target
	// Expectation vectors of one side.
	leftRatioView  // positive log-ratios
	rightRatioView // the same
	rightRootView  // the roots of the probabilities
	// Sparse views.
	stemsView   // the whole context, rare words counting most
	beforeView  // the tokens just before
	afterView   // and just after
	headView    // the target as it is spelled
	capitalView // which of it and its neighbours have a capital
	views

	spaceViews = leftRatioView
	denseViews = stemsView
)

const (
	commonFillers = 4096 // are projected; twice as many gained nothing
	sideFillers   = 2048 // make a side's views; four times as many gained nothing
)

// commonWords are the commonest tokens of the index, by id.
type commonWords struct {
	entries []*entry
	vectors []float32
}

func (e *Engine) loadCommon() (*commonWords, error) {
	c := new(commonWords)
	return c, e.index.Use(func() error {
		c.entries = make([]*entry, min(commonFillers, len(e.kept)))
		c.vectors = make([]float32, len(c.entries)*e.dims)
		for id := range c.entries {
			c.entries[id] = e.entryOf(uint32(id))
			copy(c.vectors[id*e.dims:], c.entries[id].vector)
		}
		return nil
	})
}

// A target is the word whose senses are sought, as the heads of its examples show it.
type target struct {
	vector []float32
	stems  map[uint64]bool
}

func (r *reading) newTarget(examples []Instance) target {
	t := target{make([]float32, r.dims), map[uint64]bool{}}
	for _, in := range examples {
		head := r.lookUp(r.index.Rules().Normalize(in.Head))
		head.addTo(t.vector, 1)
		t.stems[head.stem] = true
	}
	vec.Normalise(t.vector)
	return t
}

// likeness is a token's cosine with the target. The target's own forms get 0, as they suit every sense.
func (t target) likeness(token *entry) float32 {
	if t.stems[token.stem] {
		return 0
	}
	return token.cosine(t.vector)
}

// An encoder makes the views of one word's instances.
type encoder struct {
	*reading
	blend   *blend // the views that it lacks are left zero
	target  target
	common  *commonWords
	favours []float32           // how much each common word counts as a substitute, over the root of its share
	starts  [denseViews + 1]int // of each dense view in a row
}

func (r *reading) newEncoder(blend *blend, examples []Instance) (*encoder, error) {
	common, err := r.common()
	if err != nil {
		return nil, err
	}
	c := &encoder{reading: r, blend: blend, target: r.newTarget(examples), common: common, favours: make([]float32, len(common.entries))}
	for id, word := range common.entries {
		c.favours[id] = float32(math.Exp(8 * float64(c.target.likeness(word))))
	}
	for view := range denseViews {
		if c.starts[view+1] = c.starts[view] + r.dims; view >= spaceViews {
			c.starts[view+1] = c.starts[view] + min(sideFillers, len(common.entries))
		}
	}
	return c, nil
}

func (c *encoder) width() int { return c.starts[denseViews] }

func (c *encoder) view(row []float32, view int) []float32 {
	return row[c.starts[view]:c.starts[view+1]]
}

// A term is an element of a sparse view.
type term struct {
	key   uint64
	value float32
}

type sparseViews [views - denseViews][]term

// encode writes a row of dense views and the sparse views of each instance. Each view has length 1, or 0.
func (c *encoder) encode(ctx context.Context, dense []float32, sparse []sparseViews, instances []Instance) error {
	n, width := len(c.common.entries), c.width()
	clear(dense[:len(instances)*width])
	scratch := borrow((3 + 2*len(instances)) * n)
	defer scratches.Put(scratch)
	left, right, both, fillers := (*scratch)[:n], (*scratch)[n:2*n], (*scratch)[2*n:3*n], (*scratch)[3*n:]
	unigram := c.ngram.Unigram()
	for i, in := range instances {
		p, row := newPassage(in, c.index.Rules(), maxReach), dense[i*width:][:width]
		sparse[i] = c.encodeWords(row, p)
		if err := c.fillers.Common(ctx, p.gap(), left, right, both); err != nil {
			return err
		}
		logRatios(c.view(row, leftRatioView), left, unigram)
		logRatios(c.view(row, rightRatioView), right, unigram)
		if c.blend.has(fillerView) {
			logRatios(fillers[2*i*n:][:n], both, unigram)
		}
		for id, roots := 0, c.view(row, rightRootView); id < len(roots); id++ {
			roots[id] = sqrt(right[id])
		}
		for id, substitutes := 0, fillers[(2*i+1)*n:][:n]; id < n; id++ {
			substitutes[id] = c.favours[id] * sqrt(both[id])
		}
	}
	for j, view := range []int{fillerView, substituteView} {
		if c.blend.has(view) {
			asm.MulAdd(dense[c.starts[view]:], width, fillers[j*n:], 2*n, 1, c.common.vectors, c.dims, len(instances), c.dims, n)
		}
	}
	for i := range instances {
		for view := range denseViews {
			vec.Normalise(c.view(dense[i*width:], view))
		}
	}
	return nil
}

// encodeWords adds the sums of word vectors to row, and returns the sparse views.
func (c *encoder) encodeWords(row []float32, p passage) (sparse sparseViews) {
	add := func(view int, key uint64, value float32) {
		if c.blend.has(view) {
			sparse[view-denseViews] = append(sparse[view-denseViews], term{key, value})
		}
	}
	head := c.lookUp(p.tokens[p.head])
	head.addTo(c.view(row, formView), 1)
	add(headView, head.hash, 1)
	for offset := -1; offset <= 1; offset++ {
		key := uint64(2 * (offset + 1))
		if i := p.head + offset; 0 <= i && i < len(p.capital) && p.capital[i] {
			key++
		}
		add(capitalView, key, 1)
	}
	for _, side := range []struct{ step, view int }{{-1, beforeView}, {1, afterView}} {
		fast, faster, inSentence := float32(1), float32(1), true
		for i, distance := p.head+side.step, 1; 0 <= i && i < len(p.tokens); i, distance = i+side.step, distance+1 {
			token := c.lookUp(p.tokens[i])
			fast, faster, inSentence = 0.7*fast, 0.6*faster, inSentence && !token.endsSentence
			if distance < 8 {
				add(side.view, token.hash, fast)
				if side.step > 0 && inSentence {
					token.addTo(c.view(row, followerView), faster)
				}
			}
			if !token.isWord {
				continue
			}
			relevance := max(0, c.target.likeness(token))
			add(stemsView, token.stem, token.logShare*token.logShare*token.weight(1e-3))
			token.addTo(c.view(row, topicView), (relevance+0.03)*token.weight(1e-4))
			token.addTo(c.view(row, passageView), (relevance+0.03)*token.weight(3e-4)/float32(distance+2))
			if distance < 12 {
				token.addTo(c.view(row, nearView), (relevance+0.1)*token.weight(1e-3)*fast)
			}
		}
	}
	for i, terms := range sparse {
		sparse[i] = unitTerms(terms, denseViews+i == stemsView)
	}
	return sparse
}

// unitTerms sums the terms of each key, takes the roots of the sums if asked, and scales them to length 1.
func unitTerms(terms []term, roots bool) []term {
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.key, b.key) })
	sums := terms[:0]
	for _, t := range terms {
		if last := len(sums) - 1; last >= 0 && sums[last].key == t.key {
			sums[last].value += t.value
		} else {
			sums = append(sums, t)
		}
	}
	square := float32(1e-30)
	for i := range sums {
		if roots {
			sums[i].value = sqrt(sums[i].value)
		}
		square += sums[i].value * sums[i].value
	}
	for i := range sums {
		sums[i].value /= sqrt(square)
	}
	return sums
}

// logRatios writes log(p/unigram) where that is positive, and 0 elsewhere. dst may be p.
func logRatios(dst, p, unigram []float32) {
	for id := range dst {
		if u := unigram[id]; p[id] > u && u > 0 {
			dst[id] = float32(math.Log(float64(p[id] / u)))
		} else {
			dst[id] = 0
		}
	}
}

var scratches = sync.Pool{New: func() any { return new([]float32) }}

// borrow returns n floats of any value, to be put back in scratches.
func borrow(n int) *[]float32 {
	scratch := scratches.Get().(*[]float32)
	*scratch = slices.Grow((*scratch)[:0], n)[:n]
	return scratch
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
