package main

import (
	"context"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/spf13/cobra"
)

func mergeCommand() *cobra.Command {
	var b request.Build
	cmd := &cobra.Command{
		Use:   "merge A B... -o X",
		Short: "Join indexes, add spaces, or join the parts of a split build",
		Long: `Join indexes, in the order given. The result gives the same spaces as one index
of all their text. The output may be one of the inputs. No source is counted twice.

Given linear spaces that were built --like one space, add them.
Given a basis and all its parts, join them into a space.`,
		Example: `  lexspace merge news.index novels.index -o corpus.index
  lexspace merge corpus.index today.index -o corpus.index
  lexspace merge corpus.basis 1.part 2.part -o english.space`,
		Args: arguments(1, -1),
		RunE: withInputs(&b, func(ctx context.Context, w *work) error {
			if b.MergesIndexes() {
				info, err := b.MergeIndexes(ctx)
				if err == nil {
					w.summarise("%s: %s", b.Output, describeText(info.Tokens, info.Documents, info.Sources))
				}
				return err
			}
			info, err := b.MergeSpaces(ctx)
			if err == nil {
				summariseSpace(w, b.Output, info)
			}
			return err
		}),
	}
	addOutputFlags(cmd, &b.Target, "write the result to this `PATH`")
	cmd.Flags().BoolVar(&b.Distinct, "distinct", false, "the indexes share no text, even where sources have equal content or equal paths")
	addBudgetFlags(cmd)
	return cmd
}
