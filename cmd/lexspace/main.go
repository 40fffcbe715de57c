// Lexspace learns word meaning from raw text. Run it without arguments for help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/spf13/cobra"
)

func main() {
	postponeCollection()
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, func() {
		// A step that cannot be cancelled must not hold the user up. Outputs are
		// published atomically, so this leaves at most a pending file for the next run to clear.
		if !lingering.Load() {
			time.Sleep(800 * time.Millisecond)
			os.Exit(report(os.Stderr, context.Canceled))
		}
	})
	os.Exit(run(ctx, os.Args[1:]))
}

// postponeCollection lets the heap reach 12 MiB, not 4, before it is first collected.
// A command on a small input then ends without one, and saves about 2 ms.
func postponeCollection() {
	const firstPercent = 300
	usual := debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new(*byte), func(usual int) {
		if now := debug.SetGCPercent(usual); now != firstPercent { // the command has chosen its own
			debug.SetGCPercent(now)
		}
	}, usual)
}

// lingering is set by a command that shuts down in its own time when it is interrupted.
var lingering atomic.Bool

func run(ctx context.Context, args []string) int {
	root := rootFor(args)
	root.SetArgs(args)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), asm.EnvError()); err != nil {
			return err
		}
		started = true
		return applyThreads(cmd)
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usageError{err}
	}
	status := report(os.Stderr, err)
	if status == 2 {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	return status
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// arguments checks the number of arguments against a range, where -1 is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return usagef("too few arguments: %s", cmd.UseLine())
		}
		if most >= 0 && len(args) > most {
			return usagef("unexpected argument %q: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// isOn returns the value of a boolean option.
func isOn(cmd *cobra.Command, name string) bool {
	on, _ := cmd.Flags().GetBool(name)
	return on
}

// report prints an error and returns the exit status that goes with it.
func report(w io.Writer, err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(w, "lexspace: interrupted")
		return 1
	}
	for line := range strings.Lines(option.AsFlags(err.Error())) {
		fmt.Fprintln(w, "lexspace:", printable(strings.TrimSuffix(line, "\n")))
	}
	if errors.As(err, new(usageError)) || request.IsUsage(err) {
		return 2
	}
	return 1
}
