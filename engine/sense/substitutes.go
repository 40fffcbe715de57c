package sense

// A cluster's substitutes are the words that the language model expects in its
// gaps more than in the others', that are like the target, and that suit the
// cluster's topic. The model alone would give "the ___ of" the same words every time.

import (
	"cmp"
	"context"
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	maxCandidates = 20000 // the commonest words can be substitutes
	maxTypical    = 128   // a cluster's most typical members choose them
	// The weights of a candidate's cosines with the target and with the topic, beside the log of its fit.
	likenessWeight, topicWeight = 5, 3
)

// substitutes returns up to n words for each cluster.
func (r *reading) substitutes(ctx context.Context, instances []Instance, clusters [][]uint32, n, threads int) ([][]string, error) {
	words := make([][]string, len(clusters))
	if n == 0 {
		return words, nil
	}
	candidates, err := r.commonest(ctx, maxCandidates)
	target, targetErr := r.newTarget(ctx, instances)
	if err = cmp.Or(err, targetErr); err != nil {
		return nil, err
	}
	return words, parallel.For(ctx, threads, len(clusters), func(_, c int) error {
		size := len(candidates)
		scores, left, right, both := make([]float32, size), make([]float32, size), make([]float32, size), make([]float32, size)
		topic := make([]float32, r.dims)
		for _, i := range clusters[c][:min(len(clusters[c]), maxTypical)] {
			p, err := r.passage(ctx, instances[i], excerptReach)
			if err = cmp.Or(err, r.fillers.Common(ctx, p.gap(), left, right, both)); err != nil {
				return err
			}
			vek32.Add_Inplace(scores, roots(both, both))
			p.addContext(topic)
		}
		vec.Normalise(topic)
		for id, word := range candidates {
			if !word.isWord || word.vector == nil || target.stems[word.stem] {
				scores[id] = 0
			}
			fit := float32(math.Log(float64(scores[id] / sqrt(sqrt(word.share)))))
			scores[id] = fit + likenessWeight*target.likeness(word) + topicWeight*word.cosine(topic)
		}
		for _, id := range highest(scores, n) {
			if scores[id] > -math.MaxFloat32 {
				words[c] = append(words[c], candidates[id].token)
			}
		}
		return nil
	})
}
