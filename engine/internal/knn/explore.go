package knn

// A neighbour's neighbour is often a neighbour, as in NN-descent (Dong, Charikar and Li, 2011).
// Here they vote for the tiles that they are in.

import (
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	forwardLinks = 20 // a node's best candidates, and the fewest that it keeps
	backLinks    = 12 // rows that have it as one; with these, its links fill two cache lines
	roundVisits  = 32 // voting takes about as long as so many visits
)

// links are the homes of a row's neighbours of both kinds. The rest are the tile after the last.
type links [forwardLinks + backLinks]uint32

// explore has each node look at the unseen tiles that hold most of its neighbours' neighbours.
func (g *graph) explore(ctx context.Context) error {
	if err := g.link(ctx); err != nil {
		return err
	}
	polls := make([]poll, g.threads)
	return g.visit(ctx, roundVisits, func(worker, at int, plan []uint32) { polls[worker].choose(g, at, plan) })
}

func (g *graph) backOf(row uint32) []candidate { return g.back[int(row)*backLinks:][:backLinks] }

// link finds who has each row as a candidate, offers them to it in turn, and notes the tiles of both kinds of neighbour.
func (g *graph) link(ctx context.Context) error {
	// Each thread reads every list, and keeps what concerns its own rows.
	span := (g.Rows.Len + g.threads - 1) / g.threads
	err := parallel.Spans(ctx, g.threads, g.Rows.Len, span, func(_, lo, hi int) {
		clear(g.back[lo*backLinks : hi*backLinks])
		for from := range uint32(g.Rows.Len) {
			for _, c := range g.list(from)[:forwardLinks] {
				if to := c.row(); uint(int(to)-lo) < uint(hi-lo) {
					insert(g.backOf(to), c>>32<<32|candidate(^from))
				}
			}
		}
	})
	if err != nil {
		return err
	}
	return parallel.Spans(ctx, g.threads, g.Rows.Len, nodeSpan, func(_, lo, hi int) {
		var near []uint32
		for row := uint32(lo); row < uint32(hi); row++ {
			for _, c := range g.backOf(row) {
				g.offer(row, c)
			}
			near = g.appendNear(near[:0], row)
			links := &g.links[row]
			for i := range links {
				links[i] = uint32(tilesFor(len(g.slots)))
				if i < len(near) {
					links[i] = g.homes[near[i]]
				}
			}
		}
	})
}

// appendNear appends a node's best candidates, and then the other rows that have it as one.
func (g *graph) appendNear(dst []uint32, node uint32) []uint32 {
	list := g.list(node)[:forwardLinks]
	for _, c := range list {
		if c != 0 {
			dst = append(dst, c.row())
		}
	}
	if int(node) < g.Rows.Len {
		for _, c := range g.backOf(node) {
			if c != 0 && c < list[len(list)-1] {
				dst = append(dst, c.row())
			}
		}
	}
	return dst
}

// A poll chooses the tiles for one node after another.
type poll struct {
	votes []int32 // of each tile; all 0 between nodes
	voted []uint32
	near  []uint32
}

const mostVotes = 63 // beyond this, tiles are equally sure

// choose fills the plan of the node at a place in the order.
func (p *poll) choose(g *graph, at int, plan []uint32) {
	none := tilesFor(len(g.slots))
	if p.votes == nil {
		p.votes = make([]int32, none+1)
		p.voted = make([]uint32, len(links{})*(len(links{})+1)+1)
	}
	p.near = g.appendNear(p.near[:0], g.order[at])
	asm.Prefetch(g.links, p.near)
	votes, voted := p.votes, p.voted
	n := 0
	for i, row := range p.near {
		weight := int32(max(1, 3-3*i/forwardLinks)) // the nearest know best
		n = vote(votes, voted, n, g.homes[row:row+1], 2*weight)
		n = vote(votes, voted, n, g.links[row][:], weight)
	}
	votes[none] = 0
	for _, earlier := range g.visits {
		each := len(earlier) / len(g.order)
		for _, tile := range earlier[at*each:][:each] {
			votes[min(tile, uint32(none))] = 0
		}
	}

	// The least number of votes that gets a place, and how many places are left for it.
	var tally [mostVotes + 1]int
	for _, tile := range voted[:n] {
		tally[min(votes[tile], mostVotes)]++
	}
	least, left := int32(mostVotes), len(plan)
	for least > 1 && tally[least] < left {
		left -= tally[least]
		least--
	}
	chosen := plan[:0]
	for _, tile := range voted[:n] {
		if count := min(votes[tile], mostVotes); count > least {
			chosen = append(chosen, tile)
		} else if count == least && left > 0 {
			chosen = append(chosen, tile)
			left--
		}
		votes[tile] = 0
	}
	for len(chosen) < len(plan) {
		chosen = append(chosen, noTile)
	}
}

// vote adds weight to each of some tiles, appends those that had none to voted[:n], and returns the new length.
// Inlined, its variables would not all have registers.
//
//go:noinline
func vote(votes []int32, voted []uint32, n int, tiles []uint32, weight int32) int {
	for _, tile := range tiles {
		had := votes[tile]
		votes[tile] = had + weight
		voted[n] = tile
		n += int(uint32(had-1) >> 31) // a branch here would be mispredicted half of the time
	}
	return n
}
