package sample

// A community is a part of a corpus whose words hardly occur in the rest: another
// language, or a field with a vocabulary of its own. One basis would give it a few
// directions, and every one of its words would seem a sure sign of every other. So
// it is trained apart.
//
// Communities are peeled off one at a time. A seed is the pieces that hold a word
// whose company is unusually rare in the corpus. A naive Bayes classifier grows it,
// and it stands if its words are then mostly its own.

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

const (
	mostCommunities = 8 // beside the rest; each costs a pass over the corpus, and a model in the file
	mostFailures    = 3 // seeds that come to nothing

	// A community needs so many words in the sample, to tell it by, and in the corpus, to learn from.
	leastHits, leastWords = 400, 15_000
	// It must hold this share of its words' other occurrences, beyond chance. A language holds about 0.9, and a topic up to 0.5.
	leastClosure = 0.65

	// A word's weight is its log odds for a community, in sixteenths. The cap keeps a quotation from deciding.
	weightUnit, mostWeight = 16, 4 * 16
)

// A Classifier says which community a passage belongs to. Community 0 is the rest of the corpus.
type Classifier struct {
	words   *vocab.Table
	weights []int8 // each word's, for each community from 1 in turn
}

// Len returns the number of communities, the rest included.
func (c *Classifier) Len() int { return 1 + len(c.weights)/c.words.Len() }

// Save stores the classifier.
func (c *Classifier) Save(w *store.Writer) {
	c.words.Write(w, "classifier")
	store.Put(w, "classifier.weights", c.weights)
}

// OpenClassifier returns the classifier of a file, or nil. It serves only while the file is in use.
func OpenClassifier(f *store.File) *Classifier {
	if !f.Has("classifier") {
		return nil
	}
	c := &Classifier{vocab.Open(f, "classifier"), store.Get[int8](f, "classifier.weights").All()}
	f.Require(c.words.Len() > 0, "its classifier is empty")
	return c
}

// weightsOf returns the weights of a stream's ids, for each community from 1.
func (c *Classifier) weightsOf(stream *index.Stream) [][]int8 {
	weights := make([][]int8, c.Len()-1)
	for k := range weights {
		weights[k] = make([]int8, len(stream.Words))
	}
	for id, word := range stream.Words {
		if number, ok := c.words.Find(word); ok {
			for k := range weights {
				weights[k][id] = c.weights[k*c.words.Len()+int(number)]
			}
		}
	}
	return weights
}

// classify returns the first community that claims some words.
func classify(weights [][]int8, words []uint32) int {
	return 1 + slices.IndexFunc(weights, func(w []int8) bool { return claims(w, words) })
}

// Of returns the community of a short text's words.
func (c *Classifier) Of(stream *index.Stream) int {
	return classify(c.weightsOf(stream), vocab.Sequence(len(stream.Words)))
}

// Select returns the passages of a stream that belong to a community.
func (c *Classifier) Select(ctx context.Context, stream *index.Stream, rules text.Rules, community int, opts job.Options) (*index.Corpus, error) {
	weights := c.weightsOf(stream)
	passage := func(_ int, dst, tokens []uint32, _ uint64) ([]uint32, error) {
		if classify(weights, tokens) == community {
			dst = append(dst, tokens...)
		}
		return dst, nil
	}
	return rewrite(ctx, stream, rules, "parting communities", passage, opts)
}

// claims reports whether some words' weights make a community likelier than the rest, which is the larger as a rule.
func claims(weights []int8, words []uint32) bool {
	const margin = 3 * weightUnit // odds of 20 to 1
	total := 0
	for _, word := range words {
		total += int(weights[word])
	}
	return total > margin
}

// Communities returns the classifier of the corpus's communities, or nil if it is all one.
func (s *Sample) Communities() *Classifier {
	c := new(Classifier)
	rest := slices.Clone(s.pieces)
	tried := make([]bool, len(s.ids))
	for failures := 0; failures < mostFailures && len(c.weights) < mostCommunities*len(s.ids); {
		if float64(s.size)*s.scale < 2*leastWords {
			break
		}
		g := s.newGroup(rest, tried)
		// A young group has seen few of its own words, so at first it is lenient towards those that it has not.
		for _, lenience := range []float64{0.7, 0.7, 0.5, 0.5, 0, 0} {
			g.grow(lenience)
		}
		weights := g.weights(0, 0, 0)
		for word, weight := range weights {
			tried[word] = tried[word] || weight > weightUnit
		}
		least := max(leastHits, leastWords/s.scale)
		if float64(min(g.size, g.total-g.size)) < least || g.closure() < leastClosure {
			failures++
			continue
		}
		c.weights = append(c.weights, weights...)
		rest = slices.DeleteFunc(rest, func(piece []uint32) bool { return claims(weights, piece) })
	}
	if c.weights == nil {
		return nil
	}
	c.words = vocab.New(vocab.Pick(s.stream.Words, s.ids), vocab.Pick(s.stream.Counts, s.ids))
	return c
}

// A group is some of the pieces, on their way to being a community.
type group struct {
	pieces      [][]uint32
	member      []bool // of each piece
	inside, all []int  // each word's count in the members, and in all the pieces
	size, total int    // their sums
}

// newGroup returns the pieces that hold a seed word. That is the word, of those that have not
// been tried, whose pieces are most surely of rarer words than is usual.
func (s *Sample) newGroup(pieces [][]uint32, tried []bool) *group {
	g := &group{pieces: pieces, member: make([]bool, len(pieces)), inside: make([]int, len(s.ids)), all: make([]int, len(s.ids))}
	bitsOf := func(word uint32) int { return bits.Len64(s.stream.Counts[s.ids[word]]) }
	allBits := 0
	for _, piece := range pieces {
		g.total += len(piece)
		for _, word := range piece {
			g.all[word]++
			allBits += bitsOf(word)
		}
	}
	type company struct{ last, pieces, words, bits int }
	companies := make([]company, len(s.ids))
	for i, piece := range pieces {
		pieceBits := 0
		for _, word := range piece {
			pieceBits += bitsOf(word)
		}
		for _, word := range piece {
			if c := &companies[word]; c.last != i+1 {
				*c = company{i + 1, c.pieces + 1, c.words + len(piece), c.bits + pieceBits}
			}
		}
	}
	seed, best := 0, math.Inf(-1)
	for word, c := range companies {
		const fewestPieces = 5
		shortfall := float64(allBits)/float64(g.total) - float64(c.bits)/float64(c.words)
		if z := shortfall * math.Sqrt(float64(c.words)); c.pieces >= fewestPieces && !tried[word] && z > best {
			seed, best = word, z
		}
	}
	tried[seed] = true
	for i, piece := range pieces {
		g.set(i, slices.Contains(piece, uint32(seed)))
	}
	return g
}

func (g *group) set(i int, member bool) {
	if g.member[i] == member {
		return
	}
	g.member[i] = member
	step := map[bool]int{true: 1, false: -1}[member]
	g.size += step * len(g.pieces[i])
	for _, word := range g.pieces[i] {
		g.inside[word] += step
	}
}

// weights returns each word's log odds for the group, when so many of its occurrences inside and outside are left out.
// lenience is the share of a word's rate inside that is taken from its rate outside.
func (g *group) weights(inside, outside int, lenience float64) []int8 {
	share := (float64(g.size) + 0.5) / float64(g.total+1)
	weights := make([]int8, len(g.all))
	for word, n := range g.all {
		if in, out := g.inside[word]-inside, n-g.inside[word]-outside; in >= 0 && out >= 0 && in+out > 0 {
			rateIn, rateOut := float64(in)/share+1, float64(out)/(1-share)+1
			odds := lenience + (1-lenience)*rateIn/rateOut
			weights[word] = int8(min(max(math.Round(weightUnit*math.Log(odds)), -mostWeight), mostWeight))
		}
	}
	return weights
}

// grow classifies every piece again, by the words of the others.
func (g *group) grow(lenience float64) {
	ofMembers, ofOthers := g.weights(1, 0, lenience), g.weights(0, 1, lenience)
	for i, piece := range g.pieces {
		weights := ofOthers
		if g.member[i] {
			weights = ofMembers
		}
		g.set(i, claims(weights, piece))
	}
}

// closure is the chance that another occurrence of a member's word is in a member too, from 0 at
// chance to 1. Common words count less, as after subsampling.
func (g *group) closure() float64 {
	var own, all float64
	for word, n := range g.all {
		if inside := float64(g.inside[word]); n > 1 && inside > 0 {
			weight := inside / math.Sqrt(float64(n))
			own += weight * (inside - 1) / float64(n-1)
			all += weight
		}
	}
	share := float64(g.size) / float64(g.total)
	return (own/max(all, 1) - share) / (1 - share)
}
