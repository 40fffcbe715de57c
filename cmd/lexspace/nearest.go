package main

import (
	"github.com/dustin/go-humanize"
	"github.com/lexspace/lexspace/engine/embedding"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

func nearestCommand() *cobra.Command {
	var (
		source    textSource
		amongPath string
		minCosine float32
		method    methodFlags
		q         embedding.Query
	)
	cmd := &cobra.Command{
		Use:   "nearest X.space --texts FILE",
		Short: "Match each line of text with the lines that are most like it",
		Long: `Match each line of text with the nearest other lines, or with the nearest lines
of another file, by the vectors of embed. Prints the numbers of the two lines,
their cosine, and the two texts. A line with no word matches nothing.

Over 250,000 lines are searched approximately, which a warning says: a few
matches may be missing, but every cosine is true.`,
		Example: `  lexspace nearest english.space --texts reviews.txt --min-cosine 0.9    # near-duplicates
  lexspace nearest english.space --texts questions.txt --among faq.txt --top 1`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Method = method.get()
			if cmd.Flags().Changed("min-cosine") {
				q.MinCosine = &minCosine
			}
			switch err := q.Check(); {
			case q.Top < 1:
				return usagef("--top must be 1 or more, not %d", q.Top)
			case err != nil:
				return usageError{err}
			case source.path == "-" && amongPath == "-":
				return usagef("only one of --texts and --among can be standard input")
			}
			return useSpace(args[0], func(s *space.Space) error {
				texts, err := source.lines(cmd.Context())
				var among []string
				if err == nil && cmd.Flags().Changed("among") {
					others := textSource{flag: "among", path: amongPath, encoding: source.encoding}
					among, err = others.lines(cmd.Context())
				}
				if err != nil {
					return err
				}
				return printNearest(cmd, embedding.New(s), texts, among, q)
			})
		},
	}
	source.addTextsFlags(cmd)
	cmd.Flags().StringVar(&amongPath, "among", "", "find the matches in this `FILE` (default: among the texts themselves)")
	cmd.Flags().IntVar(&q.Top, "top", 10, "list `K` matches for each text")
	cmd.Flags().Float32Var(&minCosine, "min-cosine", 0, "list only matches with a cosine of `X` or more")
	method.add(cmd)
	return cmd
}

func printNearest(cmd *cobra.Command, e *embedding.Embedder, texts, among []string, q embedding.Query) error {
	w, err := startWork(cmd, "")
	if err != nil {
		return err
	}
	defer w.stop()
	matches, accuracy, err := e.Nearest(cmd.Context(), texts, among, q, w.Options)
	if err != nil {
		return err
	}
	w.stop()
	if among == nil {
		among = texts
	}
	out := newTable(cmd, "line", "match", "cosine", "text", "match_text")
	matched := 0
	for i, nearest := range matches {
		matched += min(1, len(nearest))
		for _, m := range nearest {
			out.row(i+1, m.Text+1, fixed(m.Cosine, 6), texts[i], among[m.Text])
		}
	}
	if err := out.flush(); err != nil {
		return err
	}
	noteAccuracy(accuracy)
	w.summarise("matches for %s of %s", humanize.Comma(int64(matched)), counted(len(texts), "text"))
	return nil
}
