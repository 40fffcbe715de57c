package count

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

var errFull = errors.New("the stretch is full")

// load translates the chunks from first on, as many as fit in limit values, or one.
// How long a chunk's stream is shows only once it is subsampled. So chunks claim their places
// in turn, and each is copied to its place when its buffer is next needed, which no thread waits for.
func (s *stretch) load(ctx context.Context, from *source, first, limit int, opts job.Options) error {
	margin := len(from.ending)
	all, longest := int(from.corpus.Documents)*margin, 0
	for _, c := range from.chunks[first:] {
		all += c.Len
		longest = max(longest, c.Len)
	}
	limit = min(limit, all)
	s.stream = offheap.Reuse[uint32](&s.arena, max(limit, longest*margin)+2*margin)
	expected := min(limit, int(from.plan.keptShare()*float64(all)))
	offheap.Touch(s.stream[:expected], opts.Workers()) // or each new page would hold up the chunks that wait their turn
	workers := opts.WorkersWith
	if len(from.chunks) > 0 && from.chunks[first].Spilled() {
		workers = opts.DiskWorkers
	}
	type slot struct {
		reader
		place []uint32 // where its stream belongs, until it is copied there
	}
	used := map[*slot]bool{}
	size := 0
	translate := func(_, i int, sl *slot) error {
		copy(sl.place, sl.stream)
		sl.place = nil
		sl.source = from
		_, err := sl.read(first + i)
		return err
	}
	claim := func(i int, sl *slot) error {
		if size+len(sl.stream) > limit && i > 0 {
			return errFull
		}
		used[sl] = true
		sl.place = s.stream[margin+size:][:len(sl.stream)]
		size += len(sl.stream)
		s.end = first + i + 1
		return nil
	}
	const slotBytes = 3 * 4 // for each token: its id, and a stream that has room to grow
	err := parallel.Ordered(ctx, workers(2*slotBytes*longest), len(from.chunks)-first, translate, claim)
	if err != nil && err != errFull {
		return err
	}
	for sl := range used {
		copy(sl.place, sl.stream)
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
