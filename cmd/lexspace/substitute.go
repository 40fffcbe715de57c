package main

import (
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

func substituteCommand() *cobra.Command {
	var (
		q          space.Query
		word       string
		candidates wordList
	)
	cmd := &cobra.Command{
		Use:   "substitute X.index --space X.space 'TEXT [WORD] TEXT'",
		Short: "List words that could replace a word in its context",
		Long: `List words that could replace the one in square brackets. A row is a substitute,
its score, and the score's three parts: its cosine with the word, its cosine with
the context, and how many bits likelier it is in this gap than anywhere.
What the space or the index cannot tell of a word is NA.`,
		Example: `  lexspace substitute corpus.index --space english.space 'She was a [bright] student.'
  lexspace substitute corpus.index --space english.space 'a ___ light' --word bright --candidates clever,strong`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Threads = threads(cmd)
			if q.Top < 1 {
				return usagef("--top must be 1 or more")
			}
			if err := candidates.check(cmd); err != nil {
				return err
			}
			return useSubstituter(cmd, args[0], func(s *expect.Substituter, ix *index.Index, _ job.Options) (err error) {
				o := expect.Occurrence{Word: word}
				if word == "" {
					o, err = expect.ParseOccurrence(ix, args[1])
				} else {
					o.Gap, err = expect.ParseGap(ix, args[1])
				}
				if err != nil {
					return err
				}
				var ranked []expect.Substitute
				if candidates == nil {
					ranked, err = s.Suggest(cmd.Context(), o, q)
				} else {
					ranked, err = s.Rank(cmd.Context(), o, candidates)
				}
				if err != nil {
					return err
				}
				if cmd.Flags().Changed("top") {
					ranked = ranked[:min(q.Top, len(ranked))]
				}
				out := newTable(cmd, "word", "score", "similarity", "context", "fit")
				for _, r := range ranked {
					cells := []any{r.Word, fixed(r.Score, 4), fixed(r.Similarity, 4), fixed(r.Context, 4), fixed(r.Fit, 2)}
					if !r.InSpace {
						cells[1], cells[2], cells[3] = absent{}, absent{}, absent{}
					}
					if !r.InModel {
						cells[4] = absent{}
					}
					out.row(cells...)
				}
				return out.flush()
			})
		},
	}
	addSubstituterFlags(cmd)
	cmd.Flags().IntVar(&q.Top, "top", 10, "list `K` substitutes")
	cmd.Flags().StringVar(&word, "word", "", "replace this `WORD`, in a text that has ___ in its place")
	candidates.addFlag(cmd, "rank all these `WORDS` (default: the word's neighbours in the space)")
	return cmd
}

func addSubstituterFlags(cmd *cobra.Command) {
	cmd.Flags().String("space", "", "take meanings from this `X.space`")
	cmd.MarkFlagRequired("space")
	addMemoryFlag(cmd)
}

// useSubstituter calls use with the index at path and the space of --space open.
func useSubstituter(cmd *cobra.Command, path string, use func(*expect.Substituter, *index.Index, job.Options) error) error {
	spacePath, _ := cmd.Flags().GetString("space")
	opts, err := modelLimits(cmd)
	if err != nil {
		return err
	}
	return useIndex(path, func(ix *index.Index) error {
		return useSpace(spacePath, func(s *space.Space) error {
			m, err := expect.NewSentence(ix, opts)
			if err != nil {
				return err
			}
			substituter, err := expect.NewSubstituter(m, s)
			if err != nil {
				return err
			}
			return use(substituter, ix, opts)
		})
	})
}
