package drift

import (
	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// damping is the share of the text at which a context has half weight: common words say little.
const damping = 1e-3

// contexts hold what each word adds to the words near it.
type contexts struct {
	words   []string
	shares  []float64        // of the text
	rows    map[string]int32 // 1 + each word's
	vectors []float32        // of each row: damped by its frequency, and centred
}

func newContexts(arena *offheap.Arena, shared *space.Space) (*contexts, error) {
	c := &contexts{rows: make(map[string]int32, shared.Len()), vectors: offheap.Alloc[float32](arena, shared.Len()*dims)}
	weights := make([]float32, shared.Len())
	var mean [dims]float32
	mass := 0.0
	for row := range shared.Len() {
		word, count, err := shared.Word(row)
		if err == nil {
			err = shared.RowVector(c.vector(row)[:], row)
		}
		if err != nil {
			return nil, err
		}
		c.words = append(c.words, word)
		c.rows[word] = int32(row + 1)
		share := float64(count) / float64(shared.Info().CorpusWords)
		c.shares = append(c.shares, share)
		weight := damping / (damping + share)
		weights[row] = float32(weight)
		mass += share * weight
		vec.Normalise(c.vector(row)[:])
		asm.Mix(mean[:], 1, c.vector(row)[:], float32(share*weight))
	}
	for row, weight := range weights {
		asm.Mix(c.vector(row)[:], weight, mean[:], -weight/float32(mass))
	}
	return c, nil
}

func (c *contexts) vector(row int) *[dims]float32 { return (*[dims]float32)(c.vectors[row*dims:]) }
