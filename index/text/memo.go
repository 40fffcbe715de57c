package text

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/zeebo/xxh3"
)

const (
	longestRun = 256 // bytes; a longer run will hardly come again, and is not remembered
	inlineIDs  = 3
	maxProbes  = 8
)

// A runKey stands for a run: its bytes and length, or 120 bits of its hash.
type runKey = asm.TokenKey

// noKey is the key of the runs that are not remembered.
var noKey = runKey{Hi: 0x20 << 56}

// isWord marks the key of a word, as against a run with the same bytes.
const isWord = 0x40 << 56

// keyOf returns the key of s, or noKey if s is longer than limit.
func keyOf(s []byte, limit int) runKey {
	if len(s) > limit {
		return noKey
	} else if len(s) <= asm.ShortToken && cap(s) >= 16 {
		return asm.KeyOfToken((*[16]byte)(s[:16]), uint(len(s)))
	} else if len(s) <= asm.ShortToken {
		var padded [16]byte
		copy(padded[:], s)
		return asm.KeyOfToken(&padded, uint(len(s)))
	}
	hash := xxh3.Hash128(s)
	return runKey{Lo: hash.Lo, Hi: hash.Hi&^(0xff<<56) | (asm.ShortToken+1)<<56}
}

// An entry's state is empty, claimed, or ready plus its number of ids.
const (
	empty = iota
	claimed
	ready
)

// An entry fills half a cache line.
type entry struct {
	key   runKey
	ids   [inlineIDs]uint32 // or, if there are more, their offset in overflow
	state atomic.Uint32
}

// A memo maps runs to their token ids, and words to their ids. All threads
// share it without locks: an entry is claimed, filled and published once, and
// never changes. Common runs come early, so they get their first slots.
//
// The table does not grow. A run that finds no room is worked out each time,
// and a word that finds none goes to a locked map.
type memo struct {
	arena    offheap.Arena
	entries  []entry
	shift    uint
	overflow []uint32 // the ids of runs that have many
	crowded  [64]struct {
		sync.Mutex
		ids map[runKey]uint32
	}
	_      [64]byte // keeps what is written off the line that is only read
	used   atomic.Int64
	lastID atomic.Uint32
}

func newMemo(size int64, threads int) *memo {
	order := min(max(bits.Len64(uint64(size/32))-1, 8), 30)
	m := &memo{shift: uint(64 - order)}
	m.entries = offheap.Cast[entry](offheap.Reuse[uint64](&m.arena, 4<<order))
	parallel.Each(threads, len(m.entries), 1<<16, func(lo, hi int) { clear(m.entries[lo:hi]) })
	m.overflow = offheap.Reuse[uint32](&m.arena, 1<<order)
	m.addRun(runKey{}, []uint32{Boundary}) // a newline
	return m
}

// findRun returns the ids of a run, or else whether there is room for it.
func (m *memo) findRun(key runKey) (ids []uint32, free, found bool) {
	slot := asm.SlotOfToken(key, m.shift)
	for probe := uint32(0); probe < maxProbes && key != noKey; probe++ {
		e := &m.entries[slot^probe]
		switch state := e.state.Load(); {
		case state == empty:
			return nil, true, false
		case state == claimed || e.key != key:
		case state-ready <= inlineIDs:
			return e.ids[:state-ready], false, true
		default:
			return m.overflow[e.ids[0]:][:state-ready], false, true
		}
	}
	return nil, false, false
}

// addRun remembers a run. Threads that race may do so twice, which is harmless.
func (m *memo) addRun(key runKey, ids []uint32) {
	var inline [inlineIDs]uint32
	if copy(inline[:], ids) < len(ids) {
		end := m.used.Add(int64(len(ids)))
		if end > int64(len(m.overflow)) {
			return
		}
		inline[0] = uint32(end) - uint32(len(ids))
		copy(m.overflow[inline[0]:], ids)
	}
	slot := asm.SlotOfToken(key, m.shift)
	for probe := range uint32(maxProbes) {
		if e := &m.entries[slot^probe]; e.claim() {
			e.key, e.ids = key, inline
			e.state.Store(ready + uint32(len(ids)))
			return
		} else if e.state.Load() >= ready && e.key == key {
			return
		}
	}
}

func (e *entry) claim() bool {
	return e.state.Load() == empty && e.state.CompareAndSwap(empty, claimed)
}

// wordID returns the id of a word, and whether this call gave it out. A word
// starts beside the run that is spelled as it is, in the same cache line.
func (m *memo) wordID(key runKey) (id uint32, isNew bool) {
	slot := asm.SlotOfToken(key, m.shift) ^ 1
	key.Hi |= isWord
	for probe := range uint32(maxProbes) {
		e := &m.entries[slot^probe]
		if e.claim() {
			e.key, e.ids[0] = key, m.lastID.Add(1)
			e.state.Store(ready + 1)
			return e.ids[0], true
		}
		for e.state.Load() == claimed {
			runtime.Gosched()
		}
		if e.key == key {
			return e.ids[0], false
		}
	}
	shard := &m.crowded[slot/maxProbes%uint32(len(m.crowded))]
	shard.Lock()
	defer shard.Unlock()
	if id, ok := shard.ids[key]; ok {
		return id, false
	}
	if shard.ids == nil {
		shard.ids = map[runKey]uint32{}
	}
	id = m.lastID.Add(1)
	shard.ids[key] = id
	return id, true
}
