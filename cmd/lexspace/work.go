package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/spf13/cobra"
)

const (
	maxThreads = 4096     // above any machine's cores, so a larger number is a slip
	minMemory  = 64 << 20 // a build's fixed buffers need about this much
	maxMemory  = 1 << 60  // leaves room to multiply a budget in an int64
	maxWarned  = 100      // warnings that are printed; a bad corpus may have one for each file
)

// shortJob is the time within which a job gains less from spare processors than the millisecond that they take to start.
const shortJob = 50 * time.Millisecond

// applyThreads holds the whole process to --threads, the collector included.
func applyThreads(cmd *cobra.Command) error {
	n, _ := cmd.Flags().GetInt("threads")
	if cmd.Flags().Changed("threads") && (n < 1 || n > maxThreads) {
		return usagef("--threads must be from 1 to %d, not %d", maxThreads, n)
	}
	if n > 0 && n < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(n)
	}
	return nil
}

func threads(cmd *cobra.Command) int {
	n, _ := cmd.Flags().GetInt("threads")
	return job.Options{Threads: n}.Workers()
}

// addBudgetFlags adds the options that startWork reads, for a command that may spill.
func addBudgetFlags(cmd *cobra.Command) {
	cmd.Flags().String("memory", "", "keep to a memory budget, such as `2GiB` (default: 3/4 of the machine's, cgroup's or Slurm's limit)")
	cmd.Flags().String("temp-dir", "", "spill to this `FOLDER` (default: beside the output)")
}

// memoryBudget returns the bytes of --memory, or 0 for the default.
func memoryBudget(cmd *cobra.Command) (int64, error) {
	budget, _ := cmd.Flags().GetString("memory")
	if budget == "" {
		return 0, nil
	}
	bytes, err := humanize.ParseBytes(budget)
	if err != nil || bytes < minMemory || bytes > maxMemory {
		return 0, usagef("--memory must be a size of 64MiB or more, such as 2GiB, not %q", budget)
	}
	return int64(bytes), nil
}

// A work is a long job under way.
type work struct {
	job.Options
	cmd      *cobra.Command
	started  time.Time
	bar      *progressBar
	warnings []string // held until the progress bar is gone
}

// startWork reads a command's limits, for a job that writes to path, which
// may be empty. On a terminal it shows progress until stop or summarise is called.
func startWork(cmd *cobra.Command, path string) (*work, error) {
	w := &work{Options: job.Options{Threads: threads(cmd)}, cmd: cmd, started: time.Now()}
	var err error
	if w.Memory, err = memoryBudget(cmd); err != nil {
		return nil, err
	}
	if cmd.Flags().Lookup("memory") != nil {
		debug.SetMemoryLimit(w.Budget() / 8 * 3) // the heap's share; the rest is for the large arrays outside it
		// Go lets a thread that waits briefly for the disk keep its processor. With
		// some to spare, the cores stay busy. They are safe only if all cores are ours.
		if w.Threads == runtime.NumCPU() {
			time.AfterFunc(shortJob, func() { runtime.GOMAXPROCS(2 * runtime.NumCPU()) })
		}
	}
	w.TempDir, _ = cmd.Flags().GetString("temp-dir")
	if w.TempDir != "" {
		probe := output.Target{Output: filepath.Join(w.TempDir, "a temporary file"), Force: true}
		if err := probe.Check(space.Kind); err != nil {
			return nil, err
		}
	} else if path != "" {
		w.TempDir = filepath.Dir(filepath.Clean(path))
	}
	if !isOn(cmd, "quiet") && isTerminal(os.Stderr) {
		w.bar = newProgressBar()
		w.Progress = w.bar.show
	}
	return w, nil
}

// withInputs returns a command's RunE, whose arguments are the inputs of a request.
func withInputs(b *request.Build, run func(context.Context, *work) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		b.Inputs = args
		return runRequest(cmd, b, func(w *work) error { return run(cmd.Context(), w) })
	}
}

// runRequest gives a request the command's limits, options and messages, and calls run as a long job.
func runRequest(cmd *cobra.Command, b *request.Build, run func(*work) error) error {
	w, err := startWork(cmd, b.Output)
	if err != nil {
		return err
	}
	defer w.stop()
	b.Caller = request.Caller{
		Job:   w.Options,
		Given: func(name option.Name) bool { return cmd.Flags().Changed(name.Flag) },
		Warn:  func(message string) { w.warnings = append(w.warnings, message) },
		Inform: func(message string) {
			if w.bar != nil && w.bar.screen != nil { // the bar starts afresh below the message
				w.bar.clear()
				defer func() { *w.bar = *newProgressBar() }()
			}
			say(cmd, "%s", option.AsFlags(message))
		},
	}
	return run(w)
}

// stop takes the progress bar off the screen, and prints the warnings so far. It may be called again.
func (w *work) stop() {
	if w.bar != nil {
		w.bar.clear()
	}
	for _, warning := range w.warnings[:min(maxWarned, len(w.warnings))] {
		warn("%s", warning)
	}
	if more := len(w.warnings) - maxWarned; more > 0 {
		warn("and %d more", more)
	}
	w.warnings = nil
}

// summarise closes the job with what it made, and how long that took.
func (w *work) summarise(format string, args ...any) {
	w.stop()
	say(w.cmd, "%s in %.2f s (%s, %s kernels)", fmt.Sprintf(format, args...), time.Since(w.started).Seconds(), counted(w.Threads, "thread"), asm.Active())
}

func counted[T int | int64 | uint64](n T, noun string) string { return request.Counted(n, noun) }

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
