package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// vertical reads the format of the Corpus Workbench and Sketch Engine, in
// which XML tags on lines of their own give the structure.
type vertical struct {
	tokenColumns
	idAttribute           string
	hasSentences          bool   // if not, blank lines end them
	docID, textID         string // of the elements that are open; either may lie in the other
	docFields, textFields Values
}

// isVertical reports whether head starts with a tag, and has a token on nearly every other line.
func isVertical(head []byte) bool {
	if !bytes.HasPrefix(head, []byte("<")) {
		return false
	}
	var tokens, others int
	hasSentences := hasSentences(head)
	for line := range bytes.Lines(head) {
		line = bytes.TrimSpace(line)
		word, _, hasColumns := bytes.Cut(line, []byte{'\t'})
		switch {
		case len(line) == 0 || isMarkup(line):
		case bytes.IndexByte(word, ' ') < 0 && (hasColumns || hasSentences):
			tokens++
		default:
			others++
		}
	}
	return tokens > 10*others
}

func hasSentences(head []byte) bool {
	return bytes.Contains(head, []byte("</s>")) || bytes.Contains(head, []byte("</S>")) || bytes.Contains(head, []byte("</sentence>"))
}

func openVertical(f *File, lines *window) (parser, error) {
	head := lines.sample(headSize)
	names := columnNames(f.Options, head, "positional-attributes:")
	advice := ""
	if names == nil { // its columns are known only by number
		advice = " (the file does not name its columns: give Format.Columns, as in word,tag,lemma)"
		names = []string{"word"}
		for line := range bytes.Lines(head) {
			for !isMarkup(bytes.TrimSpace(line)) && len(names) <= bytes.Count(line, []byte{'\t'}) {
				names = append(names, fmt.Sprint(len(names)+1))
			}
		}
	}
	columns, err := newTokenColumns(lines, names, f.Options)
	if err != nil {
		return nil, errors.New(err.Error() + advice)
	}
	return &vertical{tokenColumns: columns, idAttribute: cmp.Or(f.IDField, "id"), hasSentences: hasSentences(head)}, nil
}

// isMarkup tells a tag from a token such as "<" or "<3", or "<unk>" with its columns.
func isMarkup(line []byte) bool {
	first, _, hasColumns := bytes.Cut(line, []byte{'\t'})
	if len(line) <= 2 || line[0] != '<' || line[len(line)-1] != '>' {
		return false
	}
	return !hasColumns || bytes.IndexByte(first, ' ') > 0 || bytes.Contains(line, []byte(`="`))
}

func (v *vertical) next(p *Passage) error {
	return v.read(p, func(line []byte, number uint64) (bool, error) {
		switch trimmed := bytes.TrimSpace(line); {
		case len(trimmed) == 0:
			return !v.hasSentences && v.endSentence(p, false), nil
		case trimmed[0] == '<' && isMarkup(trimmed):
			return v.tagEnds(p, trimmed), nil
		case !v.split(line):
			return false, errFieldCount
		}
		for i, cell := range v.cells {
			v.cells[i] = unescapeXML(cell)
		}
		v.addToken(p, number)
		return false, nil
	})
}

// tagEnds takes in a tag, and reports whether it ends the passage.
func (v *vertical) tagEnds(p *Passage, tag []byte) bool {
	element := bytes.TrimPrefix(tag[1:], []byte("/"))
	switch name := strings.ToLower(string(element[:bytes.IndexAny(element, " \t\u00a0/>")])); name {
	case "s", "sentence":
		return v.endSentence(p, false)
	case "doc", "text":
		id := attribute(tag, v.idAttribute)
		if name == "doc" {
			v.docID, v.docFields = id, attributes(tag, v.kept)
		} else {
			v.textID, v.textFields = id, attributes(tag, v.kept)
		}
		v.name = cmp.Or(id, v.textID, v.docID)
		v.fields = v.docFields + v.textFields
		fallthrough
	case "p", "paragraph", "head":
		return v.endSentence(p, true)
	}
	return false
}
