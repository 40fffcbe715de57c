package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/spf13/cobra"
)

func indexCommand() *cobra.Command {
	var b request.Build
	var list string
	cmd := &cobra.Command{
		Use:   "index INPUT... -o X.index",
		Short: "Read text into an index",
		Long: `Read text once, into an index that every model can be derived from.
An INPUT is a file, a folder, or - for standard input.
If a run over files is interrupted, the same command goes on from its last finished segment.`,
		Example: `  lexspace index corpus.txt -o corpus.index
  lexspace index novels/ --docs paragraph -o novels.index
  lexspace index today.txt -o corpus.index --append`,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if b.Inputs, err = withListed(paths, list); err != nil {
				return err
			}
			if err := arguments(1, -1)(cmd, b.Inputs); err != nil {
				return err
			}
			return runRequest(cmd, &b, func(w *work) error {
				report, err := b.WriteIndex(cmd.Context())
				if err == nil {
					summariseIndex(w, b.Output, report)
				}
				return err
			})
		},
	}
	cmd.Flags().AddFlagSet(formatFlags(&b.Format))
	addOutputFlags(cmd, &b.Target, "write the index to this `FOLDER`")
	cmd.Flags().Var((*nameList)(&b.Format.KeepFields), "keep-fields", "keep these fields of each document, such as `year,author`, beside its id and title")
	cmd.Flags().BoolVar(&b.TokensOnly, "tokens-only", false, "leave out the text's case and spacing, so that results show tokens")
	cmd.Flags().BoolVar(&b.Append, "append", false, "add to the index, under its rules, leaving out the sources that it holds")
	cmd.Flags().BoolVar(&b.Distinct, "distinct", false, "with --append, also read copies of held sources that have other paths")
	cmd.Flags().IntVar(&b.SegmentTokens, "segment-tokens", 0, "finish a segment about every `N` tokens (default: 2^28, or what the memory allows)")
	cmd.Flags().StringVar(&list, "files0-from", "", "also read the inputs named in `FILE`, each ended by a NUL as from find -print0")
	addBudgetFlags(cmd)
	return cmd
}

// withListed adds the paths in the file list, if one is named. They are bytes, not text.
func withListed(paths []string, list string) ([]string, error) {
	if list == "" {
		return paths, nil
	}
	names, err := os.ReadFile(list)
	if err != nil {
		return nil, err
	} else if !bytes.HasSuffix(names, []byte{0}) {
		return nil, fmt.Errorf("%s is not a list of names that each end in a NUL; make it with find -print0", list)
	}
	return append(paths, strings.Split(string(names[:len(names)-1]), "\x00")...), nil
}

func summariseIndex(w *work, path string, report request.IndexReport) {
	const most = 10 // a folder that is appended again repeats every file
	w.stop()
	for _, repeat := range report.Repeats[:min(most, len(report.Repeats))] {
		if repeat.HeldAs == repeat.Name {
			say(w.cmd, "%s already holds %s", path, repeat.Name)
		} else {
			warn("%s already holds %s, as %s", path, repeat.Name, repeat.HeldAs)
		}
	}
	if more := len(report.Repeats) - most; more > 0 {
		say(w.cmd, "and %s", counted(more, "more source"))
	}
	if report.Resumed > 0 {
		say(w.cmd, "resumed after the %s that an earlier run had finished", counted(report.Resumed, "token"))
	}
	read := describeText(report.Tokens, report.Documents, report.Sources)
	switch {
	case report.Sources == 0:
		say(w.cmd, "%s: nothing to add", path)
	case report.Grew:
		w.summarise("%s: added %s", path, read)
	default:
		w.summarise("%s: %s", path, read)
	}
}

func describeText(tokens, documents uint64, sources int) string {
	return fmt.Sprintf("%s in %s from %s", counted(tokens, "token"), counted(documents, "document"), counted(sources, "source"))
}
