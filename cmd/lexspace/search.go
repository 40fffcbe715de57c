package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/search"
	"github.com/spf13/cobra"
)

func searchCommand() *cobra.Command {
	var (
		o              searchFlags
		describe       uint64
		trec, snippets bool
	)
	cmd := &cobra.Command{
		Use:   "search X.index ['QUERY']",
		Short: "Find documents, even those that use other words",
		Long: `Find documents by BM25 over stems, by titles and words that stand together, by
feedback from the best hits and, with --space, by word meaning. A hit must have
each "quoted phrase" of the query, and no -word.

In a pipe, prints the query's number, the document's number and the score. A
terminal, --json and --snippets add each hit's source, id and snippet, and name
the words that the query was widened with on standard error.`,
		Example: `  lexspace search corpus.index --space english.space 'violin makers of Italy'
  lexspace search corpus.index '"string quartet" -haydn' --skip 10
  lexspace search corpus.index 'jaguar habitat' --without 'car engine'
  lexspace search corpus.index --space english.space --like 12
  lexspace search corpus.index --describe 12
  lexspace search corpus.index --queries queries.txt --top 1000 --trec > run.txt`,
		Args: arguments(1, 2),
	}
	o.addFlags(cmd, 10)
	f := cmd.Flags()
	f.Uint64Var(&o.query.Like, "like", 0, "find more like the document with this `NUMBER`")
	f.IntVar(&o.query.Skip, "skip", 0, "pass over the best `K` hits, for a later page")
	f.Uint64Var(&describe, "describe", 0, "list the descriptive words of the document with this `NUMBER`")
	f.BoolVar(&trec, "trec", false, "print a TREC run")
	f.BoolVar(&snippets, "snippets", false, "print sources, ids and snippets in a pipe too")
	cmd.MarkFlagsMutuallyExclusive("queries", "like", "describe")
	cmd.MarkFlagsMutuallyExclusive("trec", "snippets", "describe")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		asJSON := isOn(cmd, "json")
		switch {
		case (len(args) == 2) == (o.file != "" || f.Changed("like") || f.Changed("describe")):
			return usagef("give one of a query, --queries, --like and --describe")
		case f.Changed("like") && o.query.Like == 0:
			return usagef("documents are numbered from 1")
		case o.query.Skip < 0:
			return usagef("--skip must be 0 or more")
		case trec && (asJSON || isOn(cmd, "csv")):
			return usagef("--trec, --json and --csv are different formats: choose one")
		case len(args) == 2:
			o.query.Text = args[1]
		}
		return o.use(cmd, args[0], func(s *search.Searcher) error {
			if f.Changed("describe") {
				return printDescription(cmd, s, describe, o.query.Top)
			}
			show, flush := o.printer(cmd, trec, snippets || asJSON || onScreen(cmd))
			if o.file != "" {
				return errors.Join(o.answerFile(cmd, s, !isTerminal(os.Stdout), show), flush())
			}
			o.query.Threads = threads(cmd)
			result, err := s.Search(cmd.Context(), o.query)
			if err != nil {
				return err
			}
			return errors.Join(show(search.Line{Number: 1, ID: "1"}, result), flush())
		})
	}
	return cmd
}

// printer sets the detail that a format needs, and returns its functions.
func (o *searchFlags) printer(cmd *cobra.Command, trec, snippets bool) (show func(search.Line, search.Result) error, flush func() error) {
	if trec {
		o.nameDocuments()
		out := bufio.NewWriterSize(os.Stdout, pipeBuffer)
		return func(line search.Line, result search.Result) error {
			run, err := search.AppendTREC(out.AvailableBuffer(), line.ID, result.Distinct(), "lexspace")
			if err != nil {
				return fmt.Errorf("%w: use --document-numbers", err)
			}
			_, err = out.Write(run)
			return err
		}, out.Flush
	}
	columns := []string{"query", "document", "score"}
	asJSON := isOn(cmd, "json")
	titled := o.titles && (asJSON || onScreen(cmd)) // a pipe's columns are the same for every index
	if snippets {
		o.query.Detail = search.Snippets
		columns = append(columns, "source", "id", "snippet")
	}
	if titled {
		columns = slices.Insert(columns, len(columns)-1, "title")
	}
	if asJSON {
		columns = append(columns, "widened")
	}
	out := newTable(cmd, columns...)
	return func(line search.Line, result search.Result) error {
		var query any = line.Number
		if line.Named {
			query = line.ID
		}
		widened := make([]string, len(result.Widened))
		for i, w := range result.Widened {
			widened[i] = w.Word
		}
		if len(result.Unknown) > 0 && (snippets || o.file == "") {
			say(cmd, "query %s: no document has: %s", line.ID, strings.Join(result.Unknown, " "))
		}
		if result.Suggestion != "" {
			say(cmd, "query %s: did you mean: %s", line.ID, result.Suggestion)
		}
		if len(widened) > 0 && snippets && !asJSON {
			say(cmd, "query %s: widened with (strike out with --without): %s", line.ID, strings.Join(widened, " "))
		}
		for _, h := range result.Hits {
			if !snippets {
				out.row(query, h.Document, fixed(h.Score, 6))
				continue
			}
			cells := []any{query, h.Document, fixed(h.Score, 6), fmt.Sprintf("%s:%d", h.Source, h.Line), h.ID}
			if titled {
				cells = append(cells, h.Title)
			}
			out.row(append(cells, h.Snippet, widened)[:len(columns)]...)
		}
		return nil
	}, out.flush
}

func printDescription(cmd *cobra.Command, s *search.Searcher, document uint64, top int) error {
	words, err := s.Describe(document, top)
	if err == nil && len(words) == 0 {
		say(cmd, "document %d has no words", document)
	}
	out := newTable(cmd, "document", "word", "weight")
	for _, w := range words {
		out.row(document, w.Word, fixed(w.Weight, 6))
	}
	return errors.Join(err, out.flush())
}
