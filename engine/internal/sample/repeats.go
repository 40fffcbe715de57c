package sample

// A footer that is repeated a million times is one piece of evidence, but would
// be counted as a million. Repeated text is found as shingles, runs of a few
// words, that the sample holds many times, whether they fill a line or lie inside
// one. A few copies stay, so that its words keep their rows.

import (
	"context"
	"maps"
	"math"
	"sync/atomic"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/zeebo/xxh3"
)

const (
	// A shingle is so many words, or a whole document that has fewer. Ordinary phrases are shorter.
	shingleWords = 7
	// It is repeated if the sample holds it so often: a footer of twelve words is then 0.15% of a large corpus.
	repeatedHits = 24
	// About so many copies stay.
	keptCopies = 16
	// A corpus with more repeated text than this share has nothing else to learn from, and is left as it is.
	mostRepeated = 0.75
)

// A shingle holds words' numbers from 1, and then zeros.
type shingle [shingleWords]uint32

// Repeats are the repeated shingles of a corpus.
type Repeats struct {
	sample *Sample
	hits   map[shingle]int
}

// eachShingle calls f with each shingle of a document whose words are all common, and where it starts.
// The words are numbers from 1, or 0 if they are not common.
func eachShingle(words []uint32, f func(s shingle, start int)) {
	size := min(len(words), shingleWords)
	run := 0
	for i, word := range words {
		run++
		if word == 0 {
			run = 0
		}
		if run >= max(size, 2) {
			var s shingle
			copy(s[:], words[i+1-size:i+1])
			f(s, i+1-size)
		}
	}
}

// Repeats returns the corpus's repeated text, or nil if it has none worth leaving out.
func (s *Sample) Repeats() *Repeats {
	hits := map[shingle]int{}
	var words []uint32
	for _, piece := range s.pieces {
		words = words[:0]
		for _, number := range piece {
			words = append(words, (number+1)*uint32(min(s.hits[number]/repeatedHits, 1)))
		}
		eachShingle(words, func(s shingle, _ int) { hits[s]++ })
	}
	maps.DeleteFunc(hits, func(_ shingle, n int) bool { return n < repeatedHits })
	if len(hits) == 0 {
		return nil
	}

	repeated := 0
	for _, piece := range s.pieces {
		words = words[:0]
		for _, number := range piece {
			words = append(words, number+1)
		}
		covered := 0
		eachShingle(words, func(s shingle, start int) {
			if hits[s] > 0 {
				end := min(start+shingleWords, len(words))
				repeated += end - max(start, covered)
				covered = end
			}
		})
	}
	if float64(repeated) > mostRepeated*float64(s.size) {
		return nil
	}
	return &Repeats{s, hits}
}

// Drop returns the corpus without all but a few copies of its repeated text, and how many words that leaves out.
func (r *Repeats) Drop(ctx context.Context, opts job.Options) (_ *index.Corpus, dropped uint64, err error) {
	s := r.sample
	const punctuation = math.MaxUint32
	numbers := make([]uint32, len(s.stream.Words))
	for id, word := range s.stream.Words {
		if !s.rules.IsWord(word) {
			numbers[id] = punctuation
		}
	}
	for shingle := range r.hits {
		for _, number := range shingle {
			if number > 0 {
				numbers[s.ids[number-1]] = number
			}
		}
	}

	var total atomic.Uint64
	buffers := make([]struct{ words, places []uint32 }, opts.Workers())
	passage := func(worker int, dst, tokens []uint32, place uint64) ([]uint32, error) {
		words, places := buffers[worker].words[:0], buffers[worker].places[:0]
		for at, id := range tokens {
			if numbers[id] != punctuation {
				words = append(words, numbers[id])
				places = append(places, uint32(at))
			}
		}
		places = append(places, uint32(len(tokens)))
		buffers[worker].words, buffers[worker].places = words, places

		// Shingles that overlap are one copy, which stays or goes by a hash of its place.
		var covered, copied int // the words that copies have reached, and the tokens that are dealt with
		var stays bool
		eachShingle(words, func(shingle shingle, start int) {
			hits := r.hits[shingle]
			if hits == 0 {
				return
			}
			if start >= covered {
				draw := float64(xxh3.HashSeed(nil, place+uint64(places[start]))>>11) / (1 << 53)
				stays = draw*float64(hits)*s.scale < keptCopies
			}
			end := min(start+shingleWords, len(words))
			if !stays {
				dst = append(dst, tokens[copied:max(copied, int(places[start]))]...)
				copied = int(places[end])
				total.Add(uint64(end - max(start, covered)))
			}
			covered = end
		})
		return append(dst, tokens[copied:]...), nil
	}
	corpus, err := rewrite(ctx, s.stream, s.rules, "leaving out repeats", passage, opts)
	return corpus, total.Load(), err
}
