package index

// A rewrite makes a new corpus from an old one, a passage at a time. Chunks and
// parts may end anywhere, so they cannot be its unit: one thread translates
// them into a buffer under ids that hold for the whole corpus, and cuts that
// into passages by their content alone. All threads rewrite passages, and the
// results are gathered in order into batches, which spill as a reading's do.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// MaxPassage is the most tokens in a passage. A passage is a document, but a
// longer one is cut after the last punctuation that fits, or failing that at the limit.
const MaxPassage = 1 << 16

// A Rewriter says how the passages of a [Stream] change.
type Rewriter struct {
	Stage string     // names the work in progress reports
	Rules text.Rules // of the new corpus
	// Passage appends to dst what becomes of a passage, which has no Boundary and
	// is not empty. It may append Boundary to start a new document. Calls run in
	// parallel, but no two with one worker overlap.
	// place counts the tokens before it, boundaries apart.
	Passage func(worker int, dst, passage []uint32, place uint64) ([]uint32, error)
	// IDs is above every id that Passage appends. An id that is not used costs little.
	IDs int
	// Spell returns the token, not empty, for an id that Passage appended.
	// Ids with one spelling become one token.
	Spell func(id uint32) string
}

// Rewrite returns a new corpus, which must be closed and does not need the old
// one. What does not fit half the memory budget goes to temporary files.
func (s *Stream) Rewrite(ctx context.Context, r Rewriter, opts job.Options) (*Corpus, error) {
	out := &rewritten{Rewriter: r, corpus: &Corpus{Rules: r.Rules}, opts: opts}
	err := s.corpus.Use(func() error {
		defer out.free()
		meter := opts.Stage(r.Stage, "words", int64(s.corpus.Tokens+s.corpus.Documents))
		const roundTokens = 1 << 22 // 128 tasks, enough for every thread
		err := s.rounds(int(min(opts.Budget()/64, roundTokens)), func(tasks [][]passage) error {
			return parallel.Ordered(ctx, opts.Workers(), len(tasks),
				func(worker, task int, tokens *[]uint32) (err error) {
					*tokens, err = r.apply(worker, (*tokens)[:0], tasks[task], meter)
					return err
				},
				func(_ int, tokens *[]uint32) error { return out.add(ctx, *tokens) })
		})
		if err != nil {
			return err
		}
		return out.finish(ctx)
	})
	if err != nil {
		out.corpus.Close()
		return nil, err
	}
	return out.corpus, nil
}

type passage struct {
	tokens, ending []uint32 // the ending is a Boundary, or empty
	place          uint64
}

// apply appends what becomes of passages.
func (r *Rewriter) apply(worker int, dst []uint32, passages []passage, meter *job.Meter) (_ []uint32, err error) {
	size := 0
	for _, p := range passages {
		size += len(p.tokens) + len(p.ending)
		if len(p.tokens) > 0 {
			if dst, err = r.Passage(worker, dst, p.tokens, p.place); err != nil {
				return nil, err
			}
		}
		dst = append(dst, p.ending...)
	}
	meter.Add(int64(size))
	return dst, nil
}

// rounds calls each with the passages of about size tokens at a time, in tasks.
func (s *Stream) rounds(size int, each func(tasks [][]passage) error) error {
	var buffer []uint32
	var place uint64
	// flush passes on the passages that start before the last keep tokens.
	flush := func(keep int) error {
		var tasks [][]passage
		at, taskEnd := 0, 0
		for at < len(buffer)-keep {
			if at >= taskEnd {
				tasks = append(tasks, nil)
				taskEnd = at + MaxPassage/2
			}
			n := s.passageLength(buffer[at:])
			end := at + n
			if buffer[end-1] == Boundary {
				end--
			}
			tasks[len(tasks)-1] = append(tasks[len(tasks)-1], passage{buffer[at:end], buffer[end : at+n], place})
			place += uint64(end - at)
			at += n
		}
		err := each(tasks)
		buffer = slices.Delete(buffer, 0, at)
		return err
	}
	err := s.Scan(func(tokens []uint32) error {
		buffer = append(buffer, tokens...)
		if len(buffer) <= size+MaxPassage {
			return nil
		}
		return flush(MaxPassage)
	})
	if err != nil {
		return err
	}
	return flush(0)
}

// passageLength returns the length, with its Boundary, of the passage that opens tokens.
func (s *Stream) passageLength(tokens []uint32) int {
	if end := slices.Index(tokens[:min(len(tokens), MaxPassage+1)], Boundary); end >= 0 {
		return end + 1
	} else if len(tokens) <= MaxPassage {
		return len(tokens)
	}
	for n := MaxPassage; n > 0; n-- {
		if !s.corpus.Rules.IsWord(s.Words[tokens[n-1]]) {
			return n
		}
	}
	return MaxPassage
}

// bytesPerWord is about what a batch's word costs: its string, count and slot, there and in what is made of it.
const bytesPerWord = 100

// rewritten gathers a rewrite's results into a corpus.
type rewritten struct {
	Rewriter
	corpus *Corpus
	opts   job.Options

	batch *batch
	words vocab.Union   // the batch's
	local []uint32      // the batch's id for each of the rewriter's; 0 until it is met
	arena offheap.Arena // holds local
	room  []uint32      // where the batch's next tokens go
}

func (w *rewritten) add(ctx context.Context, tokens []uint32) error {
	if w.batch == nil {
		w.batch = new(batch)
		w.words = vocab.Union{}
		w.words.Add("", 0) // Boundary
		w.local = offheap.Alloc[uint32](&w.arena, w.IDs)
		w.room = nil
	}
	if len(w.room) < len(tokens) {
		w.room = offheap.Alloc[uint32](&w.batch.arena, max(len(tokens), min(w.batch.tokens, 4<<20)))
	}
	block := &encodedBlock{tokens: w.room[:len(tokens):len(tokens)]}
	w.room = w.room[len(tokens):]
	for i, id := range tokens {
		if id == Boundary {
			block.boundaries++
		} else if w.local[id] == 0 {
			w.local[id] = w.words.Add(w.Spell(id), 0)
		}
		block.tokens[i] = w.local[id]
		w.words.Counts[w.local[id]]++
	}
	w.batch.blocks = append(w.batch.blocks, block)
	w.batch.tokens += len(tokens)

	if size := int64(w.batch.tokens)*bytesPerToken + int64(len(w.words.Words))*bytesPerWord; size < w.opts.Budget()/2 && w.batch.tokens < 1<<28 {
		return nil
	}
	return w.flush(ctx, false)
}

// flush gives the batch, if there is one, to the corpus.
func (w *rewritten) flush(ctx context.Context, last bool) error {
	b, c := w.batch, w.corpus
	if b == nil {
		return nil
	}
	defer w.free()
	b.words, b.counts = w.words.Words, w.words.Counts
	c.Documents += b.counts[Boundary]
	c.Tokens += uint64(b.tokens) - b.counts[Boundary]
	return c.add(ctx, b, last, w.opts)
}

// finish gives the corpus its last batch, and its chunks their places.
func (w *rewritten) finish(ctx context.Context) error {
	defer w.corpus.putInOrder()
	return w.flush(ctx, true)
}

func (w *rewritten) free() {
	if w.batch != nil {
		w.batch.arena.Free()
		w.batch = nil
	}
	w.arena.Free()
}
