// Chart draws quality against build time, for lexspace and its peers, from a
// table of measured figures. With -rows, it first measures those rows of the
// table, and keeps the others.
//
//	go run ./bench/chart -corpus 10M.txt -rows lexspace,ri2001 simlex999.txt ws353.txt men.txt
//	go run ./bench/chart
//
// The corpus is plain text. Lexspace reads it as it is. The peers are given the
// same words already split and in lower case, which is not counted in their
// time. They need gensim, in python3 or in LEXSPACE_PYTHON.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"strings"

	"github.com/lexspace/lexspace/bench/internal/timing"
)

func main() {
	log.SetFlags(0)
	var m measurer
	table := flag.String("table", "docs/quality-time.tsv", "the `file` of figures; the chart goes beside it, as .svg")
	rows := flag.String("rows", "", "measure these `systems`: "+systemNames())
	program := timing.ProgramFlag()
	flag.StringVar(&m.corpus, "corpus", "", "the `text` to learn from")
	flag.StringVar(&m.script, "peers", "bench/peers/gensim_build.py", "the `script` that runs the peers")
	flag.IntVar(&m.threads, "threads", 2, "the threads of each system")
	flag.IntVar(&m.runs, "runs", 1, "how often to build, for the median time")
	flag.Parse()
	m.program, m.ratings = *program, flag.Args()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, *table, strings.FieldsFunc(*rows, func(r rune) bool { return r == ',' }), m); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, table string, rows []string, m measurer) error {
	if measuring := len(rows) > 0; measuring != (m.corpus != "") || measuring != (len(m.ratings) > 0) || m.runs < 1 || m.threads < 1 {
		return errors.New("to measure, give -rows, -corpus and files of ratings, with 1 or more -runs and -threads")
	}
	for _, name := range rows {
		if _, ok := systems[name]; !ok {
			return fmt.Errorf("%q is not one of %s", name, systemNames())
		}
	}
	points, err := readTable(table)
	if err != nil && !(errors.Is(err, fs.ErrNotExist) && len(rows) > 0) {
		return err
	}
	for _, name := range rows { // saved one by one, since a peer takes minutes
		p, err := m.measure(ctx, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Println(strings.Join(p.cells(), "\t"))
		points = put(points, p)
		if err := writeTable(table, points); err != nil {
			return err
		}
	}
	svg, err := draw(points)
	if err != nil {
		return fmt.Errorf("%s: %w", table, err)
	}
	return os.WriteFile(strings.TrimSuffix(table, ".tsv")+".svg", []byte(svg), 0o666)
}
