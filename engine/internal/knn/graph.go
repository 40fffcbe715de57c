package knn

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/invert"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A graph is the best candidates so far of each node. The nodes are the rows, and then the queries if they are others.
type graph struct {
	*Search
	opts       job.Options
	threads    int
	arena      offheap.Arena
	firstQuery int
	keep       int         // candidates of a node
	lists      []candidate // of each node, best first
	coarse     coarseRows  // of each node, with the score of its worst candidate as its floor

	// The present order.
	order   []uint32   // the nodes that are not zero
	slots   []uint32   // the rows among them
	tiles   []uint32   // those rows again, coarse
	centres [][]uint32 // of the tiles, in tiles
	homes   []uint32   // of each node: the tile that it is in, or would be
	visits  [][]uint32 // of each step since then: as many tiles for each node in the order, or noTile

	back  []candidate // of each row: the nearest rows that have it as a candidate
	links []links     // of each row
	swept []float32   // of each node: it has visited every tile whose centre has this score or more
}

const noTile = math.MaxUint32

// A candidate is a coarse score and a row, packed so that the greater is the better. 0 is none.
type candidate uint64

func newCandidate(score float32, row uint32) candidate {
	// Adding 2 makes every score positive, and then its bits have its order.
	return candidate(math.Float32bits(score+2))<<32 | candidate(^row)
}

func (c candidate) score() float32 { return math.Float32frombits(uint32(c>>32)) - 2 }
func (c candidate) row() uint32    { return ^uint32(c) }

// insert puts a candidate in its place in a list, unless it is there or too poor.
func insert(list []candidate, c candidate) {
	at := len(list)
	for at > 0 && list[at-1] < c {
		at--
	}
	if at < len(list) && (at == 0 || list[at-1] != c) {
		copy(list[at+1:], list[at:])
		list[at] = c
	}
}

func newGraph(s *Search, opts job.Options) *graph {
	g := &graph{Search: s, opts: opts, threads: opts.Workers(), keep: max(2*s.Top, forwardLinks)}
	if s.Queries != nil {
		g.firstQuery = s.Rows.Len
	}
	return g
}

func (g *graph) list(node uint32) []candidate { return g.lists[int(node)*g.keep:][:g.keep] }

func (g *graph) tile(i int) []uint32 {
	size := asm.TileRows * asm.QuantisedWords(g.Rows.Dims)
	return g.tiles[i*size:][:size]
}

// coarsen makes room for the graph, and gives each node its coarse row.
func (g *graph) coarsen(ctx context.Context) error {
	nodes, dims := g.firstQuery+g.queries().Len, g.Rows.Dims
	g.coarse = coarseRows{offheap.Alloc[uint32](&g.arena, nodes*asm.CoarseWords(dims)), dims}
	g.lists = offheap.Alloc[candidate](&g.arena, nodes*g.keep)
	g.tiles = offheap.Alloc[uint32](&g.arena, tilesFor(g.Rows.Len)*asm.TileRows*asm.QuantisedWords(dims))
	g.homes = offheap.Alloc[uint32](&g.arena, nodes)
	g.back = offheap.Alloc[candidate](&g.arena, g.Rows.Len*backLinks)
	g.links = offheap.Cast[links](offheap.Alloc[uint32](&g.arena, g.Rows.Len*len(links{})))
	g.swept = slices.Repeat([]float32{2}, nodes)
	present := make([]bool, nodes)
	err := parallel.Spans(ctx, g.threads, nodes, nodeSpan, func(_, lo, hi int) {
		unit := make([]float32, dims)
		for node := lo; node < hi; node++ {
			if node < g.Rows.Len {
				present[node] = g.Rows.unit(unit, node)
			} else {
				present[node] = g.Queries.unit(unit, node-g.firstQuery)
			}
			asm.SetCoarse(g.coarse.at(uint32(node)), unit)
		}
	})
	for node, ok := range present {
		if ok {
			g.order = append(g.order, uint32(node))
		}
	}
	return err
}

const (
	nodeSpan  = 4096    // nodes that a thread takes at a time
	visitSpan = 1 << 15 // the same for visits: their coarse rows fit a last-level cache, at 300 dimensions
	reach     = 2       // tiles on each side of its own that a node looks at first
)

// reorder puts the nodes in a new order, and has each look at the tiles around its own.
func (g *graph) reorder(ctx context.Context, seed uint64) error {
	if err := g.coarse.arrange(ctx, g.threads, g.order, seed); err != nil {
		return err
	}
	g.slots = g.slots[:0]
	for _, node := range g.order {
		g.homes[node] = uint32(len(g.slots) / asm.TileRows)
		if int(node) < g.Rows.Len {
			g.slots = append(g.slots, node)
		}
	}
	tiles := tilesFor(len(g.slots))
	err := parallel.Spans(ctx, g.threads, len(g.slots), asm.TileRows, func(_, lo, hi int) {
		g.coarse.fillTile(g.tile(lo/asm.TileRows), g.slots[lo:hi])
	})
	if err != nil {
		return err
	}
	g.visits = g.visits[:0]
	return g.visit(ctx, 2*reach+1, func(_, at int, plan []uint32) {
		for i := range plan {
			plan[i] = noTile
			if tile := int(g.homes[g.order[at]]) + i - reach; 0 <= tile && tile < tiles {
				plan[i] = uint32(tile)
			}
		}
	})
}

// visit has each node look at so many tiles, which choose writes for its place in the order.
// One thread has a node for the whole step, and takes its tiles in order, so its list does not depend on the others.
func (g *graph) visit(ctx context.Context, each int, choose func(worker, at int, plan []uint32)) error {
	plans, tiles := offheap.Alloc[uint32](&g.arena, len(g.order)*each), tilesFor(len(g.slots))
	span := g.span(visitSpan)
	err := parallel.For(ctx, g.threads, (len(g.order)+span-1)/span, func(worker, number int) error {
		first := number * span
		nodes := g.order[first:min(len(g.order), first+span)]
		plan := plans[first*each:][:len(nodes)*each]
		for i := range nodes {
			choose(worker, first+i, plan[i*each:][:each])
		}
		var arena offheap.Arena
		defer arena.Free()
		byTile, err := invert.Stream(ctx, 1, &arena, plan, 0, 0, tiles)
		var c comparer
		for tile := 0; tile < tiles && err == nil; tile++ {
			visitors := byTile.Between(tile, tile+1)
			for i, at := range visitors {
				visitors[i] = nodes[at/uint32(each)]
			}
			g.visitTile(&c, tile, visitors)
			err = ctx.Err()
		}
		return err
	})
	g.visits = append(g.visits, plans)
	return err
}

// span returns how many nodes a thread takes at once. The more they are, the more visits share the fetching of a tile.
func (g *graph) span(most int) int { return min(max(len(g.order)/(4*g.threads), 256), most) }

// visitTile offers a tile's rows to some nodes.
func (g *graph) visitTile(c *comparer, tile int, visitors []uint32) {
	rows, present := g.slots[tile*asm.TileRows:], filled(tile, len(g.slots))
	for len(visitors) > 0 {
		nodes := visitors[:min(len(visitors), comparerRows)]
		visitors = visitors[len(nodes):]
		c.load(g.coarse, nodes)
		c.prefetch(g.coarse, visitors[:min(len(visitors), comparerRows)])
		c.compare(g.tile(tile))
		for i, node := range nodes {
			for mask := c.masks[i] & present; mask != 0; mask &= mask - 1 {
				r := bits.TrailingZeros64(mask)
				g.offer(node, newCandidate(c.scores[i*asm.TileRows+r], rows[r]))
			}
		}
	}
}

// offer gives a node a candidate, if it is among its best and is not to be skipped.
func (g *graph) offer(node uint32, c candidate) {
	list := g.list(node)
	if c <= list[len(list)-1] || node == c.row() {
		return
	}
	if query := int(node) - g.firstQuery; g.Skip != nil && query >= 0 && g.Skip(query, int(c.row())) {
		return
	}
	insert(list, c)
	asm.SetCoarseFloor(g.coarse.at(node), list[len(list)-1].score())
}
