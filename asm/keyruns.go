// A tokenizer that looks runs of bytes up in a large table spends its time on
// two things: making each run's key, and waiting for its entry. Here the entry
// is prefetched as soon as the key is hashed, so one hides the other.

package asm

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

const (
	// RunBatch is the bytes of text whose runs are keyed in one call.
	RunBatch = 1024
	// ShortRun is the most bytes that a key can hold.
	ShortRun = 15

	runMixer, runSpreader = 0xc2b2ae3d27d4eb4f, 0x9e3779b97f4a7c15
)

// A RunKey is the bytes of a run, padded with zeros, and its length in the last byte.
// Go keeps a struct in registers, where an array would go through memory.
type RunKey = struct{ Lo, Hi uint64 }

// runMasks[n] keeps the first n bytes of a key.
var runMasks = func() (masks [ShortRun + 2]RunKey) {
	for n := range ShortRun + 1 {
		masks[n] = RunKey{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// KeyOfRun returns the key of the first length bytes of run. A length of
// ShortRun+1 stands for any longer run, and keeps no bytes.
func KeyOfRun(run *[16]byte, length uint) RunKey {
	keep := &runMasks[length]
	return RunKey{binary.LittleEndian.Uint64(run[:8]) & keep.Lo, binary.LittleEndian.Uint64(run[8:])&keep.Hi | uint64(length)<<56}
}

// SlotOfRun hashes a key to a slot of a table of 2^(64-shift), with shift from 32 to 63.
func SlotOfRun(key RunKey, shift uint) uint32 {
	return uint32((key.Lo ^ key.Lo>>29 ^ key.Hi*runMixer) * runSpreader >> (shift & 63))
}

// Runs are the runs of non-space bytes that start in a batch of text.
type Runs struct {
	Keys   [RunBatch]RunKey
	Slots  [RunBatch]uint32
	Long   [RunBatch]uint16     // the runs that are too long for their keys
	Starts [RunBatch + 8]uint16 // the caller's to fill
}

// Key sets the keys and slots of the first n runs, and returns how many are
// long. spaces is the batch's mask from [ScanText]. It prefetches each run's
// slot of table, which has 32 bytes for each.
func (r *Runs) Key(n int, text *[RunBatch + 16]byte, spaces *[RunBatch/8 + 8]byte, table []uint64, shift uint) (long int) {
	if n < 0 || n > RunBatch {
		panic("asm.Runs.Key: too many runs")
	} else if n == 0 {
		return 0
	}
	return keyRunsKernel(&r.Keys, &r.Slots, &r.Long, r.Starts[:n], text, spaces, unsafe.SliceData(table), uint64(shift))
}

func keyRunsGo(keys *[RunBatch]RunKey, slots *[RunBatch]uint32, long *[RunBatch]uint16, starts []uint16, text *[RunBatch + 16]byte, spaces *[RunBatch/8 + 8]byte, table *uint64, shift uint64) (n int) {
	for i, start := range starts {
		at := uint(start) % RunBatch
		length := uint(bits.TrailingZeros32(binary.LittleEndian.Uint32(spaces[at/8:][:4])>>(at%8) | 1<<(ShortRun+1)))
		key := KeyOfRun((*[16]byte)(text[at:]), length)
		keys[i], slots[i], long[n] = key, SlotOfRun(key, uint(shift)), uint16(i)
		n += int(length / (ShortRun + 1))
	}
	return n
}
