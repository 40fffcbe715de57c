package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

// sumFlags are the terms that similar adds to each word.
type sumFlags struct {
	plus, minus []string
	vector      []float32
}

func (f *sumFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.plus, "plus", nil, "add this `WORD` (may be repeated)")
	cmd.Flags().StringArrayVar(&f.minus, "minus", nil, "subtract this `WORD` (may be repeated)")
	cmd.Flags().Func("vector", "add the vector of these `VALUES`, with spaces or commas between them", f.setVector)
}

func (f *sumFlags) setVector(values string) error {
	f.vector = []float32{}
	for value := range strings.FieldsSeq(strings.ReplaceAll(strings.Trim(values, "[]"), ",", " ")) {
		x, err := strconv.ParseFloat(value, 32)
		if err != nil {
			return errors.New(strconv.Quote(value) + " is not a number that a vector can hold")
		}
		f.vector = append(f.vector, float32(x))
	}
	return nil
}

func (f *sumFlags) given() bool { return f.plus != nil || f.minus != nil || f.vector != nil }

// print lists the neighbours of the sum with each word, or of the sum alone if there are no words.
func (f *sumFlags) print(cmd *cobra.Command, s *space.Space, words []string, q space.Query) (failed error) {
	shared := space.Terms(f.plus, f.minus)
	if f.vector != nil {
		shared = append(shared, space.Term{Text: "vector", Vector: f.vector, Weight: 1})
	}
	out := newGuessTable(cmd, q.Guess, "word", "neighbour", "cosine")
	for i := range max(1, len(words)) {
		terms := slices.Concat(space.Terms(words[i:min(i+1, len(words))], nil), shared)
		nearest, sources, err := s.SimilarSum(cmd.Context(), terms, q)
		failed = errors.Join(failed, err)
		for k, source := range sources {
			noteSource(cmd, terms[k].Text, source)
		}
		for _, n := range nearest {
			out.rowFrom(space.LeastCertain(sources), spellSum(terms), n.Word, fixed(n.Cosine, 6))
		}
	}
	return errors.Join(out.flush(), suggestGuess(failed, s, q.Guess))
}

// spellSum writes terms as in "king + woman - man".
func spellSum(terms []space.Term) string {
	var parts []string
	for i, term := range terms {
		if term.Weight < 0 {
			parts = append(parts, "-")
		} else if i > 0 {
			parts = append(parts, "+")
		}
		parts = append(parts, term.Text)
	}
	return strings.Join(parts, " ")
}
