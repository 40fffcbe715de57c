package count

import (
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A source is a corpus as the plan sees it: a stream of rows, blanks and
// boundaries. A document ends with as many boundaries as a window can reach, so
// counting need not look for them.
type source struct {
	corpus  *index.Corpus
	plan    *Plan
	chunks  []chunk // of the plan's slice
	all     []chunk
	first   int // of all, the first of the slice
	ending  []uint32
	odds    []uint32 // of keeping each of the first values, out of 2^31; the last serves all the rest
	lengths []uint64 // of the documents so far that are not empty

	continues bool // the first of those began before the slice
}

type chunk struct {
	index.Chunk
	values []uint32
}

// boundaryKinds is how many values stand for a boundary. If there were one,
// each addition to its count would wait for the last.
const boundaryKinds = 8

func isBoundary(value uint32) bool { return value-boundary < boundaryKinds }

func newSource(corpus *index.Corpus, plan *Plan) *source {
	s := &source{corpus: corpus, plan: plan}
	for i, part := range corpus.Parts {
		for _, c := range part.Chunks {
			s.all = append(s.all, chunk{c, plan.Values[i]})
		}
	}
	s.first = len(s.all) * plan.Slice / max(plan.Slices, 1)
	s.chunks = s.all[s.first : len(s.all)*(plan.Slice+1)/max(plan.Slices, 1)]
	for i := range plan.reach() {
		s.ending = append(s.ending, boundary+uint32(i%boundaryKinds))
	}
	if len(plan.Keep) > 0 {
		for _, chance := range slices.Concat(slices.Repeat([]float64{1}, FirstRow), plan.Keep, []float64{1}) {
			s.odds = append(s.odds, uint32(min(chance, 1)*(1<<31)))
		}
	}
	return s
}

// A reader is one goroutine's access to a source.
type reader struct {
	*source
	tokens, stream []uint32
}

// read returns a chunk's stream, which lives until the next call. Chunks are numbered from the slice's first.
func (r *reader) read(number int) ([]uint32, error) {
	c := &r.all[r.first+number]
	defer c.Evict()
	tokens, err := c.Load(&r.tokens)
	r.stream = r.appendStream(r.stream[:0], tokens, c)
	return r.stream, err
}

// appendStream takes a batch of tokens at a time through loops of their own, so
// that cache misses overlap, and no step waits to learn where the last one wrote.
func (s *source) appendStream(stream, tokens []uint32, c *chunk) []uint32 {
	const batchSize = 512 // its arrays stay on the stack and in the first cache
	const spare = 16      // asm.Compact writes whole vectors
	var batch [batchSize]uint32
	var places [batchSize + spare]uint16
	for place := c.Before; len(tokens) > 0; {
		values := batch[:lookUp(batch[:], tokens[:min(len(tokens), batchSize)], c.values)]
		if s.odds != nil {
			subsample(values, s.odds, place)
		}
		stream = offheap.Grow(stream, len(tokens)+len(s.ending)+spare)
		room := stream[len(stream):cap(stream)]
		stream = stream[:len(stream)+asm.Compact(places[:], offheap.Cast[float32](room), offheap.Cast[float32](values))]
		tokens = tokens[len(values):]
		place += uint64(len(values))
		if len(tokens) > 0 && tokens[0] == index.Boundary {
			tokens = tokens[1:]
			if len(stream) == 0 || !isBoundary(stream[len(stream)-1]) {
				stream = append(stream, s.ending...)
			}
		}
	}
	return stream
}

// lookUp writes the values of the tokens before the first boundary, and returns how many they are.
//
//go:noinline
func lookUp(dst, tokens, values []uint32) int {
	dst = dst[:len(tokens)]
	for i, id := range tokens {
		if id == index.Boundary {
			return i
		}
		dst[i] = values[id]
	}
	return len(tokens)
}

// subsample turns the values that are dropped into Skip. It hashes a token's place among tokens, so blank lines change nothing.
//
//go:noinline
func subsample(values, odds []uint32, place uint64) {
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio: the step of SplitMix64
	last := int64(len(odds) - 1)
	hash := place * golden
	for i, value := range values {
		hash += golden
		draw := uint32((hash ^ hash>>32) * 0xd6e8feb86659fd93 >> 33)
		over := int64(value) - last // Go would branch on min(value, last), and mispredict
		values[i] = value & uint32(int32(draw-odds[last+over&(over>>63)])>>31)
	}
}

// margin fills dst with the stream that lies past a chunk, nearest first,
// going by step. Beyond the corpus it is boundaries.
func (s *source) margin(dst []uint32, number, step int) error {
	r := reader{source: s}
	for number += step; len(dst) > 0 && 0 <= s.first+number && s.first+number < len(s.all); number += step {
		stream, err := r.read(number)
		if err != nil {
			return err
		}
		if step < 0 {
			stream = stream[max(0, len(stream)-len(dst)):]
			slices.Reverse(stream)
		}
		dst = dst[copy(dst, stream):]
	}
	for i := range dst {
		dst[i] = boundary
	}
	return nil
}

// numberDocuments replaces each token of stream but the first by its document's value.
func (s *source) numberDocuments(stream []uint32) {
	ended := isBoundary(stream[0])
	if !ended && s.lengths == nil {
		s.continues = true
		s.lengths = []uint64{0}
	}
	for i, value := range stream[1:] {
		if !isBoundary(value) {
			if ended {
				s.lengths = append(s.lengths, 0)
			}
			s.lengths[len(s.lengths)-1]++
			stream[1+i] = uint32(min(FirstRow+len(s.lengths)-1, math.MaxInt32))
		}
		ended = isBoundary(value)
	}
}
