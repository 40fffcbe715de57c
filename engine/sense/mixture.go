package sense

// A word's occurrences are first cut into more clusters than it has senses.
// Spherical k-means alone would make them of like size, and fill a rare sense's
// cluster with whatever fits nowhere else. So it only starts a mixture of von
// Mises-Fisher distributions, fitted by hard EM, in which a small cluster must
// fit an occurrence better than a large one to win it.

import (
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/viterin/vek/vek32"
)

const (
	// maxInduced is the most clusters, and so senses, that induction finds for a word. It is asm.MulAdd's narrowest matrix.
	maxInduced = 16
	// clusterSize is the mean size below which fewer clusters are made.
	clusterSize = 16
	// concentration turns a cosine with a cluster's centre into a log-likelihood. On merged pairs of words, 16 and 40 did no better.
	concentration = 25
	mixtureRounds = 6 // of k-means, and then of EM
	seedTries     = 4 // for each cluster
)

// A mixture is clusters of points, which are vectors of length 1 or 0.
type mixture struct {
	sums  [][]float32 // of each cluster's points
	sizes []int
	of    []int // each point's cluster
}

// fitMixture returns up to k clusters, some of which may be empty. Fitting stops before it would leave fewer than least.
func fitMixture(points [][]float32, k, least int) mixture {
	// Taking away half of the mean stretches the directions in which a word's uses differ.
	mean := newMixture(points, make([]int, len(points)), 1).sums[0]
	spread := make([][]float32, len(points))
	for i, point := range points {
		spread[i] = slices.Clone(point)
		asm.Mix(spread[i], 1, mean, -0.5/float32(len(points)))
		vec.Normalise(spread[i])
	}
	m := newMixture(spread, seedClusters(spread, k), k).refined(spread, false, least)
	return newMixture(points, m.of, k).refined(points, true, least)
}

func newMixture(points [][]float32, of []int, k int) mixture {
	m := mixture{sums: make([][]float32, k), sizes: make([]int, k), of: of}
	for c := range k {
		m.sums[c] = make([]float32, len(points[0]))
	}
	for i, c := range of {
		vek32.Add_Inplace(m.sums[c], points[i])
		m.sizes[c]++
	}
	return m
}

// seedClusters is greedy k-means++, and returns each point's cluster. A centre is
// the mean of a drawn point's nearest neighbours, as one point is mostly noise.
func seedClusters(points [][]float32, k int) []int {
	n := len(points)
	of := make([]int, n)
	distances := slices.Repeat([]float64{2}, n) // to the nearest centre, as 1 - cosine
	for c := range k {
		var best []float32
		bestGain := math.Inf(-1)
		for try := range seedTries {
			seed := points[draw(distances, scatter(uint64(1+c*seedTries+try)))]
			centre := make([]float32, len(seed))
			for _, i := range highest(cosines(points, seed), max(1, n/(3*k))) {
				vek32.Add_Inplace(centre, points[i])
			}
			vec.Normalise(centre)
			near := cosines(points, centre)
			gain := 0.0
			for i, cosine := range near {
				gain += max(0, distances[i]-float64(1-cosine))
			}
			if gain > bestGain {
				best, bestGain = near, gain
			}
		}
		for i, cosine := range best {
			if distance := float64(1 - cosine); distance < distances[i] {
				of[i], distances[i] = c, distance
			}
		}
	}
	return of
}

// draw returns a place with a chance that follows its squared distance. luck is from [0, 1).
func draw(distances []float64, luck float64) int {
	sums := make([]float64, len(distances))
	sum := 0.0
	for i, distance := range distances {
		sum += float64(distance * distance)
		sums[i] = sum
	}
	i, _ := slices.BinarySearch(sums, luck*sum)
	return i
}

func cosines(points [][]float32, unit []float32) []float32 {
	values := make([]float32, len(points))
	for i, point := range points {
		values[i] = asm.Dot(point, unit)
	}
	return values
}

// refined moves each point to its likeliest cluster, a few times over.
func (m mixture) refined(points [][]float32, bySize bool, least int) mixture {
	for range mixtureRounds {
		likeliest := m.classifier(bySize)
		of := make([]int, len(points))
		for i, point := range points {
			of[i] = likeliest(point, m.of[i])
		}
		if len(slices.Compact(slices.Sorted(slices.Values(of)))) < least {
			break
		}
		m = newMixture(points, of, len(m.sums))
	}
	return m
}

// classifier returns a function that gives a point's likeliest cluster of those
// that have a size. The point is left out of the sum of its own cluster, which is -1 for a new point.
func (m mixture) classifier(bySize bool) func(point []float32, own int) int {
	squares, priors := make([]float32, len(m.sums)), make([]float32, len(m.sums))
	for c, sum := range m.sums {
		squares[c] = asm.Dot(sum, sum)
		if bySize {
			priors[c] = float32(math.Log(float64(m.sizes[c])))
		}
	}
	return func(point []float32, own int) (best int) {
		bestScore := float32(math.Inf(-1))
		for c, sum := range m.sums {
			if m.sizes[c] == 0 {
				continue
			}
			dot := asm.Dot(point, sum)
			square := squares[c]
			if c == own {
				square -= 2*dot - 1
				dot--
			}
			// The 1 keeps the cosine with a cluster of few points, which is mostly chance, low.
			if score := concentration*dot/sqrt(max(0, square)+1) + priors[c]; score > bestScore {
				best, bestScore = c, score
			}
		}
		return best
	}
}
