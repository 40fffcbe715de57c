package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

func init() { register("lexspace", importCommand) }

func importCommand() *cobra.Command {
	var (
		out           target
		name, wordsAt string
	)
	cmd := &cobra.Command{
		Use:   "import FILE -o X.space",
		Short: "Make a space of another tool's vectors",
		Long: `Make a space of another tool's vectors, from a FILE or - for standard input.
Words keep their order and their bytes, so queries must match their letter case.`,
		Example: `  lexspace import vectors.bin -o english.space
  lexspace import matrix.npy --words words.txt -o english.space`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var format interop.Format
			if cmd.Flags().Changed("format") {
				if format, err = interop.ParseFormat(name); err != nil {
					return usageError{err}
				}
			}
			w, err := startWork(cmd, out.path)
			if err != nil {
				return err
			}
			defer w.stop()
			table, err := readVectors(cmd.Context(), args[0], wordsAt, format, w.Threads, func(inputs ...string) error {
				return out.check(inputs, ofKind(space.Kind))
			})
			if err != nil {
				return err
			}
			info, err := space.Import(cmd.Context(), out.path, table, w.Options)
			if err != nil {
				return fmt.Errorf("importing %s: %w", args[0], err)
			}
			w.summarise("%s: %s of %d dimensions, %s", out.path, counted(info.Rows, "row"), info.Dims, size(info.Bytes))
			if without := info.Rows - info.Vectors; without > 0 {
				say(cmd, "no vector for %s whose values are all zero", counted(without, "word"))
			}
			return nil
		},
	}
	out.addFlags(cmd, "write the space to this `FILE`")
	cmd.Flags().StringVar(&name, "format", "", "read this `FORMAT`: word2vec, word2vec-bin, glove or npy (default: told from the content)")
	cmd.Flags().StringVar(&wordsAt, "words", "", "with npy, read the words from this `FILE` (default: X.words.txt for X.npy)")
	return cmd
}

// readVectors calls check with the files that it will read, before the long work.
func readVectors(ctx context.Context, path, wordsAt string, format interop.Format, threads int, check func(inputs ...string) error) (_ *interop.Table, err error) {
	var in, words io.Reader = os.Stdin, nil
	name := "standard input"
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		in, name = f, path
	}
	if format == "" {
		if format, in, err = interop.GuessFormat(in, name); err != nil {
			return nil, err
		}
	}
	if wordsAt, err = wordsFile(format, path, wordsAt, path == "-"); err != nil {
		return nil, err
	}
	if wordsAt != "" {
		f, err := os.Open(wordsAt)
		if err != nil {
			return nil, fmt.Errorf("an npy file holds no words, so name their file with --words: %w", err)
		}
		defer f.Close()
		words = f
	}
	if err := check(path, wordsAt); err != nil {
		return nil, err
	}
	return interop.Read(ctx, in, name, words, format, job.Options{Threads: threads})
}
