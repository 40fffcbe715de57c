// Command search times a file of queries beside Xapian, and scores the runs if there are judgements.
//
//	go run ./bench/search documents.txt queries.txt [qrels.txt]
//
// Both files have an item a line. Run it from the repository's root, with Debian's
// python3-xapian installed. Times are of whole processes, on one thread.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lexspace/lexspace/bench/internal/timing"
)

const (
	lexspace = "{lexspace} search {dir}/index --queries {queries} --trec --threads 1 -q"
	xapian   = "{python} bench/peers/xapian_search.py {dir}/xapian"
)

var (
	builds = []string{
		"{lexspace} index {documents} --docs line -o {dir}/index -q",
		"{lexspace} build {dir}/index -o {dir}/space -q",
		xapian + " index {documents}",
	}
	searches = []struct{ name, command string }{
		{"Xapian, English stems", xapian + " search {queries}"},
		{"--plain", lexspace + " --plain"},
		{"--plain --stem english", lexspace + " --plain --stem english"},
		{"default, no space", lexspace},
		{"default", lexspace + " --space {dir}/space"},
	}
)

func main() {
	var given string
	timing.ProgramFlag(&given)
	python := flag.String("python", "/usr/bin/python3", "a Python that has xapian")
	runs := flag.Int("runs", 5, "times to run each search")
	timing.Main(func(ctx context.Context, dir string) error {
		if flag.NArg() < 2 || flag.NArg() > 3 || *runs < 1 {
			return errors.New("usage: search [OPTIONS] DOCUMENTS QUERIES [QRELS], with at least one run")
		}
		program, err := timing.Lexspace(ctx, given, dir)
		if err != nil {
			return err
		}
		fill := strings.NewReplacer("{lexspace}", program, "{python}", *python, "{dir}", dir, "{documents}", flag.Arg(0), "{queries}", flag.Arg(1))
		for _, command := range builds {
			if _, _, err := timing.Command(ctx, nil, timing.Split(command, fill)...); err != nil {
				return err
			}
		}
		fmt.Println("| search | seconds | nDCG@10 |\n| --- | --- | --- |")
		for _, s := range searches {
			args := timing.Split(s.command, fill)
			seconds, err := timing.Repeat(ctx, *runs, "", args...)
			ndcg := ""
			if err == nil && flag.NArg() == 3 {
				ndcg, err = score(ctx, program, args, filepath.Join(dir, "run.txt"), flag.Arg(2))
			}
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %.3f | %s |\n", s.name, seconds, ndcg)
		}
		return nil
	})
}

// score saves what a search prints at path, and returns its nDCG@10.
func score(ctx context.Context, program string, search []string, path, qrels string) (string, error) {
	run, err := os.Create(path)
	if err != nil {
		return "", err
	}
	_, _, err = timing.Command(ctx, run, search...)
	if err := cmp.Or(err, run.Close()); err != nil {
		return "", err
	}
	var row strings.Builder
	if _, _, err := timing.Command(ctx, &row, program, "eval", "search", path, qrels); err != nil {
		return "", err
	}
	return strings.Split(row.String(), "\t")[3], nil
}
