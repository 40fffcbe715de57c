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
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A weighting is BM25's two constants, and what a term gains, in units of its idf, by being in a document's head.
type weighting struct{ k1, b, head float32 }

var (
	usual = weighting{k1: 1.2, b: 0.75}
	tuned = weighting{k1: 1, b: 0.6, head: 0.25} // on the odd-numbered queries of Cranfield, SciFact and NPL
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

// A match is a term's score in a document.
type match struct {
	document uint64
	score    float32
	inHead   bool
}

// bm25 returns the scoring function of a term that occurs in so many documents.
func (r *request) bm25(frequency float64) func(posting) float32 {
	w := tuned
	if r.plain {
		w = usual
	}
	documents := float64(r.ix.Documents())
	idf := float32(math.Log1p((documents - frequency + 0.5) / (frequency + 0.5)))
	perToken := float32(float64(w.k1*w.b) * documents / float64(r.ix.Len()-r.ix.Documents()))
	least := float32(w.k1 * (1 - w.b))
	return func(p posting) float32 {
		score := idf * (w.k1 + 1) * p.count / (p.count + least + float32(perToken*p.length))
		if p.inHead {
			score += float32(idf * w.head)
		}
		return score
	}
}

// score returns a term's score in each document that has it, by rising document.
func (r *request) score(t weighted) ([]match, error) {
	return r.scores.Try(r.ctx, keyed[string]{t.form, r.plain}, func() ([]match, int, error) {
		postings, err := r.walk(t.term)
		bm25 := r.bm25(float64(len(postings)))
		matches := make([]match, len(postings))
		for i, p := range postings {
			matches[i] = match{p.document, bm25(p), p.inHead}
		}
		return matches, 16 * len(matches), err
	})
}

func byCount(a, b weighted) int {
	return cmp.Or(cmp.Compare(a.count, b.count), strings.Compare(a.form, b.form))
}

// partition parts the terms to walk from those to defer. The rarest of the user's own is always
// walked, and so is one that every hit must have. Added terms have a smaller budget of their own.
func (r *request) partition(terms []weighted) (walked, deferred []weighted) {
	terms = slices.SortedFunc(slices.Values(terms), byCount)
	for _, added := range []bool{false, true} {
		var spent uint64
		budget := r.walkBudget
		if added {
			budget /= 4
		}
		for _, t := range terms {
			if t.added != added {
				continue
			}
			if len(walked) == 0 || spent+t.count <= budget || len(r.required) > 0 && t.form == r.required[0].anchor.form {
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
	walked, deferred := r.partition(terms)
	lists := make([][]match, len(walked))
	err := parallel.For(r.ctx, r.threads, len(walked), func(_, i int) (err error) {
		lists[i], err = r.score(walked[i])
		return err
	})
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
func (r *request) accumulate(terms []weighted, lists [][]match, top int) ([]scored, error) {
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
				if document := first + uint64(at); sums[at] > worst.score && r.admits(document) {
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
	heads := make([]span, len(ranking))
	for i, s := range ranking {
		spans[i] = r.spanOf(s.document)
		heads[i] = r.headOf(s.document)
	}
	const atOnce = 64 // terms, to bound the memory of a long query
	for terms := range slices.Chunk(terms, atOnce) {
		all, err := mapAll(r, terms, func(t weighted) []float32 {
			probe := r.probe(t.term)
			bm25 := r.bm25(r.documentFrequency(t.term, probe))
			scores := make([]float32, len(spans))
			for i, s := range spans {
				p := posting{count: float32(probe.count(s)), length: float32(s.len())}
				p.inHead = !r.plain && p.count > 0 && probe.count(heads[i]) > 0
				scores[i] = t.weight * bm25(p)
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
func (r *request) documentFrequency(t *term, p probe) float64 {
	return r.sampled.Get(keyed[string]{t.form, r.plain}, func() (float64, int) {
		documents := r.ix.Documents()
		sample := min(documents, sampleDocuments)
		found := 0
		for i := range sample {
			// A hash picks within each stride, as documents may come in a regular pattern.
			lo, hi := i*documents/sample, (i+1)*documents/sample
			if p.count(r.spanOf(lo+(i*goldenRatio>>32)%(hi-lo))) > 0 {
				found++
			}
		}
		return float64(max(found, 1)) * float64(documents) / float64(sample), len(t.form)
	})
}
