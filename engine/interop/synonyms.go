package interop

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// AppendSynonymRule appends a line of the synonym file that Solr and
// Elasticsearch read: "word => word, other, other". Being alike is not
// transitive, so the rule goes one way; and such a rule replaces its word, so
// the word is on both sides.
//
// The format cannot hold a word that has a control character, has a space at
// either end or is not UTF-8. And Lucene refuses a whole file over a word in
// which its tokenizer finds no letter or digit, such as ½. Those are left out,
// and counted. A word with no other gets no line.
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
		!strings.ContainsFunc(word, func(r rune) bool { return r < ' ' }) && strings.ContainsFunc(word, makesToken)
}

// makesToken reports whether Lucene's StandardTokenizer keeps a character. That of Lucene 8 knows Unicode 9.
func makesToken(r rune) bool {
	const exceptions = "\u1cf2\u1cf3\u3006" // like Tangut, letters in which it sees no word
	return unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt, unicode.Lo, unicode.Nd) &&
		unicode.Is(rangetable.Assigned("9.0.0"), r) && !unicode.Is(unicode.Tangut, r) && !strings.ContainsRune(exceptions, r)
}

// escapes protect what Lucene's SolrSynonymParser would take for a separator or
// a comment. It reads a backslash and any character as that character.
var escapes = strings.NewReplacer(`\`, `\\`, ",", `\,`, "=", `\=`, "#", `\#`)
