package main

import (
	"errors"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

func sensesInduceCommand() *cobra.Command {
	var (
		b    request.Build
		q    sense.Inquiry
		list string
	)
	cmd := &cobra.Command{
		Use:   "induce WORD [FORM...] --index X.index --space X.space",
		Short: "Find the senses that a word has in the corpus, with no labels",
		Long: `Find the senses that a word has in the corpus, with no labels.

Each sense is shown with its share of the occurrences, the words that could
stand in its place, and its most typical lines. A terminal and --json also get
its cues: the words that stand close to it. Further forms of the word, such as
its plural, are clustered with it. With -o, the senses can tag new text.`,
		Example: `  lexspace senses induce bank banks --index corpus.index --space english.space
  lexspace senses induce bank --index corpus.index --space english.space --list 1
  lexspace senses induce bass --index corpus.index --space english.space --uses -o bass.senses`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Forms = args
			q.Train = cmd.Flags().Changed("output")
			if err := q.Check(); err != nil {
				return usageError{err}
			}
			if list != "" && (q.Uses || cmd.Flags().Changed("lines")) {
				return usagef("--list gives all the lines of a sense, and does not go with --uses or --lines")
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
				w.summarise("%s: %s in %s of %s", found.Word, counted(len(found.Senses), "sense"), humanize.Comma(int64(found.Sampled)), counted(found.Occurrences, "occurrence"))
				if found.Caveat != "" {
					warn("%s: %s", found.Word, found.Caveat)
				}
				if list != "" {
					return listSense(cmd, found, list, w.Options)
				}
				return printInduced(cmd, found)
			})
		},
	}
	addSenseModelFlags(cmd, &b)
	addOptionalOutputFlags(cmd, &b.Target, "write a model that tags with these senses to `X.senses`")
	cmd.Flags().IntVar(&q.Senses, "senses", 0, "find `K` senses (default: as many as the occurrences support)")
	cmd.Flags().BoolVar(&q.Uses, "uses", false, "cut each sense into kinds of use, and show and save those")
	cmd.Flags().StringVar(&list, "list", "", "print every line of the sense with this `NUMBER`, or of all senses for \"all\"")
	cmd.Flags().IntVar(&q.Substitutes, "substitutes", 6, "show `K` substitutes and cues for each sense")
	cmd.Flags().IntVar(&q.Lines, "lines", 3, "show `K` lines for each sense")
	return cmd
}

// A usageTable prints senses or kinds of use, with a row for each line. A terminal gets
// what is the same in all the rows of one as a heading. A pipe gets the first five columns.
type usageTable struct{ *table }

func newUsageTable(cmd *cobra.Command) usageTable {
	columns := []string{"sense", "share", "substitutes", "source", "text", "cues", "personal"}
	if !isOn(cmd, "json") {
		columns = columns[:5]
	}
	return usageTable{newTable(cmd, columns...)}
}

func (t usageTable) heading(u sense.Usage) {
	if !t.aligned {
		return
	}
	about := "near: " + strings.Join(u.Cues, " ")
	if u.Personal {
		about = "a person's name, " + about
	}
	t.row(u.Name, percent(u.Share), strings.Join(u.Substitutes, " "), "", about)
}

func (t usageTable) line(u sense.Usage, source, text string) {
	if t.aligned {
		t.row(u.Name, "", "", source, text)
		return
	}
	cells := []any{u.Name, percent(u.Share), strings.Join(u.Substitutes, " "), source, text, strings.Join(u.Cues, " "), u.Personal}
	t.row(cells[:len(t.columns)]...)
}

func (t usageTable) excerpt(u sense.Usage, e index.Excerpt) {
	t.line(u, e.Origin.String(), e.Marked("[", "]"))
}

// printInduced prints the typical lines of each sense, or of each kind of use.
func printInduced(cmd *cobra.Command, found *sense.Induction) error {
	out := newUsageTable(cmd)
	for _, s := range found.Senses {
		usages := s.Uses
		if usages == nil {
			usages = []sense.Usage{s.Usage}
		} else {
			out.heading(s.Usage)
		}
		for _, u := range usages {
			out.heading(u)
			if len(u.Lines) == 0 && !out.aligned {
				out.line(u, "", "")
			}
			for _, line := range u.Lines {
				out.excerpt(u, line)
			}
		}
	}
	return out.flush()
}

// listSense prints every line of the sense with a name, or of all.
func listSense(cmd *cobra.Command, found *sense.Induction, name string, opts job.Options) error {
	if name == "all" {
		name = ""
	}
	out := newUsageTable(cmd)
	err := found.Lines(cmd.Context(), name, opts, func(s *sense.Induced, line index.Excerpt) bool {
		out.excerpt(s.Usage, line)
		return true
	})
	return errors.Join(err, out.flush())
}
