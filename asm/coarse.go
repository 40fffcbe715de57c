// A coarse row is a vector rounded to levels whose Euclidean length is at most 181. By Cauchy and
// Schwarz, the dot product of two then fits 16 bits. So it can be summed in 16-bit lanes, which may wrap
// on the way, at half the multiplications of a prefilter. It errs by about 0.002 of a cosine, at any dimensions.
//
// A coarse row is its levels plus 128, as in a quantised row, and then the words named below. A coarse tile has the size of
// a quantised one, and is interleaved likewise: its rows' signed levels, then their steps, then their offsets.

package asm

import "math"

// The words that follow a coarse row's levels.
const (
	coarseStep   = iota // 1 / (256 × the levels' length): two of them undo a sum's place in the top half of a word
	coarseOffset        // -128 times the sum of the levels, which undoes the other row's bias
	coarseFloor         // the least score that the row, as a query, wants
	_                   // with this, a row of 300 dimensions fills whole cache lines
	coarseTail
)

const (
	// CoarseBlock is the number of queries that are compared together.
	CoarseBlock = 4

	maxCoarseLevel   = 79 // VPMADDUBSW adds two products of 128+79 and 79 without saturating
	maxCoarseSquares = math.MaxInt16
)

// CoarseWords returns the length of a coarse row.
func CoarseWords(dims int) int { return LevelWords(dims) + coarseTail }

// SetCoarse makes row the coarse row of a unit or zero vector of up to 65,536 dimensions, with a floor
// that every score reaches. Every kernel set and architecture gives the same bits.
func SetCoarse(row []uint32, unit []float32) {
	if len(row) != CoarseWords(len(unit)) || len(unit) > maxQuantisedDims {
		panic("asm.SetCoarse: the row has the wrong length")
	}
	// Rounding adds about 1/12 to each square. If it adds more, the levels are made shorter.
	length := float32(math.Sqrt(float64(maxCoarseSquares - 1000 - len(unit)/12)))
	for peak := max(Peak(unit), 1e-30); length >= 1; length *= 0.9 {
		levels, _, _ := appendLevels(row[:0], unit, min(maxCoarseLevel, peak*length))
		var sum, squares int32
		for _, biased := range bytesOf(levels) {
			level := int32(biased) - 128
			sum += level
			squares += level * level
		}
		if squares <= maxCoarseSquares {
			tail := row[len(levels):]
			tail[coarseStep] = math.Float32bits(float32(1 / (256 * math.Sqrt(float64(max(1, squares))))))
			tail[coarseOffset] = uint32(-128 * sum)
			SetCoarseFloor(row, -2)
			return
		}
	}
	panic("asm.SetCoarse: the vector is not of length 1")
}

// SetCoarseFloor sets the score that a tile's row must reach, when this row is the query.
func SetCoarseFloor(row []uint32, floor float32) {
	row[len(row)-coarseTail+coarseFloor] = math.Float32bits(floor)
}

// SetCoarseTileRow makes a coarse row the tile's row i.
func SetCoarseTileRow(tile []uint32, i int, row []uint32) {
	levels := len(row) - coarseTail
	SetTileRow(tile, i, row[:levels+coarseFloor])
	for k := range levels {
		tile[k*TileRows+i] ^= 0x80808080
	}
}

// CompareCoarse writes the cosine of query i's levels and those of the tile's row r to scores[64i+r], and sets bit r of masks[i]
// if it reaches the query's floor. The queries are coarse rows back to back, in whole blocks, with a mask each.
// Every kernel set and architecture gives the same bits, whichever of two rows is the query.
func CompareCoarse(masks []uint64, scores []float32, tile, queries []uint32) {
	levels := len(tile)/TileRows - coarseFloor
	stride := levels + coarseTail
	if levels < 2 || levels%2 != 0 || len(masks)%CoarseBlock != 0 || len(queries) != len(masks)*stride || len(scores) < len(masks)*TileRows {
		panic("asm.CompareCoarse: the lengths do not agree")
	}
	perCall := CoarseBlock * (1 + callElements/len(tile))
	for i := 0; i < len(masks); i += perCall {
		coarseKernel(masks[i:min(len(masks), i+perCall)], scores[i*TileRows:], tile, queries[i*stride:], levels)
	}
}

// coarseGo takes one or more blocks.
func coarseGo(masks []uint64, scores []float32, tile, queries []uint32, levels int) {
	float := math.Float32frombits
	for i := range masks {
		query := queries[i*(levels+coarseTail):]
		var sums [TileRows]int32
		for k, word := range query[:levels] {
			word ^= 0x80808080
			a, b, c, d := int32(int8(word)), int32(int8(word>>8)), int32(int8(word>>16)), int32(int8(word>>24))
			for r, x := range (*[TileRows]uint32)(tile[k*TileRows:]) {
				sums[r] += a*int32(int8(x)) + b*int32(int8(x>>8)) + c*int32(int8(x>>16)) + d*int32(int8(x>>24))
			}
		}
		tail := query[levels:]
		masks[i] = 0
		for r, sum := range sums {
			score := float32(sum<<16) * float32(float(tile[levels*TileRows+r])*float(tail[coarseStep]))
			scores[i*TileRows+r] = score
			if score >= float(tail[coarseFloor]) {
				masks[i] |= 1 << r
			}
		}
	}
}
