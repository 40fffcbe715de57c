package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/engine/synonyms"
	"github.com/lexspace/lexspace/index"
	"github.com/spf13/cobra"
)

// printSynonyms writes a synonym file. The index may be nil.
func printSynonyms(cmd *cobra.Command, s *space.Space, ix *index.Index, q space.Query, method space.Method) error {
	w, err := startWork(cmd, "")
	if err != nil {
		return err
	}
	defer w.stop()
	rules, accuracy, err := synonyms.Find(cmd.Context(), s, ix, method, q, w.Options)
	if errors.Is(err, synonyms.ErrNeedsIndex) {
		return fmt.Errorf("%w: give --index", err)
	} else if err != nil {
		return err
	}
	var file []byte
	var written, leftOut int
	for _, rule := range rules {
		longer, unfit := interop.AppendSynonymRule(file, rule.Word, rule.Synonyms)
		if len(longer) > len(file) {
			written++
		}
		file = longer
		leftOut += unfit
	}
	w.stop() // clears the bar before the rules
	if _, err := os.Stdout.Write(file); err != nil {
		return err
	}
	w.summarise("synonyms of %s", counted(written, "word"))
	noteAccuracy(accuracy)
	if leftOut > 0 {
		warn("left out %s that Lucene would refuse: with no letter or digit, with a control character, or not UTF-8", counted(leftOut, "word"))
	}
	if ix == nil {
		warn("the rules include opposites and collocates; to leave them out, give --index")
	}
	return nil
}
