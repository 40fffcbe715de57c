package count

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/invert"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

// A stretch is consecutive chunks in memory, inverted.
type stretch struct {
	arena    offheap.Arena
	stream   []uint32 // with a margin at each end; when documents are the contexts, the document of each token
	end      int      // the first chunk after it
	first    int      // row, of those that are inverted
	inverted invert.Lists
	heavy    map[int][]pair // rows that were counted ahead, by all threads
}

// positions returns where the rows [lo, hi) occur, one row after another.
func (s *stretch) positions(lo, hi int) []uint32 {
	return s.inverted.Between(max(lo-s.first, 0), max(hi-s.first, 0))
}

// load translates the chunks from first on, as many as fit in limit values, or one.
// How long a chunk's stream is shows only once it is subsampled. So threads take
// turns to claim their places, and then all copy at once.
func (s *stretch) load(ctx context.Context, from *source, first, limit int, opts job.Options) error {
	margin := len(from.ending)
	all, longest := int(from.corpus.Documents)*margin, 0
	for _, c := range from.chunks[first:] {
		all += c.Len
		longest = max(longest, c.Len)
	}
	limit = min(limit, all)
	s.stream = offheap.Reuse[uint32](&s.arena, max(limit, longest*margin)+2*margin)
	var (
		size int
		mu   sync.Mutex
		next = first
		last = make(chan int, 1) // gives the size of the stream before the next chunk, or -1 if it is full
	)
	last <- 0
	workers := opts.WorkersWith
	if len(from.chunks) > 0 && from.chunks[first].Spilled() {
		workers = opts.DiskWorkers
	}
	err := parallel.Run(ctx, min(len(from.chunks)-first, workers(3*4*longest)), func(ctx context.Context, _ int) error {
		for r := (reader{source: from}); ctx.Err() == nil; {
			mu.Lock()
			number := next
			before := last
			after := make(chan int, 1)
			next++
			last = after
			mu.Unlock()
			if number >= len(from.chunks) {
				return nil
			}
			buffer, err := r.read(number)
			if err != nil {
				return err
			}
			select {
			case start := <-before:
				end := start + len(buffer)
				if start < 0 || end > limit && number > first {
					after <- -1
					return nil
				}
				size = end
				s.end = number + 1
				after <- end
				copy(s.stream[margin+start:], buffer)
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	s.stream = slices.Clip(s.stream[:size+2*margin])
	s.arena.Trim(4 * len(s.stream))
	err = from.margin(s.stream[:margin], first, -1)
	slices.Reverse(s.stream[:margin])
	return cmp.Or(err, from.margin(s.stream[margin+size:], s.end-1, +1))
}

// renameContexts replaces each row in the stream, which has been inverted, by another.
func (s *stretch) renameContexts(ctx context.Context, rows []uint32, opts job.Options) error {
	if rows == nil {
		return nil
	}
	values := vocab.Sequence(FirstRow + len(rows))
	for i, row := range rows {
		values[FirstRow+i] = FirstRow + row
	}
	return parallel.Spans(ctx, opts.Workers(), len(s.stream), 1<<18, func(_, lo, hi int) {
		stream := s.stream[lo:hi]
		for i, value := range stream {
			stream[i] = values[value]
		}
	})
}
