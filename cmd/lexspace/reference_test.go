package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var updateReference = flag.Bool("update-reference", false, "write docs/commands.md from the help")

func TestCommandReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	want := commandReference()
	if *updateReference {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/commands.md differs from the help (%v): run make reference", err)
	}
}

// An optionGroup is a set of options that several commands share, and that the page lists once.
type optionGroup struct {
	title string
	flags *pflag.FlagSet
}

func (g optionGroup) isPartOf(cmd *cobra.Command) bool {
	whole := true
	g.flags.VisitAll(func(f *pflag.Flag) {
		own := cmd.Flags().Lookup(f.Name)
		whole = whole && own != nil && own.Usage == f.Usage
	})
	return whole
}

func commandReference() string {
	var b request.Build
	groups := []optionGroup{{"Input options", formatFlags(&b.Format)}, {"Settings", settingsFlags(&b)}}
	root := newRoot()
	var contents, sections strings.Builder
	for _, cmd := range leafCommands(root) {
		name := strings.TrimPrefix(cmd.CommandPath(), "lexspace ")
		fmt.Fprintf(&contents, "| %s | %s |\n", headingLink(name), cmd.Short)
		fmt.Fprintf(&sections, "\n## %s\n\n```text\nUsage: %s\n", name, strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		if cmd.Long == "" {
			cmd.Long = cmd.Short + "."
		}
		fmt.Fprintf(&sections, "\n%s\n\nExamples:\n%s\n```\n", cmd.Long, cmd.Example)
		var shared []string
		for _, g := range groups {
			if g.isPartOf(cmd) {
				shared = append(shared, headingLink(strings.ToLower(g.title)))
				g.flags.VisitAll(func(f *pflag.Flag) { cmd.Flags().MarkHidden(f.Name) })
			}
		}
		sections.WriteString(optionTable(cmd.LocalFlags()))
		if shared != nil {
			fmt.Fprintf(&sections, "\nIt also takes the %s.\n", strings.Join(shared, " and the "))
		}
	}
	page := "# Commands\n\n<!-- Made from the help by make reference. Change the help, not this page. -->\n\n" + root.Long +
		"\n\n| command | what it does |\n| --- | --- |\n" + contents.String() +
		"\nEvery command takes these options.\n" + optionTable(root.PersistentFlags()) + sections.String()
	for _, g := range groups {
		page += "\n## " + g.title + "\n" + optionTable(g.flags)
	}
	return page
}

func leafCommands(parent *cobra.Command) (leaves []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.HasSubCommands() {
			leaves = append(leaves, leafCommands(cmd)...)
		} else if !cmd.Hidden {
			leaves = append(leaves, cmd)
		}
	}
	return leaves
}

func headingLink(heading string) string {
	return fmt.Sprintf("[%s](#%s)", heading, strings.ReplaceAll(heading, " ", "-"))
}

var escapeMarkdown = strings.NewReplacer("|", `\|`, "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`)

func optionTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		name := "`" + strings.TrimSpace("--"+f.Name+" "+value) + "`"
		if f.Shorthand != "" {
			name = "`-" + f.Shorthand + "`, " + name
		}
		switch f.DefValue {
		case "", "0", "false", "[]":
		default:
			meaning += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(&rows, "| %s | %s |\n", name, escapeMarkdown.Replace(meaning))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| option | meaning |\n| --- | --- |\n" + rows.String()
}
