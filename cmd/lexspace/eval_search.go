package main

import (
	"fmt"

	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/index"
	"github.com/spf13/cobra"
)

func evalSearchCommand() *cobra.Command {
	var o searchFlags
	cmd := &cobra.Command{
		Use:   "search X.index|RUN QRELS",
		Short: "Score a search against TREC relevance judgements",
		Long: `Score the search of an index for --queries, or a saved run, against a TREC relevance
file, as "trec_eval -c" does. Prints the file, MAP, P@10 and nDCG@10 times 100, the
percentage of judged queries that found anything, and the counts of those and of all.`,
		Example: `  lexspace eval search corpus.index qrels.txt --queries queries.txt --space english.space
  lexspace eval search corpus.index qrels.txt --queries queries.txt --plain --half even
  lexspace eval search run.txt qrels.txt`,
		Args: arguments(2, 2),
	}
	o.addFlags(cmd, 1000)
	halfName := cmd.Flags().String("half", "all", "use `HALF` of the judged queries, to tune on one and report the other: odd, even or all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		half, err := eval.ParseHalf(*halfName)
		if err != nil {
			return usageError{err}
		}
		if o.file == "" {
			if index.Exists(args[0]) {
				return usagef("an index needs --queries")
			}
			for _, name := range []string{"space", "stem", "query-ids", "document-numbers", "top", "plain", "without", "operators", "where"} {
				if cmd.Flags().Changed(name) {
					return usagef("--%s goes with an index and --queries, not with a saved run", name)
				}
			}
		}
		topics, err := eval.ReadTopics(args[1])
		if err != nil {
			return err
		}
		run, err := o.run(cmd, args[0])
		if err != nil {
			return err
		}
		score, err := eval.Search(run, eval.Select(half, topics))
		if err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		} else if score.MAP == 0 {
			warn("no relevant document was found: do the run and %s name documents alike?", args[1])
		}
		out := newTable(cmd, "test", "map", "p10", "ndcg10", "coverage", "covered", "queries")
		out.row(args[1], percent(score.MAP), percent(score.P10), percent(score.NDCG10), percent(score.Coverage), score.Covered, score.Queries)
		return out.flush()
	}
	return cmd
}

// run searches the index at path if there are queries, and otherwise reads the run there.
func (o *searchFlags) run(cmd *cobra.Command, path string) (eval.Run, error) {
	if o.file == "" {
		return eval.ReadRun(path)
	}
	o.nameDocuments()
	run := make(eval.Run)
	return run, o.use(cmd, path, func(s *search.Searcher) error {
		return o.answerFile(cmd, s, true, func(line search.Line, result search.Result) error {
			for _, h := range result.Distinct() {
				run[line.ID] = append(run[line.ID], eval.Retrieved{Document: h.Name(), Score: float64(h.Score)})
			}
			return nil
		})
	})
}
