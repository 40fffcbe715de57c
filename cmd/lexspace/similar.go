package main

import (
	"errors"
	"os"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/spf13/cobra"
)

func similarCommand() *cobra.Command {
	var (
		flags              queryFlags
		method             methodFlags
		sum                sumFlags
		all, synonyms, why bool
		indexPath          string
		contexts           int
	)
	cmd := &cobra.Command{
		Use:   "similar X.space WORD...",
		Short: "List the words that are used most like a word",
		Long: `List the words that are used most like each WORD, which may be a quoted phrase.
Prints the word, a neighbour and their cosine. Floors and lists apply before the
top K are taken. With --all they also choose the words that get an entry.

--plus, --minus and --vector make a sum of each WORD, or a sum on their own. Every
term counts at length 1. Two words less a third are read as by analogy.

--all is exact for up to 250,000 words. Beyond that it finds about 97% of the
neighbours, many times sooner, and says so.

--why shows the contexts that one word shares with each of its neighbours, or,
given more words, that the first shares with each of the others.

--synonyms writes a file for Solr or Elasticsearch. With --index, it leaves out
opposites and collocates, and spells words as the corpus does.`,
		Example: `  lexspace similar english.space violin 'string quartet' --top 5
  lexspace similar english.space king --plus woman --minus man
  lexspace similar english.space voilin --guess
  lexspace similar english.space rebec --example 'She played a tune on the rebec.'
  lexspace similar english.space violin cello --why --index corpus.index
  lexspace similar english.space --all --synonyms --index corpus.index --hide-forms --top 3 --min-count 100 > synonyms.txt`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			words, changed := args[1:], cmd.Flags().Changed
			switch {
			case all && len(words) > 0:
				return usagef("--all takes no words, but got %q", words[0])
			case sum.given() && (all || why):
				return usagef("--plus, --minus and --vector do not go with --all or --why")
			case !all && !sum.given() && len(words) == 0:
				return usagef("too few arguments: give a word, or --all")
			case method.get() != space.Auto && !all:
				return usagef("--exact and --approximate go with --all")
			case synonyms && (!all || changed("json") || changed("csv")):
				return usagef("--synonyms goes with --all, and not with --json or --csv")
			case why && indexPath == "", changed("contexts") && !why:
				return usagef("--why needs --index, and --contexts is only for --why")
			case indexPath != "" && !why && !synonyms:
				return usagef("--index is only for --why and --synonyms")
			case contexts < 1:
				return usagef("--contexts must be 1 or more")
			case all && why, (all || why) && flags.guessing():
				return usagef("--all, --why and guessing (--guess, --example) do not go together")
			}
			return flags.use(cmd, args[0], func(s *space.Space, q space.Query) error {
				switch {
				case synonyms && indexPath != "":
					return useIndex(indexPath, func(ix *index.Index) error { return printSynonyms(cmd, s, ix, q, method.get()) })
				case synonyms:
					return printSynonyms(cmd, s, nil, q, method.get())
				case all:
					return printThesaurus(cmd, s, q, method.get())
				case sum.given():
					return sum.print(cmd, s, words, q)
				case why:
					return useIndex(indexPath, func(ix *index.Index) error { return printReasons(cmd, s, ix, words, q, contexts) })
				}
				return printSimilar(cmd, s, words, q)
			})
		},
	}
	flags.add(cmd)
	flags.addExamples(cmd)
	sum.add(cmd)
	method.add(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "list the neighbours of every word")
	cmd.Flags().BoolVar(&synonyms, "synonyms", false, "with --all, print a synonym file for Solr or Elasticsearch")
	cmd.Flags().BoolVar(&why, "why", false, "show the shared contexts that make words alike, with corpus lines")
	cmd.Flags().StringVar(&indexPath, "index", "", "with --why or --synonyms, find the evidence in this `INDEX`")
	cmd.Flags().IntVar(&contexts, "contexts", 5, "with --why, show `N` contexts for each pair")
	return cmd
}

func printSimilar(cmd *cobra.Command, s *space.Space, words []string, q space.Query) (failed error) {
	answers, err := s.SimilarEach(cmd.Context(), words, q)
	if err != nil {
		return err
	}
	out := newGuessTable(cmd, q.Guess, "word", "neighbour", "cosine")
	for _, answer := range answers {
		noteSource(cmd, answer.Text, answer.Source)
		for _, n := range answer.Neighbours {
			out.rowFrom(answer.Source, answer.Text, n.Word, fixed(n.Cosine, 6))
		}
		failed = errors.Join(failed, answer.Err)
	}
	return errors.Join(out.flush(), suggestGuess(failed, s, q.Guess))
}

func printThesaurus(cmd *cobra.Command, s *space.Space, q space.Query, method space.Method) error {
	w, err := startWork(cmd, "")
	if err != nil {
		return err
	}
	defer w.stop()
	if isTerminal(os.Stdout) {
		w.Progress = nil // the results show it, and a bar would be drawn among them
	}
	out := newTable(cmd, "word", "neighbour", "cosine")
	entries := 0
	accuracy, err := s.ThesaurusBy(cmd.Context(), method, q, w.Options, func(word string, nearest []space.Neighbour) error {
		entries += min(1, len(nearest))
		for _, n := range nearest {
			out.row(word, n.Word, fixed(n.Cosine, 6))
		}
		_, err := out.out.Write(nil) // reports an earlier row's error
		return err
	})
	if err == nil {
		err = out.flush()
	}
	if err == nil {
		w.summarise("neighbours of %s", counted(entries, "word"))
		noteAccuracy(accuracy)
	}
	return err
}

func printReasons(cmd *cobra.Command, s *space.Space, ix *index.Index, words []string, q space.Query, contexts int) error {
	word, others := words[0], words[1:]
	if len(others) == 0 {
		nearest, err := s.Similar(cmd.Context(), word, q)
		if err != nil {
			return err
		}
		for _, n := range nearest {
			others = append(others, n.Word)
		}
	}
	reasons, err := s.Why(cmd.Context(), ix, word, others, contexts)
	if err != nil {
		return err
	}
	out := newTable(cmd, "word", "neighbour", "context", "score", "source", "line")
	for i, other := range others {
		if len(reasons[i]) == 0 {
			say(cmd, "%q and %q share no context in %s", word, other, ix.Path())
		}
		for _, reason := range reasons[i] {
			for _, e := range reason.Excerpts {
				out.row(word, other, reason.Context, fixed(reason.Score, 3), e.Origin.String(), e.Marked("[", "]"))
			}
		}
	}
	return out.flush()
}
