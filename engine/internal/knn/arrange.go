package knn

import (
	"context"
	"math/bits"
	"math/rand/v2"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/invert"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	leafRows     = asm.TileRows / 2 // the mean size of the last clusters, so that few are cut by a tile's end
	mostClusters = 1024             // at one level; finding a row's then costs 16 visits
	trainingRows = 96               // for each cluster
	iterations   = 4
	mostDepth    = 6 // enough for any rows but duplicates, of which a level may part only a few
)

// arrange puts some of the rows in an order in which those that stand near each other are alike.
func (r coarseRows) arrange(ctx context.Context, threads int, rows []uint32, seed uint64) error {
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return r.split(ctx, threads, rows, mostDepth)
}

// split sorts shuffled rows into clusters by spherical k-means, and each cluster likewise.
func (r coarseRows) split(ctx context.Context, threads int, rows []uint32, depth int) error {
	if len(rows) <= asm.TileRows || depth == 0 {
		return nil
	}
	k := min(len(rows)/leafRows, mostClusters)
	centres := r.fresh(k)
	for i := range uint32(k) {
		copy(centres.at(i), r.at(rows[i]))
	}
	training := rows[:min(len(rows), k*trainingRows)]
	for range iterations {
		clusters, err := r.assign(ctx, threads, training, centres)
		if err != nil {
			return err
		}
		err = parallel.Spans(ctx, threads, k, asm.TileRows, func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				r.average(centres.at(uint32(i)), clusters.Between(i, i+1))
			}
		})
		if err != nil {
			return err
		}
	}
	clusters, err := r.assign(ctx, threads, rows, centres)
	if err != nil {
		return err
	}
	err = parallel.For(ctx, threads, k, func(_, i int) error {
		if members := clusters.Between(i, i+1); len(members) < len(rows) { // or else they are all alike
			return r.split(ctx, 1, members, depth-1)
		}
		return nil
	})
	copy(rows, clusters.Between(0, k))
	return err
}

// assign groups rows by their nearest centres, and keeps their order within a group.
func (r coarseRows) assign(ctx context.Context, threads int, rows []uint32, centres coarseRows) (invert.Lists, error) {
	k, tiles := centres.len(), centres.inTiles()
	nearest := make([]uint32, len(rows))
	err := parallel.Spans(ctx, threads, len(rows), 1024, func(_, lo, hi int) {
		var c comparer
		for at := lo; at < hi; at += comparerRows {
			end := min(hi, at+comparerRows)
			c.load(r, rows[at:end])
			c.findNearest(nearest[at:end], tiles, k)
		}
	})
	if err != nil {
		return invert.Lists{}, err
	}
	clusters, err := invert.Stream(ctx, threads, nil, nearest, 0, 0, k)
	if err != nil {
		return invert.Lists{}, err
	}
	members := clusters.Between(0, k)
	for i, at := range members {
		members[i] = rows[at]
	}
	return clusters, nil
}

// findNearest writes the nearest of k rows in tiles for each query.
func (c *comparer) findNearest(nearest []uint32, tiles [][]uint32, k int) {
	var best [comparerRows]float32
	for i := range nearest {
		best[i] = -2
	}
	for t, tile := range tiles {
		for i := range nearest {
			asm.SetCoarseFloor(c.queries.at(uint32(i)), best[i])
		}
		c.compare(tile)
		for i := range nearest {
			for mask := c.masks[i] & filled(t, k); mask != 0; mask &= mask - 1 {
				if r := bits.TrailingZeros64(mask); c.scores[i*asm.TileRows+r] > best[i] {
					best[i], nearest[i] = c.scores[i*asm.TileRows+r], uint32(t*asm.TileRows+r)
				}
			}
		}
	}
}
