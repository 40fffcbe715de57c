package space

// What a build will write is estimated early, so that a full disk stops it then, and not hours later.

import (
	"math"
	"path/filepath"

	"github.com/lexspace/lexspace/index/store"
)

// rowSize returns about the fewest bytes that a space takes for a row whose word has a count.
func (h *header) rowSize(row int, count uint64) (size int64) {
	const entry = 32 // the word, with its count, norm and place in the table
	s, dims := h.Settings, int64(h.Dims)
	if dims <= maxQuantisedDims && h.Hidden == 0 {
		size = dims
	}
	switch {
	case s.Only != nil, s.FloatRows > 0 && row >= s.FloatRows:
	case s.Rounds > 0:
		size += 4 * dims
	default: // a label for each occurrence, at a byte a value
		size += int64(min(float64(dims), float64(count)*s.NonZeros))
	}
	return entry + size
}

// checkRoom refuses a space that cannot fit on its disk, given its words' counts.
func (w *writer) checkRoom(counts []uint64) error {
	var size int64
	for row, count := range counts {
		size += w.rowSize(row, count)
	}
	return store.CheckRoom(filepath.Dir(w.Name()), size)
}

// SplitBuildSize estimates the bytes that all the steps of a build write, for
// so many words of ordinary prose and so many tasks. Its constants are from bench/cluster.
func (s Settings) SplitBuildSize(words uint64, tasks int) int64 {
	const (
		shardBytes = 5    // for each word: its token, and its share of punctuation and of the vocabulary
		keptShare  = 0.55 // of pairs, if the commonest words are subsampled or are no contexts
		weightSize = 0.6  // of the counts of one task that had all the text
	)
	s = s.effective()
	n := float64(words)
	rows := min(3*math.Pow(n, 0.625), n/float64(s.MinCount)) // Heaps' law, as from 60 to 600 million words
	if s.MaxWords > 0 {
		rows = min(rows, float64(s.MaxWords))
	}
	counted := n * float64(max(1, len(s.Left)+len(s.Right)))
	if s.Sides > 0 {
		counted += 2 * n
	}
	if s.Thin > 0 || s.MaxContext > 0 {
		counted *= keptShare
	}
	// A pair of words takes 4 bytes in each task that meets it, and the more a task reads, the fewer of its pairs are new.
	counts := func(tasks int) float64 { return 4 * counted * min(1, 20*math.Pow(n/float64(tasks), -0.23)) }
	size := shardBytes*n + counts(tasks)
	if s.Rounds > 0 {
		size += weightSize*counts(1) + rows*4*float64(s.Dims)
	}
	const typicalCount = 100
	h := header{Dims: s.Dims, Settings: &s}
	return int64(size + 2*rows*float64(h.rowSize(int(rows/2), typicalCount))) // in pieces, and joined
}
