// Package invert is plumbing: it groups the positions of a token stream by their ids.
package invert

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// Lists hold the positions at which each id occurs in a stream.
type Lists struct {
	starts    []uint32
	positions []uint32
}

// Between returns the positions of the ids [lo, hi), one id after another.
func (v Lists) Between(lo, hi int) []uint32 { return v.positions[v.starts[lo]:v.starts[hi]] }

// Pieces returns into how many pieces a stream should be cut for counting: enough
// for all threads, but never so many that their counters outweigh the stream.
func Pieces(threads, tokens, ids int) int { return max(1, min(2*threads, tokens/(2*ids+4096))) }

// Stream groups the positions of stream, from start on, by their id, with a
// parallel counting sort. It keeps the ids [first, first+ids), and numbers them
// from 0. The result lives in arena.
func Stream(ctx context.Context, threads int, arena *offheap.Arena, stream []uint32, start int, first uint32, ids int) (Lists, error) {
	spans := Pieces(threads, len(stream), ids)
	var scratch offheap.Arena
	defer scratch.Free()
	all := offheap.Alloc[uint32](&scratch, spans*ids)
	// sweep gives f each span a stretch at a time, so that it can be cancelled.
	sweep := func(f func(cursors, tokens []uint32, position uint32)) error {
		return parallel.For(ctx, threads, spans, func(_, i int) error {
			end := start + (i+1)*(len(stream)-start)/spans
			for at := start + i*(len(stream)-start)/spans; at < end && ctx.Err() == nil; at += 1 << 20 {
				f(all[i*ids:][:ids], stream[at:min(at+1<<20, end)], uint32(at))
			}
			return ctx.Err()
		})
	}
	err := sweep(func(counts, tokens []uint32, _ uint32) {
		for _, id := range tokens {
			if at := uint(id - first); at < uint(len(counts)) {
				counts[at]++
			}
		}
	})
	if err != nil {
		return Lists{}, err
	}

	starts := offheap.Alloc[uint32](arena, ids+1)
	err = parallel.Spans(ctx, threads, ids, 8192, func(_, lo, hi int) {
		totals := starts[lo+1 : hi+1]
		for i := range spans {
			for id, count := range all[i*ids:][lo:hi] {
				all[i*ids+lo+id], totals[id] = totals[id], totals[id]+count
			}
		}
	})
	if err != nil {
		return Lists{}, err
	}
	for id := range ids {
		starts[id+1] += starts[id]
	}
	err = parallel.For(ctx, threads, spans, func(_, i int) error {
		for id, start := range starts[:ids] {
			all[i*ids+id] += start
		}
		return nil
	})
	if err != nil {
		return Lists{}, err
	}

	positions := offheap.Reuse[uint32](arena, int(starts[ids]))
	err = sweep(func(cursors, tokens []uint32, position uint32) { scatter(positions, cursors, tokens, first, position) })
	return Lists{starts, positions}, err
}

// scatter writes each token's position at its id's cursor. It finds a batch of
// places first, so that their cache misses overlap: 2.7 ns a token, not 3.8.
func scatter(positions, cursors, tokens []uint32, first, position uint32) {
	const batch = 256
	var places, values [batch]uint32
	for part := range slices.Chunk(tokens, batch) {
		n := claimPlaces(&places, &values, cursors, part, first, position)
		asm.Prefetch(positions, places[:n])
		for i, place := range places[:n] {
			positions[place] = values[i]
		}
		position += batch
	}
}

func claimPlaces(places, values *[256]uint32, cursors, tokens []uint32, first, position uint32) (n uint) {
	for i, id := range tokens {
		if at := uint(id - first); at < uint(len(cursors)) {
			places[n%256], values[n%256] = cursors[at], position+uint32(i)
			cursors[at]++
			n++
		}
	}
	return n
}
