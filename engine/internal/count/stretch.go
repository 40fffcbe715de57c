package count

import (
	"context"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// A stretch is a run of chunks in memory, inverted.
type stretch struct {
	arena    job.Arena
	stream   []uint32 // with a margin at each end; when documents are the contexts, the document of each token
	end      int      // the first chunk after it
	inverted index.Inverted
	heavy    map[int][]pair // rows that were counted ahead, by all threads
}

// load translates the chunks from first on, as many as fit in limit values, or one.
// How long a chunk's stream is shows only once it is thinned. So threads take
// turns to claim their places, and then all copy at once.
func (s *stretch) load(ctx context.Context, t *text, first, limit, threads int) error {
	margin, all, longest := len(t.ending), int(t.corpus.Documents)*len(t.ending), 0
	for _, c := range t.chunks[first:] {
		all, longest = all+c.Tokens.Len(), max(longest, c.Tokens.Len())
	}
	limit = min(limit, all)
	s.stream = job.Reuse[uint32](&s.arena, max(limit, longest*margin)+2*margin)
	var (
		mu   sync.Mutex
		next = first
		last = make(chan int, 1) // gives the size of the stream before the next chunk, or -1 if it is full
	)
	last <- 0
	size := 0
	err := job.Run(ctx, min(threads, 1+limit/(8*longest+1)), func(ctx context.Context, _ int) error {
		for buffer := []uint32(nil); ctx.Err() == nil; {
			mu.Lock()
			number, before, after := next, last, make(chan int, 1)
			next, last = next+1, after
			mu.Unlock()
			if number >= len(t.chunks) {
				return nil
			}
			buffer = t.read(buffer, number)
			select {
			case start := <-before:
				end := start + len(buffer)
				if start < 0 || end > limit && number > first {
					after <- -1
					return nil
				}
				size, s.end = end, number+1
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
	s.stream = s.stream[:size+2*margin]
	t.margin(s.stream[:margin], first, -1)
	slices.Reverse(s.stream[:margin])
	t.margin(s.stream[margin+size:], s.end-1, +1)
	return nil
}
