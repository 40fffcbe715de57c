package main

import (
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/spf13/cobra"
)

func sensesInduceCommand() *cobra.Command {
	var (
		b request.Build
		q sense.Inquiry
	)
	cmd := &cobra.Command{
		Use:   "induce WORD [FORM...] --index X.index --space X.space",
		Short: "Find the senses that a word has in the corpus, with no labels",
		Long: `Find the senses that a word has in the corpus, with no labels.

Each sense is shown with its share of the occurrences, the words that could
stand in its place, and its most typical lines. Further forms of the word, such
as its plural, are clustered with it. With -o, the senses can tag new text.`,
		Example: `  lexspace senses induce bank banks --index corpus.index --space english.space
  lexspace senses induce bass --index corpus.index --space english.space --senses 2 -o bass.senses`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Forms = args
			q.Train = cmd.Flags().Changed("output")
			if err := q.Check(); err != nil {
				return usageError{err}
			}
			return useSenseEngine(cmd, &b, func(e *sense.Engine, w *work) error {
				if q.Train {
					if err := b.Check(sense.Kind, b.Space); err != nil {
						return err
					}
				}
				found, err := e.Induce(cmd.Context(), q, w.Options)
				if err == nil && q.Train {
					err = found.Model.Save(b.Output)
				}
				if err != nil {
					return err
				}
				w.summarise("%s: %s in %d of %s", found.Word, counted(len(found.Senses), "sense"), found.Sampled, counted(found.Occurrences, "occurrence"))
				return printInduced(cmd, found)
			})
		},
	}
	addSenseModelFlags(cmd, &b)
	addOptionalOutputFlags(cmd, &b.Target, "write a model that tags with these senses to `X.senses`")
	cmd.Flags().IntVar(&q.Senses, "senses", 0, "find `K` senses (default: as many as the occurrences support)")
	cmd.Flags().IntVar(&q.Substitutes, "substitutes", 6, "show `K` substitutes for each sense")
	cmd.Flags().IntVar(&q.Lines, "lines", 3, "show `K` lines for each sense")
	return cmd
}

// printInduced prints a row for each example line. A terminal is told of each sense only once.
func printInduced(cmd *cobra.Command, found *sense.Induction) error {
	out := newTable(cmd, "sense", "share", "substitutes", "source", "text")
	for _, s := range found.Senses {
		about := []any{s.Name, percent(s.Share), strings.Join(s.Substitutes, " ")}
		if len(s.Lines) == 0 {
			out.row(append(about, "", "")...)
		}
		for _, line := range s.Lines {
			out.row(append(about, line.Origin.String(), strings.TrimSpace(line.Left+" ["+line.Match+"] "+line.Right))...)
			if out.aligned {
				about = []any{"", "", ""}
			}
		}
	}
	return out.flush()
}
