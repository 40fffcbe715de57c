package count

// A tallied record's first list has a word for each context: the context in the low bits, and its count
// in the rest. Where that does not fit, the count there is 1, and the second list has the remainder, as pairs.

import (
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// worthSaving returns a 1 for each of the window's contexts that a reader may need.
func (t *Table) worthSaving() []uint8 {
	worth := make([]uint8, t.window.Room())
	done := map[uint32]bool{}
	for i, tap := range t.taps {
		all := i < t.plan.Sides || t.plan.IsContext == nil
		for value := uint32(FirstRow); value <= tap.Limit && !done[tap.Base]; value++ {
			if all || value < tap.Limit && t.plan.IsContext(int(value-FirstRow)) {
				worth[tap.Base+value] = 1
			}
		}
		done[tap.Base] = true
	}
	return worth
}

// appendTallied drains a tally, and appends its record unless it is empty.
func appendTallied(dst []uint32, row int, tally *asm.Tally, worth []uint8, contextBits uint) []uint32 {
	contexts, counts := tally.Drain()
	if len(contexts) == 0 {
		return dst
	}
	start := len(dst)
	dst = offheap.Grow(dst, recordHead+len(contexts))
	small, large := packCounts(dst[start+recordHead:cap(dst)], contexts, counts, worth, contextBits)
	dst = append(dst, uint32(row), uint32(small), 0)[:start+recordHead+small]
	for i, count := range counts[:large] {
		for ; count > 0; count -= min(count, asm.MaxWeight) {
			dst = append(dst, contexts[i], uint32(min(count, asm.MaxWeight)))
		}
	}
	dst[start+2] = uint32(len(dst) - start - recordHead - small)
	return dst
}

// packCounts writes the first list, and moves the remainders to the front of contexts and counts.
// It returns the numbers of both. It has no branch, for any would be mispredicted.
//
//go:noinline
func packCounts(dst, contexts []uint32, counts []uint64, worth []uint8, contextBits uint) (small, large int) {
	contextBits %= 32 // spares the shifts a check
	most := uint64(1)<<(32-contextBits) - 1
	for i, count := range counts[:len(contexts)] {
		context := contexts[i]
		kept := int(worth[context])
		over := uint64(int64(most-count) >> 63) // all ones if it does not fit
		contexts[large], counts[large] = context, count-1
		large += kept & int(over)
		dst[small] = context | uint32(count-(count-1)&over)<<contextBits
		small += kept
	}
	return small, large
}

// addTallied adds a tallied record to the tally.
func (c *Cursor) addTallied(r *Run, small []uint32, large []pair) {
	for words := range slices.Chunk(small, len(c.pairs)) {
		unpackCounts(c.pairs[:], words, r.ContextBits)
		c.addPairs(r, len(words))
	}
	for some := range slices.Chunk(large, len(c.pairs)) {
		c.addPairs(r, copy(c.pairs[:], some))
	}
}

//go:noinline
func unpackCounts(pairs []pair, words []uint32, contextBits uint) {
	contextBits %= 32
	pairs = pairs[:len(words)]
	for i, word := range words {
		pairs[i] = pair{Context: word & (1<<contextBits - 1), Weight: word >> contextBits}
	}
}

// addPairs adds the first n of the cursor's pairs, which are a run's, under the reader's contexts.
func (c *Cursor) addPairs(r *Run, n int) {
	pairs, rename := c.pairs[:n], c.table.merger.rename
	if rename != nil {
		for i := range pairs {
			pairs[i].Context = rename[pairs[i].Context]
		}
	}
	if shift := r.shift; shift != 0 {
		for i := range pairs {
			pairs[i].Context += shift
		}
	}
	c.tally.AddPairs(pairs)
}
