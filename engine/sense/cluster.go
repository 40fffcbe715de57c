package sense

// Kernel k-means. An instance's distance to a cluster's centre follows from its
// kernel values with the members, so a round is one product of the kernel matrix
// with the table of memberships. Clusters are added one at a time: several seeds
// are tried for the new one, and the best result is kept. Unless their number is
// given, that stops when a cluster explains little more than one of noise would.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
)

// maxInduced is the most senses that induction finds for a word.
const maxInduced = 16

const (
	seedsPerCluster = 8
	maxRounds       = 30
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
	clusters  int
	of        []int
	distances []float32 // squared, to the cluster's centre
	cost      float64   // their sum; infinite if a cluster is empty
}

// cluster returns the members of each cluster, the largest cluster and its most
// central member first. It finds fewer than wanted if the instances are too alike.
func cluster(ctx context.Context, k kernelMatrix, wanted, threads int) ([][]uint32, error) {
	best := k.settle(make([]int, k.size), 1)
	least := 1e-4 * float64(k.size) // for rounding
	if wanted == 0 {
		least = max(least, best.cost*(minGain+noiseGain/float64(max(1, k.size-1))))
	}
	for best.clusters < min(k.size, cmp.Or(wanted, maxInduced)) {
		tries := make([]partition, seedsPerCluster)
		err := job.For(ctx, threads, len(tries), func(_, i int) error {
			tries[i] = k.split(best, scatter(uint64(best.clusters*seedsPerCluster+i)))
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
	members, order := make([][]uint32, best.clusters), vocab.Sequence(k.size)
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
	of := slices.Clone(p.of)
	for _, i := range highest(k.values[seed*k.stride:][:k.size], max(1, k.size/(3*p.clusters+3))) {
		of[i] = p.clusters
	}
	return k.settle(of, p.clusters+1)
}

// settle moves instances to their nearest centres until none moves.
func (k kernelMatrix) settle(of []int, clusters int) partition {
	p := partition{clusters: clusters, of: of, distances: make([]float32, k.size)}
	sums, member := make([]float32, k.size*maxInduced), make([]float32, k.size*maxInduced)
	for round, moved := 0, true; moved; round++ {
		clear(sums)
		clear(member)
		var sizes, within [maxInduced]float32
		for i, c := range of {
			member[i*maxInduced+c] = 1
			sizes[c]++
		}
		if slices.Contains(sizes[:clusters], 0) {
			return partition{cost: math.Inf(1)}
		}
		asm.MulAdd(sums, maxInduced, k.values, k.stride, 1, member, maxInduced, k.size, maxInduced, k.size)
		for i, c := range of {
			within[c] += sums[i*maxInduced+c] / (sizes[c] * sizes[c])
		}
		moved, p.cost = false, 0
		for i, own := range of {
			distance := func(c int) float32 { return max(0, k.at(i, i)-2*sums[i*maxInduced+c]/sizes[c]+within[c]) }
			p.distances[i] = distance(own)
			p.cost += float64(p.distances[i])
			// The change in cost, not the distance, decides: a centre leans towards its own members.
			saved := p.distances[i] * sizes[own] / max(1, sizes[own]-1)
			for c := 0; c < clusters && round < maxRounds; c++ {
				if added := distance(c) * sizes[c] / (sizes[c] + 1); c != own && added < saved {
					of[i], saved, moved = c, added, true
				}
			}
		}
	}
	return p
}
