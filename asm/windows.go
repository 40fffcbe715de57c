// Counting windows is a scalar loop, and its speed lies in what it overlaps.
// The stream is far larger than the cache, so each position's window is
// prefetched long before it is counted. And neither a branch nor an address
// depends on a count: each step writes its context, or zero if it has been seen,
// to the next place of a list that is compacted afterwards. The contexts of a
// long row are not even listed: a scan finds them, and in order. One tap then
// serves 16 positions at a time, from registers.

package asm

import (
	"slices"
	"unsafe"
)

const (
	// MaxContexts is the most that a window can tell apart.
	MaxContexts = 1<<31 - 1

	// MaxWeight is the most that a pair, or all a window's taps, may weigh.
	MaxWeight = maxSum - 1
	maxSum    = 1<<31 - 1 // Compact reads sums as floats, and 1<<31 is -0

	cachedSize = 160 << 10 // contexts whose sums stay in the cache
	scanSize   = 32 << 10  // contexts that are scanned at once
	freshSize  = 512       // steps between compactions
	sumBlock   = 16        // positions that take a tap together
)

// A Tap counts the value v that lies Offset from a position, as the context Base+min(v, Limit).
type Tap struct {
	Offset              int32
	Weight, Base, Limit uint32
}

// A Window is the taps around a position. Goroutines may share it.
type Window struct {
	taps          [][4]uint32
	before, after int
	contexts      int
	weight        uint64 // of all the taps
}

// NewWindow returns a window of one or more taps. Context 0 is for what need not be counted.
func NewWindow(taps []Tap) *Window {
	if len(taps) == 0 || len(taps) > freshSize {
		panic("asm.NewWindow: no taps, or too many")
	}
	w := new(Window)
	for _, t := range taps {
		w.weight += uint64(t.Weight)
		if t.Weight == 0 || w.weight > MaxWeight || t.Offset != int32(int16(t.Offset)) || uint64(t.Base)+uint64(t.Limit) >= MaxContexts {
			panic("asm.NewWindow: a tap is out of range")
		}
		w.taps = append(w.taps, [4]uint32{uint32(t.Offset), t.Weight, t.Base, t.Limit})
		w.before = max(w.before, -int(t.Offset))
		w.after = max(w.after, int(t.Offset))
		w.contexts = max(w.contexts, int(t.Base+t.Limit+1))
	}
	return w
}

// Reach returns how far the taps are from their position, at most.
func (w *Window) Reach() int { return max(w.before, w.after) }

// Room returns the length that both of a tally's arrays need.
func (w *Window) Room() int { return w.contexts + 1 + freshSize + 2*compactBlock }

// A Tally sums weights by context. It serves one goroutine.
type Tally struct {
	window *Window
	// Sums are 32-bit, to fit the cache, and move to carried before they can overflow.
	sums    []uint32
	most    uint64 // no sum is higher
	carried map[uint32]uint64

	long   bool     // the row's contexts are not listed
	seen   []uint32 // those whose sums are not zero, in the order they came
	n      int
	fresh  [freshSize + compactBlock]uint32
	places []uint16
	values []uint32
	counts []uint64
}

// NewTally returns a tally that works in the given zeroed arrays.
func (w *Window) NewTally(sums, seen []uint32) *Tally {
	if min(len(sums), len(seen)) < w.Room() {
		panic("asm.Window.NewTally: an array is too short")
	}
	room := max(min(w.contexts, scanSize), freshSize) + 2*compactBlock
	return &Tally{window: w, sums: sums[:w.contexts], seen: seen, places: make([]uint16, room), values: make([]uint32, room)}
}

// Start begins a row of about so many windows, after the last was drained. Drain
// lists contexts in the order they came or, if there were enough windows to repay a scan, rising.
func (t *Tally) Start(windows uint64) {
	// A step that is not listed pays for a scan of 32 contexts in the cache, or of 6 beyond it.
	cached := min(len(t.sums), cachedSize)
	t.long = windows*uint64(len(t.window.taps)) > uint64(cached/32+(len(t.sums)-cached)/6)
}

// AddWindows adds the windows at positions[:count] of stream. The positions
// after count are the next to be added, and are prefetched.
func (t *Tally) AddWindows(stream, positions []uint32, count int) {
	if count > len(positions) {
		panic("asm.Tally.AddWindows: too few positions")
	}
	w := t.window
	for count > 0 {
		step := min(count, freshSize)
		blocks := count >= sumBlock && t.long && w.weight <= MaxWeight/freshSize
		if blocks {
			step &^= sumBlock - 1
		} else if step*len(w.taps) > freshSize || uint64(step)*w.weight > MaxWeight {
			step = min(step, freshSize/len(w.taps), int(MaxWeight/w.weight))
		}
		t.most += uint64(step) * w.weight
		if t.most > maxSum {
			for context := 1; context < len(t.sums); context++ {
				t.carry(uint32(context))
			}
			t.most = 1 + uint64(step)*w.weight
		}
		var n int
		if blocks {
			n = sumWindowsKernel(t.sums, stream, positions, step, w.taps, w.before, w.after, (sumBlock+len(w.taps)-1)/len(w.taps), (*[freshSize]uint32)(t.fresh[:]))
		} else {
			n = countWindowsKernel(t.sums, stream, positions, step, w.taps, w.before, w.after, t.fresh[:])
		}
		if n < 0 {
			panic("asm.Tally.AddWindows: a window lies outside the stream")
		}
		if !t.long {
			*(*[compactBlock]uint32)(t.fresh[n:]) = [compactBlock]uint32{}
			t.n += Compact(t.places, asFloats(t.seen[t.n:]), asFloats(t.fresh[:(n+compactBlock-1)&-compactBlock]))
		}
		positions = positions[step:]
		count -= step
	}
}

func asFloats(words []uint32) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

// carry moves all but 1 of a sum to the map of large sums. The 1 keeps its context listed.
func (t *Tally) carry(place uint32) {
	if t.sums[place] > 1 {
		if t.carried == nil {
			t.carried = map[uint32]uint64{}
		}
		t.carried[place] += uint64(t.sums[place] - 1)
		t.sums[place] = 1
	}
}

// A Pair is a context and a weight from 1 to [MaxWeight].
type Pair struct{ Context, Weight uint32 }

// AddPairs adds the weights of pairs to their contexts.
func (t *Tally) AddPairs(pairs []Pair) {
	sums, seen, n, most := t.sums, t.seen, t.n, uint32(t.most)
	for _, p := range pairs {
		place := p.Context
		if uint64(sums[place])+uint64(p.Weight) > maxSum {
			t.carry(place)
		}
		sum := sums[place]
		sums[place] = sum + p.Weight
		most = max(most, sum+p.Weight)
		seen[n] = place
		n += int(uint64((int64(sum)-1)&-int64(place)) >> 63) // 1 if the sum was 0 and the context is not
	}
	t.most = uint64(most)
	if !t.long {
		t.n = n
	}
}

// Drain returns the row's contexts and their sums. The caller may change the
// slices, which live until the next row starts.
func (t *Tally) Drain() (contexts []uint32, counts []uint64) {
	sums := t.sums
	contexts = t.seen[:t.n]
	counts = slices.Grow(t.counts[:0], t.n)[:t.n]
	for i, context := range contexts {
		counts[i] = uint64(sums[context])
		sums[context] = 0
	}
	for start := 1; t.long && start < len(sums); start += scanSize {
		part := sums[start:min(start+scanSize, len(sums))]
		n := len(contexts)
		found := Compact(t.places, asFloats(t.values), asFloats(part))
		contexts = contexts[:n+found]
		counts = slices.Grow(counts, found)[:n+found]
		values, newContexts, newCounts := t.values[:found], contexts[n:][:found], counts[n:][:found]
		for i, place := range t.places[:found] {
			newContexts[i] = uint32(start) + uint32(place)
			newCounts[i] = uint64(values[i])
			part[place] = 0
		}
	}
	for i := 0; i < len(contexts) && t.carried != nil; i++ {
		counts[i] += t.carried[contexts[i]]
	}
	t.counts = counts
	t.long = false
	t.n, t.most, t.carried = 0, 0, nil
	return contexts, counts
}

// countWindowsGo takes one or more positions, and returns how much of fresh it
// has written, or -1 at the first position whose window overruns the stream.
func countWindowsGo(sums, stream, positions []uint32, count int, taps [][4]uint32, before, after int, fresh []uint32) (n int) {
	for _, position := range positions[:count] {
		if int(position) < before || int(position) >= len(stream)-after {
			return -1
		}
		for i := range taps {
			t := &taps[i]
			context := t[2] + min(stream[int(position)+int(int32(t[0]))], t[3])
			sum := sums[context]
			sums[context] = sum + t[1]
			fresh[n] = context & uint32((int64(sum)-1)>>63) // 0 unless the sum was
			n++
		}
	}
	return n
}

// sumWindowsGo is countWindowsGo with no list, for one or more whole blocks of positions.
// The assembly prefetches the windows of share later positions with each tap.
func sumWindowsGo(sums, stream, positions []uint32, count int, taps [][4]uint32, before, after, share int, scratch *[freshSize]uint32) int {
	for i := range count {
		if countWindowsGo(sums, stream, positions[i:], 1, taps, before, after, scratch[:]) < 0 {
			return -1
		}
	}
	return 0
}
