// Cluster runs the steps of a build on a cluster one after another, and compares them with one machine.
//
//	go run ./bench/cluster -words 120000000 -tasks 16
//
// It takes processor time, which other work on the machine hardly changes. The longest
// path is the sum of each stage's slowest task: what a node for each task would take.
// Every command has one thread. Bytes and memory are those of a stage's greatest task.
package main

import (
	"bytes"
	"context"
	"encoding/json"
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
	"github.com/zeebo/xxh3"
)

func main() {
	var b benchmark
	timing.ProgramFlag(&b.program)
	flag.StringVar(&b.corpus, "corpus", "", "the `text` to read (default: a Zipf corpus with a growing vocabulary, made for the run)")
	words := flag.Int("words", 120_000_000, "the size of that Zipf corpus")
	presets := flag.String("presets", "ri2001,default", "the presets to build")
	tasks := flag.String("tasks", "16", "the `numbers` of tasks to try, such as 16,64")
	timing.Main(func(ctx context.Context, dir string) (err error) {
		b.dir, b.out = dir, os.Stdout
		if b.program, err = timing.Lexspace(ctx, b.program, dir); err != nil {
			return err
		}
		if b.corpus == "" {
			b.corpus = filepath.Join(dir, "zipf.txt")
			if err := zipf.WriteFile(b.corpus, *words, 1); err != nil {
				return err
			}
		}
		for preset := range strings.SplitSeq(*presets, ",") {
			if err := b.compare(ctx, preset, strings.Split(*tasks, ",")); err != nil {
				return err
			}
		}
		return nil
	})
}

type benchmark struct {
	program, corpus, dir string
	out                  io.Writer
}

// A stage sums up the tasks of one name.
type stage struct {
	name      string
	tasks     int
	most, all timing.Usage
}

// compare builds a preset on one machine, and then with each number of tasks.
func (b *benchmark) compare(ctx context.Context, preset string, tasks []string) error {
	output := filepath.Join(b.dir, "x.space")
	options := []string{b.corpus, "-o", output, "--preset", preset, "--threads=1"}
	local, err := timing.Measure(ctx, nil, append([]string{b.program, "build"}, options...)...)
	if err != nil {
		return err
	}
	want, err := takeHash(output)
	if err != nil {
		return err
	}
	for _, n := range tasks {
		stages, err := b.runSteps(ctx, append(options, "--tasks", n))
		if err != nil {
			return err
		}
		got, err := takeHash(output)
		if err := errors.Join(err, os.RemoveAll(output+".work")); err != nil {
			return err
		}
		fmt.Fprintf(b.out, "%s, %s tasks\n", preset, n)
		b.report(local, stages)
		if got != want {
			return errors.New("the steps do not give the bytes of a local build")
		}
		fmt.Fprint(b.out, "the bytes are those of a local build\n\n")
	}
	return nil
}

func (b *benchmark) runSteps(ctx context.Context, options []string) (stages []stage, err error) {
	var plan bytes.Buffer
	if _, err := timing.Measure(ctx, &plan, slices.Concat([]string{b.program, "slurm", "--dry-run", "--json"}, options)...); err != nil {
		return nil, err
	}
	for steps := json.NewDecoder(&plan); steps.More(); {
		var step struct {
			Stage   string
			Command []string
		}
		if err := steps.Decode(&step); err != nil {
			return nil, err
		}
		used, err := timing.Measure(ctx, nil, step.Command...)
		if err != nil {
			return nil, err
		}
		if len(stages) == 0 || stages[len(stages)-1].name != step.Stage {
			stages = append(stages, stage{name: step.Stage})
		}
		stages[len(stages)-1].add(used)
	}
	return stages, nil
}

func (s *stage) add(used timing.Usage) {
	s.tasks++
	s.all.Processor += used.Processor
	s.all.Written += used.Written
	s.most.Processor = max(s.most.Processor, used.Processor)
	s.most.Read = max(s.most.Read, used.Read)
	s.most.Written = max(s.most.Written, used.Written)
	s.most.Peak = max(s.most.Peak, used.Peak)
}

func (b *benchmark) report(local timing.Usage, stages []stage) {
	fmt.Fprintln(b.out, "stage\ttasks\tslowest s\tall s\tread MiB\twritten MiB\tpeak MiB\tall written MiB")
	row := func(s stage) {
		fmt.Fprintf(b.out, "%s\t%d\t%.2f\t%.2f\t%d\t%d\t%d\t%d\n", s.name, s.tasks, s.most.Processor.Seconds(), s.all.Processor.Seconds(),
			s.most.Read>>20, s.most.Written>>20, s.most.Peak>>20, s.all.Written>>20)
	}
	row(stage{"local", 1, local, local})
	var path, work float64
	for _, s := range stages {
		row(s)
		path += s.most.Processor.Seconds()
		work += s.all.Processor.Seconds()
	}
	one := local.Processor.Seconds()
	fmt.Fprintf(b.out, "longest path %.2f s: one machine takes %.2f× that\nall steps %.2f s: %.2f× one machine's\n", path, one/path, work, work/one)
}

// takeHash hashes a file, and removes it.
func takeHash(path string) (xxh3.Uint128, error) {
	f, err := os.Open(path)
	if err != nil {
		return xxh3.Uint128{}, err
	}
	hash := xxh3.New()
	_, err = io.Copy(hash, f)
	return hash.Sum128(), errors.Join(err, f.Close(), os.Remove(path))
}
