package spacefile

import (
	"cmp"
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
)

// A quantisedCopy gathers quantised rows into tiles while the rows section is
// being written. What passes an eighth of the budget goes to a scratch file.
type quantisedCopy struct {
	arena    offheap.Arena
	rowWords int
	tiles    []uint32
	rows     int  // in tiles
	whole    bool // the tiles hold all the rows, so threads can place them at once
	tempDir  string
	spilled  *store.Scratch
	extents  []store.Extent
}

func newQuantisedCopy(rows, dims int, opts job.Options) *quantisedCopy {
	affordable, needed := opts.Budget()/8/int64(4*tileWords(dims)), int64(TilesFor(rows))
	q := &quantisedCopy{rowWords: asm.QuantisedWords(dims), whole: affordable >= needed, tempDir: opts.TempDir}
	size := tileWords(dims) * int(max(1, min(affordable, needed)))
	q.tiles = offheap.Reuse[uint32](&q.arena, store.Room(size))[:size]
	if q.whole {
		q.rows = rows
	}
	return q
}

// place puts quantised rows, which lie back to back, in the tiles from row first on.
func (q *quantisedCopy) place(first int, rows []uint32) {
	size := asm.TileRows * q.rowWords
	for row := first; len(rows) > 0; row++ {
		asm.SetTileRow(q.tiles[row/asm.TileRows*size:][:size], row%asm.TileRows, rows[:q.rowWords])
		rows = rows[q.rowWords:]
	}
}

// add places rows after those so far.
func (q *quantisedCopy) add(rows []uint32) error {
	for ; len(rows) > 0; rows = rows[q.rowWords:] {
		if q.rows*q.rowWords == len(q.tiles) {
			if err := q.spill(); err != nil {
				return err
			}
		}
		q.place(q.rows, rows[:q.rowWords])
		q.rows++
	}
	return nil
}

func (q *quantisedCopy) spill() (err error) {
	if q.spilled == nil {
		if q.spilled, err = store.NewScratch(q.tempDir); err != nil {
			return err
		}
	}
	extent, err := q.spilled.Append(q.tiles[:q.rows*q.rowWords])
	q.extents = append(q.extents, extent)
	q.rows = 0
	return err
}

// write stores the tiles. made tells how many rows there are so far, and is closed after the last.
func (q *quantisedCopy) write(ctx context.Context, w *store.Writer, made <-chan int) error {
	w.Begin("narrow")
	written := 0 // words
	for more := true; more; {
		var rows int
		select {
		case rows, more = <-made:
		case <-ctx.Done():
			return ctx.Err()
		}
		if end := rows &^ (asm.TileRows - 1) * q.rowWords; q.whole && end > written {
			if _, err := w.Write(offheap.Bytes(q.tiles[written:end])); err != nil {
				return err
			}
			written = end
		}
	}
	padding := -q.rows & (asm.TileRows - 1)
	if err := q.add(make([]uint32, padding*q.rowWords)); err != nil {
		return err
	}
	if q.spilled == nil {
		_, err := w.Write(offheap.Bytes(q.tiles[written : q.rows*q.rowWords]))
		return err
	}
	if err := q.spill(); err != nil {
		return err
	}
	for _, extent := range q.extents {
		tiles, err := q.spilled.Load(q.tiles, extent)
		if err == nil {
			_, err = w.Write(offheap.Bytes(tiles))
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (q *quantisedCopy) close() {
	q.arena.Free()
	if q.spilled != nil {
		q.spilled.Close()
	}
}
