package expect

import (
	"context"
	"math"
	"os"
	"testing"

	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func TestCommonIsTheStartOfTheWholeVectors(t *testing.T) {
	corpus, err := os.ReadFile("../../testdata/village.txt")
	if err != nil {
		t.Fatal(err)
	}
	ix := indextest.Open(t, string(corpus), text.Format{}, 0)
	m, err := NewNgram(ix, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	whole := len(m.Unigram())
	checkCommon(t, m, whole, 1e-5)
	checkCommon(t, m, whole-5, 0.1)
}

// checkCommon allows the probabilities given both sides a relative error of slack.
func checkCommon(t *testing.T, m *Ngram, size int, slack float64) {
	got := [3][]float32{make([]float32, size), make([]float32, size), make([]float32, size)}
	tokens := m.Index().Rules().Tokens("The baker bakes bread in the xyzzy , and we drink hot tea from a cup .")
	for i := range tokens {
		gap := GapAt(tokens, i)
		left, right, _ := m.sides(t.Context(), gap)
		both, _ := m.Expect(t.Context(), gap)
		if err := m.Common(t.Context(), gap, got[0], got[1], got[2]); err != nil {
			t.Fatal(err)
		}
		for side, want := range []Vector{left, right, both} {
			for id, p := range got[side] {
				if q := want.At(uint32(id)); !(math.Abs(float64(p-q)) <= []float64{1e-5, 1e-5, slack}[side]*float64(q)) {
					t.Fatalf("%v: vector %d has %g at %d, want %g", gap, side, p, id, q)
				}
			}
		}
	}
	if m.Common(t.Context(), Gap{}, got[0], got[1][1:], got[2]) == nil {
		t.Error("vectors of different lengths were accepted")
	}
}

// sides returns the whole vector of each side by itself.
func (m *Ngram) sides(ctx context.Context, gap Gap) (left, right Vector, err error) {
	err = m.withChains(ctx, gap, func(l, r, _ chain) { left, right = l.vector(m.unigram), r.vector(m.unigram) })
	return left, right, err
}

func (c chain) vector(unigram *background) Vector {
	seen := c.seen()
	v := Vector{IDs: make([]uint32, len(seen)), Scores: make([]float32, len(seen)), weight: c.rest, background: unigram}
	for i, e := range seen {
		v.IDs[i], v.Scores[i] = e.id, float32(float64(c.rest*float64(unigram.values[e.id]))+c.at(e.id))
	}
	return v
}
