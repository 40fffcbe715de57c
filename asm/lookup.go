// Nearly every raw token is in the first slot that it tries. That case is a
// dozen instructions, which Go's bounds checks would make three dozen.

package asm

import (
	"sync/atomic"
	"unsafe"
)

const (
	// EntryIDs is the ids that fit beside a key and a state in half a cache line.
	EntryIDs = 3
	// EntryReady is the least state of an entry that is filled. The rest of its state is its number of ids.
	EntryReady = 2
)

// A TokenEntry is a slot of a table that goroutines share. Its state is set last, and then it never changes.
type TokenEntry struct {
	Key   TokenKey
	IDs   [EntryIDs]uint32
	State atomic.Uint32
}

// LookUp writes the ids of the tokens [lo, hi) to dst, and returns how many those are. It stops
// at the first token whose slot does not hold them, or that dst might have no room for, and returns that too.
// The length of table is a power of two. Up to four elements of dst after the ids may change.
func (r *RawTokens) LookUp(dst []uint32, lo, hi int, table []TokenEntry) (n, stop int) {
	if len(table) == 0 {
		panic("asm.RawTokens.LookUp: the table is empty")
	}
	hi = min(hi, lo+(len(dst)-1)/EntryIDs)
	if lo == hi {
		return 0, lo
	}
	n, found := lookUpKernel(dst, r.Keys[lo:hi], r.Slots[lo:hi], (*byte)(unsafe.Pointer(&table[0])), uint32(len(table)-1))
	return n, lo + found
}

// lookUpGo takes one or more tokens.
func lookUpGo(dst []uint32, keys []TokenKey, slots []uint32, table *byte, mask uint32) (n, found int) {
	entries := unsafe.Slice((*TokenEntry)(unsafe.Pointer(table)), int(mask)+1)
	for i, key := range keys {
		e := &entries[slots[i]&mask]
		count := e.State.Load() - EntryReady
		if count > EntryIDs || e.Key != key {
			return n, i
		}
		*(*[EntryIDs]uint32)(dst[n:]) = e.IDs
		n += int(count)
	}
	return n, len(keys)
}
