package main

import (
	"errors"
	"fmt"

	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/spf13/cobra"
)

// A spaceTest scores a model made of a space on files of items of one type.
type spaceTest[Item, Model any] struct {
	columns []string
	check   func(files []string) error // may be nil
	model   func(*space.Space) (Model, error)
	read    func(path string) ([]Item, error)
	score   func(m Model, path string, items []Item, out *table) error
}

// run makes cmd score each file. One that fails does not stop the others.
func (t spaceTest[Item, Model]) run(cmd *cobra.Command) *cobra.Command {
	name := cmd.Flags().String("half", "all", "use `HALF` of the items, to tune on one and report the other: odd, even or all")
	cmd.Args = arguments(2, -1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		half, err := eval.ParseHalf(*name)
		if err == nil && t.check != nil {
			err = t.check(args[1:])
		}
		if err != nil {
			return usageError{err}
		}
		return useSpace(args[0], func(s *space.Space) (failed error) {
			model, err := t.model(s)
			if err != nil {
				return err
			}
			out := newTable(cmd, t.columns...)
			for _, path := range args[1:] {
				items, err := t.read(path)
				if err == nil {
					if err = t.score(model, path, eval.Select(half, items), out); err != nil {
						err = fmt.Errorf("%s: %w", path, err)
					}
				}
				failed = errors.Join(failed, err)
			}
			return errors.Join(out.flush(), failed)
		})
	}
	return cmd
}

func evalSynonymsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "synonyms X.space FILE...",
		Short: "Score a space on multiple-choice synonyms, such as TOEFL's",
		Long: `Score a space on multiple-choice synonyms, in either layout of the TOEFL items.
Prints the file, the percentage right of all items, the percentage covered, the
counts of covered and of all items, and the percentage right of those covered.
Choices that tie share the point, and an unknown prompt earns what a guess would.`,
		Example: `  lexspace eval synonyms english.space toefl.txt
  lexspace eval synonyms english.space toefl.qst --answers toefl.ans`,
	}
	answers := cmd.Flags().String("answers", "", "read a .qst file's answers from this `FILE` (default: the .ans beside it)")
	return spaceTest[eval.SynonymItem, eval.WordModel]{
		columns: []string{"test", "accuracy", "coverage", "covered", "items", "covered_accuracy"},
		model:   eval.FoldCase,
		check: func(files []string) error {
			if *answers != "" && len(files) > 1 {
				return errors.New("--answers goes with one file of questions")
			}
			return nil
		},
		read: func(path string) ([]eval.SynonymItem, error) { return eval.ReadSynonyms(path, *answers) },
		score: func(s eval.WordModel, path string, items []eval.SynonymItem, out *table) error {
			score, err := eval.Synonyms(s, items)
			if err == nil {
				out.row(path, percent(score.Accuracy), percent(score.Coverage), score.Covered, score.Items, percent(score.CoveredAccuracy))
			}
			return err
		},
	}.run(cmd)
}

func evalSimilarityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "similarity X.space FILE...",
		Short: "Score a space against people's ratings of word pairs",
		Long: `Score a space against people's ratings of word pairs, such as SimLex-999,
WordSim-353 or MEN. Prints the file, Spearman's correlation times 100 over the
covered pairs, the percentage covered, and the counts of covered and of all pairs.`,
		Example: `  lexspace eval similarity english.space simlex999.txt men.txt
  lexspace eval similarity english.space ratings.csv --column mean --half even`,
	}
	column := cmd.Flags().String("column", "", "take the ratings from this `COLUMN`: its heading, or its number from 1")
	return spaceTest[eval.RatedPair, eval.WordModel]{
		columns: []string{"test", "spearman", "coverage", "covered", "pairs"},
		model:   eval.FoldCase,
		read:    func(path string) ([]eval.RatedPair, error) { return eval.ReadRatings(path, *column) },
		score: func(s eval.WordModel, path string, pairs []eval.RatedPair, out *table) error {
			score, err := eval.Similarity(s, pairs)
			if err == nil {
				out.row(path, percent(score.Spearman), percent(score.Coverage), score.Covered, score.Pairs)
			}
			return err
		},
	}.run(cmd)
}

func evalAnalogyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "analogy X.space FILE...",
		Short: "Score a space on analogies",
		Long: `Score a space on analogies, four words a line. Prints the file, the percentage
right of the covered questions, the percentage covered, and the counts of covered
and of all questions.`,
		Example: `  lexspace eval analogy english.space analogies.txt --sections`,
	}
	limit := cmd.Flags().Int("limit", 30000, "ask and answer among the `N` commonest words; 0 for all")
	sections := cmd.Flags().Bool("sections", false, "also score each section, as FILE:SECTION")
	return spaceTest[eval.AnalogyQuestion, eval.WordModel]{
		columns: []string{"test", "accuracy", "coverage", "covered", "questions"},
		model:   eval.FoldCase,
		check: func([]string) error {
			if *limit < 0 {
				return errors.New("--limit cannot be negative")
			}
			return nil
		},
		read: eval.ReadAnalogies,
		score: func(s eval.WordModel, path string, questions []eval.AnalogyQuestion, out *table) error {
			score, err := eval.Analogy(cmd.Context(), s, questions, *limit)
			if err != nil {
				return err
			}
			show := func(name string, t eval.AnalogyTally) {
				out.row(name, percent(t.Accuracy), percent(t.Coverage), t.Covered, t.Questions)
			}
			if *sections {
				for _, t := range score.Sections {
					show(path+":"+t.Section, t)
				}
			}
			show(path, score.Total)
			return nil
		},
	}.run(cmd)
}
