package main

import (
	"context"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/spf13/cobra"
)

func sensesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "senses",
		Short: "Tell a word's senses apart, from labelled examples or with none",
		Example: `  lexspace senses train examples.tsv --index corpus.index --space english.space -o bank.senses
  lexspace senses tag bank.senses new.txt --index corpus.index --space english.space
  lexspace senses induce bank --index corpus.index --space english.space`,
	}
	return withChildren(cmd, sensesInduceCommand(), sensesTrainCommand(), sensesTagCommand())
}

// addSenseModelFlags adds the index and the space that contexts are read through.
func addSenseModelFlags(cmd *cobra.Command, b *request.Build) {
	cmd.Flags().StringVar(&b.Index, "index", "", "the corpus's `X.index`")
	cmd.Flags().StringVar(&b.Space, "space", "", "the word vectors' `X.space`")
}

// addSampleFlags adds the options of the commands that read instances.
func addSampleFlags(cmd *cobra.Command, b *request.Build) {
	cmd.Flags().StringVar(&b.Encoding, "encoding", "", "the file's encoding, such as `latin1` (default: UTF-8, or what a byte-order mark says)")
	cmd.Flags().StringVar(&b.Word, "word", "", "the `WORD` of instances that name none (default: go by the target's stem)")
	cmd.Flags().BoolVar(&b.SkipBad, "skip-bad", false, "make an unusable instance a warning, not a failure")
}

// useSenseEngine calls run with the request's index and space open, as a long job.
func useSenseEngine(cmd *cobra.Command, b *request.Build, run func(*sense.Engine, *work) error) error {
	return runRequest(cmd, b, func(w *work) error {
		return b.UseSenseEngine(func(e *sense.Engine) error { return run(e, w) })
	})
}

func addClassifierFlags(cmd *cobra.Command, s *sense.Settings) {
	cmd.Flags().StringVar((*string)(&s.Classifier), "classifier", "", "`ridge` (default), or one of the paper's: cosmax, eucmax, cosor or mfs")
	cmd.Flags().StringVar((*string)(&s.Vectors), "vectors", "", "what the paper's classifiers compare: `ngram` (default), ngram-ratio, distance, distance-excess, first-order or second-order")
}

func sensesTrainCommand() *cobra.Command {
	var b request.Build
	cmd := &cobra.Command{
		Use:   "train EXAMPLES --index X.index --space X.space -o X.senses",
		Short: "Learn senses from labelled examples",
		Long: `Learn senses from labelled examples.

EXAMPLES is a Senseval or SemEval lexical sample, or TSV, CSV or JSON Lines with
a sense and a text, and optionally a word and an id. Mark the target in the text:

  money	She paid the cheque into the [bank].
  river	They fished from the [bank] of the stream.`,
		Example: `  lexspace senses train examples.tsv --index corpus.index --space english.space -o bank.senses
  lexspace senses train train.xml --index corpus.index --space english.space -o paper.senses --classifier cosmax --vectors distance`,
		Args: arguments(1, 1),
		RunE: withInputs(&b, func(ctx context.Context, w *work) error {
			info, err := b.TrainSenses(ctx)
			if err == nil {
				w.summarise("%s: %s of %s from %s", b.Output, counted(info.Senses, "sense"), counted(info.Words, "word"), counted(info.Instances, "instance"))
			}
			return err
		}),
	}
	addSenseModelFlags(cmd, &b)
	addSampleFlags(cmd, &b)
	addOutputFlags(cmd, &b.Target, "write the model to `X.senses`")
	addClassifierFlags(cmd, &b.Classifier)
	return cmd
}
