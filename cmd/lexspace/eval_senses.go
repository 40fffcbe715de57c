package main

import (
	"errors"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/spf13/cobra"
)

func evalSensesCommand() *cobra.Command {
	var (
		b        request.Build
		settings sense.Settings
		induce   bool
		inCorpus bool
		clusters int
	)
	cmd := &cobra.Command{
		Use:   "senses {ANSWERS KEY | TRAIN TEST [KEY] --index X.index --space X.space}",
		Short: "Score sense tags, or a way of making them, against a key",
		Long: `Score sense tags, or a way of making them, against a key.

ANSWERS and KEY are in Senseval's format, which senses tag prints. Given an index
and a space, the command trains on TRAIN and tags TEST itself; KEY may then be
left out if TEST is labelled. The rows give the part of speech, the number of
instances, and coverage, precision and recall in percent.

With --induce, the instances of both files are clustered without their labels, as
in SemEval-2007 task 2. TRAIN's labels map the clusters to senses, and a last
column gives the clusters' V-measure on TEST. The clusters are kinds of use, the
finer level of senses induce, unless --in-corpus and --senses are both given.`,
		Example: `  lexspace eval senses answers.txt test.key
  lexspace eval senses train.xml test.xml test.key --index corpus.index --space english.space
  lexspace eval senses train.xml test.xml test.key --index corpus.index --space english.space --induce`,
		Args: arguments(2, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := settings.Canonical()
			if err = errors.Join(err, sense.Inquiry{Forms: args, Senses: clusters}.Check()); err != nil {
				return usageError{err}
			} else if induce && settings != (sense.Settings{}) || !induce && (clusters != 0 || inCorpus) {
				return usagef("--induce goes with --senses and --in-corpus, and not with --classifier or --vectors")
			}
			if len(args) == 2 && b.Index == "" && b.Space == "" && settings == (sense.Settings{}) && !induce {
				answers, err := eval.ReadSenseAnswers(args[0])
				key, keyErr := eval.ReadSenseAnswers(args[1])
				if err = errors.Join(err, keyErr); err != nil {
					return err
				}
				return printSenseScores(cmd, answers, nil, key)
			}
			return useSenseEngine(cmd, &b, func(e *sense.Engine, w *work) error {
				var task eval.SenseTask
				if task.Train, err = b.ReadInstances(args[0], true); err != nil {
					return err
				}
				if task.Test, err = b.ReadInstances(args[1], len(args) == 2); err != nil {
					return err
				}
				if len(args) == 3 {
					if task.Key, err = eval.ReadSenseAnswers(args[2]); err != nil {
						return err
					}
				}
				var run eval.SenseRun
				if inCorpus {
					run, err = task.InduceInCorpus(cmd.Context(), e, clusters, w.Options)
				} else if induce {
					run, err = task.Induce(cmd.Context(), e, clusters, w.Options)
				} else {
					run, err = task.Tag(cmd.Context(), e, settings, w.Options)
				}
				if err != nil {
					return err
				}
				w.summarise("%s of %s from %s, and %s", counted(run.Model.Senses, "sense"), counted(run.Model.Words, "word"), counted(run.Model.Instances, "instance"), counted(len(run.Answers), "tag"))
				return errors.Join(printSenseScores(cmd, run.Answers, run.Clusters, run.Key), b.Reject(run.Problems))
			})
		},
	}
	addSenseModelFlags(cmd, &b)
	addSampleFlags(cmd, &b)
	addClassifierFlags(cmd, &settings)
	cmd.Flags().BoolVar(&induce, "induce", false, "score induced senses")
	cmd.Flags().BoolVar(&inCorpus, "in-corpus", false, "induce them from the corpus, as senses induce does, and not from the files")
	cmd.Flags().IntVar(&clusters, "senses", 0, "induce `K` senses for each word (default: as many as its instances support)")
	return cmd
}

func printSenseScores(cmd *cobra.Command, answers, clusters, key []eval.SenseAnswer) error {
	columns := []string{"part", "instances", "coverage", "precision", "recall", "v_measure"}
	if clusters == nil {
		columns = columns[:5]
	}
	all, err := eval.Senses(answers, key)
	if err != nil {
		return err
	}
	if extra := len(answers) - all.Answered; extra > 0 {
		warn("the key has no instance for %s", counted(extra, "answer"))
	}
	out := newTable(cmd, columns...)
	for _, part := range eval.SenseParts(key) {
		score, _ := eval.Senses(answers, part.Key) // a part with no answers scores 0
		v, _ := eval.VMeasure(clusters, part.Key)
		out.row([]any{part.Name, score.Instances, percent(score.Coverage), percent(score.Precision), percent(score.Recall), percent(v)}[:len(columns)]...)
	}
	return out.flush()
}
