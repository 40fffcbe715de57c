package space

import (
	"cmp"
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
)

// maxNarrowDims is the most dimensions at which a built space gets a narrow
// copy. Above it rows are mostly lists, which are smaller than the copy.
const maxNarrowDims = 1024

func (h *header) wantsNarrow() bool {
	return h.Settings == nil || h.Dims <= maxNarrowDims && h.Hidden == 0 && h.Split == nil
}

func tilesOf(rows int) int { return (rows + asm.TileRows - 1) / asm.TileRows }

// A narrowCopy gathers narrow rows into tiles while the rows section is being
// written. What passes an eighth of the budget goes to a scratch file.
type narrowCopy struct {
	arena    offheap.Arena
	rowWords int
	tiles    []uint32
	rows     int  // in tiles
	whole    bool // the tiles hold all the rows, so threads can place them at once
	tempDir  string
	spilled  *store.Scratch
	extents  []store.Extent
}

func newNarrowCopy(rows, dims int, opts job.Options) *narrowCopy {
	n := &narrowCopy{rowWords: asm.QuantisedWords(dims), tempDir: opts.TempDir}
	affordable := opts.Budget() / 8 / int64(4*n.tileWords())
	size := n.tileWords() * int(max(1, min(affordable, int64(tilesOf(rows)))))
	n.tiles = offheap.Reuse[uint32](&n.arena, store.Room(size))[:size]
	if n.whole = affordable >= int64(tilesOf(rows)); n.whole {
		n.rows = rows
	}
	return n
}

func (n *narrowCopy) tileWords() int { return asm.TileRows * n.rowWords }

// place puts narrow rows, which lie back to back, in the tiles from row first on.
func (n *narrowCopy) place(first int, rows []uint32) {
	for row := first; len(rows) > 0; row, rows = row+1, rows[n.rowWords:] {
		asm.SetTileRow(n.tiles[row/asm.TileRows*n.tileWords():][:n.tileWords()], row%asm.TileRows, rows[:n.rowWords])
	}
}

// add places rows after those so far.
func (n *narrowCopy) add(rows []uint32) error {
	for ; len(rows) > 0; rows = rows[n.rowWords:] {
		if n.rows*n.rowWords == len(n.tiles) {
			if err := n.spill(); err != nil {
				return err
			}
		}
		n.place(n.rows, rows[:n.rowWords])
		n.rows++
	}
	return nil
}

func (n *narrowCopy) spill() (err error) {
	if n.spilled == nil {
		if n.spilled, err = store.NewScratch(n.tempDir); err != nil {
			return err
		}
	}
	extent, err := n.spilled.Append(n.tiles[:n.rows*n.rowWords])
	n.extents, n.rows = append(n.extents, extent), 0
	return err
}

func (n *narrowCopy) write(ctx context.Context, w *store.Writer) error {
	if err := n.add(make([]uint32, (-n.rows&(asm.TileRows-1))*n.rowWords)); err != nil { // the last tile's spare rows
		return err
	}
	if n.spilled == nil {
		return store.PutLarge(ctx, w, "narrow", n.tiles[:n.rows*n.rowWords])
	}
	w.Begin("narrow")
	err := n.spill()
	for _, extent := range n.extents {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			_, err = w.Write(offheap.Bytes(n.spilled.Fetch(n.tiles, extent)))
		}
	}
	return err
}

func (n *narrowCopy) close() {
	n.arena.Free()
	if n.spilled != nil {
		n.spilled.Close()
	}
}
