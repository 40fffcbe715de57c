package expect

// A passage that holds both "chef" and "soup" says more than all that hold either.
// Such passages are found in the postings alone: each topic word adds its weight to the
// cells of the corpus in which it stands, and notes what the others have left there.

import (
	"cmp"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

const (
	cellTokens   = 16      // so three cells are about a long sentence
	maxCells     = 1 << 23 // a larger corpus shares them, which only lets in passages that then score low
	passageReach = 24      // tokens read on each side of a passage's word
	maxPassages  = 64      // so reading them costs less than one common word's sample
	alignReach   = 6       // tokens on each side of the gap that are compared with those around a place
	widePassages = 8       // the best, whose surroundings give the names and terms of their documents
	wideReach    = 256     // about a page in all
)

// A passage is the tokens around a position.
type passage struct {
	position uint64
	score    float32 // the sum of the weights of the topic words in it
	tokens   []uint32
	centre   int // the position's place in tokens
}

func bestPassageFirst(a, b passage) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.position, b.position))
}

// surprise returns -log of the chance that a passage holds a token, in nats.
func (s *scorer) surprise(id uint32) float32 {
	return log1p(1 / (2 * passageReach * s.ngram.unigram.values[id]))
}

// findPassages returns the places that hold the most of the topic words whose samples are whole.
func (s *scorer) findPassages() []passage {
	var words []uint32
	for _, w := range s.topic {
		if w.id != unknown && s.ix.Lexicon().Count(w.id) <= sampleSize {
			words = append(words, w.id)
		}
	}
	slices.Sort(words) // the rarest last, so that they see all the others
	if s.cells == nil {
		s.cells = make([]uint8, min(maxCells, s.ix.Len()/cellTokens+1)+2)
	}
	type place struct {
		position uint64
		score    int
	}
	var best topk.Heap[place]
	best.Reset(maxPassages, func(a, b place) int { return cmp.Or(b.score-a.score, cmp.Compare(a.position, b.position)) })
	floor := 0
	marked := s.marked[:0]
	for _, id := range words {
		weight := 1 + int(s.surprise(id))
		var next uint64 // a word counts once in a passage
		for segment, positions := range s.sample(id) {
			start := s.ix.Segments()[segment].Start
			for _, local := range positions {
				position := start + uint64(local)
				if position < next {
					continue
				}
				next = position + 3*cellTokens
				cell := uint32(position / cellTokens % maxCells)
				near := s.cells[cell:][:3]
				if score := weight + int(near[0]) + int(near[1]) + int(near[2]); score > floor {
					best.Offer(place{position, score})
					worst, _ := best.Worst()
					floor = worst.score
				}
				near[1] = uint8(min(255, int(near[1])+weight))
				marked = append(marked, cell+1)
			}
		}
	}
	for _, cell := range marked {
		s.cells[cell] = 0
	}
	s.marked = marked

	var passages []passage
	for _, p := range best.Sorted() {
		overlaps := func(q passage) bool { return max(p.position, q.position)-min(p.position, q.position) <= passageReach }
		if !slices.ContainsFunc(passages, overlaps) {
			passages = append(passages, passage{position: p.position})
		}
	}
	return passages
}

// readPassage returns the passage within a reach of a position, and within its document.
func (s *scorer) readPassage(position uint64, reach int) passage {
	window := readAround(make([]uint32, 2*reach+1), s.ix, position, reach)
	lo, hi := documentAround(window, reach)
	return passage{position: position, tokens: window[lo:hi], centre: reach - lo}
}

// addPassageClues adds the rows of the passages. A score becomes a count by way of its exponential.
func (s *scorer) addPassageClues() {
	s.passages = s.findPassages()
	if len(s.passages) == 0 {
		return
	}
	var weights [maxTopicWords]float32
	for k, w := range s.topic {
		if w.id != unknown {
			weights[k] = s.surprise(w.id)
		}
	}
	for i := range s.passages {
		p := &s.passages[i]
		*p = s.readPassage(p.position, passageReach)
		for k, w := range s.topic {
			if slices.Contains(p.tokens, w.id) {
				p.score += weights[k]
			}
		}
	}
	slices.SortFunc(s.passages, bestPassageFirst)

	// A quarter of a score is taken, so that the count fits 32 bits. Past 64 nats a passage is a copy of the text.
	countOf := func(score float32) uint32 { return uint32(exp(min(score, 64) / 4)) }
	for _, p := range s.passages {
		votes := 1 + uint32(8*exp((p.score-s.passages[0].score)/4))
		for _, id := range p.tokens {
			s.builder.add(id, votes)
		}
	}
	s.addClue(inPassages, s.builder.row(s.head))

	for _, p := range s.passages {
		count := countOf(p.score)
		for _, id := range p.tokens {
			s.builder.raise(id, count)
		}
	}
	s.addScoreClue(inBestPassage)

	for _, p := range s.passages {
		for i, score := range s.align(p) {
			if score > 0 {
				s.builder.raise(p.tokens[i], countOf(score))
			}
		}
	}
	s.addScoreClue(inSamePlace)

	for _, p := range s.passages[:min(widePassages, len(s.passages))] {
		for _, id := range s.readPassage(p.position, wideReach).tokens {
			s.builder.add(id, 1)
		}
	}
	s.addClue(aroundPassage, s.builder.row(s.head))
}

// addScoreClue adds the builder's row, whose counts stand for scores, so that chance gives none.
func (s *scorer) addScoreClue(k kind) {
	r := s.builder.row(s.head)
	r.total = 0
	s.addClue(k, r)
}

// align scores each place of a passage by the tokens that it has at the same offsets as the gap: each
// gives -log of its share of the corpus. The result lives until the next call.
func (s *scorer) align(p passage) []float32 {
	s.aligned = offheap.Resize(s.aligned, len(p.tokens))
	clear(s.aligned)
	for offset := -alignReach; offset <= alignReach; offset++ {
		id := s.at(offset)
		if id == unknown {
			continue
		}
		for i, token := range p.tokens {
			if place := i - offset; token == id && 0 <= place && place < len(p.tokens) {
				s.aligned[place] -= s.logShare(id)
			}
		}
	}
	return s.aligned
}
