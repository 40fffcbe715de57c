package interop

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// AppendSynonymRule appends a line of the synonym file that Solr and
// Elasticsearch read: "word => word, other, other". Being alike is not
// transitive, so the rule goes one way; and such a rule replaces its word, so
// the word is on both sides.
//
// The format cannot hold a word that has a control character, has a space at
// either end or is not UTF-8. Those are left out, and counted. A word with no
// other gets no line.
func AppendSynonymRule(dst []byte, word string, others []string) (_ []byte, leftOut int) {
	if !isSynonym(word) {
		return dst, 1
	}
	kept := slices.DeleteFunc(slices.Clone(others), func(other string) bool { return !isSynonym(other) })
	if len(kept) > 0 {
		dst = fmt.Appendf(dst, "%s => %[1]s", escapes.Replace(word))
		for _, other := range kept {
			dst = fmt.Appendf(dst, ", %s", escapes.Replace(other))
		}
		dst = append(dst, '\n')
	}
	return dst, len(others) - len(kept)
}

func isSynonym(word string) bool {
	return word != "" && strings.Trim(word, " ") == word && utf8.ValidString(word) &&
		!strings.ContainsFunc(word, func(r rune) bool { return r < ' ' })
}

// escapes protect what Lucene's SolrSynonymParser would take for a separator or
// a comment. It reads a backslash and any character as that character.
var escapes = strings.NewReplacer(`\`, `\\`, ",", `\,`, "=", `\=`, "#", `\#`)
