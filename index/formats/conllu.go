package formats

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// conllu reads the format of Universal Dependencies. It takes the syntactic
// words, and passes over multiword tokens and empty nodes.
type conllu struct {
	tokenColumns
	idComment string
	width, id int // id is the column of word numbers, or -1
}

// isCoNLLU reports whether head names its columns as CoNLL-U Plus does, or has a first token after its comments.
func isCoNLLU(head []byte) bool {
	for line := range bytes.Lines(head) {
		if bytes.HasPrefix(line, []byte(conlluColumns)) {
			return true
		}
		if line[0] != '#' && !isBlank(line) {
			isFirst := bytes.HasPrefix(line, []byte("1\t")) || bytes.HasPrefix(line, []byte("1-")) || bytes.HasPrefix(line, []byte("0."))
			return isFirst && bytes.Count(line, []byte{'\t'}) == 9 && !bytes.Contains(bytes.SplitN(line, []byte{'\t'}, 5)[3], []byte(" "))
		}
	}
	return false
}

const conlluColumns = "# global.columns ="

func openCoNLLU(f *File, lines *window) (parser, error) {
	names := columnNames(f.Options, f.head, conlluColumns)
	if names == nil {
		names = strings.Fields("id form lemma upos xpos feats head deprel deps misc")
	}
	columns, err := newTokenColumns(lines, names, f.Options)
	return &conllu{columns, cmp.Or(f.IDField, "sent_id"), len(names), findAny(namedFields(names), "id")}, err
}

func (c *conllu) next(p *Passage) error {
	return c.read(p, func(line []byte, number uint64) (bool, error) {
		switch {
		case isBlank(line):
			if c.inSentence && c.idComment == "sent_id" {
				c.name = ""
			}
			return c.endSentence(p, false), nil
		case line[0] == '#':
			key, value, _ := bytes.Cut(line[1:], []byte("="))
			if key = bytes.TrimSpace(key); bytes.EqualFold(key, []byte(c.idComment)) {
				c.name = cleanName(value)
			}
			c.keepComment(string(key), value)
			starts := bytes.HasPrefix(key, []byte("newpar")) || bytes.HasPrefix(key, []byte("newdoc"))
			return starts && c.endSentence(p, true), nil
		case bytes.Count(line, []byte{'\t'}) < c.width-1 || !c.split(line):
			return false, errFieldCount
		case c.id != 0 || !bytes.ContainsAny(c.cells[0], "-."):
			c.addToken(p, number)
		}
		return false, nil
	})
}

// keepComment takes a field's value from a comment. It holds until the next of that name, or a new document.
func (c *conllu) keepComment(key string, value []byte) {
	if strings.HasPrefix(key, "newdoc") {
		c.fields = ""
	}
	if slices.ContainsFunc(c.kept, func(name string) bool { return sameName(name, key) }) {
		var fields Values
		for name, old := range c.fields.All() {
			if !sameName(name, key) {
				fields = fields.With(name, old)
			}
		}
		c.fields = fields.With(key, string(value))
	}
}
