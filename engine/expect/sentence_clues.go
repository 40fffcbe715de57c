package expect

import (
	"cmp"
	"context"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
)

// Reaches are in tokens on each side. They and maxTopicWords bound the time of a gap, however long its context.
const (
	patternReach = maxOrder
	offsetReach  = 4    // a context word this near is counted at its exact offset
	bandReach    = 6    // and one this near by what stands within bandWidth of it, on the gap's side
	bandWidth    = 4    // enough for a verb to reach its object
	topicReach   = 12   // around a topic word in the corpus: about a sentence in all
	contextSize  = 1000 // of the gap's context, beyond which nothing is read

	maxTopicWords = 24

	// A word with fewer uses is helped by its other forms. Near the gap, where it counts more, so is one with 8 times as many.
	fewUses = 256

	// A topic word weighs frequentShare / (frequentShare + its share of the corpus).
	// Below this weight, which leaves out some 50 English tokens, it is none.
	leastTopicWeight = 0.3
)

// A kind is a sort of clue. The model has weights for each.
type kind int

// patternOffsets are the kinds that come first: what fills the gap among the tokens at these offsets.
var patternOffsets = [...][]int{
	{-1}, {1}, {-2, -1}, {1, 2}, {-1, 1},
	{-3, -2, -1}, {1, 2, 3}, {-2, -1, 1}, {-1, 1, 2}, {-2, 1}, {-1, 2},
}

const endingKinds = 5 // the first patterns, whose fillers' endings are also counted

const (
	// atOffset starts a kind for each offset from 2 to offsetReach, left and right in turn.
	atOffset       = kind(len(patternOffsets))
	afterWord      = atOffset + 2*(offsetReach-1) + iota - 1 // just after a topic word on the left
	beforeWord                                               // just before one on the right
	besideForm                                               // either, for its other forms
	nearWord                                                 // near a topic word, which counts less the farther it is from the gap
	nearAnyWord                                              // the same, at any distance
	nearForm                                                 // near its other forms
	inPassages                                               // in passages like the context, which vote
	inBestPassage                                            // by how like it the best of them is
	inSamePlace                                              // by how well the tokens around it there match the gap's
	aroundPassage                                            // in the pages around the best passages
	besideGap                                                // within two tokens in the context itself
	inSentence                                               // within topicReach in it
	formInSentence                                           // another form of it is
	inContext                                                // farther away in it
	abbreviation                                             // before a full stop that ends the text, but seldom without one
	kinds
)

// A clue is a row of counts that bears on a gap.
type clue struct {
	row    *row
	kind   kind
	weight float32 // among the clues of its kind

	pattern       pattern // if its kind is one
	neighbourhood         // if it is of one context word
	token         string  // that word, as typed

	chance [levels]float32 // a cell's logarithm, for a token of each level that is seen as often as chance would have it
}

func (c *clue) isPattern() bool { return c.kind < atOffset }

func (c *clue) isTopical() bool { return nearWord <= c.kind && c.kind <= nearForm }

// A reading is a gap's context, by lexicon id.
type reading struct {
	gap         Gap
	left, right []uint32 // the nearest first
	closed      bool     // a sentence ends just after the gap, and the text with it
}

// at returns the token at an offset from the gap, or unknown.
func (r reading) at(offset int) uint32 {
	side := r.right
	if offset < 0 {
		side = r.left
		offset = -offset
	}
	if offset == 0 || offset > len(side) {
		return unknown
	}
	return side[offset-1]
}

func (r reading) token(offset int) string {
	if offset > 0 {
		return r.gap.Right[offset-1]
	}
	if -offset > len(r.gap.Left) {
		return "."
	}
	return r.gap.Left[len(r.gap.Left)+offset]
}

// EndsSentence reports whether a token is a mark that can end a sentence.
func EndsSentence(token string) bool {
	switch word, _ := text.SplitTag(token); word {
	case ".", "!", "?", "。", "！", "？", "।", "؟":
		return true
	}
	return false
}

// read looks up a gap's tokens within a reach. A text that ends as a sentence does is taken to begin as one, after a full stop.
func (m *Sentence) read(gap Gap, reach int) reading {
	r := reading{gap: gap}
	r.left, r.right = m.words.findAround(gap, make([]uint32, min(reach, len(gap.Left))), make([]uint32, min(reach, len(gap.Right))))
	last := len(gap.Right) - 1
	for last > 0 && last > len(gap.Right)-3 && !EndsSentence(gap.Right[last]) && !m.ix.Rules().IsWord(gap.Right[last]) {
		last-- // past closing quotes and brackets
	}
	if last >= 0 && EndsSentence(gap.Right[last]) {
		r.closed = last == 0
		if len(gap.Left) < reach {
			r.left = append(r.left, m.words.find("."))
		}
	}
	return r
}

// appendPatternClues appends, without their rows, the patterns whose tokens are all known.
func (r reading) appendPatternClues(clues []clue) []clue {
	for k, offsets := range patternOffsets {
		slots := make([]slot, 0, maxOrder)
		for _, offset := range offsets {
			if id := r.at(offset); id != unknown {
				slots = append(slots, slot{id, int32(offset)})
			}
		}
		if len(slots) == len(offsets) {
			clues = append(clues, clue{kind: kind(k), weight: 1, pattern: newPattern(slots...)})
		}
	}
	return clues
}

// A topicWord is a context word that is not among the commonest, at its nearest offset.
type topicWord struct {
	id     uint32 // may be unknown
	token  string
	offset int
	rarity float32  // from leastTopicWeight to 1
	forms  []uint32 // its other forms
	weight float32  // its rarity over the root of its distance
}

// topicWords returns the weightiest topic words, in that order.
func (s *scorer) topicWords() []topicWord {
	var words []topicWord
	seen := map[string]bool{}
	for d := 1; d <= max(len(s.left), len(s.right)); d++ {
		for _, offset := range [...]int{-d, d} {
			if offset < -len(s.left) || offset > len(s.right) {
				continue
			}
			w := topicWord{id: s.at(offset), token: s.token(offset), offset: offset, rarity: 1}
			if w.id != unknown {
				w.rarity = frequentShare / (frequentShare + s.ngram.unigram.values[w.id])
			}
			if w.rarity >= leastTopicWeight && !seen[w.token] && s.ix.Rules().IsWord(w.token) {
				seen[w.token] = true
				w.weight = w.rarity / sqrt(float32(d))
				words = append(words, w)
			}
		}
	}
	words = topk.Of(words, maxTopicWords, func(a, b topicWord) int { return cmp.Or(cmp.Compare(b.weight, a.weight), a.offset-b.offset) })
	for i, w := range words {
		words[i].forms = s.head.otherForms(s.ix, w.token)
	}
	return words
}

// addWordClues adds, without their rows, the clues that each have one context word.
func (s *scorer) addWordClues() {
	add := func(k kind, weight float32, word uint32, token string, around span) {
		s.clues = append(s.clues, clue{kind: k, weight: weight, neighbourhood: neighbourhood{word, around}, token: token})
	}
	for d := 2; d <= offsetReach; d++ {
		for side, offset := range [...]int{-d, d} {
			if id := s.at(offset); id != unknown {
				add(atOffset+kind(2*(d-2)+side), 1, id, s.token(offset), span{-offset, -offset})
			}
		}
	}
	// Many words say more than few, but not in proportion, since they say much the same.
	var weights, rarities float32
	for _, w := range s.topic {
		weights += w.weight
		rarities += w.rarity
	}
	around := span{-topicReach, topicReach}
	for _, w := range s.topic {
		isNear := max(w.offset, -w.offset) <= bandReach
		bandKind := afterWord
		band := span{1, bandWidth}
		if w.offset > 0 {
			bandKind = beforeWord
			band = span{-bandWidth, -1}
		}
		if w.id != unknown {
			add(nearWord, w.weight/sqrt(weights+0.5), w.id, w.token, around)
			add(nearAnyWord, w.rarity/sqrt(rarities+0.5), w.id, w.token, around)
			if isNear {
				add(bandKind, w.weight, w.id, w.token, band)
			}
		}
		var uses uint64
		if w.id != unknown {
			uses = s.ix.Lexicon().Count(w.id)
		}
		if uses < fewUses || isNear && uses < 8*fewUses {
			for _, form := range w.forms {
				weight := w.weight / float32(len(w.forms))
				add(nearForm, weight/sqrt(weights+0.5), form, w.token, around)
				if isNear {
					add(besideForm, weight, form, w.token, band)
				}
			}
		}
	}
}

// findClues reads a gap, and the corpus for it.
func (s *scorer) findClues(ctx context.Context, gap Gap, threads int) error {
	s.reading = s.read(gap, contextSize)
	s.topic = s.topicWords()
	s.clues = s.appendPatternClues(s.clues[:0])
	patterns := make([]pattern, len(s.clues))
	for i := range patterns {
		patterns[i] = s.clues[i].pattern
	}
	s.tallies = map[pattern]*tally{}
	if err := s.ngram.findTallies(ctx, s.tallies, patterns, threads); err != nil {
		return err
	}
	s.addWordClues()
	var visits uint64
	var byWord [][]*clue
	for i := range s.clues {
		c := &s.clues[i]
		if c.isPattern() {
			c.row = s.patternRow(c.pattern, s.tallies[c.pattern])
		} else if j := slices.IndexFunc(byWord, func(clues []*clue) bool { return clues[0].word == c.word }); j >= 0 {
			byWord[j] = append(byWord[j], c)
		} else {
			byWord = append(byWord, []*clue{c})
			visits += min(sampleSize, s.ix.Lexicon().Count(c.word))
		}
	}
	streams, err := s.ngram.streams(ctx, visits, threads)
	if err != nil {
		return err
	}
	err = parallel.For(ctx, threads, len(byWord), func(_, i int) error { return s.findNeighbours(ctx, byWord[i], streams) })
	if err != nil {
		return err
	}
	if s.builder.counts == nil {
		s.builder.counts = make([]uint32, s.ix.Lexicon().Len())
	}
	s.addPassageClues()
	s.addContextClues()
	if stop := s.at(1); s.closed && stop != unknown {
		s.addClue(abbreviation, s.abbreviations(stop, s.tallies[newPattern(slot{stop, 1})]))
	}
	return nil
}

func (s *scorer) addClue(k kind, r *row) { s.clues = append(s.clues, clue{row: r, kind: k, weight: 1}) }

// addContextClues counts the context's own tokens. Words come again, but seldom at once.
func (s *scorer) addContextClues() {
	add := func(k kind, from, to int) {
		for _, side := range [][]uint32{s.left, s.right} {
			for _, id := range side[min(from, len(side)):min(to, len(side))] {
				if id != unknown {
					s.builder.add(id, 1)
				}
			}
		}
		s.addClue(k, s.builder.row(s.head))
	}
	add(besideGap, 0, 2)
	add(inSentence, 2, topicReach)
	add(inContext, topicReach, math.MaxInt)
	for _, w := range s.topic {
		if max(w.offset, -w.offset) <= topicReach {
			for _, form := range w.forms {
				s.builder.add(form, 1)
			}
		}
	}
	s.addClue(formInSentence, s.builder.row(s.head))
}

// IsAbbreviation reports whether a word, of whose uses so many have a full stop after them,
// is taken for an abbreviation: it is short, and has one more often than not.
func IsAbbreviation(token string, uses, stops uint64) bool {
	word, _ := text.SplitTag(token)
	return utf8.RuneCountInString(word) <= 4 && 2*stops > uses+2
}

// abbreviations returns a row of the abbreviations among the tokens that stand before a stop.
func (s *scorer) abbreviations(stop uint32, before *tally) *row {
	type key uint32
	return s.cache.Get(key(stop), func() (any, int) {
		lexicon := s.ix.Lexicon()
		var found []entry
		for _, e := range before.entries {
			if e.id >= s.head.tail {
				break
			}
			if uses := lexicon.Count(e.id); 2*uint64(e.count) > uses && IsAbbreviation(lexicon.Word(e.id), uses, uint64(e.count)) {
				found = append(found, entry{e.id, 1})
			}
		}
		r := s.head.newRow(found)
		r.total = 0 // these are marks, not counts
		return r, r.size()
	}).(*row)
}
