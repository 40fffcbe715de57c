package space_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
)

func TestSumsAreTheNeighboursOfTheirVector(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	table := clusteredTable(rng, 300, 24, 1)
	s := importTable(t, table)
	for range 50 {
		var terms []space.Term
		var own []string
		sum := make([]float32, table.Dims)
		for _, row := range rng.Perm(300)[:1+rng.IntN(5)] {
			vector := table.Values[row*table.Dims:][:table.Dims]
			term := space.Term{Vector: vector, Weight: []float32{1, -1, 0.3}[rng.IntN(3)]}
			if rng.IntN(4) > 0 {
				term.Text, term.Vector = table.Words[row], nil
				own = append(own, term.Text)
			}
			for i, x := range vector {
				sum[i] += term.Weight * x / float32(vec.Length(vector))
			}
			terms = append(terms, term)
		}
		got, _, err := s.SimilarSum(t.Context(), terms, space.Query{})
		want := succeed(s.Nearest(t.Context(), sum, space.Query{Deny: own}))
		if !slices.EqualFunc(got, want, func(a, b space.Neighbour) bool { return a.Row == b.Row && math.Abs(float64(a.Cosine-b.Cosine)) < 1e-5 }) {
			t.Fatalf("%v: got %v (%v), want %v", terms, got, err, want)
		}
	}
	for _, terms := range [][]space.Term{
		nil, {{Text: "w1"}}, {{Text: "w1", Weight: float32(math.NaN())}}, {{Vector: []float32{}, Weight: 1}},
		space.Terms([]string{"w1", "w2"}, []string{"w1", "w2"}),
	} {
		if _, _, err := s.SimilarSum(t.Context(), terms, space.Query{}); !errors.Is(err, space.ErrQuery) {
			t.Errorf("%v gives %v", terms, err)
		}
	}
}

// Each word of a topic has forms that are used alike. So no step between two words leads to a third's forms.
func TestAnalogiesLeaveOutStrayForms(t *testing.T) {
	const topics, words = 12, 10
	endings := []string{"", "a", "om"}
	corpus := topical(1500, topics, words, 1, func(r *rand.Rand, topic, word int) string {
		return stem(topic*words+word) + endings[r.IntN(len(endings))]
	})
	s := buildFrom(t, corpusOf(t, corpus), small(), job.Options{})
	formsAmong := func(base string, plus, minus []string) (forms int) {
		nearest, _, err := s.SimilarSum(t.Context(), space.Terms(plus, minus), space.Query{Top: 30})
		slices.Reverse(plus)
		if again, _, _ := s.SimilarSum(t.Context(), space.Terms(plus, minus), space.Query{Top: 30}); err != nil || !slices.Equal(nearest, again) {
			t.Fatalf("%v less %v: %v (%v), but in the other order %v", plus, minus, nearest, err, again)
		}
		return len(slices.DeleteFunc(nearest, func(n space.Neighbour) bool { return !strings.HasPrefix(n.Word, base) }))
	}
	var stray, inflected int
	for topic := 1; topic < topics; topic++ {
		base := stem(topic * words)
		stray += formsAmong(base, []string{base, stem(1)}, []string{stem(2)})
		inflected += formsAmong(base, []string{base, stem(2) + "om"}, []string{stem(2)})
	}
	if inflected != 2*(topics-1) || stray > inflected/3 {
		t.Errorf("%d forms answer a step between forms, and %d a step between words", inflected, stray)
	}
}
