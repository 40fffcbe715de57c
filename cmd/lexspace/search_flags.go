package main

import (
	"errors"
	"fmt"
	"os"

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
	}
	if o.query.Top < 1 {
		return usagef("--top must be 1 or more")
	}
	if o.ids && o.file == "" {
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
