package sense

// The contexts of any word differ first by genre: a surgeon in a novel seems less
// like one in an encyclopaedia than like a waistcoat. So the directions in which
// the corpus's contexts vary most are damped before a word's are compared.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	maxCandidates = 20000 // the commonest words can be substitutes
	// rareShare is added to a candidate's share, so that one chance sighting of a rare word does not make it fit.
	rareShare = 5e-6

	genres       = 4   // principal directions that are damped
	genreDamping = 0.7 // is taken from each. Some is left, as in a corpus of few topics they are the senses.
	genreSample  = 512 // contexts that find them, unless fewer cover the corpus twice over
	genreRounds  = 20  // of power iteration
)

// A background is what induction needs to know of the corpus as a whole.
type background struct {
	candidates []*entry    // the commonest tokens, by id
	rarities   []float32   // the inverses of their shares
	mean       []float32   // of the vectors in a context, which only some spaces have taken away
	genres     [][]float32 // of length 1
	names      [][]float32 // the vectors of seedNames
}

// loadBackground runs inside the index's Use. Its result is kept, so no caller may cancel it.
func (e *Engine) loadBackground() (*background, error) {
	ctx := context.Background()
	candidates, err := e.commonest(ctx, maxCandidates)
	if err != nil {
		return nil, err
	}
	b := &background{candidates: candidates, mean: make([]float32, e.dims)}
	var total float32
	for _, word := range candidates {
		b.rarities = append(b.rarities, 1/(word.share+rareShare))
		if weight := float32(word.share * word.weight(topicDamping)); word.vector != nil && weight > 0 {
			total += weight
			asm.Mix(b.mean, 1-weight/total, word.vector, weight/total)
		}
	}
	positions := evenRanks[uint64](e.index.Len(), min(genreSample, 1+e.index.Len()/topicReach))
	topics := make([][]float32, len(positions))
	err = parallel.For(ctx, e.threads, len(positions), func(_, i int) error {
		words, err := e.entriesAt(ctx, candidates, positions[i], positions[i]+2*topicReach)
		topics[i] = b.direction(words, func(i int) float32 { return words[i].weight(topicDamping) })
		return err
	})
	if err != nil {
		return nil, err
	}
	b.genres = principalDirections(topics, genres)
	b.names, err = e.nameVectors(ctx)
	return b, err
}

// direction returns the weighted sum of some words' vectors, less what all contexts share, at length 1.
func (b *background) direction(words []*entry, weight func(i int) float32) []float32 {
	sum := make([]float32, len(b.mean))
	var total float32
	for i, word := range words {
		if w := weight(i); w > 0 && word.vector != nil {
			word.addTo(sum, w)
			total += w
		}
	}
	asm.Mix(sum, 1, b.mean, -total)
	for _, genre := range b.genres {
		asm.Mix(sum, 1, genre, -genreDamping*asm.Dot(sum, genre))
	}
	vec.Normalise(sum)
	return sum
}

// principalDirections returns the first n right singular vectors of rows, which it overwrites.
func principalDirections(rows [][]float32, n int) (directions [][]float32) {
	for i := range n {
		direction := slices.Clone(rows[i%len(rows)])
		for range genreRounds {
			weights := cosines(rows, direction)
			clear(direction)
			for j, row := range rows {
				asm.Mix(direction, 1, row, weights[j])
			}
			vec.Normalise(direction)
		}
		for _, row := range rows {
			asm.Mix(row, 1, direction, -asm.Dot(row, direction))
		}
		directions = append(directions, direction)
	}
	return directions
}
