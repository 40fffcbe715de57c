package index

import (
	"context"
	"errors"
	"slices"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Corpus is the part of an index that is read from start to end: its words
// and its token stream. That is all that a word space needs, so a corpus can
// also be read straight from text, without the cost of postings.
// Goroutines may share it. Its parts may be read only inside [Corpus.Use].
type Corpus struct {
	Report
	Rules text.Rules
	Parts []Part
	// Disposable lets a build free the tokens once it has read them, which
	// lowers its peak memory. The corpus then serves only that build.
	Disposable bool

	index *Index // that the corpus is a view of, or nil
	refs  store.RefCount
	spent bool

	// A corpus that is read from text has one part. Its tokens are held as far as
	// they fit, and the rest lie in a temporary file.
	words   vocab.Union
	held    offheap.Arena
	heldLen int64
	scratch *store.Scratch
}

// A Part is a stretch of a corpus with its own word ids.
type Part struct {
	Chunks []Chunk
	// Vocabulary returns each id's word and count, which are read-only.
	Vocabulary func() (words []string, counts []uint64)

	shard *Shard // that it is, or nil
}

// A Chunk is a stretch of a part, small enough to be one task.
type Chunk struct {
	Len    int    // tokens, boundaries included
	Before uint64 // tokens before it in the corpus, boundaries not counted

	tokens  store.Array[uint32]
	direct  bool           // they are read once, so around the file cache
	scratch *store.Scratch // holds the tokens, unless it is nil
	extent  store.Extent

	reader, boundaries int // while it is being read from text
}

// Load returns the chunk's tokens, which are read-only. They live until buffer,
// which is the calling goroutine's own, is used again.
func (c *Chunk) Load(buffer *[]uint32) (tokens []uint32, err error) {
	if c.direct {
		return c.tokens.Load(buffer), nil
	}
	if c.scratch == nil {
		return c.tokens.All(), nil
	}
	*buffer, err = c.scratch.Load(*buffer, c.extent)
	return *buffer, err
}

// Spilled reports whether reading the chunk waits for the disk.
func (c *Chunk) Spilled() bool { return c.direct || c.scratch != nil }

// Evict drops the chunk from resident memory, if it lies in a file. It stays readable.
func (c *Chunk) Evict() { c.tokens.Evict() }

// chunkTokens is a multiple of the huge page size, so evicting one chunk leaves the next alone.
const chunkTokens = 1 << 19

// Corpus returns the index as a corpus, which is valid until the index is closed.
func (ix *Index) Corpus() (*Corpus, error) {
	c := &Corpus{Rules: ix.Rules(), index: ix}
	c.Tokens = ix.Len() - ix.Documents()
	c.Documents = ix.Documents()
	return c, ix.Use(func() error {
		for _, s := range ix.segments {
			c.Parts = append(c.Parts, s.part(s.Start-s.FirstDocument))
		}
		return nil
	})
}

func (s *Segment) part(before uint64) Part {
	p := Part{Vocabulary: func() ([]string, []uint64) {
		defer s.Words.Evict()
		return s.Words.Words(), append([]uint64(nil), s.Words.Counts()...)
	}}
	for at := 0; at < s.Tokens.Len(); at += chunkTokens {
		tokens := s.Tokens.Part(at, min(at+chunkTokens, s.Tokens.Len()))
		p.Chunks = append(p.Chunks, Chunk{Len: tokens.Len(), Before: before + uint64(at-s.endsBefore(uint32(at))), tokens: tokens})
	}
	s.Ends.Evict()
	return p
}

// Read reads the input as a corpus, which must be closed. What does not fit
// the memory budget goes to temporary files.
func Read(ctx context.Context, in Input, opts job.Options) (*Corpus, error) {
	g, err := newGatherer(ctx, in, opts.Workers()/threadsPerReader, opts)
	if err != nil {
		return nil, err
	}
	defer g.close()
	for _, r := range g.readers {
		r.Unhashed = true
	}
	c := &Corpus{Rules: g.reader.Format().Rules}
	budget := g.opts.Budget()
	for err == nil && !g.done() {
		err = fault.Guard(func() error {
			g.opts.Memory = max(budget/4, budget-c.words.Size())
			b, err := g.next(ctx)
			if err != nil {
				return err
			}
			return c.add(ctx, b, g.done(), opts)
		})
	}
	c.Report = g.Report
	if err == nil && c.Tokens == 0 {
		err = emptyError(in.Sources)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.putInOrder()
	return c, nil
}

// putInOrder sorts the chunks that were added, which several readers may have given, and says where each starts.
func (c *Corpus) putInOrder() {
	if len(c.Parts) == 0 {
		return
	}
	chunks := c.Parts[0].Chunks
	slices.SortStableFunc(chunks, func(a, b Chunk) int { return a.reader - b.reader })
	var before uint64
	for i := range chunks {
		chunks[i].Before = before
		before += uint64(chunks[i].Len - chunks[i].boundaries)
	}
}

// add adds a batch to the corpus's only part, and frees or takes its arena.
func (c *Corpus) add(ctx context.Context, b *batch, last bool, opts job.Options) error {
	defer b.arena.Recycle(opts)
	var ids []uint32
	if len(c.Parts) == 0 && last { // there is nothing to merge
		c.words.Words, c.words.Counts = b.words, b.counts
	} else {
		ids = c.words.AddAll(b.words, b.counts, opts)
	}
	if len(c.Parts) == 0 {
		c.Parts = []Part{{Vocabulary: func() ([]string, []uint64) { return c.words.Words, c.words.Counts }}}
	}
	c.heldLen += int64(b.tokens)
	if ids != nil && 4*c.heldLen > opts.Budget()/6 { // the rest is for the next batch, and then for counting
		return c.spill(ctx, b, ids, opts)
	}
	for _, block := range b.blocks {
		c.Parts[0].Chunks = append(c.Parts[0].Chunks, Chunk{Len: len(block.tokens), tokens: store.InMemory(block.tokens), reader: block.reader, boundaries: block.boundaries})
	}
	c.held.Take(&b.arena)
	if ids == nil {
		return nil
	}
	return parallel.For(ctx, opts.Workers(), len(b.blocks), func(_, i int) error {
		renumber(b.blocks[i].tokens, b.blocks[i].tokens, ids)
		return nil
	})
}

func renumber(dst, tokens, ids []uint32) {
	for i, id := range tokens {
		dst[i] = ids[id]
	}
}

// spill writes a batch to the temporary file, under the corpus's ids.
func (c *Corpus) spill(ctx context.Context, b *batch, ids []uint32, opts job.Options) (err error) {
	if c.scratch == nil {
		if c.scratch, err = store.NewScratch(opts.TempDir); err != nil {
			return err
		}
	}
	var chunks []Chunk
	var blocks [][]*encodedBlock // of each
	slices.SortStableFunc(b.blocks, func(a, b *encodedBlock) int { return a.reader - b.reader })
	for _, block := range b.blocks {
		last := len(chunks) - 1
		if last < 0 || chunks[last].reader != block.reader || chunks[last].Len+len(block.tokens) > chunkTokens {
			chunks = append(chunks, Chunk{scratch: c.scratch, reader: block.reader})
			blocks = append(blocks, nil)
			last++
		}
		chunks[last].boundaries += block.boundaries
		chunks[last].Len += len(block.tokens)
		blocks[last] = append(blocks[last], block)
	}
	buffers := make([][]uint32, opts.DiskWorkers(4*chunkTokens))
	err = parallel.For(ctx, len(buffers), len(chunks), func(worker, i int) (err error) {
		buffers[worker] = slices.Grow(buffers[worker][:0], store.Room(chunks[i].Len))[:chunks[i].Len]
		out := buffers[worker]
		for _, block := range blocks[i] {
			renumber(out, block.tokens, ids)
			out = out[len(block.tokens):]
		}
		chunks[i].extent, err = c.scratch.Append(buffers[worker])
		return err
	})
	c.Parts[0].Chunks = append(c.Parts[0].Chunks, chunks...)
	return err
}

// Use calls read with the corpus held open, and turns damage into errors.
func (c *Corpus) Use(read func() error) error {
	if c.index != nil {
		return c.index.Use(read)
	}
	if c.spent {
		return errors.New("the corpus was disposable, and has been used")
	}
	return c.refs.Do(read)
}

// Spend tells the corpus that its tokens have been read for the last time, inside Use.
func (c *Corpus) Spend(opts job.Options) {
	if c.Disposable && c.index == nil {
		c.held.Recycle(opts)
		c.spent = true
	}
}

// Close waits for calls in flight, and releases memory and temporary files.
// It does not close the index that the corpus came from.
func (c *Corpus) Close() error {
	return c.refs.Close(func() error {
		c.held.Free()
		if c.scratch != nil {
			return c.scratch.Close()
		}
		return nil
	})
}
