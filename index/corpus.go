package index

import (
	"context"
	"errors"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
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

	index   *Index // that the corpus is a view of, or nil
	gate    store.Gate
	cleanup []func() error
	held    *job.Arena // the tokens, if they are in memory
	spent   bool
}

// A Part is a stretch of a corpus with its own word ids.
type Part struct {
	Chunks []Chunk
	// Vocabulary returns each id's word and count, which are read-only.
	Vocabulary func() (words []string, counts []uint64)
}

// A Chunk is a stretch of a part, small enough to be one task.
type Chunk struct {
	Tokens store.Array[uint32]
	Before uint64 // tokens before it in the corpus, boundaries not counted
}

// chunkTokens is a multiple of the huge page size, so evicting one chunk leaves the next alone.
const chunkTokens = 1 << 19

// Corpus returns the index as a corpus, which is valid until the index is closed.
func (ix *Index) Corpus() (*Corpus, error) {
	c := &Corpus{Rules: ix.Rules(), index: ix}
	c.Tokens, c.Documents = ix.Len()-ix.Documents(), ix.Documents()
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
		p.Chunks = append(p.Chunks, Chunk{tokens, before + uint64(at-s.EndsBefore(uint32(at)))})
	}
	s.Ends.Evict()
	return p
}

// Read reads the input as a corpus, which must be closed. What does not fit
// the memory budget goes to temporary files.
func Read(ctx context.Context, in Input, opts job.Options) (*Corpus, error) {
	g, err := newGatherer(ctx, in, opts)
	if err != nil {
		return nil, err
	}
	defer g.reader.Close()
	c := &Corpus{Rules: g.reader.Format().Rules}
	for err == nil && !g.reader.Done() {
		err = job.Guard(func() error {
			before := g.Tokens
			b, err := g.next(ctx)
			if err != nil {
				return err
			}
			if len(c.Parts) == 0 && g.reader.Done() {
				c.keep(b)
				return nil
			}
			defer b.arena.Recycle(opts)
			return c.spill(ctx, b, before, opts)
		})
	}
	if c.Report = g.Report; err == nil && c.Tokens == 0 {
		err = emptyError(in.Sources)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// keep makes a batch the corpus's only part.
func (c *Corpus) keep(b *batch) {
	p := Part{Vocabulary: func() ([]string, []uint64) { return b.words, b.counts }}
	var before uint64
	for _, block := range b.blocks {
		p.Chunks = append(p.Chunks, Chunk{store.InMemory(block.tokens), before})
		before += uint64(len(block.tokens) - block.boundaries)
	}
	c.Parts = append(c.Parts, p)
	c.held = &b.arena
	c.cleanup = append(c.cleanup, func() error { b.arena.Free(); return nil })
}

// spill adds a batch as a part that lies in a temporary segment.
func (c *Corpus) spill(ctx context.Context, b *batch, before uint64, opts job.Options) error {
	if b.tokens == 0 {
		return nil
	}
	w, err := store.Create(store.ScratchPath(opts.TempDir), segmentKind)
	if err != nil {
		return err
	}
	c.cleanup = append(c.cleanup, func() error { w.Discard(); return nil })
	if _, err := b.seal(ctx, w, false, opts); err != nil {
		return err
	}
	s, err := openSegment(w.Name())
	if err != nil {
		return err
	}
	c.cleanup = append(c.cleanup, s.file.Close)
	c.Parts = append(c.Parts, s.part(before))
	return nil
}

// Use calls read with the corpus held open, and turns damage into errors.
func (c *Corpus) Use(read func() error) error {
	if c.index != nil {
		return c.index.Use(read)
	}
	if c.spent {
		return errors.New("the corpus was disposable, and has been used")
	}
	return c.gate.Do(read)
}

// Spend tells the corpus that its tokens have been read for the last time, inside Use.
func (c *Corpus) Spend(opts job.Options) {
	if c.Disposable && c.held != nil {
		c.held.Recycle(opts)
		c.spent = true
	}
}

// Close waits for calls in flight, and releases memory and temporary files.
// It does not close the index that the corpus came from.
func (c *Corpus) Close() error {
	return c.gate.Close(func() (err error) {
		for i := len(c.cleanup) - 1; i >= 0; i-- {
			err = errors.Join(err, c.cleanup[i]())
		}
		return err
	})
}
