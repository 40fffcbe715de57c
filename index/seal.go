package index

import (
	"context"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/invert"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// firstSource returns the number of the source that the batch starts in.
func (b *batch) firstSource() int { return b.blocks[0].marks[0].Source }

// seal writes a batch as a segment. It renumbers the words by rank, so the
// bytes do not depend on how threads met them.
func (b *batch) seal(ctx context.Context, w *store.Writer, opts job.Options) (store.ID, error) {
	threads := opts.Workers()
	order := vocab.Sequence(len(b.words))
	if err := vocab.Rank(ctx, order[Boundary+1:], b.words, b.counts, opts); err != nil {
		return store.ID{}, err
	}
	rank := vocab.Inverse(order)
	starts, endStarts := make([]int, len(b.blocks)+1), make([]int, len(b.blocks)+1)
	for i, block := range b.blocks {
		starts[i+1], endStarts[i+1] = starts[i]+len(block.tokens), endStarts[i]+block.boundaries
	}
	var arena offheap.Arena
	defer arena.Recycle(opts)
	tokens := offheap.Reuse[uint32](&arena, b.tokens)
	ends := offheap.Alloc[uint32](&arena, endStarts[len(b.blocks)])
	var words *vocab.Table
	err := parallel.For(ctx, threads, 1+len(b.blocks), func(_, task int) error {
		if task == 0 {
			words = vocab.New(vocab.Pick(b.words, order), vocab.Pick(b.counts, order))
			return nil
		}
		i := task - 1
		out, end := tokens[starts[i]:starts[i+1]], endStarts[i]
		for at, id := range b.blocks[i].tokens {
			out[at] = rank[id]
			if id == Boundary {
				ends[end] = uint32(starts[i] + at)
				end++
			}
		}
		return nil
	})
	if err != nil {
		return store.ID{}, err
	}
	b.arena.Recycle(opts)

	// One thread writes what is ready while the others invert.
	var inverted invert.Lists
	err = parallel.For(ctx, threads, 2, func(_, task int) (err error) {
		if task == 0 {
			words.Write(w, "words")
			store.Put(w, "ends", ends)
			b.writeMarks(w, starts)
			b.writeTitles(w, starts, ends)
			b.writeStyles(w)
			return store.PutLarge(ctx, w, "tokens", tokens)
		}
		inverted, err = invert.Stream(ctx, threads, &arena, tokens, 0, 0, len(order))
		return err
	})
	if err == nil {
		err = writePostings(ctx, threads, w, inverted, len(order))
	}
	if err != nil {
		return store.ID{}, err
	}
	return w.Finish()
}
