package forms

// A pair of neighbours is a phrase if it is frequent and its normalised
// pointwise mutual information,
//
//	log(p(ab) / (p(a) p(b))) / -log p(ab),
//
// is high. That is 0 for words that meet by chance and 1 for words that never
// part, so one threshold serves corpora of any size. Pairs are counted exactly,
// by the counter of word spaces with a window of one word to the right.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

// Joiner stands between the words of a phrase.
const Joiner = "_"

// Defaults for [Phrases].
const (
	PhraseCount = 10  // the score of a rarer pair is mostly chance
	PhraseScore = 0.5 // halfway between chance and never parting
)

// Phrases say which pairs of neighbouring words are joined.
type Phrases struct {
	MinCount uint64                 // of the pair; 0 means PhraseCount
	MinScore float64                // up to 1; 0 means PhraseScore
	Stop     func(word string) bool // reports a word that is never joined; it may be nil
}

// Join returns a new corpus in which each phrase of two words is one token.
// Joining that again finds longer phrases. No phrase crosses punctuation or a
// document's end. Of two that overlap, the higher score wins, and then the
// first. A tagged phrase has the tag of its last word.
func (p Phrases) Join(ctx context.Context, corpus *index.Corpus, opts job.Options) (*index.Corpus, error) {
	p.MinCount = cmp.Or(p.MinCount, PhraseCount)
	p.MinScore = cmp.Or(p.MinScore, PhraseScore)
	stream, err := corpus.Stream(opts)
	if err != nil {
		return nil, err
	}
	var found []phrase
	err = corpus.Use(func() (err error) {
		found, err = p.find(ctx, corpus, stream, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	words := len(stream.Words)
	return stream.Rewrite(ctx, index.Rewriter{
		Stage: "joining phrases", Rules: corpus.Rules, IDs: words + len(found),
		Passage: newJoiner(found, words).join,
		Spell: func(id uint32) string {
			if int(id) < words {
				return stream.Words[id]
			}
			pair := found[int(id)-words].pair
			return corpus.Rules.Bare(stream.Words[pair[0]]) + Joiner + stream.Words[pair[1]]
		},
	}, opts)
}

type phrase struct {
	pair  [2]uint32 // ids in the stream
	score float64
}

// find lists the phrases, inside corpus.Use.
func (p Phrases) find(ctx context.Context, corpus *index.Corpus, stream *index.Stream, opts job.Options) ([]phrase, error) {
	var ids []uint32 // of each row
	var total uint64
	for id, word := range stream.Words {
		if corpus.Rules.IsWord(word) {
			total += stream.Counts[id]
			if stream.Counts[id] >= p.MinCount && (p.Stop == nil || !p.Stop(word)) {
				ids = append(ids, uint32(id))
			}
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	if err := vocab.Rank(ctx, ids, stream.Words, stream.Counts, opts); err != nil {
		return nil, err
	}
	valueOf := slices.Repeat([]uint32{count.Blank}, len(stream.Words))
	for row, id := range ids {
		valueOf[id] = count.FirstRow + uint32(row)
	}
	plan := count.Plan{Counts: vocab.Pick(stream.Counts, ids), End: len(ids)}
	plan.Taps = []asm.Tap{{Offset: 1, Weight: 1, Limit: count.FirstRow + uint32(len(ids))}}
	for _, part := range stream.IDs {
		plan.Values = append(plan.Values, vocab.Pick(valueOf, part))
	}
	table, err := count.New(ctx, corpus, plan, opts)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	cursors, free := table.Cursors(opts.Workers())
	defer free()
	found := make([][]phrase, len(table.Batches)-1)
	err = parallel.For(ctx, len(cursors), len(found), func(worker, batch int) error {
		return cursors[worker].Read(ctx, table.Batches[batch], table.Batches[batch+1], func(first int, tally *asm.Tally) {
			seconds, counts := tally.Drain()
			for i, second := range seconds {
				second -= count.FirstRow
				if int(second) >= len(ids) || counts[i] < p.MinCount {
					continue
				}
				if score := npmi(counts[i], plan.Counts[first], plan.Counts[second], total); score >= p.MinScore {
					found[batch] = append(found[batch], phrase{[2]uint32{ids[first], ids[second]}, score})
				}
			}
		})
	})
	return slices.Concat(found...), err
}

// npmi is written so that words that never part score exactly 1.
func npmi(both, first, second, total uint64) float64 {
	inverse := func(n uint64) float64 { return float64(total) / float64(n) }
	return (math.Log(inverse(first))+math.Log(inverse(second)))/math.Log(inverse(both)) - 1
}

// A joiner replaces phrases with ids that follow the stream's.
type joiner struct {
	phrases []phrase
	numbers map[[2]uint32]int
	// starts and ends mark the words of phrases, which spares most pairs a look-up.
	starts, ends []bool
}

func newJoiner(phrases []phrase, words int) *joiner {
	j := &joiner{phrases, make(map[[2]uint32]int, len(phrases)), make([]bool, words), make([]bool, words)}
	for number, p := range phrases {
		j.numbers[p.pair] = number
		j.starts[p.pair[0]] = true
		j.ends[p.pair[1]] = true
	}
	return j
}

// opening returns the number and score of the phrase that opens tokens; the score is 0 if none does.
func (j *joiner) opening(tokens []uint32) (int, float64) {
	if len(tokens) >= 2 && j.starts[tokens[0]] && j.ends[tokens[1]] {
		if number, ok := j.numbers[[2]uint32(tokens)]; ok {
			return number, j.phrases[number].score
		}
	}
	return 0, 0
}

func (j *joiner) join(_ int, dst, passage []uint32, _ uint64) ([]uint32, error) {
	for i := 0; i < len(passage); i++ {
		id := passage[i]
		if number, score := j.opening(passage[i:]); score > 0 {
			if _, next := j.opening(passage[i+1:]); score >= next {
				id = uint32(len(j.starts) + number)
				i++
			}
		}
		dst = append(dst, id)
	}
	return dst, nil
}
