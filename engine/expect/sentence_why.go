package expect

// A word's odds against another are found again with some clues left out. The
// factor by which they fall is what those clues gave. Clues overlap, and the network
// lets one stand in for another, so the factors do not multiply to the odds.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/lexspace/lexspace/index"
)

// A cause is the clues that a reader would take as one: those of a context word, a pattern, the passages, or the context itself.
type cause struct {
	token   string
	pattern pattern
	kind    kind
}

func (c *clue) cause() cause {
	switch {
	case c.isPattern():
		return cause{pattern: c.pattern}
	case c.token != "":
		return cause{token: c.token}
	case c.kind == inSentence:
		return cause{kind: inContext}
	case inPassages <= c.kind && c.kind <= aroundPassage:
		return cause{kind: inPassages}
	}
	return cause{kind: c.kind}
}

// Why returns the clues that raise the word's score most, each with a line of the corpus. A reason begins with
// the factor that its clue gives, as in "×2.5: 14× near soup". [Explain] and [Rank] give those that lift it above the next word.
func (m *Sentence) Why(ctx context.Context, gap Gap, id uint32, limit int) (evidence []Evidence, err error) {
	err = m.withScores(ctx, gap, func(s *scorer) error {
		if err := m.words.checkID(id); err != nil {
			return err
		}
		evidence, err = s.why(id, index.Boundary, limit)
		return cmp.Or(err, ctx.Err())
	})
	return evidence, err
}

// explainOrder gives the first n of some ranked words the evidence that lifts each above the next.
func (m *Sentence) explainOrder(ctx context.Context, gap Gap, ranked []Explained, n, limit int) error {
	return m.withScores(ctx, gap, func(s *scorer) (err error) {
		for i := 0; i < n && err == nil; i++ {
			next := uint32(index.Boundary)
			if i+1 < len(ranked) {
				next = ranked[i+1].ID
			}
			ranked[i].Evidence, err = s.why(ranked[i].ID, next, limit)
			err = cmp.Or(err, ctx.Err())
		}
		return err
	})
}

// why returns the clues that do most to lift a word above another, or above none if that is the boundary.
func (s *scorer) why(id, other uint32, limit int) (evidence []Evidence, err error) {
	lexicon := s.ix.Lexicon()
	over := ""
	if other != index.Boundary {
		over = " over " + lexicon.Word(other)
	}
	shown := map[uint64]bool{}
	for _, f := range s.factors(id, other) {
		if len(evidence) >= limit || f.odds < leastFactor {
			break
		}
		reason, places := s.describe(f.cause, id)
		if reason == "" {
			continue
		}
		e := Evidence{Reason: fmt.Sprintf("×%.1f%s: %s", f.odds, over, reason)}
		if len(places) > 0 {
			p := places[max(0, slices.IndexFunc(places, func(p place) bool { return !shown[p.position] }))]
			shown[p.position] = true
			if e.Excerpt, err = s.ix.Excerpt(p.position, 1, max(evidenceReach, p.reach)); err != nil {
				return nil, err
			}
		}
		evidence = append(evidence, e)
	}
	if len(evidence) == 0 && other != index.Boundary {
		evidence = []Evidence{{Reason: fmt.Sprintf("no one clue favours it%s: %d uses against %d", over, lexicon.Count(id), lexicon.Count(other))}}
	}
	return evidence, nil
}

// leastFactor would be printed as ×1.1.
const leastFactor = 1.05

type factor struct {
	cause cause
	odds  float32
}

// factors returns what each cause gives to a word's odds against another, the greatest first.
func (s *scorer) factors(id, other uint32) (factors []factor) {
	pair := []uint32{id, cmp.Or(other, id)}
	for i, id := range pair {
		if contains(s.shortlist, id) {
			continue
		}
		if id >= s.head.tail {
			pair[i] = restID
		} else {
			s.orderRunnersUp()
		}
	}
	columns := slices.Compact(slices.Sorted(slices.Values(pair)))
	if len(s.clues) == 0 || len(columns) == 1 && other != index.Boundary { // frequency alone decides
		return nil
	}
	logOdds := func(omit func(*clue) bool) float32 {
		s.fillTable(columns, omit)
		corrected := s.logProbabilities(len(columns))
		logit := func(id uint32) float32 {
			if contains(s.shortlist, id) || contains(s.runnersUp, id) {
				return corrected[slices.Index(columns, id)]
			}
			return s.table.feature(featurePrior)[slices.Index(columns, id)]
		}
		if other == index.Boundary {
			return logit(pair[0])
		}
		return logit(pair[0]) - logit(pair[1])
	}
	whole := logOdds(nil)
	for i := range s.clues {
		cause := s.clues[i].cause()
		if !slices.ContainsFunc(factors, func(f factor) bool { return f.cause == cause }) {
			omit := func(c *clue) bool { return c.cause() == cause }
			factors = append(factors, factor{cause, exp(min(whole-logOdds(omit), 80))})
		}
	}
	slices.SortStableFunc(factors, func(a, b factor) int { return cmp.Compare(b.odds, a.odds) })
	return factors
}

// A place is a position of a word, with how far an excerpt must reach to show why.
type place struct {
	position uint64
	reach    int
}

// placesToChoose is how many places are found for a pattern, so that one that is not yet shown can be.
const placesToChoose = 8

// describe says what a cause knows of a word, and where. The reason is empty if it has not seen it.
func (s *scorer) describe(c cause, id uint32) (reason string, places []place) {
	switch {
	case c.token != "":
		return s.describeWord(c, id)
	case c.kind == inPassages:
		for _, p := range s.passages {
			if i := slices.Index(p.tokens, id); i >= 0 {
				places = append(places, place{p.position + uint64(i) - uint64(p.centre), max(i-p.centre, p.centre-i)})
			}
		}
		if len(places) > 0 {
			reason = fmt.Sprintf("in %d of the %d passages most like the text", len(places), len(s.passages))
		}
	case c.kind == inContext && (slices.Contains(s.left, id) || slices.Contains(s.right, id)):
		reason = "elsewhere in the text"
	case c.pattern.length > 0:
		count := (&cursor{tally: s.tallies[c.pattern]}).seek(id)
		if count == 0 {
			break
		}
		for position := range s.ngram.places(c.pattern, id) {
			places = append(places, place{position: position})
			if len(places) == min(int(count), placesToChoose) {
				break
			}
		}
		reason = fmt.Sprintf("%d× %s", count, s.spell(c.pattern.slots[:c.pattern.length]))
	}
	return reason, places
}

// spell writes the gap with the tokens of some slots, and * for those between.
func (s *scorer) spell(slots []slot) string {
	var before, after int
	for _, slot := range slots {
		before, after = max(before, -int(slot.offset)), max(after, int(slot.offset))
	}
	tokens := slices.Repeat([]string{"*"}, before+1+after)
	for _, slot := range slots {
		tokens[before+int(slot.offset)] = s.ix.Lexicon().Word(slot.id)
	}
	return GapAt(tokens, before).String()
}

// describeWord takes the narrowest of a context word's clues that has seen a word.
func (s *scorer) describeWord(c cause, id uint32) (reason string, places []place) {
	lexicon := s.ix.Lexicon()
	width := math.MaxInt
	for i := range s.clues {
		clue := &s.clues[i]
		if clue.cause() != c || clue.to-clue.from >= width {
			continue
		}
		found := s.placesIn(clue.neighbourhood, id)
		if len(found) == 0 {
			continue
		}
		places = found
		width = clue.to - clue.from
		word := lexicon.Word(clue.word)
		switch {
		case width == 0:
			reason = s.spell([]slot{{clue.word, int32(-clue.from)}})
		case clue.from > 0:
			reason = "soon after " + word
		case clue.to < 0:
			reason = "soon before " + word
		default:
			reason = "near " + word
		}
		reason = fmt.Sprintf("%d× %s", len(places), reason)
		if lexicon.Count(clue.word) > sampleSize {
			reason += ", in a sample"
		}
	}
	return reason, places
}

// placesIn returns where a word stands in a neighbourhood, the nearest to its centre first.
func (s *scorer) placesIn(n neighbourhood, id uint32) (places []place) {
	var window [2*topicReach + 1]uint32
	for segment, positions := range s.sample(n.word) {
		for _, local := range positions {
			centre := s.ix.Segments()[segment].Start + uint64(local)
			lo, hi := documentAround(readAround(window[:], s.ix, centre, topicReach), topicReach)
			for i := max(lo, topicReach+n.from); i < min(hi, topicReach+n.to+1); i++ {
				if window[i] == id && i != topicReach {
					places = append(places, place{centre + uint64(i) - topicReach, max(i-topicReach, topicReach-i)})
				}
			}
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return a.reach - b.reach })
	return places
}
