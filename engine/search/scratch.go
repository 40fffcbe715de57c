package search

import (
	"math/bits"
	"sync"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// goldenRatio is 2⁶⁴/φ, the multiplier of Fibonacci hashing.
const goldenRatio = 0x9e3779b97f4a7c15

// A scratch is the memory that one step of a query needs only while it runs.
type scratch struct {
	numbers stringMap
	words   []descriptor
	floats  []float32
	bits    []uint64
	entries []entry

	slots, ids, counts []uint32 // of distinct
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrow() *scratch      { return scratches.Get().(*scratch) }
func (s *scratch) release() { scratches.Put(s) }

// zeros makes a buffer n zeros long, and returns it.
func zeros[T any](buffer *[]T, n int) []T {
	*buffer = offheap.Resize(*buffer, n)
	clear(*buffer)
	return *buffer
}

// distinct returns the distinct tokens, which are below size, with their counts. They live in s.
func (s *scratch) distinct(tokens []uint32, size int) (ids, counts []uint32) {
	most := min(len(tokens), size)
	width := bits.Len(uint(2 * most))
	slots := zeros(&s.slots, 1<<width) // places in ids, from 1
	ids = zeros(&s.ids, most)[:0]
	counts = zeros(&s.counts, most)
	for _, id := range tokens {
		at := int(uint64(id) * goldenRatio >> (64 - width))
		for slots[at] != 0 && ids[slots[at]-1] != id {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			ids = append(ids, id)
			slots[at] = uint32(len(ids))
		}
		counts[slots[at]-1]++
	}
	return ids, counts[:len(ids)]
}

// A stringMap maps strings to numbers, and its callers keep the hashes. A query
// looks up thousands of words, and a Go map would hash each of them again.
type stringMap []stringSlot

type stringSlot struct {
	key    string
	hash   uint32
	number int32
}

// reset empties the map, and makes room for n keys.
func (m *stringMap) reset(n int) { zeros((*[]stringSlot)(m), 1<<bits.Len(uint(n+n/2))) }

// of returns the number of a key that is not empty. A new key has 0.
func (m stringMap) of(key string, hash uint32) *int32 {
	for at := hash; ; at++ {
		slot := &m[at&uint32(len(m)-1)]
		if slot.key == "" {
			slot.key, slot.hash = key, hash
		} else if slot.hash != hash || slot.key != key {
			continue
		}
		return &slot.number
	}
}
