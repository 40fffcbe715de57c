package index

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/invert"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// An Input is text to be read.
type Input struct {
	Sources []text.Source // see [text.Find] and [text.Stream]
	Format  text.Format
	// SegmentTokens is about how many tokens a segment may have. The default
	// is 2^28, or what the memory budget allows. No result depends on it.
	SegmentTokens int
	// TokensOnly keeps an index from holding the text's case and spacing. [Read] never holds them.
	TokensOnly bool
}

// A Report says what a reading found.
type Report struct {
	Tokens    uint64 // punctuation included
	Documents uint64
	Notes     []string // problems that did not stop the reading, with file and line
	Remarks   []string // how sources were read, where the format left that open
	Resumed   uint64   // of the tokens, those that an interrupted run had already indexed
	Repeats   []Repeat // sources that were not appended
}

// A batch is a segment's worth of text in memory, under the encoder's ids.
type batch struct {
	arena  offheap.Arena
	blocks []*encodedBlock
	words  []string
	counts []uint64
	tokens int          // boundaries included
	marks  int64        // bytes that its marks take
	styles *vocab.Table // nil if it has only tokens
}

type encodedBlock struct {
	tokens        []uint32
	marks         []text.Mark
	reader        int // that it came from
	boundaries    int
	codes         []byte   // of its styles
	heldTitleEnds []uint32 // if it was a segment, whose marks do not give them
}

// A gatherer reads an input a batch at a time.
type gatherer struct {
	Report
	readers   []*blockReader // of consecutive shares of the input
	reader    *blockReader   // the first, and the only one of an index, which reads ahead instead
	opts      job.Options
	styled    bool
	marked    bool // it keeps the blocks' marks
	maxTokens int
	size      int64 // raw bytes in all, or 0 if a stream makes that unknown
	textSize  int64 // about what they come to as text
}

// bytesPerToken is what a token costs while a batch is sealed or counted: the
// batch's copy, the renumbered copy and the inverted one.
const bytesPerToken = 12

// bytesPerMark is what a mark costs beside its strings: itself, its places in a segment's tables, and the collector's slack.
const bytesPerMark = 160

// threadsPerReader allows for unpacking and parsing, which can take half of the time.
const threadsPerReader = 2

// leastShare is the fewest bytes of text that repay a reader of their own. Tests lower it.
var leastShare int64 = 32 << 20

// newGatherer returns a gatherer with at most so many readers. It must be closed.
func newGatherer(ctx context.Context, in Input, readers int, opts job.Options) (*gatherer, error) {
	g := &gatherer{opts: opts, maxTokens: 1 << 28}
	if in.SegmentTokens > 0 {
		g.maxTokens = min(in.SegmentTokens, 1<<30)
	}
	if !slices.ContainsFunc(in.Sources, isStream) {
		for _, source := range in.Sources {
			g.size += source.Size
			g.textSize += source.TextSize()
		}
	}
	all, err := text.NewReaders(ctx, in.Sources, in.Format, min(readers, int(g.textSize/leastShare)), opts)
	if err != nil {
		return nil, err
	}
	meter := opts.Stage("reading", "bytes", g.size)
	for _, r := range all {
		r.BlockSize = min(r.BlockSize, g.maxTokens)
		g.readers = append(g.readers, &blockReader{Reader: r, meter: meter})
	}
	g.reader = g.readers[0]
	g.opts.Memory = g.reader.Budget
	return g, nil
}

func (g *gatherer) done() bool {
	return !slices.ContainsFunc(g.readers, func(r *blockReader) bool { return !r.Done() })
}

func (g *gatherer) close() {
	for _, r := range g.readers {
		r.Close()
	}
}

// memoSize gives the memo a slot for about every 32 bytes of a small text, which
// keeps it under half full on English. New runs then grow rarer.
func (g *gatherer) memoSize() int64 {
	size := min(max(g.textSize/4, 128<<20), 256<<20, g.opts.Budget()/16, 8*int64(g.maxTokens))
	if g.size == 0 {
		return min(size, 64<<20)
	}
	return min(size, max(g.textSize*5/4, min(16*g.textSize, 8<<20)))
}

// next returns the next batch, which is empty only at the end. The caller must
// free its arena. It must run under a [fault.Guard].
//
// Threads read in rounds that cannot overrun the limits even on the densest
// text. A batch ends between rounds, so with one reader, where it ends does not depend on them.
func (g *gatherer) next(ctx context.Context) (*batch, error) {
	encoder := text.NewEncoder(g.reader.Format().Rules, g.memoSize(), g.reader.Notes, g.opts)
	defer encoder.Close(g.opts)
	encoder.Styled = g.styled
	b := new(batch)
	scanners := make([]blockScanner, g.opts.Workers())
	budget := g.opts.Budget() * 3 / 4
	for !g.done() {
		const worstBytesPerByte = 24 // short words that are all new
		room := budget - int64(b.tokens)*bytesPerToken - b.marks - encoder.Size()
		if b.tokens > 0 && (room < budget/8 || b.tokens >= g.maxTokens-g.maxTokens/8) {
			break
		}
		if err := g.readRound(ctx, b, encoder, scanners, min(room/worstBytesPerByte, int64(g.maxTokens-b.tokens))); err != nil {
			b.arena.Free()
			return nil, err
		}
	}
	err := b.count(ctx, encoder, len(scanners))
	if err == nil && g.styled {
		err = b.partStyles(ctx, g.opts)
	}
	if err != nil {
		b.arena.Free()
		return nil, err
	}
	g.Documents += b.counts[Boundary]
	g.Tokens += uint64(b.tokens) - b.counts[Boundary]
	g.Notes = g.reader.Notes.List()
	g.Remarks = g.reader.Notes.Remarks()
	return b, nil
}

// A blockScanner is what one thread keeps between blocks.
type blockScanner struct {
	*text.Scanner
	block text.Block
	room  []uint32 // where its next tokens go
}

// readRound adds about size bytes of text to b, and at least one block.
func (g *gatherer) readRound(ctx context.Context, b *batch, encoder *text.Encoder, scanners []blockScanner, size int64) error {
	var (
		mu    sync.Mutex                           // guards b
		turns = make([]sync.Mutex, len(g.readers)) // at each reader
		left  atomic.Int64
	)
	first := len(b.blocks)
	left.Store(max(1, size))
	// take reads a reader's next block for s, or returns nil if it has no more in this round.
	take := func(s *blockScanner, reader int) (*encodedBlock, error) {
		turns[reader].Lock()
		defer turns[reader].Unlock()
		if left.Load() <= 0 {
			return nil, nil
		}
		if err := g.readers[reader].Next(&s.block); err == io.EOF {
			return nil, nil
		} else if err != nil {
			left.Store(0)
			return nil, err
		}
		left.Add(-int64(len(s.block.Text)))
		mu.Lock()
		defer mu.Unlock()
		if need := s.block.MaxTokens(); len(s.room) < need {
			s.room = offheap.Reuse[uint32](&b.arena, max(need, min(len(b.blocks)*need, 4<<20)))
		}
		b.blocks = append(b.blocks, &encodedBlock{reader: reader})
		return b.blocks[len(b.blocks)-1], nil
	}
	err := parallel.Run(ctx, len(scanners), func(_ context.Context, worker int) error {
		s := &scanners[worker]
		for passed := 0; passed < len(g.readers); { // it starts at a reader of its own, and then helps the others
			out, err := take(s, (worker+passed)%len(g.readers))
			if out != nil {
				err = s.encode(out, encoder)
				if g.marked {
					out.marks = slices.Clone(s.block.Marks)
				}
			} else {
				passed++
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	for _, block := range b.blocks[first:] {
		b.tokens += len(block.tokens)
		for _, m := range block.marks {
			b.marks += bytesPerMark + 2*int64(len(m.Name)+len(m.Fields))
		}
	}
	for _, r := range g.readers {
		if err == nil {
			err = r.CheckEncoding()
		}
	}
	return err
}

func (s *blockScanner) encode(out *encodedBlock, encoder *text.Encoder) error {
	if s.Scanner == nil {
		s.Scanner = encoder.NewScanner()
	}
	n, err := s.Encode(s.room, &s.block)
	out.tokens, s.room = s.room[:n:n], s.room[n:]
	return err
}

// count lists and counts the batch's words. Counting as blocks are encoded
// takes three times as long, because the memo pushes the counts out of the cache.
func (b *batch) count(ctx context.Context, encoder *text.Encoder, threads int) error {
	var arena offheap.Arena
	defer arena.Free()
	words := encoder.Len()
	threads = min(threads, invert.Pieces(threads, b.tokens, words))
	partial := offheap.Alloc[uint32](&arena, threads*words)
	b.words = encoder.Words(job.Options{Threads: threads})
	err := parallel.For(ctx, threads, len(b.blocks), func(worker, task int) error {
		block, counts := b.blocks[task], partial[worker*words:][:words]
		before := counts[Boundary]
		for _, id := range block.tokens {
			counts[id]++
		}
		block.boundaries = int(counts[Boundary] - before)
		return nil
	})
	if err != nil {
		return err
	}
	b.counts = make([]uint64, words)
	return parallel.Spans(ctx, threads, words, 1<<14, func(_, lo, hi int) {
		for counts := range slices.Chunk(partial, words) {
			for id := lo; id < hi; id++ {
				b.counts[id] += uint64(counts[id])
			}
		}
	})
}
