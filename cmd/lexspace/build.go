package main

import (
	"context"
	"runtime/debug"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

func buildCommand() *cobra.Command {
	var b request.Build
	cmd := &cobra.Command{
		Use:   "build INPUT...|X.index -o X.space",
		Short: "Build a word space from text or an index",
		Long: `Build a word space: a vector for each word, from the words around it.
An INPUT is a file, a folder, or - for standard input. Options change the preset.`,
		Example: `  lexspace build corpus.txt -o english.space
  lexspace build corpus.index -o paper.space --preset ri2001 --seed 2
  lexspace build baskets.txt -o items.space --preset baskets
  lexspace build today.txt -o today.space --like english.space`,
		Args:    arguments(1, -1),
		PreRunE: checkFormFlags,
		RunE: withInputs(&b, func(ctx context.Context, w *work) error {
			// A build's heap is small and mostly lives to the end, so collecting it often wins nothing.
			debug.SetGCPercent(400)
			info, err := b.BuildSpace(ctx)
			if err == nil {
				summariseSpace(w, b.Output, info)
			}
			return err
		}),
	}
	cmd.Flags().AddFlagSet(formatFlags(&b.Format))
	cmd.Flags().AddFlagSet(settingsFlags(&b))
	addOutputFlags(cmd, &b.Target, "write the space to this `FILE`")
	addBudgetFlags(cmd)
	addWhereFlag(cmd, &b.Where)
	cmd.Flags().StringVar(&b.Like, "like", "", "use the settings and coordinates of `OLD.space`")
	cmd.Flags().BoolVar(&b.BasisOnly, "basis-only", false, "first step of a split build: write only the basis that its parts share")
	cmd.Flags().StringVar(&b.Basis, "basis", "", "build one --part from the basis in `FILE`; merge joins the parts")
	cmd.Flags().StringVar(&b.Part, "part", "", "build part `K/N` of the rows")
	cmd.MarkFlagsMutuallyExclusive("like", "basis-only", "basis")
	cmd.MarkFlagsMutuallyExclusive("where", "basis-only", "basis")
	cmd.MarkFlagsRequiredTogether("basis", "part")
	return cmd
}

func summariseSpace(w *work, path string, info space.Info) {
	w.summarise("%s: %s, %s of %d dimensions, %s", path, counted(info.CorpusWords, "word"), counted(info.Rows, "row"), info.Dims, size(info.Bytes))
	if info.Repeated > 0 {
		say(w.cmd, "left out %s of text that is repeated very often; --cap-repeats=false counts it in full", counted(info.Repeated, "word"))
	}
	if len(info.Communities) > 0 && info.Like == nil {
		say(w.cmd, "the text has %d parts that share few words, such as languages, and each has a basis of its own", len(info.Communities))
	}
	if without := info.Rows - info.Vectors; without > 0 {
		say(w.cmd, "no vector for %s with no usable context", counted(without, "word"))
	}
}
