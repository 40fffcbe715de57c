package vocab

import (
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/zeebo/xxh3"
)

// A Union adds up the counts of several vocabularies. Ids are in the order in
// which words were first added. The zero value is empty.
type Union struct {
	Words  []string
	Counts []uint64
	slots  []atomic.Uint32 // an open-addressed table of ids plus one
}

// unionSpan is the words in a task: enough that handing it out costs little.
const unionSpan = 4096

// Size returns about how many bytes u takes.
func (u *Union) Size() int64 { return 48*int64(len(u.Words)) + 4*int64(len(u.slots)) }

// Add counts word, and returns its id: its place in Words.
func (u *Union) Add(word string, count uint64) uint32 {
	u.reserve(1, 1)
	u.Words = append(u.Words, word)
	last := uint32(len(u.Words) - 1)
	id := u.slots[u.claim(last, u.home(last))].Load() - 1
	u.Words = u.Words[:last]
	if id == last {
		u.Words = append(u.Words, strings.Clone(word))
		u.Counts = append(u.Counts, 0)
	}
	u.Counts[id] += count
	return id
}

// AddAll adds each word with its count, and returns their ids. Threads enter all
// the words under passing ids; those that prove new are then numbered in order.
func (u *Union) AddAll(words []string, counts []uint64, opts job.Options) []uint32 {
	threads := opts.Workers()
	u.reserve(threads, len(words))
	base := uint32(len(u.Words))
	ids := make([]uint32, len(words))
	slots := make([]int, len(words)) // of each word; in the end, -1 unless it is new
	u.Words = u.Words[:len(u.Words)+len(words)]
	parallel.Each(threads, len(words), unionSpan, func(lo, hi int) { copy(u.Words[int(base)+lo:], words[lo:hi]) })
	parallel.Each(threads, len(words), unionSpan, func(lo, hi int) {
		u.claimAll(base+uint32(lo), slots[lo:hi])
	})
	parallel.Each(threads, len(words), unionSpan, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			ids[i] = u.slots[slots[i]].Load() - 1
		}
	})
	next := base
	for i, id := range ids {
		if id == base+uint32(i) {
			ids[i] = next
			next++
			continue
		}
		slots[i] = -1
		if id >= base {
			ids[i] = ids[id-base]
		}
	}
	clear(u.Words[next:])
	u.Words = u.Words[:next]
	u.Counts = append(u.Counts, make([]uint64, next-base)...)
	parallel.Each(threads, len(words), unionSpan, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			atomic.AddUint64(&u.Counts[ids[i]], counts[i])
			if slots[i] >= 0 {
				u.Words[ids[i]] = strings.Clone(words[i]) // so that the list it came from can be freed
				u.slots[slots[i]].Store(ids[i] + 1)
			}
		}
	})
	return ids
}

// claimAll claims a slot for each id from first on. It works in batches, so that cache misses overlap.
func (u *Union) claimAll(first uint32, slots []int) {
	var homes, rivals [64]uint32
	for batch := range slices.Chunk(slots, len(homes)) {
		for i := range batch {
			homes[i] = u.home(first + uint32(i))
		}
		asm.Prefetch(u.slots, homes[:len(batch)])
		for i := range batch {
			rivals[i] = max(u.slots[homes[i]].Load(), 1) - 1
		}
		asm.Prefetch(u.Words, rivals[:len(batch)])
		for i := range batch {
			batch[i] = u.claim(first+uint32(i), homes[i])
		}
		first += uint32(len(batch))
	}
}

// home returns the slot where the search for a word starts.
func (u *Union) home(id uint32) uint32 {
	return uint32(xxh3.HashString(u.Words[id])) & uint32(len(u.slots)-1)
}

// claim returns the slot of a word, and leaves in it the least id that the word has been given.
func (u *Union) claim(id, home uint32) int {
	for at := int(home); ; {
		slot := &u.slots[at&(len(u.slots)-1)]
		switch held := slot.Load(); {
		case held != 0 && u.Words[held-1] != u.Words[id]:
			at++
		case held != 0 && held <= id, slot.CompareAndSwap(held, id+1):
			return at & (len(u.slots) - 1)
		}
	}
}

// reserve makes room for n more words.
func (u *Union) reserve(threads, n int) {
	if cap(u.Words)-len(u.Words) < n {
		old := u.Words
		u.Words = make([]string, len(old), len(old)*5/4+n)
		parallel.Each(threads, len(old), unionSpan, func(lo, hi int) { copy(u.Words[lo:], old[lo:hi]) })
	}
	if size := (len(u.Words) + n) * 3 / 2; size >= len(u.slots) {
		u.slots = make([]atomic.Uint32, 1<<bits.Len(uint(size+1)))
		parallel.Each(threads, len(u.Words), unionSpan, func(lo, hi int) {
			var slots [unionSpan]int
			u.claimAll(uint32(lo), slots[:hi-lo])
		})
	}
}

// Sequence returns the ids from 0 to n-1.
func Sequence(n int) []uint32 {
	ids := make([]uint32, n)
	for id := range ids {
		ids[id] = uint32(id)
	}
	return ids
}

// Inverse returns the place of each id in order, which must be a permutation.
func Inverse(order []uint32) []uint32 {
	places := make([]uint32, len(order))
	for place, id := range order {
		places[id] = uint32(place)
	}
	return places
}
