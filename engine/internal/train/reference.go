package train

import (
	"math"
	"slices"

	"github.com/lexspace/lexspace/index/vocab"
)

// A Reference is the vocabulary that fixes a space's coordinates: which words
// are contexts, how much each weighs, and which column of the basis each has.
// It is the corpus's own, unless the space is built like another.
type Reference struct {
	Total  uint64   // words in its corpus
	counts []uint64 // falling
	rows   []int32  // its row for each row being built, or -1; nil if they are the same
}

// Own returns v as its own reference.
func (v *Vocabulary) Own() Reference { return Reference{Total: v.Total, counts: v.Counts} }

// Like returns the reference that puts v in the coordinates of a corpus of total words.
func (v *Vocabulary) Like(words *vocab.Table, total uint64) Reference {
	rows := slices.Repeat([]int32{-1}, len(v.Words))
	for row, word := range v.Words {
		if id, ok := words.Find(word); ok {
			rows[row] = int32(id)
		}
	}
	return Reference{total, words.Counts(), rows}
}

func (r *Reference) rowOf(row int) int {
	if r.rows == nil {
		return row
	}
	return int(r.rows[row])
}

// keepChances returns the probability that a token stays, for each row up to the last that is subsampled.
func (r *Reference) keepChances(s subsampler, rows int) (chances []float64) {
	for row := range rows {
		if id := r.rowOf(row); id >= 0 && float64(r.counts[id]) > float64(s) {
			n := float64(r.counts[id])
			chances = append(chances, slices.Repeat([]float64{1}, row-len(chances))...)
			chances = append(chances, s.kept(n)/n)
		}
	}
	return chances
}

// A subsampler is the count above which some of a word's tokens are dropped.
type subsampler float64

func (t *trainer) subsampler() subsampler {
	const least = 200 // a small corpus cannot spare its words
	if t.Subsample == 0 {
		return subsampler(math.Inf(1))
	}
	return subsampler(max(t.Subsample*float64(t.Reference.Total), least))
}

// kept returns how many of a word's n tokens are expected to stay.
func (s subsampler) kept(n float64) float64 {
	if n <= float64(s) {
		return n
	}
	return math.Sqrt(float64(s) * n)
}

func (s subsampler) keptOfAll(counts []uint64) (sum float64) {
	for _, n := range counts {
		sum += s.kept(float64(n))
	}
	return sum
}
