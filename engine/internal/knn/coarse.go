package knn

import (
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// coarseRows are coarse rows, back to back.
type coarseRows struct {
	words []uint32
	dims  int
}

func (r coarseRows) at(i uint32) []uint32 {
	width := asm.CoarseWords(r.dims)
	return r.words[int(i)*width:][:width]
}

// fresh returns room for n more rows like these.
func (r coarseRows) fresh(n int) coarseRows {
	return coarseRows{make([]uint32, n*asm.CoarseWords(r.dims)), r.dims}
}

func (r coarseRows) len() int { return len(r.words) / asm.CoarseWords(r.dims) }

// inTiles returns a copy of all the rows.
func (r coarseRows) inTiles() [][]uint32 {
	size := asm.TileRows * asm.QuantisedWords(r.dims)
	tiles := slices.Collect(slices.Chunk(make([]uint32, tilesFor(r.len())*size), size))
	for i := range r.len() {
		asm.SetCoarseTileRow(tiles[i/asm.TileRows], i%asm.TileRows, r.at(uint32(i)))
	}
	return tiles
}

func (r coarseRows) fillTile(tile, rows []uint32) {
	for i, row := range rows {
		asm.SetCoarseTileRow(tile, i, r.at(row))
	}
}

// average moves a centre to the direction of some rows' sum, if they have one.
func (r coarseRows) average(centre, rows []uint32) {
	sum, levels := make([]float32, r.dims), make([]float32, r.dims)
	for _, row := range rows {
		asm.Dequantise(levels, r.at(row), 1, 1)
		asm.Mix(sum, 1, levels, 1)
	}
	if vec.Normalise(sum) {
		asm.SetCoarse(centre, sum)
	}
}

// A comparer compares up to comparerRows coarse rows with tiles.
type comparer struct {
	queries coarseRows
	lines   []uint32
	masks   []uint64
	scores  *scores
}

type scores [comparerRows * asm.TileRows]float32

const comparerRows = 16 // they and their scores stay in L1, beside a tile

// load makes some rows the queries.
func (c *comparer) load(from coarseRows, rows []uint32) {
	if c.scores == nil {
		c.scores = new(scores)
	}
	padded := (len(rows) + asm.CoarseBlock - 1) &^ (asm.CoarseBlock - 1)
	c.masks = offheap.Resize(c.masks, padded)
	c.queries = coarseRows{offheap.Resize(c.queries.words, padded*asm.CoarseWords(from.dims)), from.dims}
	for i, row := range rows {
		copy(c.queries.at(uint32(i)), from.at(row))
	}
}

// prefetch starts to fetch the rows that will be loaded next.
func (c *comparer) prefetch(from coarseRows, rows []uint32) {
	const lineWords = 16
	width := asm.CoarseWords(from.dims)
	c.lines = c.lines[:0]
	for _, row := range rows {
		for word := 0; word < width; word += lineWords {
			c.lines = append(c.lines, uint32((int(row)*width+word)/lineWords))
		}
	}
	asm.Prefetch(offheap.Cast[[lineWords]uint32](from.words), c.lines)
}

func (c *comparer) compare(tile []uint32) {
	asm.CompareCoarse(c.masks, c.scores[:], tile, c.queries.words)
}
