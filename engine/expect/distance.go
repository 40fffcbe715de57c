package expect

// The paper's model. On one side of a gap, C is the head and the distinct words
// within the query reach, each at its nearest distance. O is the same for a
// corpus position, within the corpus reach and its document. S is what they share.
//
//	sim = (|S| + 2 · Σ over pairs of S of f) / |C|²
//	f   = min(a,b) / max(a,b) for the pair's two distances; 0 in opposite orders
//
// A word's score on a side is the best over its positions, and its element is
// the product of the two sides. Short reaches take the scan in distance_scan.go,
// and all else the walk in distance_walk.go.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// Reaches of the distance model, in tokens. The defaults are within what the scan can serve.
const (
	DefaultQueryReach  = 4
	DefaultCorpusReach = 8
	Unlimited          = math.MaxInt // the whole context, or the whole document
)

// maxFlankWords keeps a sum over all pairs of a side's words within 63 bits.
const maxFlankWords = 10_000

// DistanceOptions set up a [Distance]. The zero value is the default model.
type DistanceOptions struct {
	QueryReach   int  // tokens read on each side of the gap; 0 means [DefaultQueryReach]
	CorpusReach  int  // tokens read on each side of a corpus position; 0 means [DefaultCorpusReach]
	PaperDivisor bool // divide by min(|O|,|C|)² as the paper does, not by |C|²

	// These change no result.
	Threads int   // shared by the calls in flight; 0 means one for each core
	Cache   int64 // bytes of work kept between gaps; 0 means 1 GiB, or less on a small machine
}

// Distance is the language model of Washtell's paper: a word fits a gap if,
// somewhere in the corpus, the gap's neighbours stand at like distances from it.
// Scores are above 0 and at most 1. Goroutines may share it, and later gaps reuse
// the work done for earlier ones.
type Distance struct {
	ix          index.View
	words       *dictionary
	options     DistanceOptions
	commonShare uint64                // a word is common if it is at least one token in so many
	cheapStage  uint64                // see rankScans
	cache       cache.Cache[any, any] // of score tables, sightings and position bits
	scanners    sync.Pool
	calls       inFlight
}

// NewDistance returns the distance model of an index, which must stay open while it is used.
func NewDistance(ix *index.Index, options DistanceOptions) (*Distance, error) {
	if options.QueryReach < 0 || options.CorpusReach < 0 {
		return nil, fmt.Errorf("a reach cannot be negative: the query's is %d and the corpus's %d", options.QueryReach, options.CorpusReach)
	}
	options.QueryReach = cmp.Or(options.QueryReach, DefaultQueryReach)
	options.CorpusReach = cmp.Or(options.CorpusReach, DefaultCorpusReach)
	if options.Cache <= 0 {
		options.Cache = min(1<<30, job.DefaultMemory()/4)
	}
	view := index.View{Index: ix}
	m := &Distance{ix: view, words: &dictionary{ix: view}, options: options, commonShare: commonShare, cheapStage: cheapStage}
	m.cache.Limit = options.Cache
	return m, nil
}

// Index returns the model's index.
func (m *Distance) Index() *index.Index { return m.ix.Index }

// Expect returns the gap's vector, which is dense.
func (m *Distance) Expect(ctx context.Context, gap Gap) (v Vector, err error) {
	err = m.score(ctx, gap, true,
		func(left, right *flankScanner) { v = left.scores().times(right.scores()) },
		func(left, right flankScores[float64]) { v = left.times(right) })
	return v, err
}

// Sides returns the two dense vectors whose product is the gap's.
func (m *Distance) Sides(ctx context.Context, gap Gap) (left, right Vector, err error) {
	err = m.score(ctx, gap, true,
		func(l, r *flankScanner) { left, right = l.scores().vector(), r.scores().vector() },
		func(l, r flankScores[float64]) { left, right = l.vector(), r.vector() })
	return left, right, err
}

// Top returns the best words for a gap.
func (m *Distance) Top(ctx context.Context, gap Gap, q Query) (top []Filler, err error) {
	if err := q.resolve(); err != nil {
		return nil, err
	}
	err = m.score(ctx, gap, false,
		func(left, right *flankScanner) { top = rankScans(left, right, q) },
		func(left, right flankScores[float64]) { top = left.times(right).top(m.ix, q) })
	return top, err
}

// score scans both sides if it can, and otherwise walks them. It lends the
// results to that way's function, inside Use.
func (m *Distance) score(ctx context.Context, gap Gap, whole bool, scanned func(left, right *flankScanner), walked func(left, right flankScores[float64])) error {
	return m.use(gap, func(flanks [2]*flank, threads int) (err error) {
		if m.canScan(flanks[0]) && m.canScan(flanks[1]) {
			return m.scan(ctx, flanks, threads, whole, scanned)
		}
		var scores [2]flankScores[float64]
		for i, f := range flanks {
			if scores[i], err = m.walk(ctx, f, threads); err != nil {
				return err
			}
		}
		walked(scores[0], scores[1])
		return nil
	})
}

// use calls f inside Use, with the gap's left and right flanks and this call's share of the threads.
func (m *Distance) use(gap Gap, f func(flanks [2]*flank, threads int) error) error {
	threads := m.calls.enter(job.Options{Threads: m.options.Threads}.Workers())
	defer m.calls.leave()
	return m.ix.Use(func() error {
		flanks := [2]*flank{m.flank(gap.Left, -1), m.flank(gap.Right, 1)}
		if size := max(flanks[0].size, flanks[1].size) - 1; size > maxFlankWords {
			return fmt.Errorf("one side of the gap has %d distinct words within reach, and the limit is %d: use a shorter query reach", size, maxFlankWords)
		}
		return f(flanks, threads)
	})
}

// A flank is one side of a gap.
type flank struct {
	step      int      // from the head towards the flank: -1 for the left, 1 for the right
	size      int      // |C|: the head and the distinct words, known or not
	words     []uint32 // the lexicon ids of the known ones, the nearest first
	distances []int    // of each of words
}

func (m *Distance) flank(tokens []string, step int) *flank {
	f := &flank{step: step}
	seen := map[string]bool{}
	for d := 1; d <= min(m.options.QueryReach, len(tokens)); d++ {
		token := tokens[d-1]
		if step < 0 {
			token = tokens[len(tokens)-d]
		}
		if id := m.words.find(token); id != unknown {
			token = m.ix.Lexicon().Word(id) // with its tag, if it was typed without
			if !seen[token] {
				f.words = append(f.words, id)
				f.distances = append(f.distances, d)
			}
		}
		seen[token] = true
	}
	f.size = 1 + len(seen)
	return f
}

// likeness returns f, in whole units, for a pair that is a apart in one context
// and b in the other. Sums of whole numbers do not depend on their order.
func likeness(a, b int64, unit float64) int64 {
	if a < 0 {
		a, b = -a, -b
	}
	if b < 0 {
		return 0
	}
	return int64(unit*float64(min(a, b))/float64(max(a, b)) + 0.5)
}

// flankScores are each word's score on one side, as multiples of a unit.
type flankScores[T uint16 | float64] struct {
	best []T
	unit float64
}

func (s flankScores[T]) vector() Vector {
	dense := make([]float32, len(s.best))
	for id, score := range s.best {
		dense[id] = float32(float64(score) * s.unit)
	}
	dense[index.Boundary] = 0
	return Vector{Dense: dense, commonestFirst: true}
}

func (s flankScores[T]) times(other flankScores[T]) Vector {
	dense := make([]float32, len(s.best))
	right := other.best[:len(s.best)]
	unit := s.unit * other.unit
	for id, left := range s.best {
		dense[id] = flankProduct(left, right[id], unit)
	}
	dense[index.Boundary] = 0
	return Vector{Dense: dense, commonestFirst: true}
}

// flankProduct multiplies before it scales, so that equal products are equal floats.
func flankProduct[T uint16 | float64](left, right T, unit float64) float32 {
	return float32(float64(left) * float64(right) * unit)
}
