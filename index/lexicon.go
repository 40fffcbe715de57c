package index

import (
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Lexicon is the vocabulary of a whole index, punctuation included:
// Boundary, then every token by falling count and then by its bytes. Its ids do
// not depend on how the index is cut. It may be read only while its [View] may.
type Lexicon struct {
	*vocab.Table
	global [][]uint32 // for each segment, the id of each of its own; nil if there is one segment
}

// Lexicon returns the index's lexicon. With one segment it is that
// segment's own table; with more, the first call merges theirs.
func (ix View) Lexicon() *Lexicon {
	ix.merging.Lock()
	defer ix.merging.Unlock()
	if ix.lexicon == nil {
		ix.lexicon = mergeLexicons(ix.segments)
	}
	return ix.lexicon
}

func mergeLexicons(segments []*Segment) *Lexicon {
	if len(segments) == 1 {
		return &Lexicon{Table: segments[0].Words}
	}
	tables := make([]*vocab.Table, len(segments))
	for i, s := range segments {
		tables[i] = s.Words
	}
	merged, global, err := vocab.Merge(tables, job.Options{})
	if err != nil { // only a mapping can fail
		fault.Raise(err)
	}
	return &Lexicon{merged, global}
}

// Count returns how often a token occurs. It needs no lexicon.
func (ix View) Count(token string) (count uint64) {
	for _, s := range ix.segments {
		if id, ok := s.Words.Find(token); ok {
			count += s.Words.Count(id)
		}
	}
	return count
}

// FromSegment returns the lexicon's id for each id of the segment with the
// given number, or nil if they are the same. The slice is read-only.
func (l *Lexicon) FromSegment(segment int) []uint32 {
	if l.global == nil {
		return nil
	}
	return l.global[segment]
}

// AppendTokens appends the lexicon ids at the positions [lo, hi).
// It reads across the cuts between segments, and stops at the index's end.
func (ix View) AppendTokens(dst []uint32, lo, hi uint64) []uint32 {
	lexicon := ix.Lexicon()
	for hi = min(hi, ix.Len()); lo < hi; {
		number := ix.SegmentAt(lo)
		s, n := ix.segments[number], len(dst)
		end := min(hi, s.next().Start)
		dst = append(dst, s.Tokens.Slice(int(lo-s.Start), int(end-s.Start))...)
		if global := lexicon.FromSegment(number); global != nil {
			for i, id := range dst[n:] {
				dst[n+i] = global[id]
			}
		}
		lo = end
	}
	return dst
}
