package count

import (
	"math"
	"slices"

	"github.com/lexspace/lexspace/index"
)

// A text is a corpus as the plan sees it: a stream of rows, blanks and
// boundaries. A document ends with as many boundaries as a window can reach, so
// counting need not look for them.
type text struct {
	corpus  *index.Corpus
	chunks  []chunk
	ending  []uint32
	odds    []uint32 // of keeping each of the first values, out of 2^31; the last serves all the rest
	lengths []uint64 // of the documents so far that are not empty
}

type chunk struct {
	index.Chunk
	values []uint32
}

// boundaryKinds is how many values stand for a boundary. If there were one,
// each addition to its count would wait for the last.
const boundaryKinds = 8

func isBoundary(value uint32) bool { return value-Boundary < boundaryKinds }

func newText(corpus *index.Corpus, plan *Plan, reach int) *text {
	t := &text{corpus: corpus}
	for i, part := range corpus.Parts {
		for _, c := range part.Chunks {
			t.chunks = append(t.chunks, chunk{c, plan.Values[i]})
		}
	}
	for i := range max(1, reach) {
		t.ending = append(t.ending, Boundary+uint32(i%boundaryKinds))
	}
	if len(plan.Keep) > 0 {
		for _, chance := range slices.Concat(slices.Repeat([]float64{1}, FirstRow), plan.Keep, []float64{1}) {
			t.odds = append(t.odds, uint32(min(chance, 1)*(1<<31)))
		}
		t.odds[Skip] = 0
	}
	return t
}

// read returns a chunk's stream, in the memory of buffer if it fits.
func (t *text) read(buffer []uint32, number int) []uint32 {
	c := &t.chunks[number]
	defer c.Tokens.Evict()
	stream, place := buffer[:0], c.Before
	for tokens := c.Tokens.All(); len(tokens) > 0; {
		stream = slices.Grow(stream, len(tokens)+len(t.ending))
		var taken, kept int
		if room := stream[len(stream):cap(stream)]; t.odds == nil {
			taken, kept = translate(room, tokens, c.values)
		} else {
			taken, kept = translateThinned(room, tokens, c.values, t.odds, place)
		}
		stream, tokens, place = stream[:len(stream)+kept], tokens[taken:], place+uint64(taken)
		if len(tokens) > 0 {
			if tokens = tokens[1:]; len(stream) == 0 || !isBoundary(stream[len(stream)-1]) {
				stream = append(stream, t.ending...)
			}
		}
	}
	return stream
}

// translate writes the values of the tokens before the first boundary.
func translate(dst, tokens, values []uint32) (taken, kept int) {
	for i, id := range tokens {
		if id == index.Boundary {
			return i, kept
		}
		value := values[id]
		if dst[kept] = value; value != Skip {
			kept++
		}
	}
	return len(tokens), kept
}

const golden = 0x9e3779b97f4a7c15

// translateThinned hashes a token's place among tokens, so blank lines change nothing.
func translateThinned(dst, tokens, values, odds []uint32, place uint64) (taken, kept int) {
	var batch [256]uint32 // looked up in a loop of their own, so that their cache misses overlap
	for hash := place * golden; taken < len(tokens); {
		n := lookUp(&batch, tokens[taken:min(len(tokens), taken+len(batch))], values)
		kept += thin(dst[kept:], batch[:n], odds, hash)
		if taken, hash = taken+n, hash+uint64(n)*golden; n < len(batch) {
			break
		}
	}
	return taken, kept
}

func lookUp(batch *[256]uint32, tokens, values []uint32) int {
	for i, id := range tokens {
		if id == index.Boundary {
			return i
		}
		batch[uint8(i)] = values[id]
	}
	return len(tokens)
}

//go:noinline
func thin(dst, values, odds []uint32, hash uint64) (kept int) {
	last := int64(len(odds) - 1)
	for _, value := range values {
		hash += golden
		over := int64(value) - last // Go would branch on min(value, last), and mispredict
		dst[kept] = value
		kept += int((uint32((hash^hash>>32)*0xd6e8feb86659fd93>>33) - odds[last+over&(over>>63)]) >> 31)
	}
	return kept
}

// margin fills dst with the stream that lies past a chunk, nearest first,
// going by step. Beyond the corpus it is boundaries.
func (t *text) margin(dst []uint32, number, step int) {
	var stream []uint32
	for number += step; len(dst) > 0 && 0 <= number && number < len(t.chunks); number += step {
		if stream = t.read(stream, number); step < 0 {
			stream = stream[max(0, len(stream)-len(dst)):]
			slices.Reverse(stream)
		}
		dst = dst[copy(dst, stream):]
	}
	for i := range dst {
		dst[i] = Boundary
	}
}

// numberDocuments replaces each token of stream but the first by its document's value.
func (t *text) numberDocuments(stream []uint32) {
	ended := isBoundary(stream[0])
	for i, value := range stream[1:] {
		if !isBoundary(value) {
			if ended {
				t.lengths = append(t.lengths, 0)
			}
			t.lengths[len(t.lengths)-1]++
			stream[1+i] = uint32(min(FirstRow+len(t.lengths)-1, math.MaxInt32))
		}
		ended = isBoundary(value)
	}
}
