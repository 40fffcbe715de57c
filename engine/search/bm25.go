package search

// BM25 within a budget. Terms are walked from the rarest up, until the budget
// of positions is spent. The commoner ones are deferred: they nominate no
// document, but are counted exactly in the best of those nominated, and their
// idf comes from an even sample of the documents.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// The usual constants of BM25.
const (
	k1 = 1.2
	b  = 0.75
)

const (
	nominees        = 1000 // the fewest documents that deferred terms are counted in
	sampleDocuments = 1024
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
func (s *Searcher) bm25(holders float64) func(count, length float32) float32 {
	documents := float64(s.ix.Documents())
	idf := float32(math.Log1p((documents - holders + 0.5) / (holders + 0.5)))
	perToken := float32(k1 * b * documents / float64(s.ix.Len()-s.ix.Documents()))
	return func(count, length float32) float32 {
		return idf * (k1 + 1) * count / (count + k1*(1-b) + float32(perToken*length))
	}
}

// scores returns a term's score in each document that has it, by rising document.
func (s *Searcher) scores(t *term) []scored {
	return s.postings.get(t.form, func() ([]scored, int) {
		tallies := s.walk(t)
		scores, score := make([]scored, len(tallies)), s.bm25(float64(len(tallies)))
		for i, t := range tallies {
			scores[i] = scored{t.document, score(t.count, t.length)}
		}
		return scores, 16 * len(scores)
	})
}

// split parts the terms to walk from those to defer. The rarest of the user's own
// is always walked. Added terms have a smaller budget of their own.
func (s *Searcher) split(terms []weighted) (walked, deferred []weighted) {
	terms, walked = slices.Clone(terms), make([]weighted, 0, len(terms))
	slices.SortFunc(terms, func(a, b weighted) int {
		return cmp.Or(cmp.Compare(a.count, b.count), strings.Compare(a.form, b.form))
	})
	for _, added := range []bool{false, true} {
		spent, budget := uint64(0), s.walkBudget
		if added {
			budget /= 4
		}
		for _, t := range terms {
			if t.added != added {
				continue
			}
			if len(walked) == 0 || spent+t.count <= budget {
				walked, spent = append(walked, t), spent+t.count
			} else {
				deferred = append(deferred, t)
			}
		}
	}
	return walked, deferred
}

// rank returns the top documents by BM25, best first.
func (r *request) rank(terms []weighted, top int) []scored {
	walked, deferred := r.split(terms)
	lists := make([][]scored, len(walked))
	r.each(len(walked), func(i int) { lists[i] = r.scores(walked[i].term) })
	work := borrow()
	defer work.release()
	best := shortlist{size: top, items: work.ranking[:0]}
	if len(deferred) > 0 {
		best.size = max(top, nominees)
	}
	r.accumulate(work, &best, walked, lists)
	ranking := best.sorted()
	work.ranking = ranking
	if len(deferred) > 0 {
		r.addDeferred(work, ranking, deferred)
		slices.SortFunc(ranking, byScore)
	}
	return slices.Clone(ranking[:min(top, len(ranking))])
}

// accumulate sums the lists a window of documents at a time, so that the sums
// stay in the cache and nothing is as large as the corpus. It uses the lists up.
func (r *request) accumulate(work *scratch, best *shortlist, terms []weighted, lists [][]scored) {
	sums := zeros(&work.floats, int(min(r.ix.Documents(), 1<<14)))
	touched := zeros(&work.integers, (len(sums)+63)/64)
	for {
		check(r.ctx.Err())
		first := r.ix.Documents()
		for _, list := range lists {
			if len(list) > 0 {
				first = min(first, list[0].document)
			}
		}
		if first == r.ix.Documents() {
			return
		}
		for i, list := range lists {
			weight, n := terms[i].weight, 0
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
				if document := first + uint64(at); sums[at] > best.floor && document+1 != r.hidden {
					best.add(scored{document, sums[at]})
				}
				sums[at] = 0
			}
		}
		clear(touched)
	}
}

// addDeferred adds the scores of terms to those of a ranking.
func (r *request) addDeferred(work *scratch, ranking []scored, terms []weighted) {
	spans := zeros(&work.spans, len(ranking))
	for i, s := range ranking {
		spans[i] = r.spanOf(s.document)
	}
	const atOnce = 64 // terms, to bound the memory of a long query
	for terms := range slices.Chunk(terms, atOnce) {
		scores := zeros(&work.floats, len(terms)*len(spans))
		r.each(len(terms), func(t int) {
			probe := r.probe(terms[t].term)
			score := r.bm25(r.estimateHolders(terms[t].term, probe))
			for i, s := range spans {
				scores[t*len(spans)+i] = terms[t].weight * score(float32(probe.count(s)), float32(s.len()))
			}
		})
		for i, score := range scores {
			ranking[i%len(spans)].score += score
		}
	}
}

// estimateHolders returns about how many documents have a term.
func (s *Searcher) estimateHolders(t *term, p probe) float64 {
	return s.holders.get(t.form, func() (float64, int) {
		documents := s.ix.Documents()
		sample, found := min(documents, sampleDocuments), 0
		for i := range sample {
			// A hash picks within each stride, as documents may come in a regular pattern.
			lo, hi := i*documents/sample, (i+1)*documents/sample
			if p.count(s.spanOf(lo+(i*0x9e3779b97f4a7c15>>32)%(hi-lo))) > 0 {
				found++
			}
		}
		return float64(max(found, 1)) * float64(documents) / float64(sample), len(t.form)
	})
}

// A shortlist keeps the best of the documents that it is given in rising order.
type shortlist struct {
	size  int
	floor float32 // a score must be above it to get in
	items []scored
}

func (l *shortlist) add(s scored) {
	if l.items = append(l.items, s); len(l.items) >= 2*l.size {
		l.floor = l.sorted()[l.size-1].score
	}
}

func (l *shortlist) sorted() []scored {
	slices.SortFunc(l.items, byScore)
	l.items = l.items[:min(l.size, len(l.items))]
	return l.items
}
