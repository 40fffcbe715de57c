package expect

// From counts to probabilities. A pattern with N fillers of T kinds gives
//
//	P(w) = max(count(w) - D, 0)/N + D·T/N · P'(w)
//
// where P' is the next shorter pattern's, and at last the unigram u. So a side
// is a·u(w) + l(w), with l zero unless w was seen beside the nearest token. The
// two sides are multiplied and divided by u:
//
//	a·b·u + b·l + a·r + l·r/u
//
// The first three terms have known sums, so normalising needs only the tokens
// of the side that has seen fewer. The pattern of both nearest tokens is then
// interpolated on top. A ranking scores those tokens, and reads the other
// side's tallies only while a bound on their rest could still win.
//
// Products are rounded explicitly, so that no CPU fuses them and a score has
// the same bits whichever way it is reached.

import (
	"sort"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// The discount of absolute discounting, near the usual 0.75, is a fraction,
// so that a count is discounted in integers, without a branch.
const (
	discounted    = 4
	discountParts = 5
	discount      = float64(discounted) / discountParts
)

// An order is one pattern's part in a probability.
type order struct {
	cursor
	weight float64 // of one part of a discounted count
}

func (o *order) share(count uint32) float64 {
	return float64(o.weight * float64(max(0, discountParts*int64(count)-discounted)))
}

// A chain is interpolated patterns, the shortest first. A copy has cursors of its own.
type chain struct {
	orders [maxOrder]order
	length int
	rest   float64 // the weight of what it is interpolated with
}

// add puts a longer pattern on top, if it was ever filled.
func (c *chain) add(t *tally) {
	if t.total == 0 {
		return
	}
	backoff := discount * float64(len(t.entries)) / float64(t.total)
	for i := range c.length {
		c.orders[i].weight *= backoff
	}
	c.orders[c.length] = order{cursor{tally: t}, 1 / (discountParts * float64(t.total))}
	c.length++
	c.rest *= backoff
}

// seen returns the fillers of the shortest pattern, which include all the others'.
func (c *chain) seen() []entry {
	if c.length == 0 {
		return nil
	}
	return c.orders[0].entries
}

// at returns the patterns' part in the probability of rising ids.
func (c *chain) at(id uint32) (sum float64) {
	for i := range c.length {
		count := c.orders[i].seek(id)
		if count == 0 {
			break
		}
		sum += c.orders[i].share(count)
	}
	return sum
}

// A mix is the whole model for one gap. The product treats both sides alike,
// so they are named for how many tokens they have seen.
type mix struct {
	unigram            *background
	short, long, joint chain
	// Each chain's part in the probabilities of the tokens that the short side has seen.
	shortParts, longParts, jointParts []float64

	scale  float64 // of the product of the sides
	weight float64 // of the unigram

	top topWords // room for a ranking
}

// chains sorts the patterns, which are in the order of appendPatterns.
func chains(patterns []pattern, tallies map[pattern]*tally) (left, right, joint chain) {
	left.rest, right.rest, joint.rest = 1, 1, 1
	for _, p := range patterns {
		switch before, after := p.reach(); {
		case after == 0:
			left.add(tallies[p])
		case before == 0:
			right.add(tallies[p])
		default:
			joint.add(tallies[p])
		}
	}
	return left, right, joint
}

func (x *mix) reset(unigram *background, left, right, joint chain) {
	x.unigram = unigram
	x.short, x.long, x.joint = left, right, joint
	if len(left.seen()) > len(right.seen()) {
		x.short, x.long = right, left
	}
	seen := x.short.orders[0].cursor
	x.shortParts = x.short.parts(x.shortParts, seen)
	x.longParts = x.long.parts(x.longParts, seen)
	x.jointParts = x.joint.parts(x.jointParts, seen)
	sum := left.rest + right.rest - float64(left.rest*right.rest)
	for i, e := range x.short.seen() {
		sum += x.shortParts[i] * x.longParts[i] / float64(unigram.values[e.id])
	}
	x.scale = joint.rest / sum
	x.weight = x.scale * left.rest * right.rest
}

// parts returns what at would for each token of a tally, reusing dst. For each pattern, it walks the shorter list.
func (c *chain) parts(dst []float64, of cursor) []float64 {
	if of.tally == nil {
		return dst[:0]
	}
	dst = offheap.Resize(dst, len(of.entries))
	clear(dst)
	for _, o := range c.orders[:c.length] {
		switch {
		case o.tally == of.tally:
			for i, e := range of.entries {
				dst[i] += o.share(e.count)
			}
		case len(o.entries) < len(of.entries):
			of := of
			for _, e := range o.entries {
				if of.seek(e.id) > 0 {
					dst[of.at] += o.share(e.count)
				}
			}
		case o.rows != nil:
			for i, e := range of.entries {
				dst[i] += o.share(o.lookUp(e.id))
			}
		default:
			for i, e := range of.entries {
				dst[i] += o.share(o.seek(e.id))
			}
		}
	}
	return dst
}

func (x *mix) score(id uint32, short, long, joint float64) float32 {
	u := float64(x.unigram.values[id])
	product := float64(x.long.rest*short) + float64(x.short.rest*long) + short*long/u
	return float32(float64(x.weight*u) + float64(x.scale*product) + joint)
}

func (x *mix) vector() Vector {
	long := x.long
	a, b := x.short.seen(), long.seen()
	v := Vector{IDs: make([]uint32, 0, len(a)+len(b)), Scores: make([]float32, 0, len(a)+len(b)), weight: x.weight, background: x.unigram}
	addLongBelow := func(end uint32) {
		for ; len(b) > 0 && b[0].id < end; b = b[1:] {
			v.add(b[0].id, x.score(b[0].id, 0, long.at(b[0].id), 0))
		}
	}
	for i, e := range a {
		addLongBelow(e.id)
		v.add(e.id, x.score(e.id, x.shortParts[i], x.longParts[i], x.jointParts[i]))
		if len(b) > 0 && b[0].id == e.id {
			b = b[1:]
		}
	}
	addLongBelow(unknown)
	return v
}

// at returns the score of one token.
func (x *mix) at(id uint32) float32 {
	short, long, joint := x.short, x.long, x.joint
	return x.score(id, short.at(id), long.at(id), joint.at(id))
}

// scan does what [Vector.scan] would on the gap's vector.
func (x *mix) scan(floor *float32, visit func(id uint32, score float32)) {
	x.scanSeen(floor, visit)
	short, long := x.short, x.long
	for id := uint32(index.Boundary + 1); int(id) < len(x.unigram.values); id++ {
		score := x.score(id, 0, 0, 0)
		if score < *floor {
			return
		}
		if long.at(id) == 0 && short.at(id) == 0 {
			visit(id, score)
		}
	}
}

// count returns how many listed tokens reach a floor. The commonest reach it by
// the unigram alone, so they need no visit.
func (x *mix) count(floor float32, listed listing) int {
	const first = index.Boundary + 1 // the id of the commonest token
	end := uint32(first + sort.Search(len(x.unigram.values)-first, func(i int) bool { return x.score(uint32(first+i), 0, 0, 0) < floor }))
	n := listed.below(end)
	x.scanSeen(&floor, func(id uint32, _ float32) {
		if id >= end && listed.has(id) {
			n++
		}
	})
	return n
}

// scanSeen scans the tokens that either side has seen.
func (x *mix) scanSeen(floor *float32, visit func(id uint32, score float32)) {
	for i, e := range x.short.seen() {
		if score := x.score(e.id, x.shortParts[i], x.longParts[i], x.jointParts[i]); score >= *floor {
			visit(e.id, score)
		}
	}
	for i := range x.long.length {
		x.scanOrder(i, floor, visit)
	}
}

// scanOrder scans the tokens whose longest pattern is the long side's ith, and that the short side has not seen.
func (x *mix) scanOrder(i int, floor *float32, visit func(id uint32, score float32)) {
	const slack = 1 + 1e-6 // for rounding
	short, long, bounds := x.short, x.long, x.long
	own := &long.orders[i]
	scale := slack * x.scale * short.rest
	for block, ceiling := range own.ceilings {
		entries := own.block(block)
		below := long.rest * float64(x.unigram.values[entries[0].id])
		for j := range i {
			below += bounds.orders[j].share(bounds.orders[j].ceiling(entries[0].id))
		}
		hopeless := func(count uint32) bool { return scale*(below+own.share(count)) < float64(*floor) }
		if hopeless(ceiling) {
			return
		}
		for _, e := range entries {
			if !hopeless(e.count) && (i+1 == long.length || long.orders[i+1].seek(e.id) == 0) && short.at(e.id) == 0 {
				if score := x.score(e.id, 0, long.at(e.id), 0); score >= *floor {
					visit(e.id, score)
				}
			}
		}
	}
}
