package main

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

type concordanceFlags struct {
	count, forms, collocates bool
	top, sample, window      int
	where                    []string
	lines                    concordance.LineOptions
	collocation              concordance.CollocateOptions
}

func concordanceCommand() *cobra.Command {
	var f concordanceFlags
	cmd := &cobra.Command{
		Use:   "concordance X.index PATTERN...",
		Short: "Show a word or phrase in context, count it, or list its collocates",
		Long: `Show a word or phrase in context, count it, or list its collocates.

In a pattern, * alone is any one token, * in a word is any characters, and | parts
alternatives for one token; \* and \| are those characters. Put it in quotes, so that
the shell leaves it alone.`,
		Example: `  lexspace concordance corpus.index 'walk* across the'
  lexspace concordance corpus.index 'color|colour' --sample 50 --sort right
  lexspace concordance corpus.index 'as * as' --forms
  lexspace concordance corpus.index tea --collocates --window 3`,
		Args: arguments(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			return usePart(cmd, args[0], f.where, func(c concordance.Corpus) error {
				pattern := strings.Join(args[1:], " ")
				s, err := concordance.New(c.Index, pattern)
				if errors.Is(err, concordance.ErrPattern) {
					return usageError{err}
				} else if err != nil {
					return err
				}
				return f.print(cmd, s.Within(c.Part), pattern)
			})
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.count, "count", false, "print only the number of matches")
	flags.BoolVar(&f.forms, "forms", false, "count each distinct match")
	flags.BoolVar(&f.collocates, "collocates", false, "list the words that are drawn to the matches")
	flags.IntVar(&f.top, "top", 20, "print `K` rows; 0 prints all")
	flags.IntVar(&f.lines.Width, "width", 6, "show `N` tokens on each side of a match")
	flags.StringVar((*string)(&f.lines.Order), "sort", string(concordance.ByPosition), "sort lines by `corpus|left|right|match`")
	flags.IntVar(&f.sample, "sample", 0, "print `N` lines, drawn at random from all the matches")
	flags.Uint64Var(&f.lines.Seed, "seed", 1, "draw the sample from the seed `N`")
	flags.IntVar(&f.window, "window", 5, "seek collocates within `N` tokens on each side")
	flags.IntVar(&f.collocation.Left, "left", 0, "seek collocates within `N` tokens to the left (default: the window)")
	flags.IntVar(&f.collocation.Right, "right", 0, "seek collocates within `N` tokens to the right (default: the window)")
	flags.StringVar((*string)(&f.collocation.Measure), "measure", string(concordance.Likelihood), "rank collocates by `likelihood|mi`")
	flags.Uint64Var(&f.collocation.MinCount, "min-count", 3, "list collocates that are seen at least `N` times")
	flags.BoolVar(&f.collocation.Punctuation, "punctuation", false, "also list punctuation as collocates")
	addWhereFlag(cmd, &f.where)
	for _, name := range []string{"width", "sort", "sample"} {
		cmd.MarkFlagsMutuallyExclusive("count", "forms", "collocates", name)
	}
	cmd.MarkFlagsMutuallyExclusive("top", "sample")
	return cmd
}

// check refuses wrong flags, and completes the options.
func (f *concordanceFlags) check(cmd *cobra.Command) error {
	changed := cmd.Flags().Changed
	for _, name := range []string{"window", "left", "right", "measure", "min-count", "punctuation"} {
		if changed(name) && !f.collocates {
			return usagef("--%s needs --collocates", name)
		}
	}
	if !changed("left") {
		f.collocation.Left = f.window
	}
	if !changed("right") {
		f.collocation.Right = f.window
	}
	if f.top < 0 || f.lines.Width < 0 {
		return usagef("--top and --width cannot be negative")
	}
	f.top = cmp.Or(f.top, math.MaxInt)
	f.collocation.Top = f.top
	f.lines.Sample = changed("sample")
	f.lines.Top = cmp.Or(f.sample, f.top)
	if f.lines.Sample && f.sample < 1 {
		return usagef("--sample needs at least 1 line")
	}
	if changed("seed") && !f.lines.Sample {
		return usagef("--seed needs --sample")
	}
	if f.collocation.Left == 0 && f.collocation.Right == 0 {
		return usagef("the window must have a token on at least one side")
	}
	if err := cmp.Or(f.lines.Check(), f.collocation.Check()); err != nil {
		return usageError{err}
	}
	return nil
}

func (f *concordanceFlags) print(cmd *cobra.Command, s *concordance.Search, pattern string) error {
	ctx := cmd.Context()
	opts := job.Options{Threads: threads(cmd)}
	count, err := s.Count(ctx, opts)
	if err != nil {
		return err
	}
	var out *table
	switch {
	case f.count:
		out = newTable(cmd, "count")
		out.row(count)
		return out.flush()
	case f.forms:
		var forms []concordance.Form
		forms, err = s.Forms(ctx, f.top, opts)
		out = newTable(cmd, "form", "count")
		for _, form := range forms {
			out.row(form.Text, form.Count)
		}
	case f.collocates:
		var collocates []concordance.Collocate
		collocates, err = s.Collocates(ctx, f.collocation, opts)
		out = newTable(cmd, "word", "count", "expected", "score")
		for _, c := range collocates {
			out.row(c.Word, c.Count, fixed(c.Expected, 2), fixed(c.Score, 2))
		}
	default:
		out, err = f.printLines(cmd, s, opts)
	}
	if err = errors.Join(out.flush(), err); err == nil {
		say(cmd, "%s: %s", pattern, counted(count, "match"))
	}
	return err
}

// printLines gives JSON and CSV, whose columns have names, more of them: the document, and the line in one piece.
func (f *concordanceFlags) printLines(cmd *cobra.Command, s *concordance.Search, opts job.Options) (*table, error) {
	columns := []string{"source", "line", "left", "match", "right"}
	if isOn(cmd, "json") || isOn(cmd, "csv") {
		columns = append(columns, "document", "id", "title", "text")
	}
	out := newTable(cmd, columns...)
	return out, s.List(cmd.Context(), f.lines, opts, func(e index.Excerpt) bool {
		cells := []any{e.Source, e.Line, leftContext(e.Left), e.Match, e.Right, e.Document, e.Name, e.Title, e.Marked("", "")}
		out.row(cells[:len(columns)]...)
		return true
	})
}

// leftContext is text that is not a string, so that a table aligns it to the right, against the match.
type leftContext string
