// Survey times every feature of the command on inputs of several shapes, and prints a
// Markdown table. A cell that stands out from its row shows an input that is handled badly.
//
//	go run ./bench/survey -corpus 10M.txt
//	go run ./bench/survey -corpus 10M.txt -shapes text,vocabulary -rows 'build|index'
//
// Time and memory are those of a whole process. For queries to models that stay open,
// see bench/load and "make lib-compare".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/index/indextest/zipf"
)

type survey struct {
	program         string
	shapes          []string
	rows            *regexp.Regexp
	length, timeout time.Duration
	processor       bool
}

func main() {
	var s survey
	timing.ProgramFlag(&s.program)
	corpus := flag.String("corpus", "", "the plain UTF-8 `text` that the shapes are made of (default: a million Zipf words)")
	shapes := flag.String("shapes", shapeNames(), "the `shapes` of input")
	rows := flag.String("rows", "", "only the features that match this `regexp`")
	flag.DurationVar(&s.length, "time", 100*time.Millisecond, "repeat a cell for this long, and take the median")
	flag.DurationVar(&s.timeout, "timeout", 10*time.Second, "stop a run after this long")
	flag.BoolVar(&s.processor, "processor", false, "give processor time, which a busy machine changes less")
	timing.Main(func(ctx context.Context, dir string) (err error) {
		if flag.NArg() > 0 {
			return fmt.Errorf("unexpected argument %q", flag.Arg(0))
		}
		s.shapes = strings.Split(*shapes, ",")
		if s.rows, err = regexp.Compile(*rows); err != nil {
			return err
		}
		var text []byte
		if *corpus == "" {
			text = []byte(zipf.Text(1_000_000, 1))
		} else if text, err = os.ReadFile(*corpus); err != nil {
			return err
		}
		return s.run(ctx, text, dir, os.Stdout)
	})
}

// run prints what it could time, and returns the errors of the rest.
func (s *survey) run(ctx context.Context, text []byte, dir string, out io.Writer) (failed error) {
	chosen := slices.DeleteFunc(slices.Clone(features), func(f feature) bool { return !s.rows.MatchString(f.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("no feature matches %q", s.rows)
	}
	program, err := timing.Lexspace(ctx, s.program, dir)
	if err != nil {
		return err
	}
	var columns []*inputs
	for _, name := range s.shapes {
		i := slices.IndexFunc(shapes, func(s shape) bool { return s.name == name })
		if i < 0 {
			return fmt.Errorf("%q is not one of %s", name, shapeNames())
		}
		in, err := newInputs(ctx, program, filepath.Join(dir, name), shapes[i], text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		columns = append(columns, in)
	}
	timing.ForgetPeak()
	fmt.Fprintf(out, "| ms (MiB) | %s |\n|%s\n", strings.Join(s.shapes, " | "), strings.Repeat(" --- |", 1+len(columns)))
	for _, f := range chosen {
		row := "| " + f.name + " |"
		for _, in := range columns {
			cell, err := s.cell(ctx, in, f)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err != nil {
				failed = errors.Join(failed, fmt.Errorf("%s on %s: %w", f.name, in.name, err))
			}
			row += " " + cell + " |"
		}
		fmt.Fprintln(out, row)
	}
	return failed
}

// cell runs a feature on one query after another, and gives the medians of its time and of its peak memory.
func (s *survey) cell(ctx context.Context, in *inputs, f feature) (string, error) {
	var times, peaks []float64
	began := time.Now()
	for i := range in.passages {
		used, err := in.once(ctx, f, i, s.timeout)
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Sprint("over ", s.timeout.Milliseconds()), nil
		}
		if err != nil {
			return "failed", err
		}
		took := used.Wall
		if s.processor {
			took = used.Processor
		}
		times = append(times, 1000*took.Seconds())
		peaks = append(peaks, float64(used.Peak>>20))
		if time.Since(began) >= s.length {
			break
		}
	}
	return fmt.Sprintf("%.1f (%.0f)", timing.Median(times), timing.Median(peaks)), nil
}
