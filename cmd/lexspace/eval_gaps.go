package main

import (
	"io"

	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

func evalGapsCommand() *cobra.Command {
	var (
		model modelChoice
		draw  eval.GapOptions
	)
	cmd := &cobra.Command{
		Use:   "gaps X.index HELD-OUT.txt",
		Short: "Score a language model on gaps drawn from held-out text",
		Long: `Score a language model on gaps drawn from text that the index does not hold.
They are drawn evenly from the sentences of 8 to 35 tokens. There is a row for all
the words that the index has, and one for its content words, those of rank 200 to
30,000, which compete only with each other. A row gives the percentage of answers
in the top 1 and the top 10, the mean reciprocal rank, the perplexity, and the
number of gaps.`,
		Example: `  lexspace eval gaps corpus.index held-out.txt
  lexspace eval gaps corpus.index held-out.txt --model ngram`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if draw.Gaps < 1 {
				return usagef("--count must be 1 or more")
			}
			return model.use(cmd, args[0], func(m expect.Model, opts job.Options) error {
				var held eval.HeldOut
				source := textSource{path: args[1]}
				err := source.read(func(r io.Reader, name string) (err error) {
					draw.Name = name
					held, err = eval.DrawGaps(cmd.Context(), m.Index(), r, draw)
					return err
				})
				if err != nil {
					return err
				}
				words, content, err := eval.Gaps(cmd.Context(), m, held, opts)
				if err != nil {
					return err
				}
				say(cmd, "the index has %.1f%% of the sentences' words, and only those are asked for", 100*held.Coverage)
				out := newTable(cmd, "words", "top1", "top10", "mrr", "perplexity", "gaps")
				row := func(name string, s eval.GapScore) {
					if s.Gaps == 0 {
						out.row(name, absent{}, absent{}, absent{}, absent{}, 0)
					} else {
						out.row(name, percent(s.Top1), percent(s.Top10), fixed(s.MeanReciprocalRank, 3), fixed(s.Perplexity, 1), s.Gaps)
					}
				}
				row("all", words)
				row("content", content)
				return out.flush()
			})
		},
	}
	model.addFlags(cmd)
	cmd.Flags().IntVar(&draw.Gaps, "count", 2000, "draw `N` gaps for each row")
	cmd.Flags().Uint64Var(&draw.Seed, "seed", 0, "draw other gaps for another `NUMBER`")
	cmd.Flags().StringVar(&draw.Encoding, "encoding", "", "read the text in this `ENCODING` (default: UTF-8)")
	return cmd
}

func evalCompletionCommand() *cobra.Command {
	var model modelChoice
	cmd := &cobra.Command{
		Use:   "completion X.index QUESTIONS",
		Short: "Score a language model on multiple-choice sentences",
		Long: `Score a language model on multiple-choice sentences. A row of the file is a
sentence with ___, the right word, and the wrong ones. The result is the percentage
of right answers, the percentage of questions whose choices the index all has, and
the number of questions. An unknown choice loses to any other, and a tie is shared.`,
		Example: `  lexspace eval completion corpus.index questions.tsv`,
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return model.use(cmd, args[0], func(m expect.Model, opts job.Options) error {
				items, err := eval.ReadCompletion(args[1], m.Index())
				if err != nil {
					return err
				}
				score, err := eval.Complete(cmd.Context(), m, items, opts)
				if err != nil {
					return err
				}
				out := newTable(cmd, "accuracy", "coverage", "items")
				out.row(percent(score.Accuracy), percent(score.Coverage), len(items))
				return out.flush()
			})
		},
	}
	model.addFlags(cmd)
	return cmd
}
