package expect

// Whatever matches a pattern lies within three tokens of its rarest word, so
// the word's postings and the token stream find it all. This file copies out
// the tokens around each posting. It is the only place where the ngram model
// meets segments: windows hold lexicon ids, and read across cuts.

import (
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
)

// A window is the tokens around a position, which is at its centre. Its last
// element only rounds the size up.
type window [8]uint32

const (
	centre      = maxOrder
	windowBatch = 64 // a bit for each fits a register
)

// A stretch is one of the equal parts of a word's postings in a segment.
type stretch struct {
	segment     int
	id          uint32 // the segment's own
	part, parts int
	skipped     uint64 // a position in the index that has any of these bits is not read
}

// stretches cuts a word's postings into pieces of about the given size.
func stretches(ix index.View, id uint32, size uint64) (all []stretch) {
	for number, s := range ix.Segments() {
		if own := localID(ix, number, id); own != index.Boundary {
			parts := int(s.Words.Count(own)/size) + 1
			for part := range parts {
				all = append(all, stretch{segment: number, id: own, part: part, parts: parts})
			}
		}
	}
	return all
}

func (st stretch) postings(s *index.Segment) index.Postings {
	p := s.Postings(st.id)
	if p.Bitmap == nil {
		p.List = p.List[len(p.List)*st.part/st.parts : len(p.List)*(st.part+1)/st.parts]
	} else if st.parts > 1 {
		cut := func(part int) uint64 { return uint64(s.Tokens.Len()) * uint64(part) / uint64(st.parts) }
		span := roaring.New()
		span.AddRange(cut(st.part), cut(st.part+1))
		p.Bitmap = roaring.And(p.Bitmap, span)
	}
	return p
}

// A windowReader serves one goroutine, inside Use.
type windowReader struct {
	positions [windowBatch]uint32
	windows   [windowBatch]window
}

// read yields a stretch's positions in their segment with their windows, a batch at a time.
// tokens is the segment's whole stream if that is verified, or else nil.
func (r *windowReader) read(ix index.View, st stretch, tokens []uint32) iter.Seq2[[]uint32, []window] {
	s := ix.Segments()[st.segment]
	global := ix.Lexicon().FromSegment(st.segment)
	return func(yield func([]uint32, []window) bool) {
		for positions := range st.postings(s).Batches(r.positions[:]) {
			if st.skipped != 0 {
				kept := r.positions[:0]
				for _, position := range positions {
					if (s.Start+uint64(position))&st.skipped == 0 {
						kept = append(kept, position)
					}
				}
				positions = kept
			}
			if len(positions) == 0 {
				continue
			}
			windows := r.windows[:len(positions)]
			lo, _ := slices.BinarySearch(positions, centre)
			hi := len(positions)
			for hi > lo && int(positions[hi-1])-centre+len(window{}) > s.Tokens.Len() {
				hi--
			}
			if tokens != nil {
				gather(windows[lo:hi], tokens, positions[lo:hi])
			} else {
				for i := lo; i < hi; i++ {
					first := int(positions[i]) - centre
					windows[i] = window(s.Tokens.Slice(first, first+len(window{})))
				}
			}
			for i := lo; i < hi && global != nil; i++ {
				for j, id := range &windows[i] {
					windows[i][j] = global[id]
				}
			}
			for i := range lo {
				readAround(windows[i][:], ix, s.Start+uint64(positions[i]), centre)
			}
			for i := hi; i < len(positions); i++ {
				readAround(windows[i][:], ix, s.Start+uint64(positions[i]), centre)
			}
			if !yield(positions, windows) {
				return
			}
		}
	}
}

// gather asks for the cache lines at both ends of every window before it copies any.
func gather(windows []window, tokens, positions []uint32) {
	var buffer [windowBatch]uint32
	firsts := buffer[:len(positions)]
	for i, position := range positions {
		firsts[i] = position - centre
	}
	for some := range slices.Chunk(firsts, windowBatch/2) { // so that both ends of a window are asked for close together
		asm.Prefetch(tokens, some)
		asm.Prefetch(tokens[len(window{})-1:], some)
	}
	for i, first := range firsts {
		windows[i] = window(tokens[first:])
	}
}
