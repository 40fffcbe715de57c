// A prefilter finds the rows whose cosine with a query may reach a floor, reading
// a byte for each dimension. Both unit vectors are rounded to multiples of a
// step. If rounding moves the row by a length r and the query by q, their dot
// product changes by at most r + q(1+r), by Cauchy and Schwarz. A row is
// dropped only if it misses the floor by more, so none that reaches it is lost.
//
// A quantised row is a list of 32-bit words: its levels plus 128, four to a word
// and padded to an even number of words; then its step and r, as float32s.
// A tile interleaves 64 rows word by word. One vector instruction then serves
// many rows, and no sum crosses lanes. Saved files hold tiles.
//
// A probe is a quantised query: its signed levels, and then the words named below.

package asm

import (
	"math"
	"slices"
	"unsafe"
)

const (
	// TileRows is the number of quantised rows in a tile.
	TileRows = 64
	// maxQuantisedDims keeps a sum of 255 × 127 for each dimension within an int32.
	maxQuantisedDims = 1 << 16
)

// The words that follow a probe's levels.
const (
	probeOffset = iota // -128 times the sum of the levels, which undoes the rows' bias
	probeStep          // the step, over 1+q
	probeFloor         // the floor less q and float32's own errors, over 1+q
	probeMoved         // q
	probeTail
)

// QuantisedWords returns the length of a quantised row. A tile is [TileRows] times as long.
func QuantisedWords(dims int) int { return LevelWords(dims) + 2 }

// CosineError bounds what float32 rounding can do to a cosine of so many
// dimensions, in any order of addition, with its two lengths included.
func CosineError(dims int) float32 { return float32(dims+64) / (1 << 22) }

// AppendQuantised appends the quantised row of a vector with the given Euclidean
// length, which is 0 or from 1e-30 to 1e30. A zero vector reaches no floor.
// Every kernel set and architecture gives the same bits.
func AppendQuantised(dst []uint32, vector []float32, length float32) []uint32 {
	dst, step, moved := appendLevels(dst, vector, 127)
	if length == 0 {
		return append(dst, 0, math.Float32bits(float32(math.Inf(-1))))
	}
	return append(dst, math.Float32bits(step/length), math.Float32bits(moved/length))
}

// appendLevels rounds a vector to at most the given number of steps on each
// side of zero, and returns the step and how far the vector moved.
func appendLevels(dst []uint32, vector []float32, most float32) (_ []uint32, step, moved float32) {
	start := len(dst)
	words := LevelWords(len(vector))
	dst = slices.Grow(dst, words+probeTail)[:start+words]
	step = max(Peak(vector)/most, 1e-37)
	return dst, step, Quantise(dst[start:], vector, step)
}

func bytesOf(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

// SetTileRow makes a quantised row the tile's row i.
func SetTileRow(tile []uint32, i int, quantised []uint32) {
	if uint(i) >= TileRows || len(tile) != TileRows*len(quantised) {
		panic("asm.SetTileRow: the row is outside the tile")
	}
	for k, word := range quantised {
		tile[k*TileRows+i] = word
	}
}

// Probes are queries to prefilter tiles with, under the kernel set that was active
// when they were added. They serve one goroutine at a time.
type Probes struct {
	dims  int
	words []uint32
}

// Reset empties p, for queries of 1 to 65,536 dimensions.
func (p *Probes) Reset(dims int) {
	if dims < 1 || dims > maxQuantisedDims {
		panic("asm.Probes.Reset: the dimensions are out of range")
	}
	p.dims = dims
	p.words = p.words[:0]
}

// Add appends a query of length 1, with a floor that every row reaches.
func (p *Probes) Add(unit []float32) {
	if len(unit) != p.dims {
		panic("asm.Probes.Add: the dimensions differ")
	}
	most := float32(127)
	if active == AVX2 || active == AVX512 && !byteDot {
		most = 64 // VPMADDUBSW adds two products in 16 bits
	}
	start := len(p.words)
	words, step, moved := appendLevels(p.words, unit, most)
	var sum int32
	levels := bytesOf(words[start:])
	for i := range levels {
		levels[i] -= 128
		sum += int32(int8(levels[i]))
	}
	p.words = append(words, uint32(-128*sum), math.Float32bits(step/(1+moved)), math.Float32bits(-math.MaxFloat32), math.Float32bits(moved))
}

// SetFloor sets the cosine that a row must reach for query i.
func (p *Probes) SetFloor(i int, floor float32) {
	tail := p.words[(i+1)*(LevelWords(p.dims)+probeTail)-probeTail:]
	moved := math.Float32frombits(tail[probeMoved])
	tail[probeFloor] = math.Float32bits((floor - moved - 2*CosineError(p.dims)) / (1 + moved))
}

// Prefilter sets bit r of masks[i] if the float32 cosine of query i and the tile's
// row r may reach the query's floor. Which rows below the floor are kept
// depends on the kernel set. There must be a mask for each query.
func (p *Probes) Prefilter(masks []uint64, tile []uint32) {
	levels := LevelWords(p.dims)
	stride := levels + probeTail
	if len(masks)*stride != len(p.words) || len(tile) != TileRows*QuantisedWords(p.dims) {
		panic("asm.Probes.Prefilter: the masks or the tile have the wrong length")
	}
	perCall := 12 * (1 + callElements/(TileRows*stride)) // whole blocks of 4 or 6 queries
	for i := 0; i < len(masks); i += perCall {
		prefilterKernel(masks[i:min(len(masks), i+perCall)], tile, p.words[i*stride:], levels, byteDot)
	}
}

// prefilterGo multiplies two rows at once, in the halves of a 64-bit word.
func prefilterGo(masks []uint64, tile, probes []uint32, levels int, _ bool) {
	const lowBytes = 0xff<<32 | 0xff
	float := math.Float32frombits
	for i := range masks {
		probe := probes[i*(levels+probeTail):]
		var sums [TileRows / 2]int64
		for k, word := range probe[:levels] {
			a, b, c, d := int64(int8(word)), int64(int8(word>>8)), int64(int8(word>>16)), int64(int8(word>>24))
			rows := (*[TileRows]uint32)(tile[k*TileRows:])
			for j := range sums {
				x := int64(rows[2*j]) | int64(rows[2*j+1])<<32
				sums[j] += a*(x&lowBytes) + b*(x>>8&lowBytes) + c*(x>>16&lowBytes) + d*(x>>24&lowBytes)
			}
		}
		tail, steps, moved := probe[levels:], tile[levels*TileRows:], tile[(levels+1)*TileRows:]
		masks[i] = 0
		for r := range TileRows {
			sum := int32(sums[r/2])
			if r%2 == 1 {
				sum = int32((sums[r/2] - int64(sum)) >> 32)
			}
			if float32(sum+int32(tail[probeOffset]))*float(steps[r])*float(tail[probeStep])+float(moved[r]) >= float(tail[probeFloor]) {
				masks[i] |= 1 << r
			}
		}
	}
}
