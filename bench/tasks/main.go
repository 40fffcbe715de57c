// Tasks builds a corpus's index and default space, and measures what stands on them:
// the time of a gap's ten best words beside a baseline's and, given the files of
// a lexical sample, the accuracy of word senses.
//
//	go run ./bench/tasks -corpus 60M.txt -baseline './expect_baseline {corpus} {gaps} 10' train.xml test.xml test.key
//
// The gaps are drawn from the corpus. A gap's time is the difference between a batch and
// a single gap, over the gaps that the batch adds, so no one is charged for starting up.
// The baseline is given the corpus and the gaps already split into tokens.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lexspace/lexspace/bench/internal/sample"
	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/index/text"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // the corpus may quote Chinese or Japanese
)

const gapWidth = 10 // words on each side, as in a sentence of ordinary length

type tasks struct {
	program, corpus, baseline string
	gaps, baselineGaps, runs  int
	dir                       string
}

func main() {
	var t tasks
	timing.ProgramFlag(&t.program)
	flag.StringVar(&t.corpus, "corpus", "", "the plain `text` to learn from")
	flag.StringVar(&t.baseline, "baseline", "", "a `command` that fills the {gaps} from the {corpus}")
	flag.IntVar(&t.gaps, "gaps", 5000, "the most gaps in lexspace's batch")
	flag.IntVar(&t.baselineGaps, "baseline-gaps", 40, "the most gaps in the baseline's batch")
	flag.IntVar(&t.runs, "runs", 3, "how often to run each batch, for the median time")
	timing.Main(func(ctx context.Context, dir string) (err error) {
		if t.corpus == "" || min(t.gaps, t.baselineGaps) < 2 || t.runs < 1 || flag.NArg() != 0 && flag.NArg() != 3 {
			return errors.New("usage: tasks -corpus TEXT [options] [TRAIN TEST KEY], with 2 or more gaps and 1 or more runs")
		}
		t.dir = dir
		if t.program, err = timing.Lexspace(ctx, t.program, dir); err != nil {
			return err
		}
		return t.run(ctx, flag.Args())
	})
}

func (t *tasks) run(ctx context.Context, senseFiles []string) error {
	index := filepath.Join(t.dir, "index")
	space := filepath.Join(t.dir, "space")
	tokens := filepath.Join(t.dir, "tokens.txt")
	for _, args := range [][]string{{t.program, "index", t.corpus, "-o", index}, {t.program, "build", index, "-o", space}} {
		if _, _, err := timing.Command(ctx, nil, args...); err != nil {
			return err
		}
	}
	if err := sample.Split(tokens, t.corpus, text.Rules{}.Tokens); err != nil {
		return err
	}
	corpus, err := os.ReadFile(tokens)
	if err != nil {
		return err
	}
	passages, err := sample.Passages(corpus, max(t.gaps, t.baselineGaps), gapWidth)
	if err != nil {
		return err
	}
	const expect = "{lexspace} expect {index} --gaps {gaps} --top 10"
	batches := []struct {
		command string
		gaps    int
	}{{expect, t.gaps}, {expect + " --model ngram", t.gaps}, {expect + " --model distance", t.gaps}, {t.baseline, t.baselineGaps}}
	gaps := filepath.Join(t.dir, "gaps.txt")
	fill := strings.NewReplacer("{lexspace}", t.program, "{index}", index, "{corpus}", tokens, "{gaps}", gaps)
	fmt.Println("ms a gap\tgaps\tcommand")
	for _, b := range batches {
		if b.command == "" {
			continue
		}
		batch := passages[:min(b.gaps, len(passages))]
		args := timing.Split(b.command, fill)
		one, oneErr := t.time(ctx, args, gaps, batch[:1])
		all, allErr := t.time(ctx, args, gaps, batch)
		if err := errors.Join(oneErr, allErr); err != nil {
			return err
		}
		fmt.Printf("%.3f\t%d\t%s\n", 1000*(all-one)/float64(len(batch)-1), len(batch), b.command)
	}
	if len(senseFiles) == 0 {
		return nil
	}
	_, _, err = timing.Command(ctx, os.Stdout, append([]string{t.program, "eval", "senses", "--json", "--index", index, "--space", space, "--"}, senseFiles...)...)
	return err
}

// time writes passages to a file as gaps, and returns the median seconds of a command that reads it.
func (t *tasks) time(ctx context.Context, args []string, path string, passages []sample.Passage) (float64, error) {
	var gaps []byte
	for _, p := range passages {
		gaps = fmt.Appendln(gaps, p.With("___"))
	}
	if err := os.WriteFile(path, gaps, 0o666); err != nil {
		return 0, err
	}
	return timing.Repeat(ctx, t.runs, "", args...)
}
