package main

import (
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/spf13/cobra"
)

func exportCommand() *cobra.Command {
	var b request.Build
	cmd := &cobra.Command{
		Use:   "export X.space -o FILE --format FORMAT",
		Short: "Write a space's vectors for other tools",
		Long: `Write a space's vectors for other tools, commonest word first. Words without a
vector are left out. An npy file holds only the matrix, so its words go to a
second file, one a line.`,
		Example: `  lexspace export english.space -o english.bin --format word2vec-bin
  lexspace export english.space -o english.npy --format npy    # and english.words.txt`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			b.Space = args[0]
			return runRequest(cmd, &b, func(w *work) error {
				info, err := b.Export(cmd.Context())
				if err != nil {
					return err
				}
				files := b.Output
				if b.Words != "" {
					files += " and " + b.Words
				}
				w.summarise("%s: %s of %d dimensions", files, counted(info.Vectors, "vector"), info.Dims)
				if without := info.Rows - info.Vectors; without > 0 {
					say(cmd, "left out %s with no vector", counted(without, "word"))
				}
				return nil
			})
		},
	}
	addOutputFlags(cmd, &b.Target, "write the vectors to this `FILE`, or - for standard output")
	cmd.Flags().StringVar(&b.Vectors, "format", "", "write this `FORMAT`: word2vec, word2vec-bin, glove or npy")
	cmd.Flags().StringVar(&b.Words, "words", "", "with npy, write the words to this `FILE` (default: X.words.txt for X.npy)")
	cmd.MarkFlagRequired("format")
	return cmd
}
