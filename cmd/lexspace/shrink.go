package main

import (
	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

func shrinkCommand() *cobra.Command {
	var (
		target output.Target
		how    space.Shrinking
	)
	cmd := &cobra.Command{
		Use:   "shrink X.space -o SMALL.space",
		Short: "Make a small copy of a space, for queries",
		Long: `Make a small copy of a space, with its vectors at a byte a dimension. It keeps the
rules for words and the counts, so every query takes it. Build --like and sums
of spaces need the original.`,
		Example: `  lexspace shrink english.space -o small.space
  lexspace shrink english.space -o tiny.space --max-words 50000 --no-guess`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if how.MaxWords < 0 {
				return usagef("--max-words cannot be negative")
			} else if err := target.CheckNamed(); err != nil {
				return usageError{err}
			}
			return useSpace(args[0], func(s *space.Space) error {
				if err := target.Check(space.Kind, args[0]); err != nil {
					return err
				}
				w, err := startWork(cmd, target.Output)
				if err != nil {
					return err
				}
				defer w.stop()
				info, err := s.Shrink(cmd.Context(), target.Output, how, w.Options)
				if err == nil {
					w.summarise("%s: %s of %d dimensions, %s from %s", target.Output, counted(info.Rows, "row"), info.Dims, size(info.Bytes), size(s.Info().Bytes))
				}
				return err
			})
		},
	}
	addOutputFlags(cmd, &target, "write the small space to this `FILE`")
	addBudgetFlags(cmd)
	cmd.Flags().IntVar(&how.MaxWords, "max-words", 0, "keep only the `N` commonest words")
	cmd.Flags().Uint64Var(&how.MinCount, "min-count", 0, "keep only the words seen `N` times or more")
	cmd.Flags().BoolVar(&how.NoGuess, "no-guess", false, "drop the model that --guess and --example need")
	return cmd
}
