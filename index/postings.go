package index

// A word's postings are its positions in one segment: a roaring bitmap in the
// portable format, padded to a multiple of 4 bytes, or a plain list of uint32
// where that is no larger. The size tells which, since the count is known.

import (
	"context"
	"encoding/binary"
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
		func(_, b int, out *[]byte) error {
			*out = (*out)[:0]
			for id := batches[b]; id < batches[b+1]; id++ {
				*out = appendPostings(*out, inverted.Between(id, id+1))
				ends[id+1] = uint64(len(*out))
			}
			return nil
		},
		func(b int, out *[]byte) error {
			for id := batches[b]; id < batches[b+1]; id++ {
				ends[id+1] += ends[batches[b]]
			}
			_, err := w.Write(*out)
			return err
		})
	store.Put(w, "postings.ends", ends)
	return err
}

// appendPostings appends a word's postings, given its rising positions.
func appendPostings(out []byte, positions []uint32) []byte {
	containers := 0
	size := 8 // of the bitmap
	for rest := positions; len(rest) > 0; containers++ {
		n := inContainer(rest)
		size += 8 + 2*min(n, longestArray)
		rest = rest[n:]
	}
	// A container costs 8 bytes and saves 2 for each position, so it needs over four.
	if len(positions) <= 4*containers+8 {
		return append(out, offheap.Bytes(positions)...)
	}
	start := len(out)
	out = append(out, make([]byte, (size+3)&^3)...)
	putBitmap(out[start:], positions, containers)
	return out
}

// The portable format's mark of a bitmap with no runs, and the most values that a container holds as an array.
const noRunsCookie, longestArray = 12346, 4096

// inContainer returns how many of the first positions have the same upper 16 bits.
func inContainer(positions []uint32) int {
	for i, position := range positions {
		if position>>16 != positions[0]>>16 {
			return i
		}
	}
	return len(positions)
}

// putBitmap writes positions in roaring's portable format, over zeros. The
// library adds one value at a time, which took an eighth of all indexing.
func putBitmap(out []byte, positions []uint32, containers int) {
	le := binary.LittleEndian
	le.PutUint32(out, noRunsCookie)
	le.PutUint32(out[4:], uint32(containers))
	heads, offsets := out[8:], out[8+4*containers:]
	at := 8 + 8*containers
	for i := range containers {
		n := inContainer(positions)
		le.PutUint16(heads[4*i:], uint16(positions[0]>>16))
		le.PutUint16(heads[4*i+2:], uint16(n-1))
		le.PutUint32(offsets[4*i:], uint32(at))
		values := out[at:][:2*min(n, longestArray)]
		if n > longestArray {
			for _, position := range positions[:n] {
				values[uint16(position)/8] |= 1 << (position % 8)
			}
		} else {
			for j, position := range positions[:n] {
				le.PutUint16(values[2*j:], uint16(position))
			}
		}
		at += len(values)
		positions = positions[n:]
	}
}
