package expect

// With short reaches, a position's score is a table look-up on how close each
// of the flank's words is, which asm.Nearest finds for 8 positions at a time.
// Scoring every position would still be slow, and is needless, because sharing
// one more word never lowers a score. So a word's best is the best of:
//
//  1. the floor, for sharing the head alone;
//  2. the positions near three or more common words;
//  3. the positions near a word that is not common, which are few;
//  4. the positions at the ends of segments, which the others cannot see across;
//  5. its sightings near one or two common words, which other gaps share.
//
// The postings give the places for each. A place may be scored twice.
//
// A scan goes in stages, since the best few words seldom need them all. It starts
// with every position that shares three words or more, for which it needs neither
// sightings nor the flank's two most frequent words. Two more stages add the
// positions that share two words, and one.

import (
	"cmp"
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	scanReach = asm.NearestSpan
	scanWords = 5   // a table has 9^5 scores, and the best is 36 units, which fits 16 bits
	scanUnit  = 840 // divisible by 1 to scanReach, so every f is whole
	scanBatch = 256 // runs, whose heads and states stay in L1

	// commonShare makes about 25 words of English common: two tokens in five.
	commonShare = 256
)

func (m *Distance) canScan(f *flank) bool {
	return !m.options.PaperDivisor && m.options.CorpusReach <= scanReach && len(f.words) <= scanWords &&
		(len(f.words) == 0 || slices.Max(f.distances) <= scanReach)
}

// A flankScanner scores one flank at a time. It serves one goroutine, inside Use.
// Once its context ends it reads no more, so its scores are void.
type flankScanner struct {
	*Distance
	ctx     context.Context
	flank   *flank
	byCount []uint32 // its words, the most frequent first
	common  []uint32 // those of them that are common
	table   []uint16 // the score of each state of its words
	best    []uint16 // by lexicon id
	stage   int      // positions that share up to so many words may not have been scored

	seen          []uint64  // by lexicon id, while sightings are gathered
	found         sightings // meanwhile
	anchors       [scanBatch]uint32
	starts        [scanBatch]uint32
	heads, states [scanBatch * asm.NearestSpan]uint32
}

// scan lends use the scanners of both flanks. Unless whole is set, they have stages left.
func (m *Distance) scan(ctx context.Context, flanks [2]*flank, threads int, whole bool, use func(left, right *flankScanner)) error {
	var scanners [2]*flankScanner
	for i := range scanners {
		s, ok := m.scanners.Get().(*flankScanner)
		if !ok {
			s = &flankScanner{Distance: m, best: make([]uint16, m.ix.Lexicon().Len())}
		}
		defer m.scanners.Put(s)
		s.ctx = ctx
		scanners[i] = s
	}
	err := parallel.For(ctx, threads, 2, func(_, i int) error {
		scanners[i].start(flanks[i])
		for whole && scanners[i].stage > 0 {
			scanners[i].advance()
		}
		return nil
	})
	if err == nil {
		use(scanners[0], scanners[1])
	}
	return cmp.Or(err, ctx.Err())
}

// scores live until the scanner starts again.
func (s *flankScanner) scores() flankScores[uint16] {
	return flankScores[uint16]{s.best, 1 / float64(scanUnit*s.flank.size*s.flank.size)}
}

// start takes the first stage.
func (s *flankScanner) start(f *flank) {
	s.flank = f
	s.stage = min(2, len(f.words))
	s.best[0] = scanUnit
	for n := 1; n < len(s.best); n *= 2 {
		copy(s.best[n:], s.best[:n])
	}
	if len(f.words) == 0 {
		return
	}

	s.table = s.scoreTable(f)
	s.byCount = slices.Sorted(slices.Values(f.words)) // ids go by falling count
	s.common = nil
	for i, id := range s.byCount {
		if s.ix.Lexicon().Count(id)*s.commonShare >= s.ix.Len() {
			s.common = s.byCount[:i+1]
		} else if i >= s.stage {
			s.visitAround(id)
		}
	}
	for number, segment := range s.ix.Segments() {
		if len(s.common) >= 3 {
			s.visit(number, s.crowds(number, s.common, 3), f.words, runAfter(f.step), s.raise)
		}
		s.visitCut(segment.Start)
	}
	s.visitCut(s.ix.Len())
}

// advance takes the next stage.
func (s *flankScanner) advance() {
	if len(s.common) < s.stage {
		s.visitAround(s.byCount[s.stage-1])
	}
	for _, key := range s.sightingsKeys(s.stage) {
		s.applySightings(key)
	}
	s.stage--
}

// ceiling is the most that the remaining stages can give. A best that is no lower is exact.
func (s *flankScanner) ceiling() uint16 { return uint16(scanUnit * (1 + s.stage) * (1 + s.stage)) }

// visitAround scores the positions that have a word within reach.
func (s *flankScanner) visitAround(id uint32) {
	for segment := range s.ix.Segments() {
		s.visit(segment, s.occurrences(segment, id), s.flank.words, runAfter(s.flank.step), s.raise)
	}
}

func (s *flankScanner) raise(heads, states []uint32) {
	best, table := s.best, s.table
	for i, id := range heads[:len(states)] {
		best[id] = max(best[id], table[states[i]])
	}
}

// scoreTable returns the score of each state of the flank's words.
func (m *Distance) scoreTable(f *flank) []uint16 {
	type key [scanWords]int
	var distances key
	copy(distances[:], f.distances)
	return m.cache.Get(distances, func() (any, int) {
		type shared struct{ corpus, query int64 }
		var table []uint16
		var extend func(k int, with []shared, sum int64)
		extend = func(k int, with []shared, sum int64) {
			if k == len(f.words) {
				table = append(table, uint16(sum))
				return
			}
			for closeness := range asm.NearestBase {
				word := shared{int64(asm.NearestBase - closeness), int64(f.distances[k])}
				if word.corpus > int64(m.options.CorpusReach) {
					extend(k+1, with, sum)
					continue
				}
				gain := int64(scanUnit)
				for _, other := range with {
					if word.corpus != other.corpus { // two words in one place is a state that never occurs
						gain += 2 * likeness(word.corpus-other.corpus, word.query-other.query, scanUnit)
					}
				}
				extend(k+1, append(with, word), sum+gain)
			}
		}
		extend(0, make([]shared, 1, 1+scanWords), scanUnit)
		return table, 2 * cap(table)
	}).([]uint16)
}

// anchors yields rising positions of a segment, up to scanBatch at a time.
type anchors = func(yield func([]uint32) bool)

func (s *flankScanner) occurrences(segment int, id uint32) anchors {
	return s.postings(segment, id).Batches(s.anchors[:])
}

func (m *Distance) postings(segment int, id uint32) index.Postings {
	if local := localID(m.ix, segment, id); local != index.Boundary {
		return m.ix.Segments()[segment].Postings(local)
	}
	return index.Postings{}
}

// runAfter returns where, from a word, the run of positions starts that have it within reach on the side of step.
func runAfter(step int) int {
	if step > 0 {
		return -scanReach
	}
	return 1
}

// visit gives f the lexicon id and the state of the words at each position of
// the runs that start at an offset from places. It skips runs that cannot be
// read within the segment.
func (s *flankScanner) visit(segment int, places anchors, words []uint32, offset int, f func(heads, states []uint32)) {
	local := make([]uint32, len(words))
	for k, id := range words {
		local[k] = localID(s.ix, segment, id)
	}
	tokens := s.ix.Segments()[segment].Tokens.All()
	global := s.ix.Lexicon().FromSegment(segment)
	// The first token that a run reads, from its anchor.
	first := offset + min(0, s.flank.step*scanReach)
	for batch := range places {
		if s.ctx.Err() != nil {
			return
		}
		for len(batch) > 0 && int(batch[0])+first < 0 {
			batch = batch[1:]
		}
		for len(batch) > 0 && int(batch[len(batch)-1])+first+2*scanReach > len(tokens) {
			batch = batch[:len(batch)-1]
		}
		starts := s.starts[:len(batch)]
		for i, anchor := range batch {
			starts[i] = anchor + uint32(offset)
		}
		heads, states := s.nearest(tokens, starts, local)
		if global != nil {
			for i, id := range heads {
				heads[i] = global[id]
			}
		}
		f(heads, states)
	}
}

// visitCut scores the positions within two reaches of a cut, which hold every run that visit skips.
func (s *flankScanner) visitCut(cut uint64) {
	const margin = 3 * scanReach  // the two reaches that are scored, and the one that those positions read
	var tokens [2 * margin]uint32 // boundaries, where the index has nothing
	before := min(cut, margin)
	s.ix.AppendTokens(tokens[:margin-before], cut-before, cut+margin)
	s.raise(s.nearest(tokens[:], []uint32{scanReach, 2 * scanReach, 3 * scanReach, 4 * scanReach}, s.flank.words))
}

func (s *flankScanner) nearest(tokens, starts, words []uint32) (heads, states []uint32) {
	heads, states = s.heads[:asm.NearestSpan*len(starts)], s.states[:asm.NearestSpan*len(starts)]
	asm.Nearest(heads, states, tokens, starts, words, s.flank.step)
	return heads, states
}
