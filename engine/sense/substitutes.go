package sense

// A cluster's substitutes are the words that the language model expects in its
// gaps more than in the others', that are like the target, and that suit the
// cluster's topic. The model alone would give "the ___ of" the same words every time.

import (
	"context"
	"math"

	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	maxCandidates = 20000 // the commonest words can be substitutes
	maxWitnesses  = 128   // a cluster's most typical members choose them
)

// substitutes returns up to n words for each cluster.
func (r *reading) substitutes(ctx context.Context, instances []Instance, clusters [][]uint32, n, threads int) ([][]string, error) {
	words := make([][]string, len(clusters))
	if n == 0 {
		return words, nil
	}
	size := len(r.kept)
	fits, topics := make([][]float32, len(clusters)), make([][]float32, len(clusters))
	err := parallel.For(ctx, threads, len(clusters), func(_, c int) error {
		fits[c], topics[c] = make([]float32, size), make([]float32, r.dims)
		side, other, both := make([]float32, size), make([]float32, size), make([]float32, size)
		witnesses := clusters[c][:min(len(clusters[c]), maxWitnesses)]
		for _, i := range witnesses {
			p := newPassage(instances[i], r.index.Rules(), excerptReach)
			if err := r.fillers.Common(ctx, p.gap(), side, other, both); err != nil {
				return err
			}
			for id, chance := range both {
				fits[c][id] += sqrt(chance)
			}
			r.addContext(topics[c], p)
		}
		vec.Normalise(topics[c])
		return nil
	})
	if err != nil {
		return nil, err
	}
	target := r.newTarget(instances)
	err = parallel.Spans(ctx, threads, size, 256, func(_, lo, hi int) { // turns fits into scores
		for id := lo; id < hi; id++ {
			word := r.entryOf(uint32(id))
			suits := word.isWord && word.vector != nil && !target.stems[word.stem]
			likeness, usual := target.likeness(word), sqrt(sqrt(word.share))
			for c, scores := range fits {
				if suits {
					scores[id] = float32(math.Log(float64(scores[id]/usual))) + 5*likeness + 3*word.cosine(topics[c])
				} else {
					scores[id] = float32(math.Inf(-1))
				}
			}
		}
	})
	for c, scores := range fits {
		for _, id := range highest(scores, n) {
			if !math.IsInf(float64(scores[id]), -1) {
				words[c] = append(words[c], r.lexicon.Word(id))
			}
		}
	}
	return words, err
}
