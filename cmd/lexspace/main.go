// Lexspace learns word meaning from raw text. Run it without arguments for help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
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

// lingering is set by a command that shuts down in its own time when it is interrupted.
var lingering atomic.Bool

func run(ctx context.Context, args []string) int {
	root := newRoot()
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

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "lexspace",
		Short: "Learn word meaning from raw text",
		Long: `Lexspace learns word meaning from raw text.

Results go to standard output: as a table on a terminal, as tab-separated rows
in a pipe, as JSON Lines with --json, and for a spreadsheet with --csv. The exit
status is 0 on success, 1 on failure and 2 on wrong usage.`,
		Example: `  lexspace build corpus.txt -o english.space
  lexspace similar english.space violin`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().Int("threads", 0, "use `N` threads (default: one for each core)")
	root.PersistentFlags().Bool("json", false, "print results as JSON Lines")
	root.PersistentFlags().Bool("csv", false, "print results as CSV with a header; text that starts with =, +, - or @ gets a ' before it")
	root.MarkFlagsMutuallyExclusive("json", "csv")
	root.PersistentFlags().BoolP("quiet", "q", false, "print no progress or summary")
	addSection(root, "Building:", buildCommand(), indexCommand(), mergeCommand(), slurmCommand(), stepCommand(), slurmTaskCommand())
	addSection(root, "Asking a word space:", similarCommand(), analogyCommand(), cosineCommand(), vectorCommand(), embedCommand(), nearestCommand())
	addSection(root, "Asking a corpus:", expectCommand(), surprisalCommand(), substituteCommand(), concordanceCommand(), frequenciesCommand(), keywordsCommand(),
		searchCommand(), documentCommand(), driftCommand(),
		withChildren(sensesCommand(), sensesInduceCommand(), sensesTrainCommand(), sensesTagCommand()))
	addSection(root, "Sharing and checking:", serveCommand(), shrinkCommand(), exportCommand(), importCommand(), infoCommand(), checkCommand(),
		withChildren(evalCommand(), evalSimilarityCommand(), evalSynonymsCommand(), evalAnalogyCommand(), evalSentencesCommand(),
			evalGapsCommand(), evalCompletionCommand(), evalSubstitutionCommand(), evalSensesCommand(), evalSearchCommand()))
	return withChildren(root, versionCommand())
}

// addSection adds commands under a title in the help.
func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// withChildren makes parent a command that only leads to others.
func withChildren(parent *cobra.Command, children ...*cobra.Command) *cobra.Command {
	parent.AddCommand(children...)
	parent.SuggestionsMinimumDistance = 2 // edits, as in cobra's own suggestions
	parent.Args = cobra.ArbitraryArgs
	parent.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			cmd.SetOut(os.Stderr)
			return errors.Join(cmd.Help(), usagef("%s needs a command", cmd.CommandPath()))
		}
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return usagef("unknown command %q: did you mean %s?", args[0], near[0])
		}
		return usagef("unknown command %q", args[0])
	}
	return parent
}

func evalCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "eval",
		Short: "Score a model against people's judgements",
		Example: `  lexspace eval synonyms english.space toefl.txt
  lexspace eval similarity english.space ratings.txt`,
	}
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
