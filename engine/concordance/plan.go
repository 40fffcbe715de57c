package concordance

// A pattern is matched under each segment's own ids. So finding lines never merges the
// vocabularies of an index that has grown, and its memory is bounded by one segment.

import (
	"context"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/vocab"
)

// wordsPerCheck is how many words are read between two looks for cancellation. Even thousands of globs match so many in moments.
const wordsPerCheck = 256

// An idSet is the ids that fit a term, in one table of words.
type idSet struct {
	bits  []uint64 // one for each id; nil if there is one id or none
	only  uint32
	count uint64 // of their tokens
}

// absent is no token's id.
const absent = math.MaxUint32

func (t *term) idsIn(ctx context.Context, words *vocab.Table) (idSet, error) {
	if t.isLiteral() && len(t.words) == 1 {
		if id, ok := words.Find(t.words[0]); ok {
			return idSet{only: id, count: words.Count(id)}, nil
		}
		return idSet{only: absent}, nil
	}
	set := idSet{bits: make([]uint64, (words.Len()+63)/64)}
	add := func(id uint32, count uint64) {
		set.bits[id/64] |= 1 << (id % 64)
		set.count += count
	}
	if t.isLiteral() {
		for _, word := range t.words {
			if id, ok := words.Find(word); ok {
				add(id, words.Count(id))
			}
		}
		return set, nil
	}
	for id, count := range words.Counts() {
		if id%wordsPerCheck == 0 && ctx.Err() != nil {
			return set, ctx.Err()
		}
		if id != index.Boundary && (t.anything || t.matches(words.Bytes(uint32(id)))) {
			add(uint32(id), count)
		}
	}
	return set, nil
}

func (s *idSet) has(id uint32) bool {
	if s.bits == nil {
		return id == s.only
	}
	return s.bits[id/64]>>(id%64)&1 != 0
}

func (s *idSet) all() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		if s.bits == nil && s.only != absent {
			yield(s.only)
		}
		for i, word := range s.bits {
			for ; word != 0; word &= word - 1 {
				if !yield(uint32(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// A plan is a pattern under the ids of one segment.
type plan struct {
	*index.Segment
	sets   []idSet
	rarest int
}

// keptPlanBytes bounds the plans that a search keeps for its next call. One wildcard on a hundred million words fits.
const keptPlanBytes = 16 << 20

// plan returns the plan for the segment with a given number.
func (s *Search) plan(ctx context.Context, segment int) (p *plan, err error) {
	if p = s.kept.plans[segment].Load(); p != nil {
		return p, nil
	}
	p = &plan{Segment: s.ix.Segments()[segment], sets: make([]idSet, len(s.terms))}
	size := 0
	for i, t := range s.terms {
		if first := slices.IndexFunc(s.terms, func(t *term) bool { return t.anything }); t.anything && first < i {
			p.sets[i] = p.sets[first]
			continue
		}
		if p.sets[i], err = t.idsIn(ctx, p.Words); err != nil {
			return nil, err
		}
		size += 8 * len(p.sets[i].bits)
		if p.sets[i].count < p.sets[p.rarest].count {
			p.rarest = i
		}
		if p.sets[i].count == 0 { // so nothing matches, and the other sets are never read
			break
		}
	}
	if s.kept.bytes.Add(int64(size)) <= keptPlanBytes {
		s.kept.plans[segment].Store(p)
	}
	return p, nil
}

// visits returns the count of the rarest term.
func (p *plan) visits() int { return int(p.sets[p.rarest].count) }

// places returns where the rarest term stands, in rising order.
func (p *plan) places(ctx context.Context) ([]uint32, error) {
	rarest := &p.sets[p.rarest]
	places := make([]uint32, 0, rarest.count)
	union := roaring.New()
	buffer := make([]uint32, min(rarest.count+1, 1024))
	for id := range rarest.all() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for batch := range p.Postings(id).Batches(buffer) {
			if rarest.bits == nil {
				places = append(places, batch...)
			} else {
				union.AddMany(batch)
			}
		}
	}
	if rarest.bits != nil {
		places = places[:union.ManyIterator().NextMany(places[:rarest.count])]
	}
	return places, nil
}

// verify appends the start of each match within the segment whose rarest term is at one of places.
func (p *plan) verify(starts []uint64, places []uint32) []uint64 {
	starts = slices.Grow(starts, len(places))
	for i, place := range places {
		start := int(place) - p.rarest
		if len(p.sets) > 1 {
			if i+prefetchAhead < len(places) {
				prefetch(p.Segment, int(places[i+prefetchAhead]))
			}
			end := start + len(p.sets)
			if start < 0 || end > p.Tokens.Len() || !p.fits(p.Tokens.Slice(start, end)) {
				continue
			}
		}
		starts = append(starts, p.Start+uint64(start))
	}
	return starts
}

// scan appends the start of each match within the segment that starts at [lo, hi).
func (p *plan) scan(starts []uint64, lo, hi int) []uint64 {
	tokens := p.Tokens.Slice(lo, min(hi+len(p.sets)-1, p.Tokens.Len()))
	rarest := &p.sets[p.rarest]
	for i := range len(tokens) - len(p.sets) + 1 {
		if rarest.has(tokens[i+p.rarest]) && p.fits(tokens[i:]) {
			starts = append(starts, p.Start+uint64(lo+i))
		}
	}
	return starts
}

// fits reports whether tokens start with a match. No set has Boundary.
func (p *plan) fits(tokens []uint32) bool {
	for i := range p.sets {
		if !p.sets[i].has(tokens[i]) {
			return false
		}
	}
	return true
}
