package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/index"
	"github.com/spf13/cobra"
)

func documentCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "document X.index [NUMBER]",
		Short: "Print a document as it was written",
		Long: `Print a document as it was written, given its number from 1 or its own id.
Its source, title and fields go to standard error, or with --json and --csv beside its text.`,
		Example: `  lexspace document corpus.index 12
  lexspace document news.index --id a17 --json`,
		Args: arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			byID := cmd.Flags().Changed("id")
			if byID == (len(args) == 2) {
				return usagef("give either a document's number or --id")
			}
			var number uint64
			if !byID {
				if number, err = strconv.ParseUint(args[1], 10, 64); err != nil {
					return usagef("%q is not a document's number; if it is an id, give it with --id", args[1])
				}
			}
			return useIndex(args[0], func(ix *index.Index) error {
				if byID {
					if number, err = ix.FindDocument(cmd.Context(), id); err != nil {
						return err
					}
				}
				return printDocument(cmd, ix, number)
			})
		},
	}
	cmd.Flags().StringVar(&id, "id", "", "print the first document that has this `ID`")
	return cmd
}

func printDocument(cmd *cobra.Command, ix *index.Index, number uint64) error {
	d, err := ix.Document(number, 0, 0)
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(d.Fields)), func(name string) bool { return strings.EqualFold(name, "title") })
	out := newTable(cmd, append([]string{"document", "source", "line", "id", "title", "text"}, names...)...)
	if !out.json && out.csv == nil {
		say(cmd, "%s", strings.TrimSpace(fmt.Sprintf("%v %s", d.Origin, d.Title)))
		for _, name := range names {
			say(cmd, "%s: %s", name, strings.ReplaceAll(d.Fields[name], "\n", ", "))
		}
		return errors.Join(readPages(cmd, ix, d, printPage), printPage("\n"))
	}
	var text strings.Builder
	err = readPages(cmd, ix, d, func(page string) error {
		text.WriteString(page)
		return nil
	})
	if err != nil {
		return err
	}
	if out.json {
		d.Text, d.To = text.String(), d.Tokens
		return json.NewEncoder(os.Stdout).Encode(d)
	}
	cells := []any{d.Document, d.Source, d.Line, d.Name, d.Title, text.String()}
	for _, name := range names {
		cells = append(cells, d.Fields[name])
	}
	out.row(cells...)
	return out.flush()
}

// readPages calls each with the pages that follow d.
func readPages(cmd *cobra.Command, ix *index.Index, d index.Document, each func(page string) error) (err error) {
	for err == nil && d.To < d.Tokens {
		if d, err = ix.Document(d.Document, d.To, math.MaxInt); err == nil {
			err = cmp.Or(each(d.Text), cmd.Context().Err())
		}
	}
	return err
}

// printPage keeps line breaks and tabs on a terminal, but no other control character.
func printPage(page string) error {
	if isTerminal(os.Stdout) {
		page = strings.Map(func(c rune) rune {
			if strings.ContainsRune("\n\r\t", c) {
				return c
			}
			return []rune(printable(string(c)))[0]
		}, page)
	}
	_, err := os.Stdout.WriteString(page)
	return err
}
