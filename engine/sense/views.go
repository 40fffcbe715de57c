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
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/viterin/vek/vek32"
)

const (
	// Sums of word vectors.
	topicView    = iota // the whole context
	passageView         // the same, fading slowly with distance
	nearView            // fading fast
	followerView        // the words that follow, function words too
	formView            // the target's own form
	// The same, with no regard to a word's cosine with the target.
	plainTopicView
	plainNearView
	leftWordsView // one side, fading fast
	rightWordsView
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

// These constants and the weights in forTagging were fitted together.
const (
	commonFillers  = 4096 // are projected; twice as many gained nothing
	sideFillers    = 2048 // make a side's views; four times as many gained nothing
	substituteBias = 8    // a filler counts e times more for each eighth of cosine with the target

	// What is left of a word's weight with each step from the target, and the steps after which that is 6% or less.
	nearFade, followerFade = 0.7, 0.6
	sideReach, nearReach   = 7, 11

	// The share of the corpus at which a word counts half. The wider a view, the more it leans on rare words.
	topicDamping, passageDamping, nearDamping = 1e-4, 3e-4, 1e-3
	// Added to a word's cosine with the target, so that an unrelated word still counts a little.
	topicFloor, nearFloor = 0.03, 0.1

	// The plain views read so many tokens. A word counts half in the topic at plainHalfway, and fades by plainFade a step in the other.
	plainReach, plainHalfway, plainFade = 50, 25, 0.85
)

// commonWords are the commonest tokens of the index, by id.
type commonWords struct {
	entries []*entry
	vectors []float32
}

// loadCommon runs inside the index's Use. Its result is kept, so no caller may cancel it.
func (e *Engine) loadCommon() (*commonWords, error) {
	entries, err := e.commonest(context.Background(), commonFillers)
	c := &commonWords{entries, make([]float32, len(entries)*e.dims)}
	for id, t := range entries {
		copy(c.vectors[id*e.dims:], t.vector)
	}
	return c, err
}

// A target is the word whose senses are sought, as the heads of its examples show it.
type target struct {
	vector []float32
	stems  map[uint64]bool
}

func (e *Engine) newTarget(ctx context.Context, examples []Instance) (target, error) {
	t := target{make([]float32, e.dims), map[uint64]bool{}}
	forms := make([]string, len(examples))
	for i, in := range examples {
		forms[i] = e.index.Rules().Normalize(in.Head)
	}
	heads, err := e.lookUp(ctx, forms)
	for _, head := range heads {
		head.addTo(t.vector, 1)
		t.stems[head.stem] = true
	}
	vec.Normalise(t.vector)
	return t, err
}

// likeness is a token's cosine with the target. The target's own forms get 0, as they suit every sense.
func (t target) likeness(token *entry) float32 {
	if t.stems[token.stem] {
		return 0
	}
	return token.cosine(t.vector)
}

func (b *basis) width() int { return b.starts[denseViews] }

func (b *basis) view(row []float32, view int) []float32 {
	return row[b.starts[view]:b.starts[view+1]]
}

// A term is an element of a sparse view.
type term struct {
	key   uint64
	value float32
}

type sparseViews [views - denseViews][]term

// encode writes a row of dense views and the sparse views of each instance. Each view has length 1, or 0.
func (b *basis) encode(ctx context.Context, dense []float32, sparse []sparseViews, instances []Instance) error {
	n := len(b.common.entries)
	width := b.width()
	clear(dense[:len(instances)*width])
	scratch := borrow((3 + 2*len(instances)) * n)
	defer scratches.Put(scratch)
	left, right, both, fillers := (*scratch)[:n], (*scratch)[n:2*n], (*scratch)[2*n:3*n], (*scratch)[3*n:]
	unigram := b.ngram.Unigram()
	for i, in := range instances {
		p, err := b.passage(ctx, in, maxReach)
		if err = cmp.Or(err, b.fillers.Common(ctx, p.gap(), left, right, both)); err != nil {
			return err
		}
		row := dense[i*width:][:width]
		sparse[i] = b.encodeWords(row, p)
		logRatios(b.view(row, leftRatioView), left, unigram)
		logRatios(b.view(row, rightRatioView), right, unigram)
		roots(b.view(row, rightRootView), right)
		if b.blend.has(fillerView) {
			logRatios(fillers[2*i*n:][:n], both, unigram)
		}
		vek32.Mul_Into(fillers[(2*i+1)*n:][:n], roots(both, both), b.favours)
	}
	for j, view := range []int{fillerView, substituteView} {
		if b.blend.has(view) {
			asm.MulAdd(dense[b.starts[view]:], width, fillers[j*n:], 2*n, 1, b.common.vectors, b.dims, len(instances), b.dims, n)
		}
	}
	for i := range instances {
		for view := range denseViews {
			vec.Normalise(b.view(dense[i*width:], view))
		}
	}
	return nil
}

// encodeWords adds the sums of word vectors to row, and returns the sparse views.
func (b *basis) encodeWords(row []float32, p passage) (sparse sparseViews) {
	add := func(view int, key uint64, value float32) {
		if b.blend.has(view) {
			sparse[view-denseViews] = append(sparse[view-denseViews], term{key, value})
		}
	}
	addVector := func(view int, token *entry, weight float32) {
		if b.blend.has(view) {
			token.addTo(b.view(row, view), weight)
		}
	}
	head := p.entries[p.head]
	addVector(formView, head, 1)
	add(headView, head.hash, 1)
	for offset := -1; offset <= 1; offset++ {
		key := uint64(2 * (offset + 1))
		if i := p.head + offset; 0 <= i && i < len(p.capital) && p.capital[i] {
			key++
		}
		add(capitalView, key, 1)
	}
	for _, side := range []struct{ step, tokens, view, wordsView int }{{-1, p.head, beforeView, leftWordsView}, {1, len(p.tokens) - p.head - 1, afterView, rightWordsView}} {
		near, follower, plain := float32(1), float32(1), float32(1)
		for distance := 1; distance <= side.tokens; distance++ {
			token := p.entries[p.head+side.step*distance]
			near *= nearFade
			follower *= followerFade
			plain *= plainFade
			if token.endsSentence {
				follower = 0
			}
			if distance <= sideReach {
				add(side.view, token.hash, near)
				if side.step > 0 {
					addVector(followerView, token, follower)
				}
			}
			if !token.isWord {
				continue
			}
			relevance := max(0, b.target.likeness(token))
			add(stemsView, token.stem, token.logShare*token.logShare*token.weight(nearDamping))
			addVector(topicView, token, (relevance+topicFloor)*token.weight(topicDamping))
			addVector(passageView, token, (relevance+topicFloor)*token.weight(passageDamping)/float32(distance+2))
			if distance <= nearReach {
				addVector(nearView, token, (relevance+nearFloor)*token.weight(nearDamping)*near)
				addVector(side.wordsView, token, token.weight(nearDamping)*near)
			}
			if distance <= plainReach {
				addVector(plainTopicView, token, token.weight(topicDamping)/(1+float32(distance)/plainHalfway))
				addVector(plainNearView, token, token.weight(topicDamping)*plain)
			}
		}
	}
	for i, terms := range sparse {
		sparse[i] = unitTerms(terms, denseViews+i == stemsView)
	}
	return sparse
}

// unitTerms sums the terms of each key, takes the roots of the sums if asked, and scales them to length 1.
func unitTerms(terms []term, rooted bool) []term {
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.key, b.key) })
	sums := terms[:0]
	for _, t := range terms {
		if last := len(sums) - 1; last >= 0 && sums[last].key == t.key {
			sums[last].value += t.value
		} else {
			sums = append(sums, t)
		}
	}
	square := float32(1e-30) // never 0, as it divides
	for i := range sums {
		if rooted {
			sums[i].value = sqrt(sums[i].value)
		}
		square += float32(sums[i].value * sums[i].value)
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

// roots writes the square roots of the start of p to dst, which may be p. Those of vek32 differ between processors.
func roots(dst, p []float32) []float32 {
	for id := range dst {
		dst[id] = sqrt(p[id])
	}
	return dst
}

var scratches = sync.Pool{New: func() any { return new([]float32) }}

// borrow returns n floats of any value, to be put back in scratches.
func borrow(n int) *[]float32 {
	scratch := scratches.Get().(*[]float32)
	*scratch = offheap.Resize(*scratch, n)
	return scratch
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
