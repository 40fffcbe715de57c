package search

// The index lists a word's positions, and BM25 needs its count in each
// document. A walk gets those by galloping through the documents' ends beside
// the positions. A probe counts in one document, without reading the rest.

import (
	"iter"
	"slices"

	"github.com/lexspace/lexspace/index"
)

// A span is the positions [lo, hi).
type span struct{ lo, hi uint64 }

func (s span) len() uint64 { return s.hi - s.lo }

// first returns up to n positions from the start of a span.
func (s span) first(n uint64) span { return span{s.lo, s.lo + min(n, s.len())} }

func (s *Searcher) spanOf(document uint64) span {
	lo, hi := s.ix.DocumentSpan(document)
	return span{lo, hi}
}

// within returns the part of a span that lies in a segment, in the segment's positions.
func (s span) within(segment *index.Segment) (lo, hi uint32) {
	local := func(position uint64) uint32 {
		return uint32(min(max(position, segment.Start)-segment.Start, uint64(segment.Tokens.Len())))
	}
	return local(s.lo), local(s.hi)
}

// A posting is how often a term occurs in a document of some length.
type posting struct {
	document      uint64
	count, length float32
	inHead        bool
}

// walk returns a term's postings, by rising document.
func (r *request) walk(t *term) (all []posting, err error) {
	buffer := make([]uint32, min(t.count, 2048))
	for _, v := range slices.Backward(t.variants) { // the long lists are merged last
		postings := make([]posting, 0, min(v.count, r.ix.Documents()))
		for _, segment := range r.ix.Segments() {
			if id, ok := segment.Words.Find(v.text); ok {
				postings = r.appendPostings(postings, segment, segment.Postings(id).Batches(buffer))
			}
		}
		all = mergePostings(all, postings)
	}
	return all, r.ctx.Err()
}

func (r *request) appendPostings(dst []posting, segment *index.Segment, positions iter.Seq[[]uint32]) []posting {
	ends := endCursor{segment: segment}
	var end uint32 // of the last posting's document, in this segment
	for batch := range positions {
		if r.ctx.Err() != nil {
			break
		}
		for _, position := range batch {
			if position >= end {
				i, lo, hi := ends.seek(position)
				next := posting{document: segment.FirstDocument + uint64(i), length: float32(hi - lo)}
				if i == 0 || i == segment.Ends.Len() { // it may cross a cut
					next.length = float32(r.spanOf(next.document).len())
					next.inHead = segment.Start+uint64(position) < r.headOf(next.document).hi
				} else if !r.plain && segment.TitleEnds.Len() > 0 && segment.TitleEnds.At(i) > lo {
					next.inHead = position < segment.TitleEnds.At(i)
				} else {
					next.inHead = uint64(position-lo) < headTokens
				}
				end = hi
				if len(dst) == 0 || dst[len(dst)-1].document != next.document {
					dst = append(dst, next)
				}
			}
			dst[len(dst)-1].count++
		}
	}
	return dst
}

func mergePostings(a, b []posting) []posting {
	if len(a) == 0 {
		return b
	}
	merged := make([]posting, 0, len(a)+len(b))
	for _, next := range b {
		for len(a) > 0 && a[0].document < next.document {
			merged = append(merged, a[0])
			a = a[1:]
		}
		if len(a) > 0 && a[0].document == next.document {
			next.count += a[0].count
			next.inHead = next.inHead || a[0].inHead
			a = a[1:]
		}
		merged = append(merged, next)
	}
	return append(merged, a...)
}

// An endCursor finds the documents of rising positions in a segment. It takes
// the ends a page at a time, so that it verifies only pages that it stops in.
type endCursor struct {
	segment   *index.Segment
	page      []uint32
	first, at int // the place of the page among the ends, and of the cursor in the page
}

// seek returns the number in the segment of a position's document, and its span there.
func (c *endCursor) seek(position uint32) (i int, lo, hi uint32) {
	const (
		pageEnds = 1024 // 4 KB
		near     = 32   // ends that are tried first, as a common word's next document is among them
	)
	ends := c.segment.Ends
	if len(c.page) == 0 || c.page[len(c.page)-1] < position {
		i = gallop(c.first+len(c.page), ends.Len(), func(i int) bool { return ends.At(i) < position })
		if i == ends.Len() {
			return i, 0, uint32(c.segment.Tokens.Len())
		}
		c.first = max(i-1, 0)
		c.page = ends.Slice(c.first, min(c.first+pageEnds, ends.Len()))
		c.at = i - c.first
	}
	// The gaps are random, so this halving has no branch to mispredict.
	page, at := c.page, c.at
	n := len(page) - at
	if n > near && page[at+near-1] >= position {
		n = near
	}
	for ; n > 1; n -= n / 2 {
		at += n / 2 & int((int64(page[at+n/2-1])-int64(position))>>63)
	}
	c.at = at
	if at > 0 {
		lo = page[at-1] + 1
	}
	return c.first + c.at, lo, page[c.at]
}

// gallop returns the first i in [lo, hi) that is not below, or hi. It is quick when that is near lo.
func gallop(lo, hi int, below func(i int) bool) int {
	for step := 1; lo < hi; {
		if i := lo + min(step, (hi-lo+1)/2) - 1; below(i) {
			lo = i + 1
			step *= 2
		} else {
			hi = i
		}
	}
	return lo
}

// A probe reads a term's positions inside spans. Goroutines may share it. It points
// into the mapping, so it may be kept, but read only inside the index's Use.
type probe struct {
	ix       index.View
	postings [][]index.Postings // for each segment, of each variant in it
}

func (r *request) probe(t *term) probe {
	return r.probes.Get(keyed[string]{t.form, r.plain}, func() (p probe, bytes int) {
		const containerBytes = 48 // of a bitmap's view of 65,536 positions
		p = probe{r.ix, make([][]index.Postings, len(r.ix.Segments()))}
		for i, segment := range r.ix.Segments() {
			for _, v := range t.variants {
				if id, ok := segment.Words.Find(v.text); ok {
					p.postings[i] = append(p.postings[i], segment.Postings(id))
					bytes += containerBytes * min(int(segment.Words.Count(id)), 4+segment.Tokens.Len()>>16)
				}
			}
		}
		return p, bytes + 24*len(p.postings)
	})
}

// count returns the number of the term's positions in a span.
func (p probe) count(s span) (count uint64) {
	for i := p.ix.SegmentAt(s.lo); i < len(p.postings) && p.ix.Segments()[i].Start < s.hi; i++ {
		lo, hi := s.within(p.ix.Segments()[i])
		for _, postings := range p.postings[i] {
			if postings.Bitmap != nil {
				count += postings.Bitmap.CardinalityInRange(uint64(lo), uint64(hi))
				continue
			}
			first, _ := slices.BinarySearch(postings.List, lo)
			n, _ := slices.BinarySearch(postings.List[first:], hi)
			count += uint64(n)
		}
	}
	return count
}

// positions yields the term's positions in a span, in no set order.
func (p probe) positions(s span) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := p.ix.SegmentAt(s.lo); i < len(p.postings) && p.ix.Segments()[i].Start < s.hi; i++ {
			segment := p.ix.Segments()[i]
			lo, hi := s.within(segment)
			for _, postings := range p.postings[i] {
				if postings.Bitmap != nil {
					for at := postings.Bitmap.NextValue(lo); 0 <= at && at < int64(hi); at = postings.Bitmap.NextValue(uint32(at + 1)) {
						if !yield(segment.Start + uint64(at)) {
							return
						}
					}
				}
				for at, _ := slices.BinarySearch(postings.List, lo); at < len(postings.List) && postings.List[at] < hi; at++ {
					if !yield(segment.Start + uint64(postings.List[at])) {
						return
					}
				}
			}
		}
	}
}
