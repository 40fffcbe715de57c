package expect

import (
	"context"
	"fmt"

	"github.com/lexspace/lexspace/index"
	"github.com/viterin/vek/vek32"
)

// Common writes the probabilities of the commonest tokens, those whose ids are
// below the slices' length, given the left context, the right, and both. Its cost
// does not grow with the lexicon. The sides are exact. both is
// near [Ngram.Expect]: to normalise it, all rarer tokens are taken as one. The
// slices have one length, which is at most the lexicon's, but both may be nil.
func (m *Ngram) Common(ctx context.Context, gap Gap, left, right, both []float32) error {
	unigram := m.unigram.values
	if n := len(left); len(right) != n || both != nil && len(both) != n || n == 0 || n > len(unigram) {
		return fmt.Errorf("the three vectors must have one length, from 1 to %d", len(unigram))
	}
	return m.withChains(ctx, gap, func(l, r, joint chain) {
		vek32.MulNumber_Into(left, unigram[:len(left)], float32(l.rest))
		vek32.MulNumber_Into(right, unigram[:len(right)], float32(r.rest))
		l.addTo(left)
		r.addTo(right)
		if both == nil {
			return
		}
		both[index.Boundary] = 0
		sum := 0.0
		rareLeft, rareRight, rare := 1.0, 1.0, 1.0
		for id := index.Boundary + 1; id < len(both); id++ {
			both[id] = left[id] * (right[id] / unigram[id])
			sum += float64(both[id])
			rareLeft -= float64(left[id])
			rareRight -= float64(right[id])
			rare -= float64(unigram[id])
		}
		if rare > 1e-6 { // more than rounding
			sum += max(0, rareLeft) * max(0, rareRight) / rare
		}
		vek32.MulNumber_Inplace(both, float32(joint.rest/sum))
		joint.addTo(both)
	})
}

// addTo adds the patterns' part in the probability of each id below len(dst).
func (c *chain) addTo(dst []float32) {
	for _, o := range c.orders[:c.length] {
		for _, e := range o.entries {
			if int(e.id) >= len(dst) {
				break
			}
			dst[e.id] += float32(o.share(e.count))
		}
	}
}
