// Package sample reads a few hundred thousand words of a corpus, to find what
// would spoil its vectors: text that is repeated, and parts that share no words.
// Both are mended by rewriting the corpus, which clean text never pays for.
//
// The sample is fixed by the tokens' places, and words are numbered as it meets
// them, so nothing here depends on how the corpus was put together.
package sample

import (
	"context"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
)

// A sample is so many evenly spaced spans of tokens. A part of 0.2% then has eight.
const spans, spanTokens = 4096, 80

// A Sample is pieces of a corpus's documents, without their punctuation.
type Sample struct {
	stream *index.Stream
	rules  text.Rules
	pieces [][]uint32 // of word numbers
	ids    []uint32   // each word's id in the stream
	hits   []int      // each word's count in the sample
	size   int        // words in all
	scale  float64    // the corpus's tokens for each that is sampled
}

// Take samples a corpus that is in use.
func Take(ctx context.Context, corpus *index.Corpus, stream *index.Stream, opts job.Options) (*Sample, error) {
	stride := max(spanTokens, corpus.Tokens/spans)
	s := &Sample{stream: stream, rules: corpus.Rules, scale: float64(stride) / spanTokens}
	var tokens []uint32
	type buffers struct{ chunk, picked []uint32 }
	for i, part := range corpus.Parts {
		chunks := part.ChunksWith(spanTokens, stride)
		pickChunk := func(_, number int, b *buffers) error {
			chunk := &chunks[number]
			defer chunk.Evict()
			all, err := chunk.Load(&b.chunk)
			b.picked = pick(b.picked[:0], all, stream.IDs[i], chunk.Before, stride)
			return err
		}
		keep := func(_ int, b *buffers) error {
			tokens = append(tokens, b.picked...)
			return nil
		}
		if err := parallel.Ordered(ctx, opts.WorkersWith(4<<20), len(chunks), pickChunk, keep); err != nil {
			return nil, err
		}
	}

	const punctuation = -1
	numbers := make([]int32, len(stream.Words)) // from 1
	piece := tokens[:0]
	for _, id := range append(tokens, index.Boundary) {
		switch {
		case id == index.Boundary:
			if len(piece) > 0 {
				s.pieces = append(s.pieces, piece)
				s.size += len(piece)
			}
			piece = piece[len(piece):]
			continue
		case numbers[id] != 0:
		case s.rules.IsWord(stream.Words[id]):
			s.ids = append(s.ids, id)
			s.hits = append(s.hits, 0)
			numbers[id] = int32(len(s.ids))
		default:
			numbers[id] = punctuation
		}
		if number := numbers[id] - 1; number >= 0 {
			piece = append(piece, uint32(number))
			s.hits[number]++
		}
	}
	return s, nil
}

// pick appends the stream ids of the tokens that lie in spans, with a Boundary wherever a
// span starts or a document ends in one. place counts the tokens before them.
func pick(dst, tokens, ids []uint32, place, stride uint64) []uint32 {
	for len(tokens) > 0 {
		into := place % stride
		if into >= spanTokens { // skip to the next span, over any boundaries
			skip := tokens[:min(uint64(len(tokens)), stride-into)]
			place += uint64(len(skip) - countBoundaries(skip))
			tokens = tokens[len(skip):]
			continue
		}
		if into == 0 {
			dst = append(dst, index.Boundary)
		}
		dst = append(dst, ids[tokens[0]])
		if tokens[0] != index.Boundary {
			place++
		}
		tokens = tokens[1:]
	}
	return dst
}

func countBoundaries(tokens []uint32) (n int) {
	for _, id := range tokens {
		if id == index.Boundary {
			n++
		}
	}
	return n
}

// rewrite returns the corpus of a stream's tokens that passage keeps.
func rewrite(ctx context.Context, stream *index.Stream, rules text.Rules, stage string, passage func(worker int, dst, tokens []uint32, place uint64) ([]uint32, error), opts job.Options) (*index.Corpus, error) {
	spell := func(id uint32) string { return stream.Words[id] }
	corpus, err := stream.Rewrite(ctx, index.Rewriter{Stage: stage, Rules: rules, Passage: passage, IDs: len(stream.Words), Spell: spell}, opts)
	if err == nil {
		corpus.Disposable = true
	}
	return corpus, err
}
