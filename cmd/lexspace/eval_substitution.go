package main

import (
	"fmt"
	"strings"

	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

func evalSubstitutionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "substitution X.index --space X.space SENTENCES GOLD CANDIDATES",
		Short: "Score the ranking of substitutes, as in SemEval-2007 task 10",
		Long: `Score the ranking of substitutes, on SemEval-2007 task 10 in Melamud's layout.
There is a row for the expectation alone, the space alone, and their mix: the
generalised average precision times 100, the percentage of candidates that both
index and space know, and the number of sentences scored. Substitutes with a
space or a hyphen are left out.`,
		Example: `  lexspace eval substitution corpus.index --space english.space \
      lst_test.preprocessed lst_test.gold lst.gold.candidates`,
		Args: arguments(4, 4),
		RunE: func(cmd *cobra.Command, args []string) error {
			items, skipped, err := eval.ReadSubstitution(args[1], args[2], args[3])
			if err != nil {
				return err
			}
			return useSubstituter(cmd, args[0], func(s *expect.Substituter, ix *index.Index, opts job.Options) error {
				occurrences := make([]expect.Occurrence, len(items))
				candidates := make([][]string, len(items))
				for i, item := range items {
					// The published test set has a few bytes that are not UTF-8.
					gap, err := expect.GapBetween(ix, strings.ToValidUTF8(item.Before, " "), strings.ToValidUTF8(item.After, " "))
					if err != nil {
						return err
					}
					occurrences[i] = expect.Occurrence{Gap: gap, Word: item.Lemma}
					candidates[i] = item.Candidates
				}
				scored, err := s.ScoreAll(cmd.Context(), occurrences, candidates, opts)
				if err != nil {
					return err
				}
				if skipped > 0 {
					say(cmd, "left out %s with no gold substitute of one word", counted(skipped, "sentence"))
				}
				return printSubstitution(cmd, items, scored)
			})
		},
	}
	addSubstituterFlags(cmd)
	return cmd
}

func printSubstitution(cmd *cobra.Command, items []eval.SubstitutionItem, scored [][]expect.Substitute) error {
	coverage := expect.Coverage(scored)
	if coverage == 0 {
		return fmt.Errorf("%w: no candidate is in both the index and the space, along with its lemma", eval.ErrNoKnownWords)
	}
	out := newTable(cmd, "method", "gap", "coverage", "items")
	for _, method := range []struct {
		name  string
		score func(expect.Substitute) float64
	}{
		{"expectation", func(s expect.Substitute) float64 { return s.Fit }},
		{"space", expect.Substitute.SpaceScore},
		{"mix", func(s expect.Substitute) float64 { return s.Score }},
	} {
		gap, err := eval.Substitution(items, func(i, j int) float64 { return method.score(scored[i][j]) })
		if err != nil {
			return err
		}
		out.row(method.name, percent(gap), percent(coverage), len(items))
	}
	return out.flush()
}
