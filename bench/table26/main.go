// Table26 repeats Table 26.1 of Karlgren and Sahlgren, "From Words to
// Understanding" (2001): TOEFL scores for seven kinds of linguistic analysis by
// four context windows, and for LSA. It prints Markdown, with the paper's figures
// beside its own.
//
//	go run ./bench/table26 [-seeds 5] [-threads N] CORPUS TOEFL
//
// CORPUS is English text, a document a line. TOEFL is a test that
// "lexspace eval synonyms" reads.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/engine/eval"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // the corpus may quote Chinese or Japanese
)

func main() {
	e := experiment{progress: os.Stderr}
	flag.IntVar(&e.seeds, "seeds", 5, "runs in a cell, 2 or more")
	flag.IntVar(&e.opts.Threads, "threads", 0, "threads to use (default: one for each core)")
	timing.Main(func(ctx context.Context, dir string) error {
		if flag.NArg() != 2 || e.seeds < 2 || e.opts.Threads < 0 {
			return errors.New("usage: table26 [-seeds N] [-threads N] CORPUS TOEFL, with 2 or more seeds")
		}
		e.opts.TempDir = dir
		return e.run(ctx, flag.Arg(0), flag.Arg(1), os.Stdout)
	})
}

func (e *experiment) run(ctx context.Context, corpusPath, testPath string, out io.Writer) (err error) {
	if e.items, err = eval.ReadSynonyms(testPath, ""); err != nil {
		return err
	}
	corpus, err := readCorpus(ctx, corpusPath, e.opts)
	if err != nil {
		return err
	}
	defer corpus.Close()

	var rows []row
	for _, a := range analyses() {
		r, err := e.runAnalysis(ctx, corpus, a)
		if err != nil {
			return fmt.Errorf("%s: %w", a.name, err)
		}
		rows = append(rows, r)
	}
	if _, err := io.WriteString(out, windowTable(rows)+"\n"+differenceTable(rows)+"\n"); err != nil {
		return err
	}
	raw, normalised, err := e.runLSA(ctx, corpus)
	if err != nil {
		return fmt.Errorf("LSA: %w", err)
	}
	_, err = io.WriteString(out, lsaTable(raw, normalised, rows[0]))
	return err
}

func readCorpus(ctx context.Context, path string, opts job.Options) (*index.Corpus, error) {
	sources, _, err := text.Find(ctx, []string{path}, text.Format{}, opts)
	if err != nil {
		return nil, err
	}
	return index.Read(ctx, index.Input{Sources: sources}, opts)
}
