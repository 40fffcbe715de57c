package sample

// A footer that is repeated a million times is one piece of evidence, but would
// be counted as a million. Repeated text is found as shingles, runs of a few
// words, that the sample holds many times, whether they fill a line or lie inside
// one. A few copies stay, so that its words keep their rows.

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync/atomic"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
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
	numbers map[string]uint32 // of their words
	hits    map[shingle]int
	scale   float64 // the sample's
}

type savedRepeats struct {
	Numbers  map[string]uint32 `json:"numbers"`
	Shingles []shingle         `json:"shingles"`
	Hits     []int             `json:"hits"`
	Scale    float64           `json:"scale"`
}

// Save stores the repeats, for the tasks of a split build.
func (r *Repeats) Save(w *store.Writer) {
	saved := savedRepeats{Numbers: r.numbers, Scale: r.scale}
	saved.Shingles = slices.SortedFunc(maps.Keys(r.hits), func(a, b shingle) int { return slices.Compare(a[:], b[:]) })
	for _, s := range saved.Shingles {
		saved.Hits = append(saved.Hits, r.hits[s])
	}
	w.PutJSON("repeats", saved)
}

// OpenRepeats returns the repeats of a file that is in use, or nil.
func OpenRepeats(f *store.File) *Repeats {
	if !f.Has("repeats") {
		return nil
	}
	var saved savedRepeats
	f.JSON("repeats", &saved)
	r := &Repeats{saved.Numbers, map[shingle]int{}, saved.Scale}
	for i, s := range saved.Shingles {
		r.hits[s] = saved.Hits[i]
	}
	return r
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

// TakeRepeats takes the corpus's repeated text out of the sample, and returns it, or nil if it has none worth leaving out.
func (s *Sample) TakeRepeats() *Repeats {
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

	var rest [][]uint32
	repeated := 0
	for _, piece := range s.pieces {
		words = words[:0]
		for _, number := range piece {
			words = append(words, number+1)
		}
		var kept []uint32
		covered := 0
		eachShingle(words, func(s shingle, start int) {
			if hits[s] > 0 {
				kept = append(kept, piece[covered:max(start, covered)]...)
				covered = min(start+shingleWords, len(words))
			}
		})
		kept = append(kept, piece[covered:]...)
		repeated += len(piece) - len(kept)
		if len(kept) >= shingleWords { // a shorter one may be a repeat that the end of a span has cut
			rest = append(rest, kept)
		}
	}
	if float64(repeated) > mostRepeated*float64(s.size) {
		return nil
	}
	s.pieces, s.size = rest, 0
	for _, piece := range rest {
		s.size += len(piece)
	}

	r := &Repeats{map[string]uint32{}, hits, s.scale}
	for shingle := range hits {
		for _, number := range shingle {
			if number > 0 {
				r.numbers[s.stream.Words[s.ids[number-1]]] = number
			}
		}
	}
	return r
}

// Drop returns a stream without all but a few copies of the repeated text, and how many words that leaves out.
// So many tokens of the corpus come before the stream.
func (r *Repeats) Drop(ctx context.Context, stream *index.Stream, rules text.Rules, before uint64, opts job.Options) (_ *index.Corpus, dropped uint64, err error) {
	const punctuation = math.MaxUint32
	numbers := make([]uint32, len(stream.Words))
	for id, word := range stream.Words {
		numbers[id] = r.numbers[word]
		if !rules.IsWord(word) {
			numbers[id] = punctuation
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
				draw := float64(xxh3.HashSeed(nil, before+place+uint64(places[start]))>>11) / (1 << 53)
				stays = draw*float64(hits)*r.scale < keptCopies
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
	corpus, err := rewrite(ctx, stream, rules, "leaving out repeats", passage, opts)
	return corpus, total.Load(), err
}
