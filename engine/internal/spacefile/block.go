package spacefile

import (
	"math"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A block is some rows on their way to the file.
type block struct {
	quantise  bool
	whole     int // its rows after so many are rounded
	data      []byte
	ends      []uint64
	norms     []float32
	quantised []uint32
	positions []uint16  // scratch
	values    []float32 // scratch
	loaded    []uint32  // holds the rest, if it was stored
}

// reset empties b, and keeps its buffers.
func (b *block) reset(quantise bool) {
	b.quantise = quantise
	b.data, b.ends, b.norms, b.quantised = b.data[:0], b.ends[:0], b.norms[:0], b.quantised[:0]
}

func (b *block) add(vector []float32) {
	if len(b.norms) >= b.whole {
		b.addRounded(vector)
		return
	}
	const spare = 16 // that asm.Compact may write past its result
	dims := len(vector)
	b.positions = offheap.Resize(b.positions, dims+spare)
	b.values = offheap.Resize(b.values, dims+spare)
	n := asm.Compact(b.positions, b.values, vector)
	b.positions[n] = 0
	list, positions := b.values[:n], offheap.Bytes(b.positions[:n+n%2])
	norm := float32(vec.Length(list))
	b.norms = append(b.norms, norm)
	if b.quantise {
		b.quantised = asm.AppendQuantised(b.quantised, vector, norm)
	}
	// smaller returns the form of the row that takes less room, if a value takes so many bytes.
	smaller := func(size int) ([]float32, []byte) {
		if size*n+len(positions) < size*dims {
			return list, positions
		}
		return vector, nil
	}
	if !b.quantise && n > 0 && b.addPacked(smaller(1)) {
		return
	}
	values, positions := smaller(4)
	b.data = append(append(b.data, offheap.Bytes(values)...), positions...)
	b.ends = append(b.ends, uint64(len(b.data)))
}

// addPacked adds a row at a byte a value, and reports whether it could with no loss.
func (b *block) addPacked(values []float32, positions []byte) bool {
	const levelBits = 7
	peak := asm.Peak(values)
	_, exponent := math.Frexp(float64(peak))
	step := float32(math.Ldexp(1, exponent-levelBits))
	size := 4 * (1 + asm.LevelWords(len(values)))
	b.data = offheap.Grow(b.data, size)
	words := offheap.Cast[uint32](b.data[len(b.data):][:size])
	if peak > asm.MaxLevel*step || asm.Quantise(words[1:], values, step) != 0 {
		return false
	}
	words[0] = math.Float32bits(step) | uint32(len(values))
	b.data = append(b.data[:len(b.data)+size], positions...)
	b.ends = append(b.ends, uint64(len(b.data))|packedBit)
	return true
}

// addRounded adds a row that has only its quantised copy. Its levels are then the row itself,
// so their step is the one that gives them length 1, and rounding has moved them nowhere.
func (b *block) addRounded(vector []float32) {
	norm := float32(vec.Length(vector))
	b.norms = append(b.norms, norm)
	start := len(b.quantised)
	b.quantised = asm.AppendQuantised(b.quantised, vector, norm)
	if norm == 0 {
		return
	}
	b.values = offheap.Resize(b.values, len(vector))
	asm.Dequantise(b.values, b.quantised[start:], 1, 1)
	b.quantised = append(b.quantised[:len(b.quantised)-2], math.Float32bits(float32(1/vec.Length(b.values))), 0)
}
