package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/spf13/cobra"
)

func sensesTagCommand() *cobra.Command {
	var (
		b          request.Build
		confidence bool
		nearest    int
	)
	cmd := &cobra.Command{
		Use:   "tag X.senses INSTANCES --index X.index --space X.space",
		Short: "Choose the sense of each marked word",
		Long: `Choose the sense of each marked word.

INSTANCES is in any form that train reads, or is lines of text with the target
marked as [word]. In a pipe the answers are in Senseval's format: the word, the
instance's id (or its line number) and the sense.`,
		Example: `  lexspace senses tag bank.senses new.txt --index corpus.index --space english.space
  echo 'The [bank] raised its rates.' | lexspace senses tag bank.senses - --index corpus.index --space english.space --nearest 3`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if nearest < 0 {
				return usagef("--nearest must be 0 or more")
			}
			return useSenseEngine(cmd, &b, func(e *sense.Engine, w *work) error {
				m, err := sense.Load(args[0])
				if err != nil {
					return err
				}
				sample, err := b.ReadSample(args[1], false)
				if err != nil {
					return err
				}
				tags, err := e.Tag(cmd.Context(), m, sample.Instances, nearest, w.Options)
				if err != nil {
					return fmt.Errorf("%s: %w", args[0], err)
				}
				tags, untagged := sense.Tagged(tags)
				w.summarise("tagged %s", counted(len(tags), "instance"))
				return errors.Join(printTags(cmd, tags, confidence, nearest > 0), b.Reject(append(sample.Rejected, untagged...)))
			})
		},
	}
	addSenseModelFlags(cmd, &b)
	addSampleFlags(cmd, &b)
	cmd.Flags().BoolVar(&confidence, "confidence", false, "add each tag's confidence, from 0 to 1")
	cmd.Flags().IntVar(&nearest, "nearest", 0, "add the confidence, and a row for each of the `K` nearest training examples")
	return cmd
}

func printTags(cmd *cobra.Command, tags []sense.Tag, confidence, nearest bool) error {
	columns := []string{"word", "id", "sense", "confidence", "example", "example_sense", "similarity", "text"}
	if !nearest && confidence {
		columns = columns[:4]
	} else if !nearest {
		columns = columns[:3]
	}
	out := newTable(cmd, columns...)
	for _, t := range tags {
		cells := []any{t.Word, t.ID, t.Sense, fixed(t.Confidence, 4)}
		switch {
		case nearest && len(t.Nearest) == 0:
			out.row(append(cells, "", "", fixed(0.0, 4), "")...)
		case nearest:
			for _, n := range t.Nearest {
				out.row(append(cells, n.ID, strings.Join(n.Senses, "|"), fixed(n.Similarity, 4), n.Text)...)
			}
		case confidence || out.json || out.aligned || strings.ContainsFunc(t.Word+t.ID+t.Sense, unicode.IsSpace):
			out.row(cells[:len(columns)]...)
		default: // Senseval's format parts its fields by spaces
			out.row(t.Word + " " + t.ID + " " + t.Sense)
		}
	}
	return out.flush()
}
