package index

import (
	"cmp"

	"github.com/lexspace/lexspace/index/text"
)

// Split cuts a query into tokens as the index's text was cut. Where a few Han
// characters could be split in several ways, they take the one that the index knows.
func (ix *Index) Split(query string) ([]string, error) { return ix.SplitAs(ix.Rules(), query) }

// SplitAs is [Index.Split] under a variant of the index's rules, such as one that keeps case.
func (ix *Index) SplitAs(rules text.Rules, query string) ([]string, error) {
	var failed error
	tokens, err := rules.SplitKnown(query, func(word string) (count uint64) {
		failed = cmp.Or(failed, ix.Use(func() error {
			count = View{ix}.Count(word)
			return nil
		}))
		return count
	})
	return tokens, cmp.Or(failed, err)
}
