package index

// A word's postings are its positions in one segment: a roaring bitmap in the
// portable format, padded to a multiple of 4 bytes, or a plain list of uint32
// where that is no larger. The size tells which, since the count is known.

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/lexspace/lexspace/index/plumbing/invert"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
)

// Postings are the positions of a word in a segment. One of the two fields is
// set. Both are read-only views of the mapping, valid inside [Index.Use].
type Postings struct {
	List   []uint32
	Bitmap *roaring.Bitmap
}

// Postings returns the positions of the word with the segment's own id.
func (s *Segment) Postings(id uint32) Postings {
	ends := s.postingEnds.Slice(int(id), int(id)+2)
	data := s.postings.Slice(int(ends[0]), int(ends[1]))
	if uint64(len(data)) == 4*s.Words.Count(id) {
		return Postings{List: offheap.Cast[uint32](data)}
	}
	bitmap := roaring.New()
	_, err := bitmap.FromBuffer(data)
	s.file.Require(err == nil, "a word's postings cannot be read")
	return Postings{Bitmap: bitmap}
}

// Batches yields the positions in rising order, a buffer at a time.
// A batch is read-only, and lives until the next.
func (p Postings) Batches(buffer []uint32) iter.Seq[[]uint32] {
	if p.Bitmap == nil {
		return slices.Chunk(p.List, len(buffer))
	}
	return func(yield func([]uint32) bool) {
		positions := p.Bitmap.ManyIterator()
		for n := positions.NextMany(buffer); n > 0 && yield(buffer[:n]); {
			n = positions.NextMany(buffer)
		}
	}
}

// writePostings stores the postings of every word of a segment.
func writePostings(ctx context.Context, threads int, w *store.Writer, inverted invert.Lists, words int) error {
	const batchPositions = 1 << 18 // a megabyte of positions, so that a task outweighs its hand-over
	batches := []int{0}
	for id := 1; id <= words; id++ {
		if id == words || len(inverted.Between(batches[len(batches)-1], id)) >= batchPositions {
			batches = append(batches, id)
		}
	}
	ends := make([]uint64, words+1)
	w.Begin("postings")
	err := parallel.Ordered(ctx, threads, len(batches)-1,
		func(_, b int, out *bytes.Buffer) error {
			out.Reset()
			for id := batches[b]; id < batches[b+1]; id++ {
				if err := appendPostings(out, inverted.Between(id, id+1)); err != nil {
					return err
				}
				ends[id+1] = uint64(out.Len())
			}
			return nil
		},
		func(b int, out *bytes.Buffer) error {
			for id := batches[b]; id < batches[b+1]; id++ {
				ends[id+1] += ends[batches[b]]
			}
			_, err := w.Write(out.Bytes())
			return err
		})
	store.Put(w, "postings.ends", ends)
	return err
}

func appendPostings(out *bytes.Buffer, positions []uint32) error {
	// A container costs 8 bytes and saves 2 for each position, so it needs over four.
	containers := 0
	for i, position := range positions {
		if i == 0 || position>>16 != positions[i-1]>>16 {
			containers++
		}
	}
	if len(positions) > 4*containers+8 {
		bitmap := roaring.BitmapOf(positions...)
		bitmap.RunOptimize()
		if size := int(bitmap.GetSerializedSizeInBytes()); size+4 <= 4*len(positions) {
			_, err := bitmap.WriteTo(out)
			out.Write(make([]byte, -size&3))
			return err
		}
	}
	_, err := out.Write(offheap.Bytes(positions))
	return err
}
