package expect

// Any reach, and either divisor: walk through the corpus away from the flank,
// so that each position's context has just been read. The sum over pairs of
// shared words changes only when one enters or leaves, so a step costs time in
// proportion to their number, not to its square.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	walkUnit  = 720720 << 16 // every f is whole up to a distance of 16, and within 1e-11 beyond
	walkBatch = 1 << 12      // tokens read at a time, which stay in L1
)

// walk scores every position of the corpus.
func (m *Distance) walk(ctx context.Context, f *flank, threads int) (flankScores[float64], error) {
	size := m.ix.Lexicon().Len()
	length := int64(m.ix.Len())
	pieces := int64(4 * threads) // so that a slow thread holds up little
	bests := make([][]float64, threads)
	walkers := m.walkers(ctx, f, threads)
	err := parallel.For(ctx, threads, int(pieces), func(worker, piece int) error {
		if bests[worker] == nil {
			bests[worker] = make([]float64, size)
		}
		walkers[worker].seek(length * int64(piece) / pieces)
		walkers[worker].advance(length*int64(piece+1)/pieces, bests[worker])
		return ctx.Err()
	})
	all := make([]float64, size)
	for _, best := range bests {
		for id, score := range best {
			all[id] = max(all[id], score)
		}
	}
	return flankScores[float64]{all, 1}, err
}

// A flankWalker scores positions in order. Its times count positions from the
// corpus's start for a left flank, and from its end for a right one. It serves
// one goroutine, inside Use, and reads no more once its context ends.
type flankWalker struct {
	*Distance
	ctx    context.Context
	flank  *flank
	places []uint16 // by lexicon id, one more than a word's place in the flank, or 0
	tokens []uint32

	now    int64
	shared []lastSeen // the flank's words within reach, the farthest first
	pairs  int64      // the sum of f over their pairs
	recent []lastSeen // for the paper's divisor, the nearest |C|-1 distinct words within reach
}

type lastSeen struct {
	id       uint32
	time     int64
	distance int64 // in the flank
}

func (m *Distance) walkers(ctx context.Context, f *flank, n int) []*flankWalker {
	places := make([]uint16, m.ix.Lexicon().Len())
	for k, id := range f.words {
		places[id] = uint16(k + 1)
	}
	walkers := make([]*flankWalker, n)
	for i := range walkers {
		walkers[i] = &flankWalker{Distance: m, ctx: ctx, flank: f, places: places}
	}
	return walkers
}

// mirror turns a position into a time, or a time into a position.
func (w *flankWalker) mirror(x int64) int64 {
	if w.flank.step > 0 {
		return int64(w.ix.Len()) - 1 - x
	}
	return x
}

// seek moves on to a time, and reads only what is within its reach.
func (w *flankWalker) seek(time int64) {
	from := time - min(time, int64(w.options.CorpusReach))
	if time-max(from, w.now) > 256 { // then finding the document is cheaper than reading
		lo, hi := w.ix.DocumentSpan(w.ix.DocumentAt(uint64(w.mirror(time))))
		from = max(from, min(w.mirror(int64(lo)), w.mirror(int64(hi))))
	}
	if from > w.now {
		w.now = from
		w.forget()
	}
	w.advance(time, nil)
}

// advance reads up to a time. It raises best, unless that is nil, to each position's score.
func (w *flankWalker) advance(time int64, best []float64) {
	for w.now < time && w.ctx.Err() == nil {
		first, last := w.mirror(w.now), w.mirror(min(time, w.now+walkBatch)-1)
		w.tokens = w.ix.AppendTokens(w.tokens[:0], uint64(min(first, last)), uint64(max(first, last))+1)
		if first > last {
			slices.Reverse(w.tokens)
		}
		for _, id := range w.tokens {
			if best != nil {
				if score := w.score(); score > best[id] {
					best[id] = score
				}
			}
			w.read(id)
		}
	}
}

// score returns the similarity at the present position.
func (w *flankWalker) score() float64 {
	sum := w.pairs
	for _, word := range w.shared {
		sum += likeness(w.now-word.time, word.distance, walkUnit)
	}
	size := w.flank.size
	if w.options.PaperDivisor {
		size = 1 + len(w.recent)
	}
	return float64(walkUnit*int64(1+len(w.shared))+2*sum) / float64(walkUnit*int64(size*size))
}

// read steps over the token at the present position.
func (w *flankWalker) read(id uint32) {
	seen := lastSeen{id: id, time: w.now}
	isSame := func(s lastSeen) bool { return s.id == id }
	w.now++
	if id == index.Boundary {
		w.forget()
		return
	}
	if place := w.places[id]; place > 0 {
		if i := slices.IndexFunc(w.shared, isSame); i >= 0 {
			w.drop(i)
		}
		seen.distance = int64(w.flank.distances[place-1])
		w.pairs += w.pairsWith(seen)
		w.shared = append(w.shared, seen)
	}
	oldest := w.now - int64(w.options.CorpusReach)
	if len(w.shared) > 0 && w.shared[0].time < oldest {
		w.drop(0)
	}
	if w.options.PaperDivisor {
		if i := slices.IndexFunc(w.recent, isSame); i >= 0 {
			w.recent = slices.Delete(w.recent, i, i+1)
		}
		w.recent = append(w.recent, seen)
		if len(w.recent) == w.flank.size || w.recent[0].time < oldest {
			w.recent = slices.Delete(w.recent, 0, 1)
		}
	}
}

func (w *flankWalker) drop(i int) {
	word := w.shared[i]
	w.shared = slices.Delete(w.shared, i, i+1)
	w.pairs -= w.pairsWith(word)
}

func (w *flankWalker) pairsWith(word lastSeen) (sum int64) {
	for _, other := range w.shared {
		sum += likeness(word.time-other.time, other.distance-word.distance, walkUnit)
	}
	return sum
}

func (w *flankWalker) forget() {
	w.shared, w.recent = w.shared[:0], w.recent[:0]
	w.pairs = 0
}
