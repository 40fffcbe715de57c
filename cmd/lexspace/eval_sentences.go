package main

import (
	"github.com/lexspace/lexspace/engine/embedding"
	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

func evalSentencesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sentences X.space FILE...",
		Short: "Score text vectors against people's ratings of sentence pairs",
		Long: `Score the vectors of embed against people's ratings of sentence pairs, such as
the STS Benchmark or SICK. A row is a rating and two texts, or what a header such
as sentence1, sentence2, score names. Prints the file, Spearman's correlation
times 100 over all pairs, the percentage covered, and the counts of covered and
of all pairs. A pair is covered if the space knows a word of each text.`,
		Example: `  lexspace eval sentences english.space stsb-dev.tsv`,
	}
	return spaceTest[eval.RatedPair, *embedding.Embedder]{
		columns: []string{"test", "spearman", "coverage", "covered", "pairs"},
		model:   func(s *space.Space) (*embedding.Embedder, error) { return embedding.New(s), nil },
		read:    eval.ReadSentences,
		score: func(e *embedding.Embedder, path string, pairs []eval.RatedPair, out *table) error {
			score, err := eval.Sentences(cmd.Context(), e, pairs, job.Options{Threads: threads(cmd)})
			if err == nil {
				out.row(path, percent(score.Spearman), percent(score.Coverage), score.Covered, score.Pairs)
			}
			return err
		},
	}.run(cmd)
}
