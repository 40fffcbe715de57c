package index

// A shard is what one task of a split build keeps of its text: whole documents,
// as words and tokens. It has no postings, which would cost more than the task's other work.
// Its bytes do not depend on threads or memory.

import (
	"context"
	"sort"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// placeStep is how many positions lie between the places that a shard notes: a page of tokens.
const placeStep = 1024

// Share returns one of so many shares, from 0, of the index's documents, as a corpus that is valid until the index is closed.
func (ix *Index) Share(share, shares int) (*Corpus, error) {
	c := &Corpus{Rules: ix.Rules(), index: ix}
	return c, ix.Use(func() error {
		lo := ix.documentStart(ix.Len() * uint64(share) / uint64(shares))
		hi := ix.documentStart(ix.Len() * uint64(share+1) / uint64(shares))
		for _, s := range ix.segments {
			if from, to := max(lo, s.Start), min(hi, s.next().Start); from < to {
				c.addTokens(s.Words, s.Tokens.Part(int(from-s.Start), int(to-s.Start)))
			}
		}
		return nil
	})
}

// documentStart returns the first position from at on that starts a document, or the index's end.
func (ix *Index) documentStart(at uint64) uint64 {
	for _, s := range ix.segments {
		if at == 0 || at > s.next().Start {
			continue
		}
		if i := s.endsBefore(uint32(max(at-1, s.Start) - s.Start)); i < s.Ends.Len() {
			return s.Start + uint64(s.Ends.At(i)) + 1
		}
	}
	return at
}

// addTokens adds some of a segment's tokens as a part.
func (c *Corpus) addTokens(words *vocab.Table, tokens store.Array[uint32]) {
	counts := make([]uint64, words.Len())
	p := Part{Vocabulary: func() ([]string, []uint64) { return words.Words(), counts }}
	for at := 0; at < tokens.Len(); at += chunkTokens {
		chunk := Chunk{Before: c.Tokens, tokens: tokens.Part(at, min(at+chunkTokens, tokens.Len()))}
		chunk.Len = chunk.tokens.Len()
		ends := counts[Boundary]
		for _, id := range chunk.tokens.All() {
			counts[id]++
		}
		chunk.Evict()
		c.Documents += counts[Boundary] - ends
		c.Tokens += uint64(chunk.Len) - (counts[Boundary] - ends)
		p.Chunks = append(p.Chunks, chunk)
	}
	c.Parts = append(c.Parts, p)
}

// SaveShard stores a corpus that is in use, in sections whose names start with prefix.
func (c *Corpus) SaveShard(ctx context.Context, w *store.Writer, prefix string, opts job.Options) error {
	stream, err := c.Stream(opts)
	if err != nil {
		return err
	}
	newIDs := writeShardWords(w, prefix, stream.Words, stream.Counts)

	w.Begin(prefix + "tokens")
	var places []uint64
	position := 0
	for i, part := range c.Parts {
		ids := vocab.Pick(newIDs, stream.IDs[i])
		starts := make([]int, len(part.Chunks))
		for number, chunk := range part.Chunks {
			starts[number] = position
			position += chunk.Len
		}
		encode := func(_, number int, b *shardBlock) error { return b.set(&part.Chunks[number], starts[number], ids) }
		write := func(_ int, b *shardBlock) error {
			places = append(places, b.places...)
			_, err := w.Write(offheap.Bytes(b.tokens))
			return err
		}
		if err := parallel.Ordered(ctx, opts.WorkersWith(16*chunkTokens), len(part.Chunks), encode, write); err != nil {
			return err
		}
	}
	store.Put(w, prefix+"places", append(places, c.Tokens))
	return nil
}

// A shardBlock is a chunk on its way to a shard.
type shardBlock struct {
	loaded, tokens []uint32
	places         []uint64
}

// set renumbers a chunk that starts at a position, and notes the tokens before each multiple of placeStep.
func (b *shardBlock) set(chunk *Chunk, position int, ids []uint32) error {
	defer chunk.Evict()
	tokens, err := chunk.Load(&b.loaded)
	b.tokens = offheap.Resize(b.tokens, len(tokens))
	b.places = b.places[:0]
	place := chunk.Before
	for i, id := range tokens {
		if uint(position+i)%placeStep == 0 {
			b.places = append(b.places, place)
		}
		b.tokens[i] = ids[id]
		place += uint64(min(id, 1)) // Boundary is 0
	}
	return err
}

// A Shard is what [Corpus.SaveShard] stored. It serves only while its file is in use.
type Shard struct {
	file   *store.File
	prefix string
	tokens store.Array[uint32]
	places store.Array[uint64] // at each multiple of placeStep, and at the end
	before uint64              // tokens, in the corpus that it is a part of
}

// OpenShard finds a shard in a file that is in use.
func OpenShard(f *store.File, prefix string) Shard {
	return Shard{file: f, prefix: prefix, tokens: store.Get[uint32](f, prefix+"tokens"), places: store.Get[uint64](f, prefix+"places")}
}

// Tokens returns the number of tokens, boundaries apart.
func (s Shard) Tokens() uint64 { return s.places.At(s.places.Len() - 1) }

func (s Shard) documents() uint64 { return uint64(s.tokens.Len()) - s.Tokens() }

// JoinShards returns a corpus with a part for each shard. So many tokens of a larger corpus come before it.
func JoinShards(rules text.Rules, before uint64, shards ...Shard) *Corpus {
	const steps = chunkTokens / placeStep
	c := &Corpus{Rules: rules}
	for _, s := range shards {
		s.before = before + c.Tokens
		p := Part{Vocabulary: s.vocabulary, shard: &s}
		for step := 0; step*placeStep < s.tokens.Len(); step += steps {
			p.Chunks = append(p.Chunks, s.chunk(step, step+steps))
		}
		c.Parts = append(c.Parts, p)
		c.Tokens += s.Tokens()
		c.Documents += s.documents()
	}
	return c
}

// chunk returns the tokens between two multiples of placeStep.
func (s Shard) chunk(lo, hi int) Chunk {
	tokens := s.tokens.Part(lo*placeStep, min(hi*placeStep, s.tokens.Len()))
	return Chunk{Len: tokens.Len(), Before: s.before + s.places.At(lo), tokens: tokens, direct: true}
}

// ChunksWith returns chunks of the part that hold, among others, the first size of
// every stride tokens of the corpus. Those of a shard hold few others.
func (p *Part) ChunksWith(size, stride uint64) (chunks []Chunk) {
	s := p.shard
	if s == nil {
		return p.Chunks
	}
	steps, next := s.places.Len()-1, 0
	for start := s.before / stride * stride; start <= s.before+s.Tokens(); start += stride {
		lo := max(next, sort.Search(steps, func(i int) bool { return s.before+s.places.At(i+1) >= start }))
		hi := sort.Search(steps, func(i int) bool { return s.before+s.places.At(i) >= start+size })
		if lo < hi {
			chunks = append(chunks, s.chunk(lo, hi))
			next = hi
		}
	}
	return chunks
}
