// Bench times whole commands side by side. It runs them in turn, so that a
// machine's drift falls on all alike, and compares their medians.
//
//	go run ./bench -corpus 60M.txt -baseline './ri_baseline {corpus} {out} 2 84000'
//
// A command is split at spaces and run without a shell. It may start with
// NAME=value settings, and {lexspace}, {corpus} and {out} are filled in.
// Each command's old output is deleted before it is timed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/index/indextest/zipf"
)

const paperBuild = "{lexspace} build {corpus} -o {out} --preset ri2001 --threads 2"

func main() {
	var program string
	var commands []string
	corpus := flag.String("corpus", "", "the text to read (default: a Zipf corpus, made for the run)")
	words := flag.Int("words", 10_000_000, "the size of that Zipf corpus")
	keep := flag.String("write-corpus", "", "only write the Zipf corpus, to this file")
	runs := flag.Int("runs", 5, "how often to run each command")
	timing.ProgramFlag(&program)
	baseline := flag.String("baseline", "", "the command that the others are compared with")
	flag.Func("run", "a command to time; may be repeated (default: "+paperBuild+")", func(c string) error {
		commands = append(commands, c)
		return nil
	})
	timing.Main(func(ctx context.Context, dir string) error {
		if *keep != "" {
			return zipf.WriteFile(*keep, *words, 1)
		}
		if *corpus == "" {
			*corpus = filepath.Join(dir, "zipf.txt")
			if err := zipf.WriteFile(*corpus, *words, 1); err != nil {
				return err
			}
		}
		if commands == nil {
			commands = []string{paperBuild}
		}
		if *baseline != "" {
			commands = slices.Insert(commands, 0, *baseline)
		}
		return compare(ctx, os.Stdout, dir, commands, program, *corpus, *runs)
	})
}

// compare prints each command's times and peak memory, and its speed beside the first.
func compare(ctx context.Context, w io.Writer, dir string, commands []string, program, corpus string, runs int) (err error) {
	if runs < 1 {
		return errors.New("-runs must be 1 or more")
	}
	if slices.ContainsFunc(commands, func(c string) bool { return strings.Contains(c, "{lexspace}") }) {
		if program, err = timing.Lexspace(ctx, program, dir); err != nil {
			return err
		}
	}
	out := filepath.Join(dir, "out")
	fill := strings.NewReplacer("{lexspace}", program, "{corpus}", corpus, "{out}", out)
	seconds := make([][]float64, len(commands))
	peaks := make([]int64, len(commands))
	for range runs {
		for i, command := range commands {
			if err := os.RemoveAll(out); err != nil {
				return err
			}
			took, peak, err := timing.Command(ctx, nil, timing.Split(command, fill)...)
			if err != nil {
				return err
			}
			seconds[i] = append(seconds[i], took.Seconds())
			peaks[i] = max(peaks[i], peak)
		}
	}
	fmt.Fprintln(w, "median s\tfastest\tslowest\tpeak MiB\tspeed\tcommand")
	for i, command := range commands {
		fmt.Fprintf(w, "%.4f\t%.4f\t%.4f\t%d\t%.2f×\t%s\n", timing.Median(seconds[i]), slices.Min(seconds[i]), slices.Max(seconds[i]),
			peaks[i]>>20, timing.Median(seconds[0])/timing.Median(seconds[i]), command)
	}
	return nil
}
