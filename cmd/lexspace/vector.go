package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

func vectorCommand() *cobra.Command {
	var flags guessFlags
	cmd := &cobra.Command{
		Use:   "vector X.space WORD...",
		Short: "Print the vectors of words or phrases",
		Long: `Print each word, and its values with spaces between them. A word's own vector is
as stored; that of a phrase or a guess has length 1.`,
		Example: `  lexspace vector english.space violin 'string quartet' --json`,
		Args:    arguments(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			guess, err := flags.read()
			if err != nil {
				return err
			}
			return useSpace(args[0], func(s *space.Space) (failed error) {
				out := newGuessTable(cmd, guess, "word", "vector")
				vector := make(spacedValues, s.Dims())
				for _, word := range args[1:] {
					source, err := s.Locate(vector, word, guess)
					failed = errors.Join(failed, err)
					if err == nil {
						noteSource(cmd, word, source)
						out.rowFrom(source, word, vector)
					}
				}
				return errors.Join(out.flush(), suggestGuess(failed, s, guess))
			})
		},
	}
	flags.addSpelling(cmd)
	flags.addExamples(cmd)
	return cmd
}

// spacedValues are one cell of a table, and an array in JSON.
type spacedValues []float32

func (v spacedValues) String() string { return strings.Trim(fmt.Sprint([]float32(v)), "[]") }
