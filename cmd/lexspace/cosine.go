package main

import (
	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

func cosineCommand() *cobra.Command {
	var flags guessFlags
	cmd := &cobra.Command{
		Use:     "cosine X.space A B",
		Short:   "Print how alike two words or phrases are",
		Long:    `Print two words or phrases, and the cosine of their vectors: from -1 to 1.`,
		Example: `  lexspace cosine english.space violin cello`,
		Args:    arguments(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			return useSpace(args[0], func(s *space.Space) error {
				cosine, sources, err := s.Compare(args[1], args[2], flags.guess)
				if err != nil {
					return suggestGuess(err, s, flags.guess)
				}
				out := newGuessTable(cmd, flags.guess, "word", "other", "cosine")
				out.rowFrom(noteSources(cmd, args[1:], sources[:]), args[1], args[2], fixed(cosine, 6))
				return out.flush()
			})
		},
	}
	flags.addSpelling(cmd)
	return cmd
}
