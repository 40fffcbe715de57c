package drift

// A word's use in a corpus is the mean of its blocks' unit vectors. The
// length of a sample's mean grows as the sample shrinks, but the mean cosine
// over pairs of different blocks does not: it estimates the squared length
// of the true mean without bias, and follows from the vectors' sum alone.
//
// When n + m blocks are dealt at random into two corpora, the mean cosine
// within them, less that across them, has mean 0 and a standard deviation of
// about s · (1/n + 1/m) / √2, where s is that of one pair's cosine (Chen and
// Qin's two-sample statistic). So no split has to be drawn.

import (
	"math"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

const (
	// margin is how many standard deviations are put down to chance. The tail
	// is far heavier than a normal one, since texts come in families.
	margin = 6.0
	// A word's spread is drawn towards priorSpread, as if by priorPairs more pairs.
	// A few pairs that happen to agree then do not make it look certain.
	priorSpread, priorPairs = 0.15, 20.0
	// minBlocks is the fewest that a word is compared in. With fewer, most pairs are neighbours.
	minBlocks = 5
)

// A use sums up the blocks of one corpus that have one word.
type use struct {
	last, sum []float32 // of the blocks' unit vectors
	documents int
	blocks    int
	// Of the cosines of successive blocks, which are a sample of all pairs:
	cosines, squares float64
}

// newUses keeps the vectors in an arena, whose huge pages suit their random visits.
func newUses(arena *offheap.Arena, n int) []use {
	uses := make([]use, n)
	vectors := offheap.Alloc[float32](arena, 2*n*dims)
	for i := range uses {
		own := vectors[2*i*dims:]
		uses[i] = use{last: own[:dims], sum: own[dims : 2*dims]}
	}
	return uses
}

// addBlock takes the direction of the sum of a block's contexts, unless it has none, and clears that sum.
func (u *use) addBlock(contexts []float32) {
	if !vec.Normalise(contexts) {
		return
	}
	cosine := float64(asm.Dot(contexts, u.last))
	u.cosines += cosine
	u.squares += cosine * cosine
	asm.Mix(u.sum, 1, contexts, 1)
	u.blocks++
	copy(u.last, contexts)
	clear(contexts)
}

// dot works in double precision, in which the products are exact.
func dot(a, b []float32) (product float64) {
	for i := range a {
		product += float64(a[i]) * float64(b[i])
	}
	return product
}

// agreement returns the mean cosine of two blocks that are not successive. Those may share a text.
func (u *use) agreement() float64 {
	n := float64(u.blocks)
	return (dot(u.sum, u.sum) - n - 2*u.cosines) / ((n - 1) * (n - 2))
}

// scatter returns the summed squares of the sampled cosines about their mean.
func (u *use) scatter() float64 { return u.squares - u.cosines*u.cosines/float64(u.blocks-1) }

// difference returns a lower bound on 1 minus the cosine of two uses. It is
// not above 0 if chance explains them, or if either is no consistent use at all.
func difference(a, b *use) float64 {
	if a.agreement() <= 0 || b.agreement() <= 0 {
		return 0
	}
	n, m := float64(a.blocks), float64(b.blocks)
	within := math.Sqrt(a.agreement() * b.agreement())
	across := dot(a.sum, b.sum) / (n * m)
	spread := math.Sqrt((a.scatter() + b.scatter() + priorPairs*priorSpread*priorSpread) / (n + m - 4 + priorPairs))
	chance := margin * spread * (1/n + 1/m) / math.Sqrt2
	return (within - across - chance) / within
}

// dropCommonShift takes from all uses the one direction in which words move
// together between the corpora. Otherwise a difference of genre would show in
// every word, and most in those that go anywhere, such as "and".
func dropCommonShift(uses [2][]use) {
	shift := make([]float32, dims)
	for row := range uses[0] {
		a, b := &uses[0][row], &uses[1][row]
		if n, m := float32(a.blocks), float32(b.blocks); min(n, m) > 0 {
			p, q := min(n, m)/n, min(n, m)/m
			for i := range shift {
				shift[i] += float32(a.sum[i]*p) - float32(b.sum[i]*q) // rounded apart, so that swapping the corpora only changes the sign
			}
		}
	}
	if !vec.Normalise(shift) {
		return
	}
	for _, side := range uses {
		for _, u := range side {
			asm.Mix(u.sum, 1, shift, -float32(dot(u.sum, shift)))
		}
	}
}
