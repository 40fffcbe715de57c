package main

import (
	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/index"
	"github.com/spf13/cobra"
)

// addWhereFlag adds the filter of an index's documents.
func addWhereFlag(cmd *cobra.Command, where *[]string) {
	cmd.Flags().StringArrayVar(where, "where", nil, "use only an index's documents that meet this `CONDITION`, such as 'year>=1990' or 'source=*.txt'; may be repeated")
}

// addAgainstFlag adds the filter of the second of two corpora.
func addAgainstFlag(cmd *cobra.Command, against *[]string) {
	cmd.Flags().StringArrayVar(against, "against", nil, "as --where, for the second corpus (default: the rest of one index, or all of a second)")
}

// usePart calls use with the documents of the index at path that meet the conditions.
func usePart(cmd *cobra.Command, path string, where []string, use func(concordance.Corpus) error) error {
	return useIndex(path, func(ix *index.Index) error {
		part, err := ix.Select(cmd.Context(), where)
		if err != nil {
			return err
		}
		if part != nil {
			say(cmd, "%s: the filter leaves %s of %s", path, counted(part.Len(), "document"), counted(ix.Documents(), "document"))
		}
		return use(concordance.Corpus{Index: ix, Part: part})
	})
}
