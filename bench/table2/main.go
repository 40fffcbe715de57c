// Table2 repeats the experiment of Washtell's "Expectation Vectors" (2010), and
// prints its Table 2 with the paper's figures beside ours:
//
//	go run ./bench/table2 -index corpus.index -space english.space train.xml test.xml test.key
//
// Each kind of vector is made once, a word at a time, for all the classifiers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // the text may quote Chinese or Japanese
)

// paper is Table 2: recall on the first quarter of SemEval-2007's test instances,
// with the British National Corpus, for nouns, verbs and all.
var paper = map[sense.Classifier]string{
	sense.CosMax:       "83.6 / 70.5 / 79.5",
	sense.EucMax:       "78.9 / 67.0 / 75.1",
	sense.CosOr:        "83.5 / 66.1 / 78.0",
	sense.MostFrequent: "78.8 / 65.5 / 74.5",
}

type experiment struct {
	index, space     string
	train, test, key string
	systems          string // kinds of vector, and "ridge"
	words            string
	opts             job.Options
}

func main() {
	var x experiment
	flag.StringVar(&x.index, "index", "", "the corpus's `X.index`")
	flag.StringVar(&x.space, "space", "", "the word vectors' `X.space`")
	flag.StringVar(&x.systems, "systems", "distance,distance-excess,ngram,ngram-ratio,first-order,second-order,ridge", "the kinds of vector to try, and ridge for the default classifier")
	flag.StringVar(&x.words, "words", "", "only these words, such as `bank.n,ask.v`")
	flag.IntVar(&x.opts.Threads, "threads", 0, "use `N` threads (default: one for each core)")
	timing.Main(func(ctx context.Context, _ string) error {
		if flag.NArg() != 3 || x.index == "" || x.space == "" {
			return errors.New("usage: table2 -index X.index -space X.space [options] TRAIN TEST KEY")
		}
		x.train, x.test, x.key = flag.Arg(0), flag.Arg(1), flag.Arg(2)
		return x.run(ctx, os.Stdout)
	})
}

func (x experiment) run(ctx context.Context, out io.Writer) error {
	task, err := x.readTask()
	if err != nil {
		return err
	}
	ix, err := index.Open(x.index)
	if err != nil {
		return err
	}
	defer ix.Close()
	s, err := space.Open(x.space)
	if err != nil {
		return err
	}
	defer s.Close()
	e, err := sense.New(ix, s, x.opts)
	if err != nil {
		return err
	}
	baseline, err := task.Tag(ctx, e, sense.Settings{Classifier: sense.MostFrequent}, x.opts)
	if err = errors.Join(append(baseline.Problems, err)...); err != nil {
		return err
	}
	t := table{out, eval.SenseParts(task.Key), baseline.Answers}
	if err := t.start(); err != nil {
		return err
	}
	for system := range strings.SplitSeq(x.systems, ",") {
		if err := x.addRows(ctx, t, e, task, system); err != nil {
			return err
		}
	}
	return nil
}

func (x experiment) addRows(ctx context.Context, t table, e *sense.Engine, task eval.SenseTask, system string) error {
	if system == string(sense.Ridge) {
		run, err := task.Tag(ctx, e, sense.Settings{}, x.opts)
		if err != nil {
			return err
		}
		return t.row("all views", sense.Ridge, run.Answers, "")
	}
	tags, err := e.Compare(ctx, task.Train, task.Test, sense.Vectors(system), x.opts)
	for _, c := range []sense.Classifier{sense.CosMax, sense.EucMax, sense.CosOr} {
		published := ""
		if system == string(sense.Distance) {
			published = paper[c]
		}
		if err == nil {
			err = t.row(system, c, eval.SenseAnswers(tags[c]), published)
		}
	}
	return err
}

func (x experiment) readTask() (task eval.SenseTask, err error) {
	unwanted := func(word string) bool { return x.words != "" && !slices.Contains(strings.Split(x.words, ","), word) }
	read := func(path string, labelled bool) ([]sense.Instance, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		sample, err := sense.Read(file, path, sense.ReadOptions{Labelled: labelled})
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(sample.Instances, func(in sense.Instance) bool { return unwanted(in.Word) }), errors.Join(sample.Rejected...)
	}
	var errs [3]error
	task.Train, errs[0] = read(x.train, true)
	task.Test, errs[1] = read(x.test, false)
	task.Key, errs[2] = eval.ReadSenseAnswers(x.key)
	task.Key = slices.DeleteFunc(task.Key, func(a eval.SenseAnswer) bool { return unwanted(a.Word) })
	return task, errors.Join(errs[:]...)
}

// A table prints Markdown, a row as soon as it is known.
type table struct {
	out      io.Writer
	parts    []eval.SensePart // the last is the whole key
	baseline []eval.SenseAnswer
}

func (t table) start() error {
	columns := []string{"vectors", "classifier"}
	for _, part := range t.parts {
		columns = append(columns, part.Name)
	}
	columns = append(columns, "error reduction", "the paper, on SemEval-2007: nouns / verbs / all")
	return errors.Join(t.print(columns), t.print(slices.Repeat([]string{"---"}, len(columns))),
		t.row("", sense.MostFrequent, t.baseline, paper[sense.MostFrequent]))
}

func (t table) row(vectors string, c sense.Classifier, answers []eval.SenseAnswer, published string) error {
	cells, reductions := []string{vectors, string(c)}, []string{}
	for _, part := range t.parts {
		score, err := eval.Senses(answers, part.Key)
		if err != nil {
			return err
		}
		baseline, _ := eval.Senses(t.baseline, part.Key) // it answers the same instances
		cells = append(cells, fmt.Sprintf("%.1f", 100*score.Recall))
		reductions = append(reductions, fmt.Sprintf("%.1f", 100*eval.ErrorReduction(score.Recall, baseline.Recall)))
	}
	return t.print(append(cells, strings.Join(reductions, " / "), published))
}

func (t table) print(cells []string) error {
	_, err := fmt.Fprintf(t.out, "| %s |\n", strings.Join(cells, " | "))
	return err
}
