package expect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lexspace/lexspace/index"
)

// A Vector has a score for each id of an index's lexicon, punctuation
// included. The element of [index.Boundary] stands for no token, and is never listed.
//
// A sparse vector lists some scores. Every other is 0 or, from a [Sentence] or an [Ngram], a
// multiple of the token's share of the corpus. A dense vector sets only Dense.
// Vectors are read-only, and hold no mapped memory.
type Vector struct {
	IDs    []uint32  // rising
	Scores []float32 // the whole score of each of IDs
	Dense  []float32 // by id

	weight         float64     // of the background
	background     *background // nil for zeros
	commonestFirst bool        // among ties
}

// A background is a vector that many share. Its values never rise after the boundary's.
type background struct {
	values []float32
	sum    float64
}

// newUnigram returns each token's share of the corpus, inside Use. Ids go by
// falling count, so it reads only the ends of each run of one count.
func newUnigram(ix index.View) *background {
	lexicon := ix.Lexicon()
	share := 1 / float64(ix.Info().Tokens)
	b := &background{values: make([]float32, lexicon.Len())}
	for id := index.Boundary + 1; id < len(b.values); {
		count := lexicon.Count(uint32(id))
		n := 1
		for step := 1; step > 0; { // gallop, then halve
			if next := id + n - 1 + step; next < len(b.values) && lexicon.Count(uint32(next)) == count {
				n += step
				step *= 2
			} else {
				step /= 2
			}
		}
		value := float32(float64(count) * share)
		for i := range b.values[id:][:n] {
			b.values[id+i] = value
		}
		b.sum += float64(float64(n) * float64(value))
		id += n
	}
	return b
}

func (v *Vector) add(id uint32, score float32) {
	v.IDs = append(v.IDs, id)
	v.Scores = append(v.Scores, score)
}

// At returns the score of a lexicon id.
func (v Vector) At(id uint32) float32 {
	if v.Dense != nil {
		return v.Dense[id]
	}
	if i, listed := slices.BinarySearch(v.IDs, id); listed {
		return v.Scores[i]
	}
	return v.unlisted(id)
}

func (v Vector) unlisted(id uint32) float32 {
	if v.background == nil {
		return 0
	}
	return float32(v.weight * float64(v.background.values[id]))
}

// Fill writes the score of each id below len(dst), which is at most the lexicon's length.
func (v Vector) Fill(dst []float32) {
	if v.Dense != nil {
		copy(dst, v.Dense)
		return
	}
	for id := range dst {
		dst[id] = v.unlisted(uint32(id))
	}
	for i, id := range v.IDs {
		if int(id) >= len(dst) {
			break
		}
		dst[id] = v.Scores[i]
	}
}

// check catches a model whose vector does not fit a lexicon of the given size.
func (v Vector) check(size int) error {
	switch {
	case v.Dense != nil && len(v.Dense) != size, v.background != nil && len(v.background.values) != size:
		return fmt.Errorf("the model's vector must have an element for each of the lexicon's %d ids", size)
	case len(v.IDs) != len(v.Scores):
		return errors.New("the model's vector must have a score for each listed id")
	}
	for i, id := range v.IDs {
		if uint64(id) >= uint64(size) || i > 0 && id <= v.IDs[i-1] {
			return fmt.Errorf("the model's vector must list rising ids below %d", size)
		}
	}
	return nil
}

// Top returns the best words of a vector over ix, by falling score. Ties go by
// their bytes, but in a vector from a [Distance], which has many, the commonest comes first.
func (v Vector) Top(ix *index.Index, q Query) (top []Filler, err error) {
	if err := q.resolve(); err != nil {
		return nil, err
	}
	err = ix.View(func(ix index.View) error {
		if err := v.check(ix.Lexicon().Len()); err != nil {
			return err
		}
		top = v.top(ix, q)
		return nil
	})
	return top, err
}

func (v Vector) top(ix index.View, q Query) []Filler {
	best := new(topWords).reset(ix, q)
	best.commonestFirst = v.commonestFirst
	v.scan(best.lexicon.Len(), &best.floor, best.offer)
	return best.fillers()
}

// scan visits each element whose score reaches the floor, which visit may raise.
func (v Vector) scan(size int, floor *float32, visit func(id uint32, score float32)) {
	if v.Dense != nil {
		for id, score := range v.Dense {
			if score >= *floor {
				visit(uint32(id), score)
			}
		}
		return
	}
	for i, score := range v.Scores {
		if score >= *floor {
			visit(v.IDs[i], score)
		}
	}
	listed := v.IDs
	for id := range uint32(size) {
		if len(listed) > 0 && listed[0] == id {
			listed = listed[1:]
		} else if score := v.unlisted(id); score >= *floor {
			visit(id, score)
		} else if id != index.Boundary {
			return
		}
	}
}

// sum returns the total of all tokens' scores, punctuation included.
func (v Vector) sum() (sum float64) {
	if v.Dense != nil {
		for _, score := range v.Dense[index.Boundary+1:] {
			sum += float64(score)
		}
		return sum
	}
	if v.background != nil {
		sum = v.weight * v.background.sum
	}
	for i, id := range v.IDs {
		if id != index.Boundary {
			sum += float64(v.Scores[i]) - float64(v.unlisted(id))
		}
	}
	return sum
}
