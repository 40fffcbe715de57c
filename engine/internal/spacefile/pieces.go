package spacefile

// The tasks of a split build each store some rows as a piece: in the blocks that
// [Write] would make of them. Joining the pieces is then little more than a copy.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
)

// WritePiece stores the rows that a table's source makes, which are only some of its words'.
func WritePiece(ctx context.Context, w *store.Writer, t Table) error {
	const readSize = 1 << 20 // blocks are gathered up to about this many bytes
	var (
		held  block
		sizes []uint64 // of each stored block's four arrays
	)
	encode := func(worker, number int, b *block) error { return t.fill(worker, number, t.Cuts[number], b) }
	write := func(number int, b *block) (err error) {
		for _, end := range b.ends {
			held.ends = append(held.ends, uint64(len(held.data))+end)
		}
		held.norms = append(held.norms, b.norms...)
		held.quantised = append(held.quantised, b.quantised...)
		held.data = append(held.data, b.data...)
		if len(held.data)+4*len(held.quantised) < readSize && number < len(t.Cuts)-2 {
			return nil
		}
		for _, array := range [][]byte{offheap.Bytes(held.ends), offheap.Bytes(held.norms), offheap.Bytes(held.quantised), held.data} {
			sizes = append(sizes, uint64(len(array)))
			w.Write(array) // an error sticks
			_, err = w.Write(make([]byte, aligned(len(array))-len(array)))
		}
		held.reset(t.Quantise)
		return err
	}
	w.Begin("piece")
	err := parallel.Ordered(ctx, t.Workers, len(t.Cuts)-1, encode, write)
	store.Put(w, "piece.sizes", sizes)
	return err
}

func aligned(bytes int) int { return (bytes + 7) &^ 7 }

// JoinPieces returns the source of the rows in some files, which must stay in use. Its table must be the pieces'.
func JoinPieces(files []*store.File, workers int) Source {
	type stored struct {
		bytes store.Array[byte]
		sizes []uint64
	}
	var blocks []stored
	cuts := []int{0}
	for _, f := range files {
		piece, at := store.Get[byte](f, "piece"), 0
		for sizes := range slices.Chunk(store.Get[uint64](f, "piece.sizes").All(), 4) {
			start := at
			for _, size := range sizes {
				at += aligned(int(size))
			}
			blocks = append(blocks, stored{piece.Part(start, at), sizes})
			cuts = append(cuts, cuts[len(cuts)-1]+int(sizes[1]/4))
		}
	}
	load := func(number int, b *block) {
		var arrays [4][]byte
		bytes := blocks[number].bytes.Load(&b.loaded)
		for i, size := range blocks[number].sizes {
			arrays[i], bytes = bytes[:size], bytes[aligned(int(size)):]
		}
		b.ends, b.norms = offheap.Cast[uint64](arrays[0]), offheap.Cast[float32](arrays[1])
		b.quantised, b.data = offheap.Cast[uint32](arrays[2]), arrays[3]
	}
	return Source{Cuts: cuts, Workers: workers, load: load}
}
