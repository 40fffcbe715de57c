package main

import (
	"cmp"
	"math"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/spf13/cobra"
)

// wordFlags are the options of the commands that list a corpus's words.
type wordFlags struct {
	concordance.WordOptions
	where, against []string
}

func (f *wordFlags) bind(cmd *cobra.Command) {
	addWhereFlag(cmd, &f.where)
	cmd.Flags().IntVar(&f.Top, "top", 20, "print `K` words; 0 prints all")
	cmd.Flags().Uint64Var(&f.MinCount, "min-count", 1, "list words that occur at least `N` times")
	cmd.Flags().BoolVar(&f.Punctuation, "punctuation", false, "also count and list punctuation")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.Top < 0 {
			return usagef("--top cannot be negative")
		}
		f.Top = cmp.Or(f.Top, math.MaxInt)
		return nil
	}
}

func frequenciesCommand() *cobra.Command {
	var f wordFlags
	cmd := &cobra.Command{
		Use:   "frequencies X.index",
		Short: "List a corpus's words by how often they occur",
		Long: `List a corpus's words by how often they occur. For phrases, or words of some shape,
use concordance --forms.`,
		Example: `  lexspace frequencies corpus.index --top 0
  lexspace frequencies news.index --where 'year<2000'`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return usePart(cmd, args[0], f.where, func(c concordance.Corpus) error {
				words, err := concordance.Frequencies(cmd.Context(), c, f.WordOptions)
				if err != nil {
					return err
				}
				out := newTable(cmd, "word", "count", "per_million")
				for _, w := range words {
					out.row(w.Word, w.Count, fixed(w.PerMillion, 2))
				}
				return out.flush()
			})
		},
	}
	f.bind(cmd)
	return cmd
}

func keywordsCommand() *cobra.Command {
	var f wordFlags
	cmd := &cobra.Command{
		Use:   "keywords A.index [B.index]",
		Short: "List the words that are commoner in one corpus, or part of one, than in another",
		Long: `List the words that are commoner in one corpus than in another. The two are indexes,
or parts of one index.

Columns: word, its count in each, log2 of the ratio of its shares, and the log-likelihood ratio.`,
		Example: `  lexspace keywords corpus.index news.index
  lexspace keywords news.index --where 'year<2000'
  lexspace keywords news.index --where tags=music --against tags=food`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 1 && len(f.where) == 0 {
				return usagef("give a second index, or --where to compare a part of this one")
			}
			return usePart(cmd, paths[0], f.where, func(c concordance.Corpus) error {
				list := func(against concordance.Corpus) error { return printKeywords(cmd, c, against, f.WordOptions) }
				if len(paths) == 1 && len(f.against) == 0 {
					return list(concordance.Corpus{Index: c.Index, Part: c.Part.Rest()})
				}
				return usePart(cmd, paths[len(paths)-1], f.against, list)
			})
		},
	}
	f.bind(cmd)
	addAgainstFlag(cmd, &f.against)
	return cmd
}

func printKeywords(cmd *cobra.Command, c, against concordance.Corpus, o concordance.WordOptions) error {
	keywords, err := concordance.Keywords(cmd.Context(), c, against, o)
	if err != nil {
		return err
	}
	out := newTable(cmd, "word", "count", "against", "log_ratio", "score")
	for _, k := range keywords {
		out.row(k.Word, k.Count, k.Against, fixed(k.LogRatio, 2), fixed(k.Score, 2))
	}
	return out.flush()
}
