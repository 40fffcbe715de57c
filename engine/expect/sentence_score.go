package expect

// A clue gives a token two features: the log of its count, and its lift, which is that
// less the log of what chance would give. The first stage is linear in them, so it scores
// the whole head by adding each row's cells, and a term that depends only on a token's level
// of frequency. Its best tokens are then gathered into a table of features, from which
// the network adds to their scores. A softmax over all gives the probabilities.

import (
	"cmp"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/viterin/vek/vek32"
)

const (
	// The network scores a shortlist of about so many tokens of the head, which holds most of the
	// probability. It orders the runners-up only when asked about them, since that doubles a gap's time.
	shortlistHead = 1024
	runnersUp     = 7 * 1024
	// No runner-up gets past this place on the shortlist, so a ranking that ends before it need not look at them.
	ceilingPlace = 128

	floorStride   = 8  // one in so many scores is read to find how good the best are
	shortlistTail = 48 // words of the tail, few since each is sought in every row

	// nominatingTail is the longest tail of a row that can put its words forward. A longer one points to none.
	nominatingTail = 256
)

// A scorer is one goroutine's scratch for a gap. It lives inside Use.
type scorer struct {
	*Sentence
	reading
	topic    []topicWord
	clues    []clue
	tallies  map[pattern]*tally
	passages []passage

	scores       []float32       // by id up to the tail's; in the end, probabilities
	topical      []float32       // the first stage's term for the cells of topical clues
	topicByLevel [levels]float32 // and for their chance
	logSum       float32         // of the first stage's exponentials
	shortlist    []uint32        // the tokens that the network scores, by rising id
	runnersUp    []uint32        // the next best, once they are ordered
	ceiling      float32         // of their probabilities
	table        table
	rare         Vector // the probabilities of the shortlist's words of the tail

	builder rowBuilder
	cells   []uint8 // all zero between gaps
	marked  []uint32
	aligned []float32
	layers  [2][]float32
	best    topk.Heap[Filler]
	ids     []uint32 // for a vector
	listed  []float32
}

// restID stands for the tail as a whole, in a list of tokens that may hold the tail's first word.
const restID = unknown

// release drops what belongs to the gap, so that a pooled scorer keeps no row and no batch alive.
func (s *scorer) release() {
	clear(s.clues)
	s.tallies = nil
	s.Sentence = nil
	s.reading = reading{}
}

// logShare returns the log of a token's share of the corpus.
func (s *scorer) logShare(id uint32) float32 {
	if id == restID || id < s.head.tail {
		return s.head.logShares[min(id, s.head.tail)]
	}
	share := [1]float32{s.ngram.unigram.values[id]}
	logShares(share[:])
	return share[0]
}

// score leaves the probabilities in scores and rare. With no clue, they are the shares of the corpus.
func (s *scorer) score() {
	s.rare.IDs, s.rare.Scores = s.rare.IDs[:0], s.rare.Scores[:0]
	s.shortlist, s.runnersUp = s.shortlist[:0], s.runnersUp[:0]
	s.ceiling = 0
	if !slices.ContainsFunc(s.clues, func(c clue) bool { return len(c.row.cells)+len(c.row.tail) > 0 }) {
		s.scores = append(s.scores[:0], s.head.shares...)
		s.clues = s.clues[:0]
		return
	}
	s.scoreLinear()
	s.chooseShortlist()
	peak := vek32.Max(s.scores)
	asm.Exp(s.scores, -peak)
	sum := total(s.scores)
	s.logSum = peak + log1p(sum-1)

	s.fillTable(s.shortlist, nil)
	rescored := s.logProbabilities(len(s.shortlist))
	for _, id := range s.shortlist {
		if slot, ok := s.head.slot(id); ok {
			s.scores[slot] = 0
		}
	}
	s.scores[index.Boundary] = 0
	shift := max(0, vek32.Max(rescored)) // a rare word can be far above the head's peak
	asm.Exp(rescored, -shift)
	scale := exp(-shift) / sum
	whole := total(rescored) + float32(scale*total(s.scores))
	vek32.MulNumber_Inplace(s.scores, scale/whole)
	for i, id := range s.shortlist {
		if slot, ok := s.head.slot(id); ok {
			s.scores[slot] = rescored[i] / whole
		} else {
			s.rare.add(id, rescored[i]/whole)
		}
	}
	best := topk.Of(rescored, ceilingPlace, func(a, b float32) int { return cmp.Compare(b, a) })
	s.ceiling = best[len(best)-1] / whole
}

// orderRunnersUp shares out anew, as the network would, the probability of the best
// tokens that are not on the shortlist. No score above the ceiling changes, and none rises above it.
func (s *scorer) orderRunnersUp() {
	if s.ceiling == 0 || len(s.runnersUp) > 0 {
		return
	}
	others := append(s.listed[:0], s.scores[:s.head.tail]...)
	for _, id := range s.shortlist {
		if id < s.head.tail {
			others[id] = 0
		}
	}
	s.listed = others
	s.runnersUp = s.appendBest(s.runnersUp[:0], others, runnersUp, 0)
	s.runnersUp = slices.DeleteFunc(s.runnersUp, func(id uint32) bool { return others[id] > s.ceiling })
	if len(s.runnersUp) == 0 {
		return
	}
	shares := others[:len(s.runnersUp)]
	for i, id := range s.runnersUp {
		shares[i] = s.scores[id]
	}
	mass := total(shares)
	s.fillTable(s.runnersUp, nil)
	odds := s.logProbabilities(len(shares))
	asm.Exp(odds, -vek32.Max(odds))
	// What the ceiling cuts off goes to the others. Few reach it, so a few steps do.
	scale := mass / total(odds)
	for range 1000 {
		vek32.MinimumNumber_Inplace(vek32.MulNumber_Into(shares, odds, scale), s.ceiling)
		sum := total(shares)
		if sum >= mass*(1-1e-5) {
			break
		}
		scale *= mass / sum
	}
	for i, id := range s.runnersUp {
		s.scores[id] = shares[i]
	}
}

// slot returns a token's place among the head's scores, if it has one.
func (h *head) slot(id uint32) (uint32, bool) { return min(id, h.tail), id < h.tail || id == restID }

// scoreLinear is the first stage, for the head.
func (s *scorer) scoreLinear() {
	h := s.head
	linear := weights().linear
	var byLevel [levels]float32
	var byEnding [endings]float32
	clear(s.topicByLevel[:])
	for i := range s.clues {
		c := &s.clues[i]
		c.chance = levelShares
		asm.Log(c.chance[:], c.row.total/smoothing, 1)
		term := &byLevel
		if c.isTopical() {
			term = &s.topicByLevel
		}
		asm.Mix(term[:], 1, c.chance[:], -c.weight*linear[featureLifts+int(c.kind)])
		if c.kind < endingKinds {
			asm.Mix(byEnding[:], 1, c.row.endingLifts[:], linear[featureEndings+int(c.kind)])
		}
	}
	vek32.Add_Inplace(byLevel[:], s.topicByLevel[:])
	scores := offheap.Resize(s.scores, len(h.shares))
	level, ending := h.level[:len(scores)], h.ending[:len(scores)]
	for id := range scores {
		scores[id] = byLevel[level[id]] + byEnding[ending[id]]
	}
	asm.Mix(scores, 1, h.logShares, linear[featureLogShare])
	s.addCells(scores, false)
	s.topical = offheap.Resize(s.topical, len(scores))
	clear(s.topical)
	s.addCells(s.topical, true)
	vek32.Add_Inplace(scores, s.topical)
	scores[h.tail] += linear[featureIsRest]
	scores[index.Boundary] = noScore
	if h.shares[h.tail] == 0 {
		scores[h.tail] = noScore
	}
	s.scores = scores
}

// addCells adds the cells of the clues that are topical, or of the others. Clues that share a row stand together.
func (s *scorer) addCells(scores []float32, topical bool) {
	for i := 0; i < len(s.clues); {
		first := &s.clues[i]
		var weight float32
		for ; i < len(s.clues) && s.clues[i].row == first.row; i++ {
			weight += s.clues[i].cellWeight()
		}
		if first.isTopical() == topical {
			for _, c := range first.row.cells {
				scores[c.id] += float32(weight * float32(c.log))
			}
		}
	}
}

// noScore is the logit of what cannot fill a gap.
const noScore = -1e9

// cellWeight returns what one unit of a cell adds in the first stage.
func (c *clue) cellWeight() float32 {
	linear := weights().linear
	return float32(c.weight * (linear[featureCounts+int(c.kind)] + linear[featureLifts+int(c.kind)]) * logUnit)
}

func bestScoreFirst(a, b Filler) int {
	if a.Score > b.Score || a.Score == b.Score && a.ID < b.ID {
		return -1
	}
	return 1
}

// appendBest appends the rising ids of about the n best scores that are above a floor.
func (s *scorer) appendBest(ids []uint32, scores []float32, n int, floor float32) []uint32 {
	s.best.Reset(n/floorStride, bestScoreFirst)
	for id := floorStride / 2; id < len(scores); id += floorStride {
		if scores[id] > floor {
			s.best.Offer(Filler{ID: uint32(id), Score: scores[id]})
			if worst, full := s.best.Worst(); full {
				floor = worst.Score
			}
		}
	}
	for id, score := range scores {
		if score > floor {
			ids = append(ids, uint32(id))
		}
	}
	return ids
}

// chooseShortlist takes the best of the head, the words of the tail that the clues point to, and the rest as one.
func (s *scorer) chooseShortlist() {
	s.shortlist = s.appendBest(s.shortlist, s.scores[:s.head.tail], shortlistHead, noScore)
	if len(s.shortlist) == 0 { // the best are all tied
		s.shortlist = append(s.shortlist, uint32(slices.Index(s.scores, slices.Max(s.scores[:s.head.tail]))))
	}

	support := map[uint32]float32{}
	for i := range s.clues {
		if c := &s.clues[i]; len(c.row.tail) <= nominatingTail {
			for _, e := range c.row.tail {
				support[e.id] += float32(c.cellWeight() * float32(logCount(uint64(e.count))))
			}
		}
	}
	// At least one word stays in the tail, to bear its probability.
	s.best.Reset(min(shortlistTail, max(0, s.ix.Lexicon().Len()-int(s.head.tail)-1)), bestScoreFirst)
	for id, score := range support {
		s.best.Offer(Filler{ID: id, Score: score})
	}
	inHead := len(s.shortlist)
	for _, f := range s.best.Sorted() {
		s.shortlist = append(s.shortlist, f.ID)
	}
	if s.head.shares[s.head.tail] > 0 {
		s.shortlist = append(s.shortlist, restID)
	}
	slices.Sort(s.shortlist[inHead:])
}

// vector returns the probabilities, in the scorer's memory.
func (s *scorer) vector() Vector {
	tail := s.head.tail
	for id := len(s.ids); id < int(tail); id++ {
		s.ids = append(s.ids, uint32(id))
	}
	s.ids = append(s.ids[:tail], s.rare.IDs...)
	v := Vector{IDs: s.ids, background: s.ngram.unigram}
	if share := float64(s.head.shares[tail]); share > 0 {
		for _, id := range s.rare.IDs {
			share -= float64(s.ngram.unigram.values[id])
		}
		v.weight = float64(s.scores[tail]) / share
	}
	s.listed = append(append(s.listed[:0], s.scores[:tail]...), s.rare.Scores...)
	v.Scores = s.listed
	return v
}

// total sums values in a fixed order, as exp and log1p below are fixed, so that every CPU gives the same bits.
func total(values []float32) float32 {
	var sum float64
	for part := range slices.Chunk(values, len(ones)) {
		sum += float64(asm.Dot(part, ones[:len(part)]))
	}
	return float32(sum)
}

var ones = slices.Repeat([]float32{1}, 1024)

func exp(x float32) float32 {
	values := [1]float32{x}
	asm.Exp(values[:], 0)
	return values[0]
}

func log1p(x float32) float32 {
	values := [1]float32{x}
	asm.Log(values[:], 1, 1)
	return values[0]
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
