// Survey times every feature through every interface that offers it, on inputs of
// several shapes. It prints Markdown, with each time beside the limit that the
// machine sets, and the widest gap first.
//
//	go run ./bench/survey -corpus 10M.txt
//	go run ./bench/survey -corpus 10M.txt -shapes text,vocabulary -rows 'build|index' -through command
//
// A command is timed as a whole process. Go and HTTP queries find the models
// open and one other query answered. No query is asked twice through one
// interface, so that caches help only as they would in use. "make lib-compare"
// sets C and Python beside Go.
//
// A long job differs between the command and Go only by start-up, so where both
// are chosen, Go repeats it only on the text itself and the tiny input.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/index/indextest/zipf"
)

type survey struct {
	program         string
	text            []byte
	shapes, through []string
	rows            *regexp.Regexp
	length, timeout time.Duration
	bySeconds       bool
	progress        io.Writer
	machine         machine
}

// A cell is one feature, through one interface, on one shape.
type cell struct {
	feature, through, shape string
	seconds, limit          float64
	bound                   string // what sets the limit
	stopped                 bool   // at the timeout; it has no limit, so it comes first
}

func main() {
	log.SetFlags(0)
	s := survey{progress: os.Stderr}
	program := timing.ProgramFlag()
	corpus := flag.String("corpus", "", "the plain UTF-8 `text` that the shapes are made of (default: a million Zipf words)")
	shapes := flag.String("shapes", strings.Join(shapeNames(), ","), "the `shapes` of input")
	through := flag.String("through", strings.Join(interfaces, ","), "the `interfaces`")
	rows := flag.String("rows", "", "only the features that match this `regexp`")
	order := flag.String("sort", "ratio", "sort by the `gap` as a ratio, or in seconds")
	flag.DurationVar(&s.length, "time", 100*time.Millisecond, "repeat a cell for this long, and take the median")
	flag.DurationVar(&s.timeout, "timeout", 10*time.Second, "stop a run after this long")
	flag.Parse()
	s.program, s.shapes, s.through, s.bySeconds = *program, strings.Split(*shapes, ","), strings.Split(*through, ","), *order == "seconds"
	var err error
	s.rows, err = regexp.Compile(*rows)
	if err := errors.Join(err, among(s.shapes, shapeNames()), among(s.through, interfaces), among([]string{*order}, []string{"ratio", "seconds"})); err != nil {
		log.Fatal(err)
	} else if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q", flag.Arg(0))
	}
	if *corpus == "" {
		s.text = []byte(zipf.Text(1_000_000, 1))
	} else if s.text, err = os.ReadFile(*corpus); err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := s.run(ctx, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func among(given, known []string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// run prints what it could time, and returns the errors of the rest.
func (s *survey) run(ctx context.Context, out io.Writer) (failed error) {
	chosen := slices.DeleteFunc(features(), func(f feature) bool { return !s.rows.MatchString(f.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("no feature matches %q", s.rows)
	}
	dir, err := os.MkdirTemp("", "lexspace-survey")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if s.program, err = timing.Lexspace(ctx, s.program, dir); err != nil {
		return err
	} else if s.machine, err = measureMachine(ctx, dir); err != nil {
		return err
	}
	var cells []cell
	var inputs []string
	for _, shape := range shapes {
		if !slices.Contains(s.shapes, shape.name) || ctx.Err() != nil {
			continue
		}
		l, err := newLab(ctx, s.program, dir, shape, s.text)
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", shape.name, err))
			continue
		}
		inputs = append(inputs, l.describe())
		some, err := s.timeAll(ctx, l, chosen)
		cells, failed = append(cells, some...), errors.Join(failed, err, l.close())
	}
	return errors.Join(failed, s.report(out, inputs, cells))
}

func (s *survey) timeAll(ctx context.Context, l *lab, chosen []feature) (cells []cell, failed error) {
	for _, f := range chosen {
		long := false
		for _, through := range interfaces {
			if !slices.Contains(s.through, through) || f.request == "" && (through == "HTTP" || long) {
				continue
			}
			c, err := s.time(ctx, l, f, through)
			if ctx.Err() != nil {
				return cells, ctx.Err()
			} else if err != nil {
				failed = errors.Join(failed, fmt.Errorf("%s, %s, %s: %w", f.name, through, l.name, err))
				continue
			}
			cells, long = append(cells, c), c.stopped || c.seconds > 0.2 && l.name != "tiny" && l.name != "text"
			fmt.Fprintln(s.progress, c)
		}
	}
	return cells, failed
}

// time runs a feature on one query after another, and gives the medians of its times and limits.
func (s *survey) time(ctx context.Context, l *lab, f feature, through string) (cell, error) {
	c := cell{feature: f.name, through: through, shape: l.name}
	var times, limits []float64
	began := time.Now()
	for i, q := range l.queries {
		took, w, err := l.once(ctx, f, through, q, s.timeout)
		if errors.Is(err, context.DeadlineExceeded) {
			c.seconds, c.stopped = s.timeout.Seconds(), true
			return c, nil
		} else if err != nil {
			return c, err
		} else if i == 0 && f.request != "" && through != "command" { // warming up
			began = time.Now()
			continue
		}
		var limit float64
		limit, c.bound = s.machine.limit(w, through)
		if times, limits = append(times, took.Seconds()), append(limits, limit); time.Since(began) >= s.length {
			break
		}
	}
	c.seconds, c.limit = timing.Median(times), timing.Median(limits)
	return c, nil
}

func (s *survey) report(out io.Writer, inputs []string, cells []cell) error {
	gap := func(c cell) float64 {
		if s.bySeconds {
			return c.seconds - c.limit
		}
		return c.seconds / c.limit
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(gap(b), gap(a)) })
	lines := []string{s.machine.String(), "", "| shape | bytes | tokens | documents | distinct | rows |", "| --- | --- | --- | --- | --- | --- |"}
	lines = append(append(lines, inputs...), "", "| feature | through | shape | time | limit | set by | gap |", "| --- | --- | --- | --- | --- | --- | --- |")
	for _, c := range cells {
		lines = append(lines, c.String())
	}
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n")+"\n\nFor C and Python beside Go, run `make lib-compare`.")
	return err
}

func (c cell) String() string {
	row := fmt.Sprintf("| %s | %s | %s | ", c.feature, c.through, c.shape)
	if c.stopped {
		return row + "stopped at " + duration(c.seconds) + " | | | |"
	}
	return row + fmt.Sprintf("%s | %s | %s | %.1f× |", duration(c.seconds), duration(c.limit), c.bound, c.seconds/c.limit)
}

// duration gives seconds to three figures, in the unit that suits them.
func duration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 {
			return fmt.Sprintf("%.3g %s", seconds, unit)
		}
		seconds *= 1000
	}
	return fmt.Sprintf("%.3g ns", seconds)
}
