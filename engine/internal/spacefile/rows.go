// Package spacefile writes and reads the sections of a space that hold its
// vectors. docs/format-space.md specifies them:
//
//	words*     a word table: the rows' words, by falling count and then by their bytes
//	rows       each of the first rows, dense or as a list, whichever is smaller
//	rows.ends  the uint64 offset of each of those, and the last one's end
//	norms      each row's float32 length; 0 for a word with no vector
//	narrow     optional: the rows at length 1, quantised to a byte a dimension
//
// A dense row is a float32 for each dimension. A list is the float32 values
// that are not zero, then their uint16 positions, padded to a multiple of 4
// bytes. A row's size tells which it is. Either may be packed, if that loses
// nothing: its values are then bytes, as sums of a few labels allow. The rows after
// those are rounded: they are read from the quantised copy, and have no other.
package spacefile

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// Holds reports whether a section is one of this package's.
func Holds(section string) bool {
	name, _, _ := strings.Cut(section, ".")
	return slices.Contains([]string{"words", "rows", "norms", "narrow"}, name)
}

// Rows are the vectors of a file. They serve only while it is in use.
type Rows struct {
	Words *vocab.Table
	Norms store.Array[float32]
	Tiles store.Array[uint32] // the quantised copy; empty if there is none

	dims int
	data store.Array[byte]
	ends store.Array[uint64]
}

// Open finds the rows of a file that is in use.
func Open(f *store.File, dims int) Rows {
	r := Rows{
		Words: vocab.Open(f, "words"),
		Norms: store.Get[float32](f, "norms"),
		dims:  dims,
		data:  store.Get[byte](f, "rows"),
		ends:  store.Get[uint64](f, "rows.ends"),
	}
	n := r.Words.Len()
	whole := r.ends.Len() - 1
	f.Require((whole == n || 0 <= whole && whole < n && f.Has("narrow")) && r.Norms.Len() == n, "its sizes are inconsistent")
	if f.Has("narrow") {
		r.Tiles = store.Get[uint32](f, "narrow")
		f.Require(r.Tiles.Len() == TilesFor(n)*tileWords(dims), "its quantised copy has the wrong size")
	}
	return r
}

// Evict drops the rows' values from resident memory. They stay readable.
func (r *Rows) Evict() { r.data.Evict() }

// QuantisingSaves reports whether the first n rows would take less room rounded than as they are. Short lists would not.
func (r *Rows) QuantisingSaves(n int) bool {
	return r.Tiles.Len() > 0 || r.ends.At(n) > uint64(4*asm.QuantisedWords(r.dims)*n)
}

// TilesFor returns the number of tiles that hold so many rows.
func TilesFor(rows int) int { return (rows + asm.TileRows - 1) / asm.TileRows }

func tileWords(dims int) int { return asm.TileRows * asm.QuantisedWords(dims) }

// Tile returns the quantised tile that holds a row.
func (r *Rows) Tile(row int) []uint32 {
	at := row / asm.TileRows * tileWords(r.dims)
	return r.Tiles.Slice(at, at+tileWords(r.dims))
}

// packedBit is set in the end of a packed row. That starts with a word which holds
// the top half of its float32 step, a power of two, above its number of values.
const packedBit = 1

// A Row is a view of a stored row.
type Row struct {
	Values    []float32 // nil if it has levels in their place: see [Row.Floats]
	Positions []uint16  // nil unless it is a list

	levels       []uint32 // as [asm.Dequantise] takes them
	size, stride int
	step         float32
}

// At returns row i.
func (r *Rows) At(i int) Row {
	if i >= r.ends.Len()-1 {
		levels := r.Tile(i)[i%asm.TileRows:]
		step := math.Float32frombits(levels[(asm.QuantisedWords(r.dims)-2)*asm.TileRows])
		return Row{levels: levels, size: r.dims, stride: asm.TileRows, step: step * r.Norms.At(i)}
	}
	ends := r.ends.Slice(i, i+2)
	data := r.data.Slice(int(ends[0]&^packedBit), int(ends[1]&^packedBit))
	if ends[1]&packedBit != 0 {
		return r.packed(offheap.Cast[uint32](data))
	}
	if len(data) == 4*r.dims {
		return Row{Values: offheap.Cast[float32](data)}
	}
	n := len(data) / 6
	return Row{Values: offheap.Cast[float32](data[:4*n]), Positions: offheap.Cast[uint16](data[4*n : 6*n])}
}

func (r *Rows) packed(words []uint32) Row {
	size := words[0] & math.MaxUint16
	row := Row{levels: words[1:], size: int(size), stride: 1, step: math.Float32frombits(words[0] - size)}
	if row.size < r.dims {
		row.Positions = offheap.Cast[uint16](row.levels[asm.LevelWords(row.size):])[:row.size]
	}
	return row
}

// Floats returns the row with its Values, which are put in buffer if it has levels.
func (r Row) Floats(buffer *[]float32) Row {
	if r.levels == nil {
		return r
	}
	*buffer = offheap.Resize(*buffer, r.size)
	asm.Dequantise(*buffer, r.levels, r.stride, r.step)
	return Row{Values: *buffer, Positions: r.Positions}
}

var buffers = sync.Pool{New: func() any { return new([]float32) }}

// Expand writes the row as a dense vector.
func (r Row) Expand(dst []float32) {
	if r.Positions == nil {
		buffer := dst
		clear(dst[copy(dst, r.Floats(&buffer).Values):])
		return
	}
	buffer := buffers.Get().(*[]float32)
	defer buffers.Put(buffer)
	clear(dst)
	for i, value := range r.Floats(buffer).Values {
		dst[r.Positions[i]] = value
	}
}

// Cosine returns the cosine of a unit vector and the row, whose length is norm and above 0.
func (r Row) Cosine(unit []float32, norm float32) float32 {
	if r.levels != nil {
		buffer := buffers.Get().(*[]float32)
		defer buffers.Put(buffer)
		r = r.Floats(buffer)
	}
	return min(max(r.dot(unit)/norm, -1), 1)
}

func (r Row) dot(dense []float32) float32 {
	if r.Positions == nil {
		return asm.Dot(r.Values, dense[:len(r.Values)])
	}
	var a, b, c, d float32 // four sums, so that an addition need not wait for the last
	values, positions := r.Values, r.Positions
	for ; len(positions) >= 4 && len(values) >= 4; values, positions = values[4:], positions[4:] {
		a += float32(values[0] * dense[positions[0]])
		b += float32(values[1] * dense[positions[1]])
		c += float32(values[2] * dense[positions[2]])
		d += float32(values[3] * dense[positions[3]])
	}
	for i, position := range positions {
		a += float32(values[i] * dense[position])
	}
	return (a + b) + (c + d)
}
