package main

import (
	"context"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/spf13/cobra"
)

func importCommand() *cobra.Command {
	var b request.Build
	cmd := &cobra.Command{
		Use:   "import FILE -o X.space",
		Short: "Make a space of another tool's vectors",
		Long: `Make a space of another tool's vectors, from a FILE or - for standard input,
which may be in gzip. Words keep their order and their spelling, so queries must
match their letter case. Of a repeated word, the first counts.`,
		Example: `  lexspace import vectors.bin -o english.space
  lexspace import matrix.npy --words words.txt -o english.space`,
		Args: arguments(1, 1),
		RunE: withInputs(&b, func(ctx context.Context, w *work) error {
			info, err := b.Import(ctx)
			if err != nil {
				return err
			}
			w.summarise("%s: %s of %d dimensions, %s", b.Output, counted(info.Rows, "row"), info.Dims, size(info.Bytes))
			if without := info.Rows - info.Vectors; without > 0 {
				say(w.cmd, "no vector for %s whose values are all zero", counted(without, "word"))
			}
			return nil
		}),
	}
	addOutputFlags(cmd, &b.Target, "write the space to this `FILE`")
	cmd.Flags().StringVar(&b.Vectors, "format", "", "read this `FORMAT`: word2vec, word2vec-bin, glove or npy (default: told from the content)")
	cmd.Flags().StringVar(&b.Words, "words", "", "with npy, read the words from this `FILE` (default: X.words.txt for X.npy)")
	cmd.Flags().StringVar(&b.Encoding, "encoding", "", "the words' encoding, such as `latin1` (default: UTF-8)")
	return cmd
}
