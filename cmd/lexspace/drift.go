package main

import (
	"cmp"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/drift"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/spf13/cobra"
)

func driftCommand() *cobra.Command {
	var b request.Build
	var against []string
	q := drift.Default()
	cmd := &cobra.Command{
		Use:   "drift A [B]",
		Short: "List the words whose use differs most between two corpora",
		Long: `List the words whose use differs most between two corpora, with their
neighbours in each. A and B are each a file, a folder or an index,
or else two parts of one index.
Only words that differ by more than chance are listed, and function words come last.

Columns: word, score, documents that have it in A and in B, neighbours in A and in B.`,
		Example: `  lexspace drift novels/ news/
  lexspace drift 1990.index 2020.index --top 100 --neighbours 10
  lexspace drift news.index --where 'year<2000'`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := q.Check(); err != nil {
				return usageError{err}
			}
			alone := len(paths) == 1
			if alone && len(b.Where) == 0 {
				return usagef("give a second corpus, or --where to compare a part of one index")
			} else if alone {
				paths = append(paths, paths[0])
			} else if paths[0] == "-" && paths[1] == "-" {
				return usagef("standard input can be only one of the corpora")
			}
			q.Top = cmp.Or(q.Top, math.MaxInt)
			return runRequest(cmd, &b, func(w *work) error {
				var err error
				var sources [2]request.Source
				for i, where := range [][]string{b.Where, against} {
					b.Where = where
					if sources[i], err = b.Open(cmd.Context(), paths[i:i+1], space.Settings{}); err != nil {
						return err
					}
					defer sources[i].Close()
				}
				if alone && len(against) == 0 {
					sources[1].Part = sources[0].Part.Rest()
				}
				var corpora [2]*index.Corpus
				for i, source := range sources {
					if other := sources[1-i].Index; other != nil { // text follows the rules of an older index
						source.Input.Format.Version = other.Rules().Version
					}
					if corpora[i], err = b.Read(cmd.Context(), source); err != nil {
						return err
					}
					defer corpora[i].Close()
				}
				result, err := drift.Compare(cmd.Context(), corpora[0], corpora[1], q, w.Options)
				if err != nil {
					return err
				}
				return showDrift(w, paths, q, result)
			})
		},
	}
	cmd.Flags().AddFlagSet(formatFlags(&b.Format))
	addBudgetFlags(cmd)
	addWhereFlag(cmd, &b.Where)
	addAgainstFlag(cmd, &against)
	cmd.Flags().Lookup("temp-dir").Usage = "keep temporary files in this `FOLDER` (default: the system's)"
	cmd.Flags().IntVar(&q.Top, "top", q.Top, "list at most `K` words; 0 for all")
	cmd.Flags().IntVar(&q.Neighbours, "neighbours", q.Neighbours, "list `K` neighbours in each corpus")
	cmd.Flags().IntVar(&q.MinDocuments, "min-documents", q.MinDocuments, "compare words that are in `N` or more documents of each corpus")
	return cmd
}

func showDrift(w *work, paths []string, q drift.Query, result drift.Result) error {
	w.stop()
	t := newTable(w.cmd, "word", "score", "documents_a", "documents_b", "neighbours_a", "neighbours_b")
	cell := func(nearest []space.Neighbour) any {
		words := make([]string, len(nearest))
		for i, n := range nearest {
			words[i] = n.Word
		}
		if t.json {
			return words
		}
		return strings.Join(words, " ")
	}
	for _, c := range result.Changes {
		t.row(c.Word, fixed(c.Score, 3), c.Documents[0], c.Documents[1], cell(c.Neighbours[0]), cell(c.Neighbours[1]))
	}
	if err := t.flush(); err != nil {
		return err
	}
	for side, cut := range result.Cut {
		if cut {
			say(w.cmd, "%s has under %d documents, so passages of %d tokens are counted instead", paths[side], drift.FewDocuments, drift.PassageWords)
		}
	}
	w.summarise("found a difference beyond chance for %s of %s", humanize.Comma(int64(result.Changed)), counted(result.Compared, "word"))
	return nil
}
