package sense

// Kinds of use are found by kernel k-means. An instance's distance to a cluster's centre follows from its
// kernel values with the members, whose sums change only by the rows of the
// instances that move. Clusters are added one at a time: several seeds
// are tried for the new one, and the best result is kept. Unless their number is
// given, that stops when a cluster explains little more than one of noise would.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

const (
	seedsPerCluster = 8  // each is a run of k-means
	maxRounds       = 30 // all instances move at once, so a few may swap for ever
)

// A cluster must explain minGain of the variance, beyond the noiseGain instances'
// worth that any split does. More clusters map to labelled senses better, and
// read worse: these give about four a word on SemEval-2007's training part.
const (
	minGain   = 0.015
	noiseGain = 1.25
)

// A partition is a cluster for each instance.
type partition struct {
	of        []int
	sums      [][]float32 // for each cluster, each instance's summed kernel values with its members
	distances []float32   // squared, to the cluster's centre
	cost      float64     // their sum; infinite if a cluster is empty
}

// cluster returns the members of each cluster, the largest cluster and its most
// central member first. It finds fewer than wanted if the instances are too alike.
func cluster(ctx context.Context, k kernelMatrix, wanted, threads int) ([][]uint32, error) {
	best := partition{of: make([]int, k.size), sums: [][]float32{make([]float32, k.size)}}
	for i := range k.size {
		asm.Mix(best.sums[0], 1, k.row(i), 1)
	}
	best = k.converge(best)
	least := 1e-4 * float64(k.size) // for rounding
	if wanted == 0 {
		least = max(least, best.cost*(minGain+noiseGain/float64(max(1, k.size-1))))
	}
	for len(best.sums) < min(k.size, cmp.Or(wanted, maxInduced)) {
		tries := make([]partition, seedsPerCluster)
		err := parallel.For(ctx, threads, len(tries), func(_, i int) error {
			tries[i] = k.split(best, scatter(uint64(len(best.sums)*seedsPerCluster+i)))
			return nil
		})
		if err != nil {
			return nil, err
		}
		next := slices.MinFunc(tries, func(a, b partition) int { return cmp.Compare(a.cost, b.cost) })
		if !(best.cost-next.cost > least) {
			break
		}
		best = next
	}
	members := make([][]uint32, len(best.sums))
	order := vocab.Sequence(k.size)
	slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(best.distances[a], best.distances[b]) })
	for _, i := range order {
		members[best.of[i]] = append(members[best.of[i]], i)
	}
	slices.SortStableFunc(members, func(a, b []uint32) int { return cmp.Compare(len(b), len(a)) })
	return members, nil
}

// split adds a cluster around a seed, which luck from [0, 1) draws by its
// distance from its centre. The seed starts with its nearest neighbours, since
// in so many dimensions no instance is nearer to one other than to a centre.
func (k kernelMatrix) split(p partition, luck float64) partition {
	seed := 0
	for rest := luck * p.cost; seed < k.size-1 && rest >= float64(p.distances[seed]); seed++ {
		rest -= float64(p.distances[seed])
	}
	next := partition{of: slices.Clone(p.of)}
	for _, sums := range p.sums {
		next.sums = append(next.sums, slices.Clone(sums))
	}
	next.sums = append(next.sums, make([]float32, k.size))
	for _, i := range highest(k.row(seed), max(1, k.size/(3*len(next.sums)))) {
		k.move(next, int(i), len(p.sums))
	}
	return k.converge(next)
}

func (k kernelMatrix) move(p partition, i, to int) {
	asm.Mix(p.sums[p.of[i]], 1, k.row(i), -1)
	asm.Mix(p.sums[to], 1, k.row(i), 1)
	p.of[i] = to
}

// converge moves instances to their nearest centres until none moves, and sets the distances and the cost.
func (k kernelMatrix) converge(p partition) partition {
	p.distances = make([]float32, k.size)
	own := make([]float32, k.size)
	next := slices.Clone(p.of)
	for i := range own {
		own[i] = k.at(i, i)
	}
	for round := 0; ; round++ {
		var sizes, within [maxInduced]float32
		for _, c := range p.of {
			sizes[c]++
		}
		if slices.Contains(sizes[:len(p.sums)], 0) {
			return partition{cost: math.Inf(1)}
		}
		for i, c := range p.of {
			within[c] += p.sums[c][i] / (sizes[c] * sizes[c])
		}
		p.cost = 0
		for i, now := range p.of {
			distance := func(c int) float32 { return max(0, own[i]-2*p.sums[c][i]/sizes[c]+within[c]) }
			p.distances[i] = distance(now)
			p.cost += float64(p.distances[i])
			// The change in cost, not the distance, decides: a centre leans towards its own members.
			saved := p.distances[i] * sizes[now] / max(1, sizes[now]-1)
			for c := range p.sums {
				if added := distance(c) * sizes[c] / (sizes[c] + 1); c != now && added < saved {
					next[i], saved = c, added
				}
			}
		}
		if round == maxRounds || slices.Equal(next, p.of) {
			return p
		}
		for i, c := range next {
			if c != p.of[i] {
				k.move(p, i, c)
			}
		}
	}
}
