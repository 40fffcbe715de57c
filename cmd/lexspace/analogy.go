package main

import (
	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

func analogyCommand() *cobra.Command {
	var flags queryFlags
	cmd := &cobra.Command{
		Use:   "analogy X.space A B C",
		Short: "Complete an analogy: A is to B as C is to what?",
		Long: `Complete an analogy: A is to B as C is to what? Prints the words nearest to
B - A + C, those three left out, each with its cosine. In a space with word
families, a short step from A is lengthened, and the words' other forms are left
out unless the step leads to them.`,
		Example: `  lexspace analogy english.space man king woman --top 3`,
		Args:    arguments(4, 4),
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.use(cmd, args[0], func(s *space.Space, q space.Query) error {
				nearest, sources, err := s.Analogy(cmd.Context(), args[1], args[2], args[3], q)
				if err != nil {
					return suggestGuess(err, s, q.Guess)
				}
				out := newGuessTable(cmd, q.Guess, "word", "cosine")
				source := noteSources(cmd, args[1:], sources[:])
				for _, n := range nearest {
					out.rowFrom(source, n.Word, fixed(n.Cosine, 6))
				}
				return out.flush()
			})
		},
	}
	flags.add(cmd)
	return cmd
}
