package space

import (
	"math"
	"slices"
	"sort"
)

// A frame is the corpus that fixes a space's coordinates: which words are
// contexts, how much each weighs, and which column of the basis each has.
// It is the corpus itself, unless the space is built like another.
type frame struct {
	counts []uint64 // of its words, falling
	total  uint64
	rows   []int32 // the frame's row of each row being built, or -1; nil if they are the same
}

func (f *frame) rowOf(row int) int {
	if f.rows == nil {
		return row
	}
	return int(f.rows[row])
}

// keep returns the probability that a token stays, for each row up to the last that is thinned.
func (f *frame) keep(thin thinning, rows int) (chances []float64) {
	for row := range rows {
		if r := f.rowOf(row); r >= 0 && float64(f.counts[r]) > float64(thin) {
			chances = append(chances, slices.Repeat([]float64{1}, row-len(chances))...)
			chances = append(chances, thin.kept(float64(f.counts[r]))/float64(f.counts[r]))
		}
	}
	return chances
}

// A thinning is the count above which a word's tokens are thinned out.
type thinning float64

func newThinning(share float64, words uint64) thinning {
	const least = 200 // a small corpus cannot spare its words
	if share == 0 {
		return thinning(math.Inf(1))
	}
	return thinning(max(share*float64(words), least))
}

// kept returns how many of a word's n tokens are expected to stay.
func (t thinning) kept(n float64) float64 {
	if n <= float64(t) {
		return n
	}
	return math.Sqrt(float64(t) * n)
}

func (t thinning) keptOfAll(counts []uint64) (sum float64) {
	for _, n := range counts {
		sum += t.kept(float64(n))
	}
	return sum
}

// sortedAbove returns how many of the falling counts are above n.
func sortedAbove(counts []uint64, n uint64) int {
	return sort.Search(len(counts), func(i int) bool { return counts[i] <= n })
}
