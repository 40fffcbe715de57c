package main

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

func init() { register("lexspace", exportCommand) }

func exportCommand() *cobra.Command {
	var (
		out, words target
		name       string
	)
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
			format, err := interop.ParseFormat(name)
			if err != nil {
				return usageError{err}
			}
			if words.path, err = wordsFile(format, out.path, words.path, out.isStream()); err != nil {
				return err
			}
			words.force = out.force
			sameFormat := func(path string) bool { return holdsVectors(path, format) }
			return useSpace(args[0], func(s *space.Space) error {
				w, err := startWork(cmd, "")
				if err != nil {
					return err
				}
				defer w.stop()
				err = out.write(args, sameFormat, func(vectors io.Writer) error {
					if format != interop.Npy {
						return s.Export(cmd.Context(), vectors, nil, format, w.Options)
					}
					// A list of words has no mark of its own, so it goes with its matrix.
					return words.write(args, func(path string) bool { return !out.isStream() && output.IsExport(out.path, path, format) }, func(list io.Writer) error {
						return s.Export(cmd.Context(), vectors, list, format, w.Options)
					})
				})
				if err != nil {
					return err
				}
				info := s.Info()
				w.summarise("%s: %s of %d dimensions", strings.TrimSuffix(out.path+" and "+words.path, " and "), counted(info.Vectors, "vector"), info.Dims)
				if without := info.Rows - info.Vectors; without > 0 {
					say(cmd, "left out %s with no vector", counted(without, "word"))
				}
				return nil
			})
		},
	}
	out.addFlags(cmd, "write the vectors to this `FILE`, or - for standard output")
	cmd.Flags().StringVar(&name, "format", "", "write this `FORMAT`: word2vec, word2vec-bin, glove or npy")
	cmd.Flags().StringVar(&words.path, "words", "", "with npy, write the words to this `FILE` (default: X.words.txt for X.npy)")
	cmd.MarkFlagRequired("format")
	return cmd
}

// wordsFile returns the file that holds the words of a matrix, or "" if the format has them inside.
func wordsFile(format interop.Format, matrix, chosen string, stream bool) (string, error) {
	switch {
	case format != interop.Npy && chosen != "":
		return "", usagef("--words is only for npy: a %s file holds its own words", format)
	case format != interop.Npy:
		return "", nil
	case chosen == "" && stream:
		return "", usagef("an npy stream holds no words: give --words FILE")
	case chosen == "":
		return strings.TrimSuffix(matrix, ".npy") + ".words.txt", nil
	}
	a, _ := filepath.Abs(matrix)
	if b, _ := filepath.Abs(chosen); a == b {
		return "", usagef("--words must name another file than the matrix")
	}
	return chosen, nil
}

func holdsVectors(path string, format interop.Format) bool { return output.IsExport(path, "", format) }

// isWordList reports whether a file is named as a matrix's words are by default.
func isWordList(path string) bool { return strings.HasSuffix(path, ".words.txt") }
