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

// checkRoom refuses a build whose space cannot fit on its disk, or whose counts are
// unlikely to fit in the temporary folder. It is given the counts of the rows' words.
func (w *writer) checkRoom(counts []uint64) error {
	var size int64
	for row, count := range counts {
		size += w.rowSize(row, count)
	}
	if err := store.CheckRoom(filepath.Dir(w.Name()), size); err != nil || w.Split != nil {
		return err
	}
	const bytesPerWord = 16 // of the budget, for each word of a stretch that is counted at once
	const caution = 0.25    // since no option overrules this refusal, and text may be far duller than prose
	words, rows := float64(w.CorpusWords), float64(len(counts))
	const leastStretch = 1 << 15 // words: about a block of text, which is counted at once under any budget
	stretch := float64(max(w.opts.Budget()/bytesPerWord, leastStretch))
	spilled := math.Floor(words / 2 / stretch) // runs, if subsampling leaves half
	return store.CheckRoom(w.opts.TempDir, int64(caution*spilled*min(w.Settings.runSize(2*stretch), rows*rows)))
}

// runSize estimates the bytes of the counts of so many words of prose.
func (s *Settings) runSize(words float64) float64 {
	pairs := words * float64(max(1, len(s.Left)+len(s.Right)))
	if s.Sides > 0 {
		pairs += 2 * words
	}
	if s.Thin > 0 {
		pairs *= 0.55 // what subsampling leaves
	} else if s.MaxContext > 0 {
		pairs *= 0.8 // the commonest words are no contexts, but stay in the windows of rare ones
	}
	distinct := min(1, 20*math.Pow(words, -0.23)) // the longer the text, the fewer of its pairs are new
	return 4 * pairs * distinct
}

// SplitBuildSize estimates the bytes that all the steps of a build write, for so
// many words of prose and so many tasks. Its constants are fitted to bench/cluster.
func (s Settings) SplitBuildSize(words uint64, tasks int) int64 {
	const (
		shardBytes   = 5   // for each word: its token, and its share of punctuation and of the vocabulary
		weightsShare = 0.6 // of the counts of one task that had all the text
		typicalCount = 100 // of a row, as far as its size goes
	)
	s = s.effective()
	n := float64(words)
	rows := min(3*math.Pow(n, 0.625), n/float64(s.MinCount)) // Heaps' law, as from 60 to 600 million words
	if s.MaxWords > 0 {
		rows = min(rows, float64(s.MaxWords))
	}
	size := shardBytes*n + float64(tasks)*s.runSize(n/float64(tasks))
	if s.Rounds > 0 {
		size += weightsShare*s.runSize(n) + min(rows, 1<<16)*4*float64(s.Dims) // and the rows that the model is learned from
	}
	h := header{Dims: s.Dims, Settings: &s}
	return int64(size + 2*rows*float64(h.rowSize(int(rows/2), typicalCount))) // in pieces, and joined
}
