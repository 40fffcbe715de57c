package concordance

import (
	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/vocab"
)

// reading returns the search for one call, which will read so many tokens at each match. Those need ids that hold across
// segments. If they are far fewer than the words that the lexicon would merge, the call numbers them itself, on one thread.
func (s *Search) reading(tokens int) *Search {
	words := 0
	for _, segment := range s.ix.Segments() {
		words += segment.Words.Len()
	}
	if len(s.ix.Segments()) == 1 || s.part != nil || 2*s.visits*uint64(tokens) > uint64(words) {
		return s
	}
	call := *s
	call.own = new(vocab.Union)
	call.own.Add("", 0) // Boundary
	call.ids = 1 + int(s.visits)*tokens
	return &call
}

// A reader reads the token stream for one goroutine.
type reader struct {
	ix     index.View
	worker int
	only   *index.Segment // if the index has no other
	own    *vocab.Union
	buffer []uint32
}

func (s *Search) newReader(worker int) *reader {
	r := &reader{ix: s.ix, worker: worker, own: s.own}
	if segments := s.ix.Segments(); len(segments) == 1 {
		r.only = segments[0]
	}
	return r
}

// read returns the ids at [lo, hi), up to the index's end: the call's own, or else the lexicon's. They live until the next read.
func (r *reader) read(lo, hi uint64) []uint32 {
	if r.only != nil {
		return r.only.Tokens.Slice(int(lo), min(int(hi), r.only.Tokens.Len()))
	}
	r.buffer = r.buffer[:0]
	if r.own == nil {
		r.buffer = r.ix.AppendTokens(r.buffer, lo, hi)
		return r.buffer
	}
	for position := lo; position < min(hi, r.ix.Len()); position++ {
		r.buffer = append(r.buffer, r.own.Add(string(r.ix.TokenAt(position)), 0))
	}
	return r.buffer
}

// prefetch fetches the tokens that a loop over positions will soon need, when it is at the ith.
func (r *reader) prefetch(positions []uint64, i int) {
	if r.only != nil && i+prefetchAhead < len(positions) {
		prefetch(r.only, int(positions[i+prefetchAhead]))
	}
}

var firstOnly = []uint32{0}

func prefetch(segment *index.Segment, position int) {
	asm.Prefetch(segment.Tokens.Slice(position, position+1), firstOnly)
}
