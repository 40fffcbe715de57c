package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Name returns what relevance files call a hit's document: its own id if it
// has one and [Sources] were asked for, and otherwise its number.
func (h Hit) Name() string {
	if h.ID != "" {
		return h.ID
	}
	return strconv.FormatUint(h.Document, 10)
}

// AppendTREC appends hits as the lines of a TREC run.
func AppendTREC(dst []byte, query string, hits []Hit, run string) ([]byte, error) {
	for i, h := range hits {
		if strings.ContainsFunc(h.ID, unicode.IsSpace) {
			return dst, fmt.Errorf("document %d has the id %q, and a TREC run cannot hold white space", h.Document, h.ID)
		}
		dst = fmt.Appendf(dst, "%s Q0 %s %d %g %s\n", query, h.Name(), i+1, h.Score, run)
	}
	return dst, nil
}

// Distinct returns the best hit of each [Hit.Name]. Documents may share an id,
// as the paragraphs of an article do, but a run may name it only once.
func (r Result) Distinct() []Hit {
	seen := make(map[string]bool)
	return slices.DeleteFunc(slices.Clone(r.Hits), func(h Hit) bool {
		repeat := seen[h.Name()]
		seen[h.Name()] = true
		return repeat
	})
}
