package main

// The tree of commands.

import (
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/lexspace/lexspace/cmd/internal/slurm"
	"github.com/spf13/cobra"
)

// A section is a title in the help, with the constructors of its commands by name.
type section struct {
	title    string
	commands map[string]func() *cobra.Command
}

func sections() []section {
	return []section{
		{"Building:", map[string]func() *cobra.Command{
			"build": buildCommand, "index": indexCommand, "merge": mergeCommand,
			"slurm": slurmCommand, "step": stepCommand, slurm.TaskCommand: slurmTaskCommand,
		}},
		{"Asking a word space:", map[string]func() *cobra.Command{
			"similar": similarCommand, "analogy": analogyCommand, "cosine": cosineCommand,
			"vector": vectorCommand, "embed": embedCommand, "nearest": nearestCommand,
		}},
		{"Asking a corpus:", map[string]func() *cobra.Command{
			"expect": expectCommand, "surprisal": surprisalCommand, "substitute": substituteCommand,
			"concordance": concordanceCommand, "frequencies": frequenciesCommand, "keywords": keywordsCommand,
			"search": searchCommand, "document": documentCommand, "drift": driftCommand, "senses": sensesCommand,
		}},
		{"Sharing and checking:", map[string]func() *cobra.Command{
			"serve": serveCommand, "shrink": shrinkCommand, "export": exportCommand, "import": importCommand,
			"info": infoCommand, "check": checkCommand, "eval": evalCommand, "version": versionCommand,
		}},
	}
}

// newRoot returns the whole tree.
func newRoot() *cobra.Command {
	root := bareRoot()
	for _, s := range sections() {
		root.AddGroup(&cobra.Group{ID: s.title, Title: s.title})
		for _, name := range slices.Sorted(maps.Keys(s.commands)) { // suggestions come in this order
			cmd := s.commands[name]()
			cmd.GroupID = s.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// rootFor returns as much of the tree as a command line needs, since making all of it is a tenth of a quick query's time.
func rootFor(args []string) *cobra.Command {
	for _, s := range sections() {
		if len(args) > 0 && s.commands[args[0]] != nil {
			return withChildren(bareRoot(), s.commands[args[0]]())
		}
	}
	return newRoot()
}

// bareRoot returns the root with no commands under it.
func bareRoot() *cobra.Command {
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
	return withChildren(root)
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
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Score a model against people's judgements",
		Example: `  lexspace eval synonyms english.space toefl.txt
  lexspace eval similarity english.space ratings.txt`,
	}
	return withChildren(cmd, evalSimilarityCommand(), evalSynonymsCommand(), evalAnalogyCommand(), evalSentencesCommand(),
		evalGapsCommand(), evalCompletionCommand(), evalSubstitutionCommand(), evalSensesCommand(), evalSearchCommand())
}
