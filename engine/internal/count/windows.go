package count

// The neighbours of a word that is not common seldom repeat, so tallying them would save no room, and would
// have to be done again. Its record holds its windows as they lie in the stream. The first list has the low
// 16 bits of each value. The second has a patch for each that has high bits: those, and its place in the low ones.

import (
	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// MaxWindows is the most occurrences of a row that a run holds as windows. Tests lower it.
var MaxWindows = 1 << 13

// windowRoom is the most values in a record of windows: they stay in the first cache.
const windowRoom = 4096

// lowBits are those of two values.
const lowBits = 0x0000_ffff_0000_ffff

// A windowBuffer holds some windows, side by side.
type windowBuffer struct {
	span, held int // values in a window, and in all
	centres    []uint32
	values     []uint32
	patches    []uint32
	places     []uint16
}

func newWindowBuffer(reach int) windowBuffer {
	b := windowBuffer{span: 2*reach + 1}
	for start := 0; start+b.span <= windowRoom; start += b.span {
		b.centres = append(b.centres, uint32(start+reach))
	}
	const room = windowRoom + 32 // for padding, and for what asm.Compact writes past its result
	b.values = make([]uint32, room)
	b.patches = make([]uint32, room)
	b.places = make([]uint16, room)
	return b
}

// appendWindows appends the records of a row, which occurs at the first n positions. Those after are prefetched.
func (c *Cursor) appendWindows(dst []uint32, row int, positions []uint32, n int) []uint32 {
	b := &c.windows
	for n > 0 {
		some := min(n, len(b.centres))
		b.gather(c.table.stretch.stream, positions, some)
		b.values[some*b.span] = 0 // pads the record to whole words
		start, size := len(dst)+recordHead, (some*b.span+1)/2
		dst = offheap.Grow(dst, recordHead+size)[:start+size]
		patches := b.split(dst[start:])
		copy(dst[start-recordHead:], []uint32{uint32(row), uint32(size) | ofWindows, uint32(len(patches))})
		dst = append(dst, patches...)
		positions, n = positions[some:], n-some
	}
	return dst
}

// gather fills b with the windows at the first n positions of a stream.
func (b *windowBuffer) gather(stream, positions []uint32, n int) {
	const step, ahead = 8, 32 // positions; a core tracks the misses of about one step
	reach := uint32(b.span / 2)
	var edges [2 * step]uint32
	for lo := 0; lo < n; lo += step {
		hi := min(lo+step, n)
		later := positions[min(lo+ahead, len(positions)):min(hi+ahead, len(positions))]
		for i, position := range later {
			edges[2*i], edges[2*i+1] = position-reach, position+reach
		}
		asm.Prefetch(stream, edges[:2*len(later)])
		for i := lo; i < hi; i++ {
			copy(b.values[i*b.span:][:b.span], stream[positions[i]-reach:])
		}
	}
}

// split moves the low bits of the first values to words, two to each, and returns their patches.
func (b *windowBuffer) split(words []uint32) []uint32 {
	takeLowBits(words, offheap.Cast[uint64](b.values))
	n := asm.Compact(b.places, offheap.Cast[float32](b.patches), offheap.Cast[float32](b.values[:2*len(words)]))
	for i, place := range b.places[:n] {
		b.patches[i] |= uint32(place)
	}
	return b.patches[:n]
}

//go:noinline
func takeLowBits(words []uint32, pairs []uint64) {
	pairs = pairs[:len(words)]
	for i, pair := range pairs {
		low := pair & lowBits
		words[i] = uint32(low | low>>16)
		pairs[i] = pair - low
	}
}

// holdWindows takes a record of windows. Rare words have many short ones, which are better added together.
func (c *Cursor) holdWindows(words, patches []uint32) {
	b := &c.windows
	size := 2 * len(words) / b.span * b.span
	if b.held+size > windowRoom {
		c.addHeldWindows()
	}
	values := b.values[b.held:]
	widen(offheap.Cast[uint64](values), words)
	for _, patch := range patches {
		values[patch&0xffff] |= patch &^ 0xffff
	}
	b.held += size
}

//go:noinline
func widen(pairs []uint64, words []uint32) {
	pairs = pairs[:len(words)]
	for i, word := range words {
		pairs[i] = (uint64(word) | uint64(word)<<16) & lowBits
	}
}

func (c *Cursor) addHeldWindows() {
	if b := &c.windows; b.held > 0 {
		n := b.held / b.span
		c.tally.AddWindows(b.values, b.centres[:n], n)
		b.held = 0
	}
}
