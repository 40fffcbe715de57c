package train

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	shortestNgram, longestNgram = 3, 6 // letters

	maxSpelled = 96           // bytes; a longer word is not spelled
	rowBits    = 16           // low bits of an n-gram's hash that are 0, and can carry a row
	maxNgrams  = 1 << rowBits // that are kept; a quarter as many lose 3.6 points on analogies
)

// appendNgrams appends the hashes of a word's character n-grams, word ends marked.
func appendNgrams(dst []uint64, word string) []uint64 {
	if len(word) > maxSpelled {
		return dst
	}
	var room [maxSpelled + 2]rune
	letters := append(room[:0], ' ')
	for _, letter := range word {
		letters = append(letters, letter)
	}
	letters = append(letters, ' ')
	// Each n-gram is a shorter one and one more letter, so all of a length are made at once.
	var hashes [maxSpelled + 2]uint64
	for n := range min(longestNgram, len(letters)) {
		for start, letter := range letters[n:] {
			hash := (bits.RotateLeft64(hashes[start], 29) ^ uint64(letter)) * 0x9e3779b97f4a7c15
			hashes[start] = hash
			if n+1 >= shortestNgram {
				dst = append(dst, (hash|1<<63)&^(maxNgrams-1))
			}
		}
	}
	return dst
}

// An ngramTable is an open-addressed table of n-grams. From the top, an entry is 32 bits
// of an n-gram's hash, 16 bits of its float32 weight, and its row. An empty one is 0.
type ngramTable []uint64

// newNgramTable returns a table that is at most a quarter full.
func newNgramTable(n int) ngramTable { return make(ngramTable, 4<<bits.Len(uint(max(n, 1)-1))) }

// valid reports whether a stored table is safe to use with so many n-grams.
func (t ngramTable) valid(rows int) bool {
	bad := func(entry uint64) bool {
		row, weight := unpackEntry(entry)
		return entry != 0 && !(int(row) < rows && 0 <= weight && weight < 1e9)
	}
	return len(t) == 0 || bits.OnesCount(uint(len(t))) == 1 && slices.Contains(t, 0) && !slices.ContainsFunc(t, bad)
}

func unpackEntry(entry uint64) (row uint32, weight float32) {
	return uint32(entry % maxNgrams), math.Float32frombits(uint32(entry) &^ (maxNgrams - 1))
}

// home returns where the search for an n-gram starts.
func (t ngramTable) home(hash uint64) uint32 { return uint32(hash>>rowBits) & uint32(len(t)-1) }

// entry returns the entry of an n-gram, or the empty one that could be.
func (t ngramTable) entry(hash uint64) *uint64 {
	for at := t.home(hash); ; at = (at + 1) & uint32(len(t)-1) {
		if t[at] == 0 || (t[at]^hash)>>32 == 0 {
			return &t[at]
		}
	}
}

func (t ngramTable) set(hash uint64, row int, weight float32) {
	*t.entry(hash) = hash>>32<<32 | uint64(math.Float32bits(weight)&^(maxNgrams-1)) | uint64(row)
}

// A sharedNgram is a character n-gram and the words that have it.
type sharedNgram struct {
	hash  uint64
	rows  []uint32
	score float32 // the mean cosine of its words, above the least, times their number less one
}

// sharedNgrams returns the n-grams that two or more of the training rows have.
func (t *trainer) sharedNgrams(ctx context.Context, w *weighted) ([]sharedNgram, error) {
	if t.Spelling == 0 {
		return nil, nil
	}
	threads := t.opts.Workers()
	words := t.Words[:t.TrainingRows()]
	const span = 4096     // words of one task
	const shardCount = 64 // sorted apart, so that many threads have work
	parts := make([][shardCount][]uint64, (len(words)+span-1)/span)
	err := parallel.Spans(ctx, threads, len(words), span, func(_, lo, hi int) {
		var hashes []uint64
		shards := &parts[lo/span]
		for i := range shards {
			shards[i] = make([]uint64, 0, 28*(hi-lo)/shardCount) // a word of 8 letters has 26
		}
		for row := lo; row < hi; row++ {
			if w.outside[row] != noContext {
				hashes = appendNgrams(hashes[:0], words[row])
				for _, hash := range hashes {
					shards[hash>>56%shardCount] = append(shards[hash>>56%shardCount], hash|uint64(row))
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	shards := make([][]sharedNgram, shardCount)
	buffers := make([]struct {
		hashes, spare []uint64
		found         []sharedNgram
	}, threads)
	err = parallel.For(ctx, threads, shardCount, func(worker, shard int) error {
		b := &buffers[worker]
		b.hashes, b.found = b.hashes[:0], b.found[:0]
		for i := range parts {
			b.hashes = append(b.hashes, parts[i][shard]...)
		}
		b.spare = slices.Grow(b.spare[:0], len(b.hashes))
		all := slices.Compact(sortHashes(b.hashes, b.spare))
		rows := make([]uint32, len(all))
		for lo, hi := 0, 0; lo < len(all); lo = hi {
			for ; hi < len(all) && all[hi]>>rowBits == all[lo]>>rowBits; hi++ {
				rows[hi] = uint32(all[hi] % maxNgrams)
			}
			if hi-lo > 1 {
				b.found = append(b.found, sharedNgram{hash: all[lo] - uint64(rows[lo]), rows: rows[lo:hi]})
			}
		}
		shards[shard] = slices.Clone(b.found)
		return nil
	})
	return slices.Concat(shards...), err
}

// sortHashes brings equal n-grams together, in their order, by a radix sort on 33 bits
// of their hashes. That is five times as fast as comparing them. The few n-grams that
// agree in those bits may be cut into several groups, of which the last one counts.
// It spoils hashes, and spare, which needs as much room.
func sortHashes(hashes, spare []uint64) []uint64 {
	const digitBits = 11 // three passes cover 33 bits, and a pass's counters fit the first cache
	const lowest, past = 23, 56
	if len(hashes) < 256 { // fewer than would repay those counters
		slices.SortStableFunc(hashes, func(a, b uint64) int { return cmp.Compare(a%(1<<past)>>lowest, b%(1<<past)>>lowest) })
		return hashes
	}
	spare = spare[:len(hashes)]
	for shift := lowest; shift < past; shift += digitBits {
		var next [1<<digitBits + 1]int32
		for _, hash := range hashes {
			next[hash>>shift%(1<<digitBits)+1]++
		}
		for digit := range 1 << digitBits {
			next[digit+1] += next[digit]
		}
		for _, hash := range hashes {
			at := &next[hash>>shift%(1<<digitBits)]
			spare[*at] = hash
			*at++
		}
		hashes, spare = spare, hashes
	}
	return hashes
}
