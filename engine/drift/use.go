package drift

// A word's use in a corpus is the mean of its documents' unit vectors. The
// length of a sample's mean grows as the sample shrinks, but the mean cosine
// over pairs of different documents does not: it estimates the squared length
// of the true mean without bias, and follows from the vectors' sum alone.
//
// When n + m documents are dealt at random into two corpora, the mean cosine
// within them, less that across them, has mean 0 and a standard deviation of
// about s · (1/n + 1/m) / √2, where s is that of one pair's cosine (Chen and
// Qin's two-sample statistic). So no split has to be drawn.

import (
	"math"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

const (
	// margin is how many standard deviations are put down to chance. The tail
	// is far heavier than a normal one, since documents come in families.
	// At 6, 75 of 80 planted words were found, and 1 of 22,627 showed in random splits.
	margin = 6.0
	// A word's spread is drawn towards priorSpread, as if by priorPairs more pairs.
	priorSpread, priorPairs = 0.15, 20.0
)

// A use sums up the documents of one corpus that have one word. Its sum is kept
// in single precision, which is quick, and is carried over before that loses much.
type use struct {
	recent, last []float32
	carried      *[dims]float64 // nil for most words
	documents    int
	// Of the cosines of successive documents, which are a sample of all pairs:
	cosines, squares float64
	lastScale        float64  // that gives last unit length
	_                [40]byte // fills two cache lines, since other threads own the uses beside it
}

// newUses keeps the vectors in an arena, whose huge pages suit their random visits.
func newUses(arena *offheap.Arena, n int) []use {
	uses := make([]use, n)
	vectors := offheap.Alloc[float32](arena, 2*n*dims)
	for i := range uses {
		uses[i].recent, uses[i].last = vectors[2*i*dims:][:dims], vectors[(2*i+1)*dims:][:dims]
	}
	return uses
}

const carryEvery = 128 // documents

// lines has an index in each cache line of a vector.
var lines = []uint32{0, 16, 32, 48, 64, 80, 96, 112}

// prefetch asks the cache for what add will need.
func (u *use) prefetch() {
	asm.Prefetch(u.last, lines)
	asm.Prefetch(u.recent, lines)
}

// add takes the direction of one more document, unless it has none. It keeps
// the vector, and returns one that the caller may overwrite.
func (u *use) add(vector []float32) (spare []float32) {
	square := asm.Dot(vector, vector)
	if square < 1e-30 {
		return vector
	}
	scale := 1 / math.Sqrt(float64(square))
	cosine := float64(float64(asm.Dot(vector, u.last)) * scale * u.lastScale)
	u.cosines += cosine
	u.squares += float64(cosine * cosine)
	asm.Mix(u.recent, 1, vector, float32(scale))
	spare, u.last, u.lastScale = u.last, vector, scale
	u.documents++
	if u.documents%carryEvery == 0 {
		if u.carried == nil {
			u.carried = new([dims]float64)
		}
		*u.carried = u.sum()
		clear(u.recent)
	}
	return spare
}

func (u *use) sum() (sum [dims]float64) {
	if u.carried != nil {
		sum = *u.carried
	}
	for i, x := range u.recent {
		sum[i] += float64(x)
	}
	return sum
}

func (u *use) dot(v *use) float64 { return dot(u.sum(), v.sum()) }

func dot(a, b [dims]float64) (product float64) {
	for i := range a {
		product += a[i] * b[i]
	}
	return product
}

// agreement returns the mean cosine of two different documents.
func (u *use) agreement() float64 {
	n := float64(u.documents)
	return (u.dot(u) - n) / (n * (n - 1))
}

// scatter returns the summed squares of the sampled cosines about their mean.
func (u *use) scatter() float64 { return u.squares - u.cosines*u.cosines/float64(u.documents-1) }

// difference returns a lower bound on 1 minus the cosine of two uses. It is
// not above 0 if chance explains them, or if either is no consistent use at all.
func difference(a, b *use) float64 {
	if a.agreement() <= 0 || b.agreement() <= 0 {
		return 0
	}
	n, m := float64(a.documents), float64(b.documents)
	within := math.Sqrt(a.agreement() * b.agreement())
	across := a.dot(b) / (n * m)
	spread := math.Sqrt((a.scatter() + b.scatter() + priorPairs*priorSpread*priorSpread) / (n + m - 4 + priorPairs))
	chance := margin * spread * (1/n + 1/m) / math.Sqrt2
	return (within - across - chance) / within
}

// dropCommonShift takes from all uses the one direction in which words move
// together between the corpora. Otherwise a difference of genre would show in
// every word, and most in those that go anywhere, such as "and".
func dropCommonShift(uses [2][]use) {
	var shift [dims]float64
	for row := range uses[0] {
		a, b := &uses[0][row], &uses[1][row]
		if n, m := float64(a.documents), float64(b.documents); min(n, m) > 0 {
			x := a.sum()
			y := b.sum()
			p := min(n, m) / n
			q := min(n, m) / m
			for i := range shift {
				shift[i] += float64(x[i]*p) - float64(y[i]*q)
			}
		}
	}
	square := dot(shift, shift)
	if square == 0 {
		return
	}
	for _, side := range uses {
		for row := range side {
			if u := &side[row]; u.documents > 1 { // no other is compared
				along := dot(u.sum(), shift) / square
				for i, x := range &shift {
					u.recent[i] -= float32(along * x)
				}
			}
		}
	}
}
