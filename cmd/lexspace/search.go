package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/spf13/cobra"
)

// searchFlags are the options that search and eval search share.
type searchFlags struct {
	query          search.Query
	space, stem    string
	file           string
	ids, byNumbers bool
	operators      bool
	titles         bool // the index has some
}

func (o *searchFlags) addFlags(cmd *cobra.Command, top int) {
	f := cmd.Flags()
	f.StringVar(&o.space, "space", "", "also judge documents by their meaning in `X.space`, and use its word forms")
	f.StringVar(&o.stem, "stem", "", "match words by their stems in this `LANGUAGE`, or none (default: the index's language)")
	f.StringVar(&o.file, "queries", "", "read queries from this `FILE`, or - for standard input: one a line, or with their ids as JSON Lines, a table or TREC topics")
	f.BoolVar(&o.ids, "query-ids", false, "each line of --queries begins with the query's id")
	f.BoolVar(&o.byNumbers, "document-numbers", false, "in TREC files, name documents by number even if they have ids")
	f.BoolVar(&o.operators, "operators", false, `read "a phrase" and -word as operators (default: in a typed query, but not in --queries)`)
	addWhereFlag(cmd, &o.query.Where)
	f.IntVar(&o.query.Top, "top", top, "find `K` documents for each query")
	f.BoolVar(&o.query.Plain, "plain", false, "rank by BM25 alone, with no feedback, no word vectors and only the stems that you ask for")
	f.StringArrayVar(&o.query.Without, "without", nil, "do not widen the query with these `WORDS`")
}

// use checks the options, and calls use with a searcher over the index at path.
func (o *searchFlags) use(cmd *cobra.Command, path string, use func(*search.Searcher) error) error {
	if _, err := forms.Language(o.stem); err != nil && cmd.Flags().Changed("stem") && o.stem != search.NoStems {
		return usageError{err}
	} else if o.query.Top < 1 {
		return usagef("--top must be 1 or more")
	} else if o.ids && o.file == "" {
		return usagef("--query-ids goes with --queries")
	}
	o.query.Literal = !o.operators && (o.file != "" || cmd.Flags().Changed("operators"))
	return useIndex(path, func(ix *index.Index) error {
		o.titles = ix.HasTitles()
		start := func(s *space.Space) error {
			searcher, err := search.New(ix, search.Settings{Space: s, Stem: o.stem})
			if err != nil {
				return err
			}
			return use(searcher)
		}
		if !cmd.Flags().Changed("space") {
			return start(nil)
		}
		return useSpace(o.space, start)
	})
}

// nameDocuments asks for what a TREC file calls each hit.
func (o *searchFlags) nameDocuments() {
	o.query.Detail = search.Sources
	if o.byNumbers {
		o.query.Detail = search.Numbers
	}
}

// answerFile calls each with the result of every query of the file. One with
// nothing to look for has no hits, and is a warning unless all are. One that is
// refused may have had hits, so it is an error once the others are answered.
func (o *searchFlags) answerFile(cmd *cobra.Command, s *search.Searcher, progress bool, each func(search.Line, search.Result) error) (err error) {
	in := os.Stdin
	if o.file != "-" {
		if in, err = os.Open(o.file); err != nil {
			return err
		}
		defer in.Close()
	}
	lines, err := search.ReadQueries(in, o.file, o.ids)
	if err != nil {
		return err
	}
	queries := make([]search.Query, len(lines))
	for i, line := range lines {
		queries[i] = o.query
		queries[i].Text = line.Text
	}
	w, err := startWork(cmd, "")
	if err != nil {
		return err
	}
	defer w.stop()
	if !progress {
		w.Progress = nil
	}
	answered := 0
	var refused []error
	err = s.SearchAll(cmd.Context(), queries, w.Options, func(i int, result search.Result, err error) error {
		if errors.Is(err, search.ErrEmpty) || errors.Is(err, search.ErrUnknown) {
			warn("%s:%d: %v", o.file, lines[i].Number, err)
			return nil
		} else if err != nil {
			refused = append(refused, fmt.Errorf("%s:%d: %w", o.file, lines[i].Number, err))
			return nil
		}
		answered++
		return each(lines[i], result)
	})
	if err == nil && answered == 0 {
		err = fmt.Errorf("%s: no query could be answered", o.file)
	}
	return errors.Join(append(refused, err)...)
}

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
		asJSON, _ := f.GetBool("json")
		asCSV, _ := f.GetBool("csv")
		switch {
		case (len(args) == 2) == (o.file != "" || f.Changed("like") || f.Changed("describe")):
			return usagef("give one of a query, --queries, --like and --describe")
		case f.Changed("like") && o.query.Like == 0:
			return usagef("documents are numbered from 1")
		case o.query.Skip < 0:
			return usagef("--skip must be 0 or more")
		case trec && (asJSON || asCSV):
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
		out := bufio.NewWriterSize(os.Stdout, 64<<10)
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
	asJSON, _ := cmd.Flags().GetBool("json")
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
