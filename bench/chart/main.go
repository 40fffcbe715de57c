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
	"os"
	"strings"

	"github.com/lexspace/lexspace/bench/internal/timing"
)

func main() {
	var m measurer
	table := flag.String("table", "docs/quality-time.tsv", "the `file` of figures; the chart goes beside it, as .svg")
	rows := flag.String("rows", "", "measure these `systems`: "+systemNames())
	timing.ProgramFlag(&m.program)
	flag.StringVar(&m.corpus, "corpus", "", "the `text` to learn from")
	flag.StringVar(&m.script, "peers", "bench/peers/gensim_build.py", "the `script` that runs the peers")
	flag.IntVar(&m.threads, "threads", 2, "the threads of each system")
	flag.IntVar(&m.runs, "runs", 1, "how often to build, for the median time")
	timing.Main(func(ctx context.Context, dir string) error {
		m.ratings = flag.Args()
		return run(ctx, dir, *table, strings.FieldsFunc(*rows, func(r rune) bool { return r == ',' }), m)
	})
}

func run(ctx context.Context, dir, table string, rows []string, m measurer) error {
	measuring := len(rows) > 0
	if measuring != (m.corpus != "") || measuring != (len(m.ratings) > 0) || m.runs < 1 || m.threads < 1 {
		return errors.New("to measure, give -rows, -corpus and files of ratings, with 1 or more -runs and -threads")
	}
	for _, name := range rows {
		if _, ok := systems[name]; !ok {
			return fmt.Errorf("%q is not one of %s", name, systemNames())
		}
	}
	points, err := readTable(table)
	if err != nil && !(errors.Is(err, fs.ErrNotExist) && measuring) {
		return err
	}
	for _, name := range rows { // saved one by one, since a peer takes minutes
		p, err := m.measure(ctx, dir, name)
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
