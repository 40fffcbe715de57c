package space

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	shortestRun, longestRun = 3, 6 // letters

	maxSpelled = 96           // bytes; a longer word is not spelled
	rowBits    = 16           // low bits of a run's hash that are 0, and can carry a row
	maxRuns    = 1 << rowBits // that are kept; a quarter as many lose 3.6 points on analogies
)

// appendRuns appends the hashes of a word's runs of letters, word ends marked.
func appendRuns(dst []uint64, word string) []uint64 {
	if len(word) > maxSpelled {
		return dst
	}
	var room [maxSpelled + 2]rune
	letters := append(room[:0], ' ')
	for _, letter := range word {
		letters = append(letters, letter)
	}
	letters = append(letters, ' ')
	// Each run is a shorter one and one more letter, so all of a length are made at once.
	var hashes [maxSpelled + 2]uint64
	for n := range min(longestRun, len(letters)) {
		for start, letter := range letters[n:] {
			hash := (bits.RotateLeft64(hashes[start], 29) ^ uint64(letter)) * 0x9e3779b97f4a7c15
			if hashes[start] = hash; n+1 >= shortestRun {
				dst = append(dst, (hash|1<<63)&^(maxRuns-1))
			}
		}
	}
	return dst
}

// A runTable is an open-addressed table of runs. From the top, an entry is 32 bits
// of a run's hash, 16 bits of its float32 weight, and its row. An empty one is 0.
type runTable []uint64

// newRunTable returns a table that is at most a quarter full.
func newRunTable(runs int) runTable { return make(runTable, 4<<bits.Len(uint(max(runs, 1)-1))) }

// valid reports whether a stored table is safe to use with so many runs.
func (t runTable) valid(runs int) bool {
	return len(t)&(len(t)-1) == 0 && (len(t) == 0 || slices.Contains(t, 0)) && !slices.ContainsFunc(t, func(entry uint64) bool {
		return entry != 0 && (int(entry%maxRuns) >= runs || !(entryWeight(entry) >= 0 && entryWeight(entry) < 1e9))
	})
}

func entryWeight(entry uint64) float32 { return math.Float32frombits(uint32(entry) &^ (maxRuns - 1)) }

// home returns where the search for a run starts.
func (t runTable) home(run uint64) uint32 { return uint32(run>>rowBits) & uint32(len(t)-1) }

// entry returns the entry of a run, or the empty one that could be.
func (t runTable) entry(run uint64) *uint64 {
	for at := t.home(run); ; at = (at + 1) & uint32(len(t)-1) {
		if t[at] == 0 || (t[at]^run)>>32 == 0 {
			return &t[at]
		}
	}
}

func (t runTable) set(run uint64, row int, weight float32) {
	*t.entry(run) = run>>32<<32 | uint64(math.Float32bits(weight)&^(maxRuns-1)) | uint64(row)
}

// A sharedRun is a run of letters and the words that have it.
type sharedRun struct {
	hash  uint64
	rows  []uint32
	score float32 // the mean cosine of its words, above the least, times their number less one
}

// groupRuns returns the runs that two or more of the wanted words have. There are at most maxRuns words.
func groupRuns(ctx context.Context, threads int, words []string, wanted func(row int) bool) ([]sharedRun, error) {
	const span, shardCount = 4096, 64
	parts := make([][shardCount][]uint64, (len(words)+span-1)/span)
	err := parallel.Spans(ctx, threads, len(words), span, func(_, lo, hi int) {
		var runs []uint64
		shards := &parts[lo/span]
		for i := range shards {
			shards[i] = make([]uint64, 0, 28*(hi-lo)/shardCount)
		}
		for row := lo; row < hi; row++ {
			if wanted(row) {
				runs = appendRuns(runs[:0], words[row])
				for _, run := range runs {
					shards[run>>56%shardCount] = append(shards[run>>56%shardCount], run|uint64(row))
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	shards := make([][]sharedRun, shardCount)
	err = parallel.For(ctx, threads, shardCount, func(_, shard int) error {
		var all []uint64
		for i := range parts {
			all = append(all, parts[i][shard]...)
		}
		all = slices.Compact(sortRuns(all))
		rows := make([]uint32, len(all))
		for lo, hi := 0, 0; lo < len(all); lo = hi {
			for ; hi < len(all) && all[hi]>>rowBits == all[lo]>>rowBits; hi++ {
				rows[hi] = uint32(all[hi] % maxRuns)
			}
			if hi-lo > 1 {
				shards[shard] = append(shards[shard], sharedRun{hash: all[lo] - uint64(rows[lo]), rows: rows[lo:hi]})
			}
		}
		return nil
	})
	return slices.Concat(shards...), err
}

// sortRuns brings equal runs together, in their order, by a radix sort on 33 bits
// of their hashes. That is five times as fast as comparing them. The few runs that
// agree in those bits may be cut into several groups, of which the last one counts.
func sortRuns(runs []uint64) []uint64 {
	const digitBits = 11
	spare := make([]uint64, len(runs))
	for shift := 23; shift < 56; shift += digitBits {
		var next [1<<digitBits + 1]int32
		for _, run := range runs {
			next[run>>shift%(1<<digitBits)+1]++
		}
		for digit := range 1 << digitBits {
			next[digit+1] += next[digit]
		}
		for _, run := range runs {
			at := &next[run>>shift%(1<<digitBits)]
			spare[*at] = run
			*at++
		}
		runs, spare = spare, runs
	}
	return runs
}
