package search

// The pool is the head of a ranking. Each of its documents gains by the query's words that
// stand together in it, and by the cosine of its vector and the query's. Then, since documents
// that are alike tend to answer the same queries, each moves toward the scores of its
// look-alikes. Last, it gains if it quotes the query.
// No step can take a document of the pool below one outside it.

import (
	"slices"

	"github.com/lexspace/lexspace/asm"
)

// Chosen on the odd-numbered queries of Cranfield, SciFact and NPL.
const (
	poolSize     = 50   // 100 gain nothing
	vectorWeight = 0.5  // of a cosine, where the best BM25 score is 1
	quoteWeight  = 0.5  // likewise; those queries quote nothing, so this is not tuned
	lookAlikes   = 8    // that a score moves toward
	smoothing    = 0.5  // the share of the way that a score moves
	selfLikeness = 0.02 // a weight for staying put, so that strangers hardly pull
)

// rerank scales a ranking's scores, and reorders the head of it that has passages.
func rerank(ranking []scored, passages []passage, query []float32) {
	pool := ranking[:len(passages)]
	var best float32
	for i, p := range passages {
		pool[i].score += p.gain
		best = max(best, pool[i].score)
	}
	for i := range ranking {
		ranking[i].score /= best
	}
	for i, p := range passages {
		if p.vector != nil && query != nil {
			pool[i].score += float32(vectorWeight * max(0, asm.Dot(p.vector, query)))
		}
	}
	work := borrow()
	defer work.release()
	smooth(pool, likeness(work, passages))
	for i, p := range passages {
		pool[i].score += float32(quoteWeight * p.quotation)
	}
	slices.SortFunc(ranking, byScore)
}

// An entry is a descriptor of a profile.
type entry struct {
	profile, previous int32 // previous counts from 1, and is the last entry of the same form
	weight            float32
}

// likeness returns the square matrix of the cosines of the passages' descriptors,
// with a zero diagonal. It lives in work.
func likeness(work *scratch, passages []passage) []float32 {
	n := len(passages)
	cosines := zeros(&work.floats, n*n)
	entries := zeros(&work.entries, n*profileWords)[:0]
	work.numbers.reset(n * profileWords)
	for i, p := range passages {
		for _, d := range p.descriptors {
			last := work.numbers.of(d.word.form, d.word.formHash)
			for at := *last; at > 0; at = entries[at-1].previous {
				cosines[i*n+int(entries[at-1].profile)] += float32(d.weight * entries[at-1].weight)
			}
			entries = append(entries, entry{int32(i), *last, d.weight})
			*last = int32(len(entries))
		}
		for j := range i {
			cosines[j*n+i] = cosines[i*n+j]
		}
	}
	return cosines
}

// smooth moves each score toward the mean of its look-alikes', weighted by squared cosine.
func smooth(pool []scored, cosines []float32) {
	before := slices.Clone(pool)
	for i, own := range before {
		row := cosines[i*len(pool):][:len(pool)]
		least := leastAlike(row)
		var pull float32
		weights := float32(selfLikeness)
		for j, cosine := range row {
			if cosine >= least { // ties all count, so that twins score alike
				weight := float32(cosine * cosine)
				pull += float32(weight * (before[j].score - own.score))
				weights += weight
			}
		}
		pool[i].score += smoothing * pull / weights
	}
}

// leastAlike returns the least of the lookAlikes largest cosines, or 0 if there are fewer.
func leastAlike(cosines []float32) float32 {
	var top [lookAlikes]float32 // rising
	for _, cosine := range cosines {
		if cosine > top[0] {
			top[0] = cosine
			slices.Sort(top[:])
		}
	}
	return top[0]
}
