package expect

import (
	"math"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/index"
)

const (
	// headTokens is how many tokens are scored one by one. With the tail
	// their ids fit 16 bits, and their scores stay in L2.
	headTokens = 1<<16 - 1

	levels       = 256 // of frequency, so that what depends only on that is looked up
	levelsPerNat = 12  // the last level is a share of 6e-10

	endings        = 256 // classes of a word's last two letters, which stand in for its inflection
	functionTokens = 128 // the commonest, whose endings tell nothing: they are all of class 0
)

// A head is the commonest tokens of a lexicon. All the others, the tail, are scored
// together as one more token, whose id is the first of theirs. It never changes.
type head struct {
	tail         uint32    // that id
	shares       []float32 // of the corpus, by id up to tail's
	logShares    []float32
	level        []uint8
	ending       []uint8
	endingShares [endings]float32

	stems cache.Lazy[*stemTable]
	forms []atomic.Uint64 // by id, once known: 1, and then 16 bits for each of its other forms
}

// newHead runs inside Use.
func newHead(ix index.View, unigram *background, size int) *head {
	size = min(size, len(unigram.values))
	h := &head{tail: uint32(size), shares: make([]float32, size+1), level: make([]uint8, size+1), ending: make([]uint8, size+1)}
	h.forms = make([]atomic.Uint64, size)
	copy(h.shares, unigram.values)
	var tailShare float64
	for _, share := range unigram.values[size:] {
		tailShare += float64(share)
	}
	h.shares[size] = float32(tailShare)
	h.logShares = slices.Clone(h.shares)
	logShares(h.logShares)
	for id, logShare := range h.logShares {
		h.level[id] = levelOf(logShare)
		if functionTokens < id && id < size {
			h.ending[id] = endingOf(ix.Lexicon().Bytes(uint32(id)))
		}
		h.endingShares[h.ending[id]] += h.shares[id]
	}
	return h
}

// logShares replaces shares by their logarithms, down to -27.7, which stands for 0.
func logShares(shares []float32) {
	const bits = 40 // asm.Log gives 0 below 1, so the shares are first scaled by 2^bits
	asm.Log(shares, 1<<bits, 0)
	for i := range shares {
		shares[i] -= bits * math.Ln2
	}
}

func levelOf(logShare float32) uint8 {
	return uint8(min(levels-1, max(0, 0.5-float32(levelsPerNat*logShare))))
}

// levelShares is the share of the corpus that each level stands for.
var levelShares = func() (shares [levels]float32) {
	for level := range shares {
		shares[level] = exp(-float32(level) / levelsPerNat)
	}
	return shares
}()

func endingOf(word []byte) uint8 {
	last, size := utf8.DecodeLastRune(word)
	before, _ := utf8.DecodeLastRune(word[:len(word)-size])
	return uint8(1 + uint32(31*before+last)%(endings-1))
}
