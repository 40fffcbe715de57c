package main

import (
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/spf13/cobra"
)

func shrinkCommand() *cobra.Command {
	var b request.Build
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
			b.Space = args[0]
			return runRequest(cmd, &b, func(w *work) error {
				small, whole, err := b.Shrink(cmd.Context())
				if err == nil {
					w.summarise("%s: %s of %d dimensions, %s from %s", b.Output, counted(small.Rows, "row"), small.Dims, size(small.Bytes), size(whole.Bytes))
				}
				return err
			})
		},
	}
	addOutputFlags(cmd, &b.Target, "write the small space to this `FILE`")
	addBudgetFlags(cmd)
	cmd.Flags().IntVar(&b.MaxWords, "max-words", 0, "keep only the `N` commonest words")
	cmd.Flags().Uint64Var(&b.MinCount, "min-count", 0, "keep only the words seen `N` times or more")
	cmd.Flags().BoolVar(&b.NoGuess, "no-guess", false, "drop the model that --guess and --example need")
	return cmd
}
