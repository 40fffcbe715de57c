package knn

// Fetching one row from memory takes about as long as comparing a whole tile of 64 that is in the cache. So the rows are
// put in an order in which a tile's are alike, queries visit whole tiles, and visits are sorted by tile. What remains is to choose them:
//
//	arrange.go  k-means orders the rows, and each visits the tiles around its own
//	explore.go  it visits those of its neighbours' neighbours, which suits tight clusters
//	sweep.go    it visits those whose centres are near enough, which finds weak neighbours too
//
// Exact answers for a sample of the queries steer all this: they say when to sweep, how widely, and when to stop.
// Only coarse rows are compared. The best candidates get their true cosines at the end.

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	sampleSize   = 1000
	wantedRecall = 0.965 // 0.95, and three standard errors of such a sample
	// The first sweep aims lower, since the round after it gives each row those that found it, at little cost.
	firstRecall = 0.92
	orders      = 2  // one would leave no links between its clusters
	mostRounds  = 8  // each adds to the memory of what has been seen
	roundCost   = 75 // a round of exploring takes about as long as so many visits for each node

	coarseError = 0.006 // about three standard errors of a coarse score
)

// approximate is [Search.Run]'s approximate search. It returns the sample's recall.
func (s *Search) approximate(ctx context.Context, opts job.Options, found func(query int, hits []Hit) error) (recall float64, err error) {
	meter := opts.Stage("clustering", "", 1+orders)
	sample, err := s.takeSample(ctx, opts.Workers())
	if err != nil {
		return 0, err
	}
	meter.Add(1)
	g := newGraph(s, opts)
	defer g.arena.Free()
	if err := g.coarsen(ctx); err != nil {
		return 0, err
	}
	for seed := range uint64(orders) {
		if err := g.reorder(ctx, seed); err != nil {
			return 0, err
		}
		meter.Add(1)
	}
	if recall, err = g.improve(ctx, sample); err != nil {
		return 0, err
	}
	return recall, g.report(ctx, found)
}

// improve looks for better candidates until a sample has enough of its neighbours, and returns its recall.
func (g *graph) improve(ctx context.Context, sample []sampled) (recall float64, err error) {
	if g.centres, err = g.findCentres(ctx); err != nil {
		return 0, err
	}
	aim, visitsBefore := firstRecall, math.MaxInt
	for round := 0; ; round++ {
		found, all := g.check(sample)
		short := func(recall float64) int { return int(math.Ceil(recall*float64(all))) - found }
		if all == 0 {
			return 1, nil
		} else if short(wantedRecall) <= 0 || round == mostRounds {
			return float64(found) / float64(all), nil
		}
		slack, visits := g.planSweep(sample, max(short(aim), 1+short(wantedRecall)/2))
		// Exploring alone goes on while it saves a sweep more than it costs.
		if visits < 2*roundCost || visitsBefore-visits < roundCost || aim == wantedRecall || round == mostRounds-2 {
			if err := g.sweep(ctx, slack); err != nil {
				return 0, err
			}
			aim = wantedRecall
		}
		visitsBefore = visits
		if err := g.explore(ctx); err != nil {
			return 0, err
		}
	}
}

// A sampled is a query, and its true neighbours whatever the floor.
type sampled struct {
	query  int
	hits   []Hit
	missed []uint32 // those that are better than what has been found
}

func (s Search) takeSample(ctx context.Context, threads int) ([]sampled, error) {
	s.MinCosine = -1 // few queries may have a neighbour above it, and a sample would miss them
	random := rand.New(rand.NewPCG(1, 0))
	sample := make([]sampled, sampleSize)
	for i := range sample {
		sample[i].query = random.IntN(s.queries().Len)
	}
	return sample, s.exact(ctx, threads, len(sample), func(i int) int { return sample[i].query }, func(i int, hits []Hit) error {
		sample[i].hits = slices.Clone(hits)
		return nil
	})
}

// check notes what each of the sample has missed. It returns how many of their neighbours
// have been found, and how many they have. A row that ties with a neighbour is as good.
func (g *graph) check(sample []sampled) (found, all int) {
	const tie = 1e-6
	var r ranker
	var got []Hit
	for i := range sample {
		s := &sample[i]
		got = r.appendHits(got[:0], g, s.query, -1)
		s.missed = s.missed[:0]
		for _, hit := range s.hits {
			isIt := func(h Hit) bool { return h.Row == hit.Row }
			if !slices.ContainsFunc(got, isIt) && (len(got) < len(s.hits) || hit.Cosine > got[len(got)-1].Cosine+tie) {
				s.missed = append(s.missed, hit.Row)
			}
		}
		found += len(s.hits) - len(s.missed)
		all += len(s.hits)
	}
	return found, all
}

// A ranker gives candidates their true cosines.
type ranker struct{ unit, buffer []float32 }

// appendHits appends a query's best candidates that reach a floor.
func (r *ranker) appendHits(dst []Hit, g *graph, query int, floor float32) []Hit {
	r.unit, r.buffer = offheap.Resize(r.unit, g.Rows.Dims), offheap.Resize(r.buffer, g.Rows.Dims)
	g.queries().unit(r.unit, query)
	list, start := g.list(uint32(g.firstQuery+query)), len(dst)
	for i, c := range list {
		if c == 0 || i >= g.Top && c.score() < list[g.Top-1].score()-coarseError {
			break
		}
		if cosine := g.Rows.cosine(r.unit, r.buffer, int(c.row())); cosine >= floor {
			dst = append(dst, Hit{c.row(), cosine})
		}
	}
	return dst[:start+len(topk.Of(dst[start:], g.Top, compareHits))]
}

// report calls found for every query.
func (g *graph) report(ctx context.Context, found func(query int, hits []Hit) error) error {
	type batch struct {
		ranker
		hits []Hit
		ends []int
	}
	n := g.queries().Len
	meter := g.opts.Stage("ranking neighbours", "rows", int64(n))
	return parallel.Ordered(ctx, g.threads, (n+batchQueries-1)/batchQueries,
		func(_, number int, b *batch) error {
			b.hits, b.ends = b.hits[:0], append(b.ends[:0], 0)
			for query := number * batchQueries; query < min(n, (number+1)*batchQueries); query++ {
				b.hits = b.appendHits(b.hits, g, query, g.MinCosine)
				b.ends = append(b.ends, len(b.hits))
			}
			return nil
		},
		func(number int, b *batch) error {
			meter.Add(int64(len(b.ends) - 1))
			for i, end := range b.ends[1:] {
				if err := found(number*batchQueries+i, b.hits[b.ends[i]:end]); err != nil {
					return err
				}
			}
			return nil
		})
}
