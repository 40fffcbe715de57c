package main

import "github.com/spf13/cobra"

// addWhereFlag adds the filter of an index's documents.
func addWhereFlag(cmd *cobra.Command, where *[]string) {
	cmd.Flags().StringArrayVar(where, "where", nil, "use only an index's documents that meet this `CONDITION`, such as 'year>=1990' or 'source=*.txt'; may be repeated")
}

// addAgainstFlag adds the filter of the second of two corpora.
func addAgainstFlag(cmd *cobra.Command, against *[]string) {
	cmd.Flags().StringArrayVar(against, "against", nil, "as --where, for the second corpus (default: the rest of one index, or all of a second)")
}
