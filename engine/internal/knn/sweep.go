package knn

// The weaker a node's neighbours, the more they are a matter of chance, and the less they lead to each other.
// A sweep finds them by the tiles' centres instead. A row has a cosine of about a half with its centre, so a tile that holds a better
// candidate than a node has should have a centre at about half of that cosine. The sample says how much slack this needs.

import (
	"cmp"
	"context"
	"iter"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// findCentres returns the centres of the tiles, in tiles of their own.
func (g *graph) findCentres(ctx context.Context) ([][]uint32, error) {
	centres := g.coarse.fresh(tilesFor(len(g.slots)))
	err := parallel.Spans(ctx, g.threads, len(g.slots), asm.TileRows, func(_, lo, hi int) {
		centre := centres.at(uint32(lo / asm.TileRows))
		copy(centre, g.coarse.at(g.slots[lo])) // in case the rows cancel out
		g.coarse.average(centre, g.slots[lo:hi])
	})
	return centres.inTiles(), err
}

// expected returns the score that a centre should have, for its tile to hold a better candidate than a node has.
func (g *graph) expected(node uint32) float32 { return g.list(node)[g.Top-1].score() / 2 }

// planSweep returns the least slack with which a sweep would find so many more of the sample's
// neighbours, and the mean number of tiles that a node would then look at.
func (g *graph) planSweep(sample []sampled, more int) (slack float32, visits int) {
	var needs []float32
	var c comparer
	for _, s := range sample {
		node := uint32(g.firstQuery + s.query)
		c.load(g.coarse, []uint32{node})
		for _, row := range s.missed {
			c.compare(g.centres[g.homes[row]/asm.TileRows])
			needs = append(needs, g.expected(node)-c.scores[g.homes[row]%asm.TileRows])
		}
	}
	slices.Sort(needs)
	slack = needs[min(more, len(needs))-1]

	var nodes []uint32
	for _, s := range sample {
		if len(s.hits) > 0 {
			nodes = append(nodes, uint32(g.firstQuery+s.query))
		}
	}
	for _, visitors := range g.sweptTiles(nodes, slack) {
		visits += len(visitors)
	}
	return slack, visits / len(nodes)
}

const sweepSpan = 1 << 13 // a sweep has so many visits that fewer nodes share a tile well enough

// sweep has each query visit every tile whose centre is within slack of what it expects.
func (g *graph) sweep(ctx context.Context, slack float32) error {
	queries := slices.DeleteFunc(slices.Clone(g.order), func(node uint32) bool { return int(node) < g.firstQuery })
	meter := g.opts.Stage("finding neighbours", "rows", int64(len(queries)))
	err := parallel.Spans(ctx, g.threads, len(queries), g.span(sweepSpan), func(_, lo, hi int) {
		nodes := queries[lo:hi]
		reached := make([]float32, len(nodes))
		for i, node := range nodes {
			reached[i] = min(g.swept[node], g.expected(node)-slack)
		}
		var c comparer
		for tile, visitors := range g.sweptTiles(nodes, slack) {
			if ctx.Err() != nil {
				return
			}
			g.visitTile(&c, tile, visitors)
		}
		for i, node := range nodes {
			g.swept[node] = reached[i]
		}
		meter.Add(int64(len(nodes)))
	})
	return cmp.Or(err, ctx.Err())
}

// sweptTiles yields each tile in turn, with those of the nodes that a sweep takes there for the first time.
func (g *graph) sweptTiles(nodes []uint32, slack float32) iter.Seq2[int, []uint32] {
	return func(yield func(int, []uint32) bool) {
		groups := slices.Collect(slices.Chunk(nodes, comparerRows))
		comparers := make([]comparer, len(groups))
		scores := new(scores) // which they share, so that it stays in the cache
		for k, group := range groups {
			comparers[k].scores = scores
			comparers[k].load(g.coarse, group)
			for i, node := range group {
				asm.SetCoarseFloor(comparers[k].queries.at(uint32(i)), g.expected(node)-slack)
			}
		}
		var visitors [asm.TileRows][]uint32
		for t, centres := range g.centres {
			present := filled(t, tilesFor(len(g.slots)))
			for k, group := range groups {
				comparers[k].compare(centres)
				for i, node := range group {
					for mask := comparers[k].masks[i] & present; mask != 0; mask &= mask - 1 {
						if r := bits.TrailingZeros64(mask); scores[i*asm.TileRows+r] < g.swept[node] {
							visitors[r] = append(visitors[r], node)
						}
					}
				}
			}
			for r := range bits.OnesCount64(present) {
				if !yield(t*asm.TileRows+r, visitors[r]) {
					return
				}
				visitors[r] = visitors[r][:0]
			}
		}
	}
}
