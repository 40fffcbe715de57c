package sense

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

const (
	// maxSample is how many occurrences of a word are clustered: enough for a sense of 1% to have 20.
	maxSample = 2048
	// placeTokens cuts a long document into places, each of which counts once as evidence.
	placeTokens = 2048

	// An occurrence's point is made of these parts. They were chosen on merged pairs of words (bench/pseudowords).
	topicReach   = 50   // tokens on each side that make the topic; 100 did no better
	topicHalfway = 25   // tokens from the target at which a word counts half in the topic
	closeReach   = 10   // tokens on each side that are close
	closeFade    = 0.85 // what is left of a close word's weight with each step
	closeWeight  = 1.5  // of the close words, beside 1 for the topic
	nameWeight   = 1    // of having a name beside it
)

// A subject is the word whose senses are sought.
type subject struct {
	target
	*background
	ids         []uint32 // of its forms
	occurrences uint64
	likenesses  []float32 // each candidate's cosine with the target, or -Inf if it cannot be a substitute
}

// newSubject runs inside the index's Use. A form that does not occur gives a [*vocab.UnknownError].
func (e *Engine) newSubject(ctx context.Context, forms []string) (s subject, err error) {
	var heads []Instance
	for _, form := range forms {
		form = e.index.Rules().Normalize(form)
		ids, err := e.ngram.Lookup(form)
		if err != nil {
			return s, err
		}
		if len(ids) == 0 {
			return s, e.index.Lexicon().Unknown(form)
		}
		for _, id := range ids {
			if !slices.Contains(s.ids, id) {
				s.ids = append(s.ids, id)
				s.occurrences += e.index.Lexicon().Count(id)
			}
		}
		heads = append(heads, Instance{Head: form})
	}
	if s.target, err = e.newTarget(ctx, heads); err != nil {
		return s, err
	}
	if s.background, err = e.background(); err != nil {
		return s, err
	}
	for _, word := range s.candidates {
		likeness := float32(math.Inf(-1))
		if word.isWord && word.vector != nil && !s.stems[word.stem] {
			likeness = word.cosine(s.vector)
		}
		s.likenesses = append(s.likenesses, likeness)
	}
	return s, nil
}

// positions yields where the subject occurs, form by form, inside the index's Use.
func (e *Engine) positions(s subject) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for _, id := range s.ids {
			for position := range concordance.Positions(e.index, id) {
				if !yield(position) {
					return
				}
			}
		}
	}
}

// sample returns the positions of an even sample of the subject's occurrences.
func (e *Engine) sample(ctx context.Context, s subject) (positions []uint64, err error) {
	ranks := evenRanks[uint64](s.occurrences, maxSample)
	var rank uint64
	for position := range e.positions(s) {
		if len(positions) < len(ranks) && ranks[len(positions)] == rank {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			positions = append(positions, position)
		}
		rank++
	}
	return positions, nil
}

// evenRanks returns up to limit rising numbers below n, one from each of as many equal stretches.
func evenRanks[T uint32 | uint64](n, limit uint64) []T {
	size := min(n, limit)
	ranks := make([]T, size)
	for i := range size {
		lo, hi := i*n/size, (i+1)*n/size
		ranks[i] = T(lo + uint64(scatter(i)*float64(hi-lo)))
	}
	return ranks
}

// evenly returns an even sample of up to limit values, in their order.
func evenly[T any](values []T, limit int) []T {
	return vocab.Pick(values, evenRanks[uint32](uint64(len(values)), uint64(limit)))
}

// An occurrence is a use of the subject in the corpus.
type occurrence struct {
	position   uint64
	place      [2]uint64 // its document, and its stretch of that
	gap        expect.Gap
	words      []*entry  // those that are close, but for the subject's own forms
	close      []float32 // their weighted sum, of length 1
	besideName bool
	point      []float32 // all of these and the topic, for clustering
}

// readOccurrences returns the occurrences at positions.
func (e *Engine) readOccurrences(ctx context.Context, s subject, positions []uint64, threads int) ([]*occurrence, error) {
	all := make([]*occurrence, len(positions))
	return all, parallel.For(ctx, threads, len(all), func(_, i int) (err error) {
		all[i], err = e.newOccurrence(ctx, s, positions[i])
		return err
	})
}

func (e *Engine) newOccurrence(ctx context.Context, s subject, position uint64) (*occurrence, error) {
	document := e.index.DocumentAt(position)
	start, end := e.index.DocumentSpan(document)
	head := int(min(position-start, topicReach))
	words, err := e.entriesAt(ctx, s.candidates, position-uint64(head), min(end, position+topicReach+1))
	if err != nil {
		return nil, err
	}
	o := &occurrence{
		position:   position,
		place:      [2]uint64{document, (position - start) / placeTokens},
		gap:        neighbours(words, head),
		besideName: s.besideName(words, head),
	}
	weights := make([]float32, len(words))
	for i, word := range words {
		if i != head && word.isWord && !s.stems[word.stem] {
			weights[i] = word.weight(topicDamping)
			if distance(i, head) <= closeReach {
				o.words = append(o.words, word)
			}
		}
	}
	o.close = s.direction(words, func(i int) float32 { return weights[i] * closeFades[distance(i, head)] })
	o.point = s.direction(words, func(i int) float32 { return weights[i] / (1 + float32(distance(i, head))/topicHalfway) })
	asm.Mix(o.point, 1, o.close, closeWeight)
	o.point = append(o.point, 0)
	if o.besideName {
		o.point[e.dims] = nameWeight
	}
	vec.Normalise(o.point)
	return o, nil
}

func distance(i, j int) int { return max(i-j, j-i) }

// closeFades are the weights of close words, by their distance.
var closeFades = func() (fades [topicReach + 1]float32) {
	for distance := range closeReach + 1 {
		fades[distance] = float32(math.Pow(closeFade, float64(distance)))
	}
	return fades
}()

// neighbours returns the gap at head with one token on each side, or two on the left if the first
// may be the dot of "Mr." Longer patterns cost more to count, and mostly find the occurrence itself.
func neighbours(words []*entry, head int) (gap expect.Gap) {
	if followsTitle(words, head) {
		gap.Left = []string{words[head-2].token}
	}
	if head > 0 {
		gap.Left = append(gap.Left, words[head-1].token)
	}
	if head+1 < len(words) {
		gap.Right = []string{words[head+1].token}
	}
	return gap
}

// places returns the number of places that some occurrences come from.
func places(members []*occurrence) int {
	seen := map[[2]uint64]bool{}
	for _, o := range members {
		seen[o.place] = true
	}
	return len(seen)
}

// instance returns the occurrence as text.
func (e *Engine) instance(o *occurrence, word string) (Instance, error) {
	line, err := e.index.Excerpt(o.position, 1, maxReach)
	if !line.TightLeft {
		line.Left += " "
	}
	if !line.TightRight {
		line.Right = " " + line.Right
	}
	return Instance{Word: word, ID: line.Origin.String(), Left: line.Left, Head: e.index.Rules().Bare(line.Match), Right: line.Right}, err
}
