package search

// BM25 within a budget. Terms are walked from the rarest up, until the budget
// of positions is spent. The commoner ones are deferred: they bring in no
// document, but are counted exactly in the best candidates that the others found,
// and their idf comes from an even sample of the documents.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/topk"
)

// The usual constants of BM25.
const (
	k1 = 1.2
	b  = 0.75
)

const (
	candidates      = 1000    // the fewest documents that deferred terms are counted in: the depth of a TREC run
	sampleDocuments = 1024    // enough for the idf of a term that is common, as deferred ones are
	windowDocuments = 1 << 14 // whose 64 KB of sums stay in a core's cache
)

// A scored is a document, counted from 0, with a score.
type scored struct {
	document uint64
	score    float32
}

func byScore(a, b scored) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Compare(a.document, b.document)
}

// bm25 returns the scoring function of a term that occurs in so many documents.
func (s *Searcher) bm25(frequency float64) func(count, length float32) float32 {
	documents := float64(s.ix.Documents())
	idf := float32(math.Log1p((documents - frequency + 0.5) / (frequency + 0.5)))
	perToken := float32(k1 * b * documents / float64(s.ix.Len()-s.ix.Documents()))
	return func(count, length float32) float32 {
		return idf * (k1 + 1) * count / (count + k1*(1-b) + float32(perToken*length))
	}
}

// score returns a term's score in each document that has it, by rising document.
func (s *Searcher) score(t weighted) []scored {
	return s.scores.Get(t.form, func() ([]scored, int) {
		postings := s.walk(t.term)
		bm25 := s.bm25(float64(len(postings)))
		scores := make([]scored, len(postings))
		for i, p := range postings {
			scores[i] = scored{p.document, bm25(p.count, p.length)}
		}
		return scores, 16 * len(scores)
	})
}

// split parts the terms to walk from those to defer. The rarest of the user's own
// is always walked. Added terms have a smaller budget of their own.
func (s *Searcher) split(terms []weighted) (walked, deferred []weighted) {
	terms = slices.Clone(terms)
	slices.SortFunc(terms, func(a, b weighted) int {
		return cmp.Or(cmp.Compare(a.count, b.count), strings.Compare(a.form, b.form))
	})
	for _, added := range []bool{false, true} {
		var spent uint64
		budget := s.walkBudget
		if added {
			budget /= 4
		}
		for _, t := range terms {
			if t.added != added {
				continue
			}
			if len(walked) == 0 || spent+t.count <= budget {
				walked = append(walked, t)
				spent += t.count
			} else {
				deferred = append(deferred, t)
			}
		}
	}
	return walked, deferred
}

// rank returns the top documents by BM25, best first.
func (r *request) rank(terms []weighted, top int) ([]scored, error) {
	walked, deferred := r.split(terms)
	lists, err := mapAll(r, walked, r.score)
	if err != nil {
		return nil, err
	}
	if len(deferred) == 0 {
		return r.accumulate(walked, lists, top)
	}
	ranking, err := r.accumulate(walked, lists, max(top, candidates))
	if err != nil {
		return nil, err
	}
	err = r.addDeferred(ranking, deferred)
	return topk.Of(ranking, top, byScore), err
}

// accumulate returns the top documents by the weighted sum of the terms' lists, which it uses up.
// It takes a window of documents at a time, so that nothing is as large as the corpus.
func (r *request) accumulate(terms []weighted, lists [][]scored, top int) ([]scored, error) {
	work := borrow()
	defer work.release()
	sums := zeros(&work.floats, int(min(r.ix.Documents(), windowDocuments)))
	touched := zeros(&work.bits, (len(sums)+63)/64)
	var best topk.Heap[scored]
	best.Reset(top, byScore)
	var worst scored // documents come in rising order, so one that only ties with it is worse
	for r.ctx.Err() == nil {
		first := r.ix.Documents()
		for _, list := range lists {
			if len(list) > 0 {
				first = min(first, list[0].document)
			}
		}
		if first == r.ix.Documents() {
			return best.Sorted(), nil
		}
		for i, list := range lists {
			weight := terms[i].weight
			n := 0
			for ; n < len(list) && list[n].document-first < uint64(len(sums)); n++ {
				at := list[n].document - first
				sums[at] += float32(weight * list[n].score)
				touched[at/64] |= 1 << (at % 64)
			}
			lists[i] = list[n:]
		}
		for i, set := range touched {
			for ; set != 0; set &= set - 1 {
				at := 64*i + bits.TrailingZeros64(set)
				if document := first + uint64(at); sums[at] > worst.score && document+1 != r.like {
					best.Offer(scored{document, sums[at]})
					worst, _ = best.Worst()
				}
				sums[at] = 0
			}
		}
		clear(touched)
	}
	return nil, r.ctx.Err()
}

// addDeferred adds the scores of terms to those of a ranking.
func (r *request) addDeferred(ranking []scored, terms []weighted) error {
	spans := make([]span, len(ranking))
	for i, s := range ranking {
		spans[i] = r.spanOf(s.document)
	}
	const atOnce = 64 // terms, to bound the memory of a long query
	for terms := range slices.Chunk(terms, atOnce) {
		all, err := mapAll(r, terms, func(t weighted) []float32 {
			probe := r.probe(t.term)
			bm25 := r.bm25(r.documentFrequency(t.term, probe))
			scores := make([]float32, len(spans))
			for i, s := range spans {
				scores[i] = t.weight * bm25(float32(probe.count(s)), float32(s.len()))
			}
			return scores
		})
		if err != nil {
			return err
		}
		for _, scores := range all {
			for i, score := range scores {
				ranking[i].score += score
			}
		}
	}
	return nil
}

// documentFrequency estimates how many documents have a term.
func (s *Searcher) documentFrequency(t *term, p probe) float64 {
	return s.sampled.Get(t.form, func() (float64, int) {
		documents := s.ix.Documents()
		sample := min(documents, sampleDocuments)
		found := 0
		for i := range sample {
			// A hash picks within each stride, as documents may come in a regular pattern.
			lo, hi := i*documents/sample, (i+1)*documents/sample
			if p.count(s.spanOf(lo+(i*goldenRatio>>32)%(hi-lo))) > 0 {
				found++
			}
		}
		return float64(max(found, 1)) * float64(documents) / float64(sample), len(t.form)
	})
}
