package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

// expectation is one run of the expect command.
type expectation struct {
	cmd        *cobra.Command
	model      modelChoice
	source     textSource
	opts       job.Options
	query      expect.Query
	candidates wordList
	all, why   bool
	lines      int
	out, words output.Target
	bad        int // lines
}

func expectCommand() *cobra.Command {
	var e expectation
	e.cmd = &cobra.Command{
		Use:   "expect X.index 'TEXT ___ TEXT'|--gaps FILE",
		Short: "List the words that fit a gap",
		Long: `List the words that fit a gap, which is marked ___ or <?>.

A row is the gap's number, a word and its score. In a file, a gap's number is
that of its line, and blank lines are skipped. A bad line is reported, the others
are still answered, and the exit status is 1. With -o, each line is a row, so
nothing is written if a line is bad, or a blank one comes before a gap.

The default model uses every word of the text. Its scores are probabilities, as
are those of ngram. They sum to 1 over all tokens, so give --punctuation to see
the whole of that sum. A candidate that the index lacks comes last, with NA.`,
		Example: `  lexspace expect corpus.index 'She put the flowers in a ___ on the table.'
  lexspace expect corpus.index 'a cup of <?>' --top 3 --why
  lexspace expect corpus.index 'He rode his ___ home.' --candidates horse,house
  lexspace expect corpus.index --gaps gaps.txt -o gaps.npy    # and gaps.words.txt`,
		Args: arguments(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := e.checkFlags(args[1:]); err != nil {
				return err
			}
			return e.model.use(e.cmd, args[0], func(m expect.Model, opts job.Options) error {
				e.opts = opts
				if e.out.Output != "" {
					return e.save(m)
				}
				err := e.print(m)
				if err == nil && e.bad > 0 {
					err = fmt.Errorf("could not answer %s", counted(e.bad, "line"))
				}
				return err
			})
		},
	}
	flags := e.cmd.Flags()
	e.model.addFlags(e.cmd)
	e.source.addFlags(e.cmd, "gaps", "answer each line of this `FILE`, or of standard input for -")
	flags.IntVar(&e.query.Top, "top", 10, "list `K` words, or all for 0")
	e.candidates.addFlag(e.cmd, "rank only these `WORDS`, which have commas between them")
	flags.BoolVar(&e.all, "all", false, "list the whole vector")
	flags.BoolVar(&e.query.Punctuation, "punctuation", false, "also list punctuation, which changes no score")
	flags.BoolVar(&e.why, "why", false, "show what lifts each word above the next, with corpus lines")
	flags.IntVar(&e.lines, "lines", 3, "with --why, show up to `N` lines for each word")
	addOptionalOutputFlags(e.cmd, &e.out, "write the whole vectors to this NumPy `FILE`, a row for each gap")
	flags.StringVar(&e.words.Output, "words", "", "write the word of each column to this `FILE` (default: X.words.txt for X.npy)")
	e.cmd.MarkFlagsMutuallyExclusive("top", "all")
	e.cmd.MarkFlagsMutuallyExclusive("top", "output")
	e.cmd.MarkFlagsMutuallyExclusive("why", "output")
	e.cmd.MarkFlagsMutuallyExclusive("candidates", "output")
	return e.cmd
}

func (e *expectation) checkFlags(text []string) (err error) {
	changed := e.cmd.Flags().Changed
	switch {
	case e.query.Top < 0:
		return usagef("--top must be 0 or more")
	case e.lines < 1, changed("lines") && !e.why:
		return usagef("--lines goes with --why, and must be 1 or more")
	case changed("output") && e.out.Output == "", changed("words") && e.out.Output == "":
		return usagef("give -o the name of a NumPy file")
	case e.all, e.query.Top == 0, changed("candidates") && !changed("top"):
		e.query.Top = math.MaxInt
	}
	if err := e.candidates.check(e.cmd); err != nil {
		return err
	}
	if e.out.Output != "" {
		if e.words.Output, err = request.WordsFile(interop.Npy, e.out.Output, e.words.Output, e.out.IsStream()); err != nil {
			return err
		}
		e.words.Force = e.out.Force
	}
	return e.source.choose(text)
}

// read passes on the gaps, and in the end names the context words that the index lacks.
func (e *expectation) read(m expect.Model, use func(expect.Batch) error) error {
	const maxNamed = 20 // a line's worth
	var named []string
	more := ""
	err := e.parse(m.Index(), func(b expect.Batch) error {
		for i := 0; i < len(b.Gaps) && more == ""; i++ {
			lacking, err := expect.UnknownWords(m, b.Gaps[i])
			if err != nil {
				return err
			}
			for _, word := range lacking {
				if slices.Contains(named, word) {
					continue
				}
				if len(named) == maxNamed {
					more = " and more"
					break
				}
				named = append(named, word)
			}
		}
		return use(b)
	})
	if len(named) > 0 {
		say(e.cmd, "not in the index: %s%s", strings.Join(named, ", "), more)
	}
	return err
}

// parse passes on the gaps, and reports the bad lines.
func (e *expectation) parse(ix *index.Index, use func(expect.Batch) error) error {
	if e.source.path == "" {
		gap, err := expect.ParseGap(ix, e.source.text)
		if err != nil {
			return fmt.Errorf("line 1: %w", err)
		}
		return use(expect.Batch{Gaps: []expect.Gap{gap}, Lines: []int{1}})
	}
	return e.source.read(func(r io.Reader, name string) error {
		gaps := 0
		err := expect.ReadGaps(r, name, e.source.encoding, ix, func(b expect.Batch) error {
			report(os.Stderr, errors.Join(b.Bad...))
			e.bad += len(b.Bad)
			gaps += len(b.Gaps)
			return use(b)
		})
		if err == nil && gaps == 0 {
			err = fmt.Errorf("%s holds no gap to answer", name)
		}
		return err
	})
}

func (e *expectation) print(m expect.Model) error {
	columns := []string{"gap", "word", "score"}
	lines := 0
	if e.why {
		columns = append(columns, "reason", "source", "line", "left", "match", "right")
		lines = e.lines
	}
	ctx := e.cmd.Context()
	out := newTable(e.cmd, columns...)
	err := e.read(m, func(b expect.Batch) error {
		return expect.Each(ctx, m, b.Gaps, e.opts,
			func(m expect.Model, i int) ([]expect.Explained, error) {
				if e.candidates == nil {
					return expect.Explain(ctx, m, b.Gaps[i], e.query, lines)
				}
				ranked, err := expect.Rank(ctx, m, b.Gaps[i], e.candidates, lines)
				return ranked[:min(len(ranked), e.query.Top)], err
			},
			func(i int, top []expect.Explained) error {
				for _, f := range top {
					e.printWord(out, b.Lines[i], f)
				}
				return nil
			})
	})
	return errors.Join(out.flush(), err)
}

func (e *expectation) printWord(out *table, gap int, f expect.Explained) {
	var score any = f.Score
	reason := "never seen in this context"
	if f.Unknown {
		score = absent{}
		reason = "not in the index"
	}
	if !e.why {
		out.row(gap, f.Word, score)
		return
	}
	if len(f.Evidence) == 0 {
		f.Evidence = []expect.Evidence{{Reason: reason}}
	}
	for _, why := range f.Evidence {
		var line any = why.Line
		if why.Match == "" {
			line = absent{}
		}
		out.row(gap, f.Word, score, why.Reason, why.Source, line, why.Left, why.Match, why.Right)
	}
}

// save writes a row for each line. A row is known only by its place, so a bad
// line, or a blank one before a gap, refuses the whole file.
func (e *expectation) save(m expect.Model) error {
	var gaps []expect.Gap
	blank := 0 // the first line that no gap came from
	err := e.read(m, func(b expect.Batch) error {
		for i, line := range b.Lines {
			gaps = append(gaps, b.Gaps[i])
			if blank == 0 && line != len(gaps) {
				blank = len(gaps)
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case e.bad > 0:
		return fmt.Errorf("%s was not written, since it needs a row for each line: mend the %s", e.out.Output, counted(e.bad, "bad line"))
	case blank > 0:
		return fmt.Errorf("%s was not written, since it needs a row for each line: remove the blank line %d", e.out.Output, blank)
	}
	inputs := []string{e.source.path}
	isMatrix := func(path string) bool { return output.IsExport(path, "", interop.Npy) }
	isItsWords := func(path string) bool { return isMatrix(e.out.Output) && strings.HasSuffix(path, ".words.txt") }
	err = e.out.Write(inputs, isMatrix, func(matrix io.Writer) error {
		return e.words.Write(inputs, isItsWords, func(words io.Writer) error {
			return expect.WriteNpy(e.cmd.Context(), matrix, words, m, gaps, e.query.Punctuation, e.opts)
		})
	})
	if err == nil {
		say(e.cmd, "%s and %s: %s", e.out.Output, e.words.Output, counted(len(gaps), "vector"))
	}
	return err
}
