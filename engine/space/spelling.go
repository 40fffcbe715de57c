package space

// Spelling is one more reflection, through letters. Each run of a few letters
// that common words share, word ends marked, gets the mean vector of those
// words, and a word adds the sum of its runs. A run counts only as far as its
// words agree with each other, so "violin" in violinist and violins weighs
// much, and "atio" in ration and nation next to nothing.

import (
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const leastAgreement = 0.005 // of the words of a run: their mean cosine

func runsShape(rows, dims int) matrix.Shape {
	return matrix.Shape{Rows: rows, Cols: dims, Panel: matrix.TallPanel, Digits: 1}
}

// runBound is the most that a value of a run's unit vector can be: six times the typical one.
func runBound(dims int) float32 { return float32(min(1, 6/math.Sqrt(float64(dims)))) }

// learnSpelling finds the runs that say most about the words, and their vectors.
func (m *model) learnSpelling(ctx context.Context, threads int, arena *offheap.Arena, runs []sharedRun, vectors matrix.Dense) error {
	var scratch offheap.Arena
	defer scratch.Free()
	packed := matrix.NewPacked(&scratch, runsShape(vectors.Rows, vectors.Cols))
	if err := packed.Set(ctx, threads, vectors, nil); err != nil {
		return err
	}
	// eachSum gives f the sum of the vectors of each run's words.
	eachSum := func(runs []sharedRun, f func(i int, sum matrix.Dense)) error {
		const span = 128
		bands, rooms := make([]matrix.Band, threads), matrix.NewDense(&scratch, threads*span, vectors.Cols)
		return parallel.Spans(ctx, threads, len(runs), span, func(worker, lo, hi int) {
			band, sums := &bands[worker], rooms.Slice(worker*span, worker*span+hi-lo)
			band.Reset(hi-lo, 1, packed.Shape)
			for _, run := range runs[lo:hi] {
				band.AddOnes(run.rows)
			}
			band.Mul(sums, packed)
			for i := range sums.Rows {
				f(lo+i, sums.Slice(i, i+1))
			}
		})
	}
	err := eachSum(runs, func(i int, sum matrix.Dense) {
		n := float32(len(runs[i].rows))
		runs[i].score = asm.Dot(sum.Data, sum.Data)/n - 1 - float32(leastAgreement*(n-1))
	})
	if err != nil {
		return err
	}
	// Weights fade to zero at the cut, so that where it falls matters little.
	cut := cutFor(runs)
	runs = slices.DeleteFunc(runs, func(run sharedRun) bool { return run.score <= cut })
	m.runs, m.runVectors = newRunTable(len(runs)), matrix.NewPacked(arena, runsShape(len(runs), vectors.Cols))
	m.runVectors.Bound(runBound(vectors.Cols))
	weights := make([]float32, len(runs))
	err = eachSum(runs, func(i int, sum matrix.Dense) {
		n := float64(len(runs[i].rows))
		agreement := float64(runs[i].score-cut) / (n - 1)
		root := agreement / math.Sqrt(agreement+0.2/(n-1)) // a square root that is not steep at 0
		weights[i] = float32(root*math.Sqrt(math.Sqrt(n))/n) * length(sum.Data)
		toUnit(sum.Data)
		m.runVectors.SetRow(i, sum.Data)
	})
	for i, run := range runs {
		m.runs.set(run.hash, i, weights[i])
	}
	return err
}

// cutFor returns a low score, not negative, that at most maxRuns runs pass.
func cutFor(runs []sharedRun) float32 {
	const coarseBits = 18 // of a float32: scores within 3% of each other go together
	var counts [1 << (31 - coarseBits)]int
	for _, run := range runs {
		if run.score > 0 {
			counts[math.Float32bits(run.score)>>coarseBits]++
		}
	}
	for level, passed := len(counts)-1, 0; level >= 0; level-- {
		if passed += counts[level]; passed > maxRuns {
			return math.Float32frombits(uint32(level+1) << coarseBits)
		}
	}
	return 0
}

// A speller is one goroutine's buffers for spelling.
type speller struct {
	band    matrix.Band
	runs    []uint64
	rows    []uint32
	weights []float32
}

// spell sets each row of dst to the weighted sum of the runs of a word.
func (s *speller) spell(dst matrix.Dense, m *model, words []string) {
	if len(m.runs) == 0 {
		clear(dst.Data)
		return
	}
	s.band.Reset(len(words), 1, m.runVectors.Shape)
	for _, word := range words {
		s.runs = appendRuns(s.runs[:0], word)
		s.rows, s.weights = slices.Grow(s.rows[:0], len(s.runs)+asm.ChooseBlock)[:len(s.runs)], slices.Grow(s.weights[:0], len(s.runs)+asm.ChooseBlock)[:len(s.runs)]
		for i, run := range s.runs {
			s.rows[i] = m.runs.home(run)
		}
		asm.Prefetch(m.runs, s.rows)
		for i, run := range s.runs { // a run that is not there has weight 0
			entry := *m.runs.entry(run)
			s.rows[i], s.weights[i] = uint32(entry%maxRuns), entryWeight(entry)
		}
		s.band.AddRow(matrix.Part{Columns: s.rows, Weights: s.weights, Hi: m.runVectors.Rows, Scale: 1, Floors: []float32{0}})
	}
	s.band.Mul(dst, m.runVectors)
}
