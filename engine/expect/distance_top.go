package expect

// The later stages of a scan are most of its work, and the best few words seldom
// need them. Without them a word's score on a side is either exact or at most a
// ceiling, which bounds the product. The few words whose bound reaches the top K
// are probed at their own positions. Once that would cost more than the side's
// next stage, the side takes the stage after all.

import (
	"math"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// Costs are in runs of [asm.Nearest].
const (
	probeOverhead = 64   // what starting on a word costs
	cheapStage    = 4096 // such a stage is taken at once, for the sake of the floor
)

// seedWords is how many of the commonest words give a first floor: the winners are mostly among them.
const seedWords = 1024

// rankScans returns the best words of two scans that may have stages left.
func rankScans(left, right *flankScanner, q Query) []Filler {
	probes := [2]flankProbe{{flankScanner: left}, {flankScanner: right}}
	for i := range probes {
		for p := &probes[i]; p.stage > 0 && p.stageCost() <= p.cheapStage; {
			p.advance()
		}
	}
	unit := left.scores().unit * right.scores().unit
	best := new(topWords).reset(left.ix, q)
	best.commonestFirst = true
	var floor float32
	stages := -1 // those left when the floor was seeded
	for id := 1; ; id++ {
		if stages != left.stage+right.stage {
			stages = left.stage + right.stage
			floor = seedFloor(left, right, q, unit)
		}
		floor = max(floor, best.floor)
		id = nextContender(left, right, id, floor, unit)
		if id == len(left.best) {
			return best.fillers()
		}
		probes[0].makeExact(uint32(id))
		if flankProduct(left.best[id], max(right.best[id], right.ceiling()), unit) >= floor {
			probes[1].makeExact(uint32(id))
			best.offer(uint32(id), flankProduct(left.best[id], right.best[id], unit))
		}
	}
}

// seedFloor returns a score that enough of the commonest words are known to reach.
func seedFloor(left, right *flankScanner, q Query, unit float64) float32 {
	seed := new(topWords).reset(left.ix, q)
	for id := range min(seedWords, len(left.best)) {
		seed.offer(uint32(id), flankProduct(left.best[id], right.best[id], unit))
	}
	return seed.floor
}

// nextContender returns the first id, from the given one on, whose bound may
// reach floor, or else the number of ids.
func nextContender(left, right *flankScanner, id int, floor float32, unit float64) int {
	least := uint32(max(0, float64(floor)/unit*(1-1e-6))) // with room for rounding
	l, r := left.best, right.best[:len(left.best)]
	leftCeiling, rightCeiling := left.ceiling(), right.ceiling()
	if uint32(leftCeiling)*uint32(rightCeiling) >= least {
		return id
	}
	// Raise both ceilings as far as their product stays too low. A contender is above one of them.
	low := min(math.MaxInt16, max(uint32(leftCeiling), min(uint32(math.Sqrt(float64(least))), (least-1)/uint32(rightCeiling))))
	leftLow, rightLow := uint16(low), uint16(min(math.MaxInt16, (least-1)/low))
	for ; id < len(l); id++ {
		if id%skipWords == 0 {
			id += countLow(l[id:], r[id:], leftLow, rightLow)
			if id == len(l) {
				break
			}
		}
		if uint32(max(l[id], leftCeiling))*uint32(max(r[id], rightCeiling)) >= least {
			break
		}
	}
	return id
}

const skipWords = 16 // four 64-bit words of scores

// countLow returns how many ids, in whole groups, are at most both limits. All
// numbers have 15 bits, so adding to four at once sets the top bits of those above.
func countLow(left, right []uint16, leftLimit, rightLimit uint16) int {
	const lanes = 0x0001_0001_0001_0001 // times a number, four copies of it
	l, r := offheap.Cast[[skipWords / 4]uint64](left), offheap.Cast[[skipWords / 4]uint64](right)
	a, b := lanes*uint64(math.MaxInt16-leftLimit), lanes*uint64(math.MaxInt16-rightLimit)
	for i := range r[:len(l)] {
		x, y := &l[i], &r[i]
		if ((x[0]+a)|(x[1]+a)|(x[2]+a)|(x[3]+a)|(y[0]+b)|(y[1]+b)|(y[2]+b)|(y[3]+b))&(lanes<<15) != 0 {
			return skipWords * i
		}
	}
	return skipWords * len(l)
}

// stageCost estimates what the next stage costs. Applying sightings is far cheaper
// than gathering them, which also passes over the bit sets and the lexicon.
func (s *flankScanner) stageCost() (cost uint64) {
	lexicon := s.ix.Lexicon()
	if len(s.common) < s.stage {
		return lexicon.Count(s.byCount[s.stage-1])
	}
	for _, key := range s.sightingsKeys(s.stage) {
		runs := lexicon.Count(key.first)
		if s.stage == 2 {
			runs = uint64(2 * scanReach * float64(runs) * float64(lexicon.Count(key.last)) / float64(s.ix.Len()))
		}
		cost += runs / 32
		if _, gathered := s.cache.Peek(key); !gathered {
			cost += runs + s.ix.Len()/512 + uint64(len(s.best))/8
		}
	}
	return cost
}

// A flankProbe makes single scores of a scan exact.
type flankProbe struct {
	*flankScanner
	spent, budget uint64 // in this stage
}

func (p *flankProbe) makeExact(id uint32) {
	for p.stage > 0 && p.best[id] < p.ceiling() && !p.probe(id) {
		p.advance()
		p.spent = 0
	}
}

// probe reads a word's positions until its score is exact. It gives up, and
// reports false, if a first batch does not do and the rest is over the budget.
func (p *flankProbe) probe(id uint32) bool {
	if p.spent == 0 {
		p.budget = p.stageCost()
	}
	if p.spent > p.budget {
		return false
	}
	affordable := p.spent+p.ix.Lexicon().Count(id) <= p.budget
	open := true
	for segment := 0; open && segment < len(p.ix.Segments()); segment++ {
		p.spent += probeOverhead
		places := func(yield func([]uint32) bool) {
			for batch := range p.occurrences(segment, id) {
				p.spent += uint64(len(batch))
				open = yield(batch) && affordable && p.best[id] < p.ceiling()
				if !open {
					return
				}
			}
		}
		p.visit(segment, places, p.flank.words, 0, func(_, states []uint32) {
			score := p.best[id]
			for i := 0; i < len(states); i += asm.NearestSpan {
				score = max(score, p.table[states[i]])
			}
			p.best[id] = score
		})
	}
	return affordable || p.best[id] >= p.ceiling()
}
