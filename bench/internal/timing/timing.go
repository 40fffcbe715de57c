// Package timing runs and times whole commands for the benchmarks.
package timing

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// Main parses the flags, and calls run with a temporary folder and a context that
// an interrupt cancels. If run fails, it prints the error and exits.
func Main(run func(ctx context.Context, dir string) error) {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "lexspace-bench")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(ctx, dir), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

// ProgramFlag declares the -lexspace flag, whose value [Lexspace] takes.
func ProgramFlag(program *string) {
	flag.StringVar(program, "lexspace", "", "the `program` to time (default: one built from this checkout)")
}

// Lexspace returns the given program or, if there is none, builds one in dir.
func Lexspace(ctx context.Context, given, dir string) (string, error) {
	if given != "" {
		return given, nil
	}
	program := filepath.Join(dir, "lexspace.exe")
	_, _, err := Command(ctx, nil, "CGO_ENABLED=0", "go", "build", "-o", program, "github.com/lexspace/lexspace/cmd/lexspace")
	return program, err
}

// Split cuts a command at its spaces, and then fills in each argument, so that
// what is filled in may hold spaces.
func Split(command string, fill *strings.Replacer) []string {
	args := strings.Fields(command)
	for i := range args {
		args[i] = fill.Replace(args[i])
	}
	return args
}

// Usage is what a command took.
type Usage struct {
	Wall, Processor time.Duration
	Peak            int64 // resident bytes
	Read, Written   int64 // bytes: by its system calls, or read from the disk if that is more; only Linux tells
}

// Command is [Measure] for the wall time and the peak memory.
func Command(ctx context.Context, stdout io.Writer, args ...string) (took time.Duration, peak int64, err error) {
	used, err := Measure(ctx, stdout, args...)
	return used.Wall, used.Peak, err
}

// Measure runs a command, which may start with NAME=value settings. If stdout is nil, its output is dropped.
// No other may run meanwhile.
func Measure(ctx context.Context, stdout io.Writer, args ...string) (used Usage, err error) {
	program := slices.IndexFunc(args, func(arg string) bool { return !strings.Contains(arg, "=") })
	if program < 0 {
		return used, fmt.Errorf("no program in %q", args)
	}
	cmd := exec.CommandContext(ctx, args[program], args[program+1:]...)
	var messages strings.Builder
	cmd.Env = append(os.Environ(), args[:program]...)
	cmd.Stdout, cmd.Stderr = stdout, &messages
	before, start := transfers(), time.Now()
	if err := cmd.Run(); err != nil {
		return used, fmt.Errorf("%s: %w\n%s", cmd, err, &messages)
	}
	used = Usage{Wall: time.Since(start), Processor: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), Peak: peakMemory(cmd.ProcessState)}
	after := transfers()
	used.Read = max(after["rchar:"]-before["rchar:"], after["read_bytes:"]-before["read_bytes:"])
	used.Written = after["wchar:"] - before["wchar:"]
	return used, nil
}

// ForgetPeak gives back this process's spare memory. Linux starts a child's peak at that of its parent.
func ForgetPeak() {
	debug.FreeOSMemory()
	os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // resets the peak: see proc_pid_clear_refs(5)
}

// transfers returns the counts of this process's input and output, to which those of a child are added when it ends.
func transfers() map[string]int64 {
	counts := map[string]int64{}
	text, _ := os.ReadFile("/proc/self/io")
	for line := range strings.Lines(string(text)) {
		var name string
		var count int64
		fmt.Sscan(line, &name, &count)
		counts[name] = count
	}
	return counts
}

// Repeat returns the median seconds of a command. Before each run it deletes output, unless that is "".
func Repeat(ctx context.Context, runs int, output string, args ...string) (float64, error) {
	var seconds []float64
	for range runs {
		if err := os.RemoveAll(output); err != nil {
			return 0, err
		}
		took, _, err := Command(ctx, nil, args...)
		if err != nil {
			return 0, err
		}
		seconds = append(seconds, took.Seconds())
	}
	return Median(seconds), nil
}

// Median returns the median of one or more values.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
