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
	longestRemembered = 256 // bytes; a longer raw token will hardly come again
	maxProbes         = 8   // a power of two, as probes differ in the slot's low bits: four cache lines
	entryBytes        = 32
)

// noKey is the key of the raw tokens that are not remembered.
var noKey = asm.TokenKey{Hi: 0x20 << 56}

// isWord marks the key of a word, as against a raw token with the same bytes.
const isWord = 0x40 << 56

// keyOf returns the bytes and length of s, or 120 bits of its hash if they do
// not fit, or noKey if s is longer than limit.
func keyOf(s []byte, limit int) asm.TokenKey {
	switch {
	case len(s) > limit:
		return noKey
	case len(s) > asm.ShortToken:
		hash := xxh3.Hash128(s)
		return asm.TokenKey{Lo: hash.Lo, Hi: hash.Hi&^(0xff<<56) | (asm.ShortToken+1)<<56}
	case cap(s) < 16:
		s = append(make([]byte, 0, 16), s...)
	}
	return asm.KeyOfToken((*[16]byte)(s[:16]), uint(len(s)))
}

// An entry's state is empty, claimed, or ready plus its number of ids.
const (
	empty   = 0
	claimed = 1
	ready   = asm.EntryReady
)

// If a raw token has more ids than fit in its entry, that holds their offset in the memo's overflow.
type entry = asm.TokenEntry

// A memo maps raw tokens to their token ids, and words to their ids. All threads
// share it without locks: an entry is claimed, filled and published once, and
// never changes. Common raw tokens come early, so they get their first slots.
//
// The table does not grow. A raw token that finds no room is split each time,
// and a word that finds none goes to a locked map.
type memo struct {
	arena    offheap.Arena
	entries  []entry
	shift    uint
	overflow []uint32     // the ids of raw tokens that have many
	crowded  [64]struct { // in shards, so that threads seldom wait for one lock
		sync.Mutex
		ids map[asm.TokenKey]uint32
	}
	_      [64]byte // keeps what is written off the line that is only read
	used   atomic.Int64
	lastID atomic.Uint32
}

func newMemo(size int64, threads int) *memo {
	order := min(max(bits.Len64(uint64(size/entryBytes))-1, 8), 30)
	m := &memo{shift: uint(64 - order)}
	m.entries = offheap.Cast[entry](offheap.Reuse[uint64](&m.arena, entryBytes/8<<order))
	parallel.Each(threads, len(m.entries), 1<<16, func(lo, hi int) { clear(m.entries[lo:hi]) })
	m.overflow = offheap.Reuse[uint32](&m.arena, 1<<order)
	m.add(keyOf([]byte("\n"), 1), []uint32{Boundary})
	return m
}

// find returns the ids of a raw token, or else whether there is room for it.
func (m *memo) find(key asm.TokenKey) (ids []uint32, free, found bool) {
	slot := asm.SlotOfToken(key, m.shift)
	for probe := uint32(0); probe < maxProbes && key != noKey; probe++ {
		e := &m.entries[slot^probe]
		switch state := e.State.Load(); {
		case state == empty:
			return nil, true, false
		case state == claimed || e.Key != key:
		case state-ready <= asm.EntryIDs:
			return e.IDs[:state-ready], false, true
		default:
			return m.overflow[e.IDs[0]:][:state-ready], false, true
		}
	}
	return nil, false, false
}

// add remembers a raw token. Threads that race may do so twice, which is harmless.
func (m *memo) add(key asm.TokenKey, ids []uint32) {
	var inline [asm.EntryIDs]uint32
	copy(inline[:], ids)
	if len(ids) > asm.EntryIDs {
		end := m.used.Add(int64(len(ids)))
		if end > int64(len(m.overflow)) {
			return
		}
		inline[0] = uint32(end) - uint32(len(ids))
		copy(m.overflow[inline[0]:], ids)
	}
	slot := asm.SlotOfToken(key, m.shift)
	for probe := range uint32(maxProbes) {
		e := &m.entries[slot^probe]
		if claim(e, key) {
			e.IDs = inline
			e.State.Store(ready + uint32(len(ids)))
		}
		if e.State.Load() >= ready && e.Key == key {
			return
		}
	}
}

// claim gives an empty entry to key, and reports whether it did. The caller then fills it and sets its state.
func claim(e *entry, key asm.TokenKey) bool {
	if e.State.Load() != empty || !e.State.CompareAndSwap(empty, claimed) {
		return false
	}
	e.Key = key
	return true
}

// wordID returns the id of a word, and whether this call gave it out. A word
// starts beside the raw token that is spelled as it is, in the same cache line.
func (m *memo) wordID(key asm.TokenKey) (id uint32, isNew bool) {
	slot := asm.SlotOfToken(key, m.shift) ^ 1
	key.Hi |= isWord
	for probe := range uint32(maxProbes) {
		e := &m.entries[slot^probe]
		if claim(e, key) {
			e.IDs[0] = m.lastID.Add(1)
			e.State.Store(ready + 1)
			return e.IDs[0], true
		}
		for e.State.Load() == claimed {
			runtime.Gosched()
		}
		if e.Key == key {
			return e.IDs[0], false
		}
	}
	shard := &m.crowded[slot/maxProbes%uint32(len(m.crowded))]
	shard.Lock()
	defer shard.Unlock()
	if id, ok := shard.ids[key]; ok {
		return id, false
	}
	if shard.ids == nil {
		shard.ids = map[asm.TokenKey]uint32{}
	}
	id = m.lastID.Add(1)
	shard.ids[key] = id
	return id, true
}
