package sense

// A sense is described by what sets it apart from the others: the words that could
// replace the subject, the words that stand close to it, and its most typical lines.

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
	"github.com/viterin/vek/vek32"
)

// The substitutes that are shown lean on the topic, and their fit is capped. Otherwise a
// set phrase brings its own fillers, as "think tank" does "it's" and "you're".
const labelTopic, labelFit = 4, 1.6

// describe returns a usage, with no name or share, for each of some rival sets of occurrences.
func (e *Engine) describe(ctx context.Context, s subject, sets [][]*occurrence, q Inquiry, opts job.Options) ([]Usage, error) {
	profiles, err := e.newProfiles(ctx, s.background, sets, opts)
	if err != nil {
		return nil, err
	}
	scores := make([][]float32, len(sets))
	for i, p := range profiles {
		scores[i] = s.scores(vek32.MinimumNumber(p.fits, labelFit), p.topics, labelTopic)
	}
	usages := make([]Usage, len(sets))
	return usages, parallel.For(ctx, opts.Workers(), len(sets), func(_, i int) (err error) {
		rivals := slices.Concat(slices.Delete(slices.Clone(sets), i, i+1)...)
		best, _ := s.bestSubstitutes(profiles[i])
		usages[i].Personal = s.nameScore(profiles[i], best) >= surelyName
		usages[i].Substitutes = s.substitutes(scores, i, q.Substitutes)
		usages[i].Cues = cues(sets[i], rivals, q.Substitutes)
		usages[i].Lines, err = e.typicalLines(profiles[i], q.Lines)
		return err
	})
}

// substitutes returns the best n candidates by scores[own], of different stems, that score no better for a rival.
func (b *background) substitutes(scores [][]float32, own, n int) []string {
	mine := slices.Clone(scores[own])
	for _, rival := range scores {
		for id, score := range rival {
			if score > mine[id] {
				mine[id] = float32(math.Inf(-1))
			}
		}
	}
	var best []*entry
	for _, id := range highest(mine, formsPerStem*min(n, len(mine))) {
		if mine[id] > -math.MaxFloat32 {
			best = append(best, b.candidates[id])
		}
	}
	return distinctStems(best, n)
}

// formsPerStem is how many words are ranked for each that is shown.
const formsPerStem = 4

func distinctStems(words []*entry, n int) []string {
	tokens := []string{}
	seen := map[uint64]bool{}
	for _, word := range words {
		if len(tokens) < n && !seen[word.stem] {
			seen[word.stem] = true
			tokens = append(tokens, word.token)
		}
	}
	return tokens
}

// cues returns the n close words that tell members best from rivals and from the corpus at large. A word
// counts once in each place, and scores that count times the log of how much commoner it is among the members.
func cues(members, rivals []*occurrence, n int) []string {
	type cue struct {
		*entry
		score float64
	}
	own, other := closeWords(members), closeWords(rivals)
	ownPlaces, otherPlaces := float64(places(members)), float64(places(rivals))
	var found []cue
	for _, word := range own {
		count := float64(len(word.places))
		usual := 2*closeReach*float64(word.share) + (float64(len(other[word.token].places))+1)/(otherPlaces+ownPlaces)
		if score := count * math.Log(count/ownPlaces/usual) * float64(word.weight(nearDamping)); score > 0 {
			found = append(found, cue{word.entry, score})
		}
	}
	var best []*entry
	for _, c := range topk.Of(found, formsPerStem*min(n, len(found)), func(a, b cue) int { return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.token, b.token)) }) {
		best = append(best, c.entry)
	}
	return distinctStems(best, n)
}

// A closeWord is a word and the places where it stands close to the subject.
type closeWord struct {
	*entry
	places map[[2]uint64]bool
}

func closeWords(members []*occurrence) map[string]closeWord {
	words := map[string]closeWord{}
	for _, o := range members {
		for _, word := range o.words {
			if words[word.token].entry == nil {
				words[word.token] = closeWord{word, map[[2]uint64]bool{}}
			}
			words[word.token].places[o.place] = true
		}
	}
	return words
}

// typicalLines returns the n lines whose close words are most like those of all. Lines that
// repeat an earlier one's place or nearest tokens come last, as the most typical are often one formula.
func (e *Engine) typicalLines(p *profile, n int) ([]index.Excerpt, error) {
	typical := make([]float32, len(p.members))
	for i, o := range p.members {
		typical[i] = asm.Dot(o.close, p.close)
	}
	var fresh, repeats []*occurrence
	seenPlaces, seenGaps := map[[2]uint64]bool{}, map[string]bool{}
	for _, o := range vocab.Pick(p.members, highest(typical, len(typical))) {
		gap := strings.Join(slices.Concat(o.gap.Left, o.gap.Right), " ")
		if seenPlaces[o.place] || seenGaps[gap] {
			repeats = append(repeats, o)
			continue
		}
		seenPlaces[o.place], seenGaps[gap] = true, true
		fresh = append(fresh, o)
	}
	lines := make([]index.Excerpt, min(n, len(p.members)))
	for i, o := range append(fresh, repeats...)[:len(lines)] {
		var err error
		if lines[i], err = e.index.Excerpt(o.position, 1, excerptReach); err != nil {
			return nil, err
		}
	}
	return lines, nil
}
