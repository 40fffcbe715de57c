package matrix

import (
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A Block is some consecutive rows of a sparse matrix. Its entries are sorted by
// weight into layers, so that a rough product can take only the heaviest. Each
// layer has a tile for the columns that meet each stripe of the dense side.
// A tile is the end of each row, and then the rows' entries; or nothing, if it has none.
type Block struct {
	stripe, stripes int        // their height and number
	tiles           [][]uint32 // by layer and stripe
	scales          []float32  // of each row that is filled: the weight that a level stands for
	rows            int
}

// Reset empties b, and gives it a shape: it is to multiply a matrix like p.
// Rows are then filled in order.
func (b *Block) Reset(rows, layers int, p Shape) {
	n := layers * p.stripes()
	*b = Block{p.Stripe, p.stripes(), offheap.Resize(b.tiles, n), b.scales[:0], rows}
	for i, tile := range b.tiles {
		b.tiles[i] = append(tile[:0], make([]uint32, rows)...)
	}
}

// A Part is some of a sparse row.
type Part struct {
	Columns []uint32
	Weights []float32 // none is negative
	Lo, Hi  int       // its columns are in [Lo, Hi)
	Rising  bool      // they are in order
	Scale   float32   // multiplies its weights
	// Floors is the least scaled weight of each layer, falling. What is less than
	// the last is left out. With fewer floors than layers, the last layers get nothing.
	Floors []float32
}

// farColumns pad a row with entries that no stripe takes.
var farColumns = slices.Repeat([]uint32{math.MaxUint32}, asm.ChooseBlock)

// AddRow fills the next row with parts, whose slices it may lengthen.
func (b *Block) AddRow(parts ...Part) {
	peak := float32(1e-12) // anything less would make slow, denormal products
	for i := range parts {
		p := &parts[i]
		padding := -len(p.Weights) & (asm.ChooseBlock - 1)
		p.Columns = append(p.Columns, farColumns[:padding]...)
		p.Weights = append(p.Weights, make([]float32, padding)...)
		peak = max(peak, p.Scale*asm.Peak(p.Weights))
	}
	scale := peak / asm.MaxLevel
	for _, p := range parts {
		for stripe := p.Lo / b.stripe; stripe*b.stripe < p.Hi; stripe++ {
			c := asm.Choice{First: uint32(stripe * b.stripe), Columns: uint32(b.stripe), Least: math.MaxFloat32, PerLevel: p.Scale / scale}
			columns, weights := p.Columns, p.Weights
			if p.Rising {
				lo, _ := slices.BinarySearch(columns, c.First)
				hi, _ := slices.BinarySearch(columns, c.First+c.Columns)
				lo, hi = lo&-asm.ChooseBlock, (hi+asm.ChooseBlock-1)&-asm.ChooseBlock
				columns, weights = columns[lo:hi], weights[lo:hi]
			}
			for layer, floor := range p.Floors {
				c.Below = c.Least
				c.Least = max(floor, scale/2) / p.Scale
				if c.Least < c.Below {
					tile := &b.tiles[layer*b.stripes+stripe]
					*tile = offheap.Grow(*tile, len(weights)+asm.EntryGroup)
					*tile = (*tile)[:len(*tile)+asm.Choose((*tile)[len(*tile):cap(*tile)], columns, weights, c)]
				}
			}
		}
	}
	b.endRow(scale)
}

// AddOnes fills the next row with a 1 at each of columns, in the first layer.
func (b *Block) AddOnes(columns []uint32) {
	for _, column := range columns {
		tile := &b.tiles[column/uint32(b.stripe)]
		*tile = append(*tile, asm.PackEntry(column, 1))
	}
	b.endRow(1)
}

func (b *Block) endRow(scale float32) {
	for i, tile := range b.tiles {
		end := inGroups(len(tile) - b.rows)
		b.tiles[i] = append(tile, 0, 0, 0)[:b.rows+end]
		b.tiles[i][len(b.scales)] = uint32(end)
	}
	b.scales = append(b.scales, scale)
}

func inGroups(entries int) int { return (entries + asm.EntryGroup - 1) &^ (asm.EntryGroup - 1) }
