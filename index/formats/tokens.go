package formats

// CoNLL-U and vertical files hold a token a line, with its lemma and tags in
// further columns. A sentence is a record.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"unicode"
)

// tokenColumns writes the tokens of such lines as text.
type tokenColumns struct {
	lines           *window
	form, word, tag int  // columns; a tag of -1 is none
	keepWhole       bool // a token will not be cut further, so must not hold a space
	cells           [][]byte
	name            string // the current id
	kept            []string
	fields          Values // the current ones
	inSentence      bool
	broken          Passage // a line that is still to be reported
}

func newTokenColumns(lines *window, names []string, f Options) (c tokenColumns, err error) {
	fields := namedFields(names)
	c = tokenColumns{lines: lines, form: max(0, findAny(fields, "form,word,token")), tag: -1, keepWhole: f.WholeTokens, kept: f.keptNames()}
	if !f.keeps(Title) && !f.Legacy {
		c.kept = append(c.kept, Title)
	}
	c.word = c.form
	if f.TextFields != "" && !isAmong(f.TextFields, "form,word") {
		if c.word, err = findField(fields, f.TextFields); err != nil {
			return c, err
		}
	}
	if f.TagField != "" {
		c.tag, err = findField(fields, f.TagField)
	} else if f.Tagged {
		if c.tag = findAny(fields, "upos,pos,tag,xpos"); c.tag < 0 {
			err = fmt.Errorf("choose the tags with Format.TagField; the fields are %s", listFields(fields))
		}
	}
	return c, err
}

// split sets cells to those of a line, as far as they are needed, and reports whether it has them all.
func (c *tokenColumns) split(line []byte) bool {
	c.cells = c.cells[:0]
	for more := true; more && len(c.cells) <= max(c.form, c.word, c.tag); {
		var cell []byte
		cell, line, more = bytes.Cut(line, []byte{'\t'})
		c.cells = append(c.cells, cell)
	}
	return len(c.cells) > max(c.form, c.word, c.tag)
}

// addToken appends the token in cells. Its form stands in for a lemma that is missing.
func (c *tokenColumns) addToken(p *Passage, line uint64) {
	if len(p.Text) == 0 {
		p.Line, p.Name, p.Fields = line, c.name, c.fields
	}
	word := c.cells[c.word]
	if len(word) == 0 || string(word) == "_" || string(word) == "<unknown>" {
		word = c.cells[c.form]
	}
	start := len(p.Text)
	p.Text = append(p.Text, bytes.TrimSpace(word)...)
	if c.tag >= 0 && len(p.Text) > start {
		tag := bytes.TrimSpace(c.cells[c.tag])
		if len(tag) == 0 {
			tag = []byte("_")
		}
		if bytes.IndexByte(tag, '/') >= 0 {
			tag = bytes.ReplaceAll(tag, []byte("/"), []byte("|"))
		}
		p.Text = append(append(p.Text, '/'), tag...)
	}
	if token := p.Text[start:]; c.keepWhole && bytes.ContainsFunc(token, unicode.IsSpace) {
		p.Text = append(p.Text[:start], bytes.Join(bytes.Fields(token), []byte("_"))...)
	}
	p.Text = append(p.Text, ' ')
	c.inSentence = true
}

// read fills p from lines. It gives each to parse, which reports whether the
// line ends the passage, or else is broken.
func (c *tokenColumns) read(p *Passage, parse func(line []byte, number uint64) (ends bool, broken error)) error {
	if c.broken.broken != nil {
		p.Line, p.broken = c.broken.Line, c.broken.broken
		c.broken = Passage{}
		return nil
	}
	for len(p.Text) < headSize {
		line, number, err := c.lines.next()
		ends := false
		if len(p.Text) == 0 {
			p.Line, p.Name, p.Fields = number, c.name, c.fields
		}
		switch {
		case err == io.EOF && len(p.Text) > 0:
			return nil
		case err == nil:
			ends, err = parse(line, number)
		case err != errLongRecord:
			return err
		}
		if err != nil { // it is reported after the tokens before it
			c.broken = Passage{Line: number, broken: err}
		}
		if ends || err != nil {
			break
		}
	}
	return nil
}

// endSentence ends the current sentence, if there is one, and reports whether p then ends anything.
func (c *tokenColumns) endSentence(p *Passage, endsParagraph bool) bool {
	p.EndsRecord, p.EndsParagraph = c.inSentence, endsParagraph
	c.inSentence = false
	return p.EndsRecord || endsParagraph
}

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

// columnNames returns the columns that f names, or else those that follow the label in head, or nil.
func columnNames(f Options, head []byte, label string) []string {
	if f.Columns != "" {
		return splitNames(f.Columns)
	}
	_, names, _ := bytes.Cut(head, []byte(label))
	names, _, _ = bytes.Cut(names, []byte("\n"))
	names, _, _ = bytes.Cut(names, []byte("-->"))
	if isBlank(names) {
		return nil
	}
	return strings.Fields(string(names))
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

// vertical reads the format of the Corpus Workbench and Sketch Engine, in
// which XML tags on lines of their own give the structure.
type vertical struct {
	tokenColumns
	idAttribute           []byte // with its equals sign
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
	return bytes.Contains(head, []byte("</s>")) || bytes.Contains(head, []byte("</sentence>"))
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
	return &vertical{tokenColumns: columns, idAttribute: []byte(" " + cmp.Or(f.IDField, "id") + "="), hasSentences: hasSentences(head)}, nil
}

// isMarkup tells a tag from a token such as "<" or "<3", or "<unk>" with its columns.
func isMarkup(line []byte) bool {
	first, _, hasColumns := bytes.Cut(line, []byte{'\t'})
	return len(line) > 2 && line[0] == '<' && line[len(line)-1] == '>' && (!hasColumns || bytes.IndexByte(first, ' ') > 0)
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
	switch name := element[:bytes.IndexAny(element, " \t/>")]; string(name) {
	case "s", "sentence":
		return v.endSentence(p, false)
	case "doc", "text":
		id := attribute(tag, v.idAttribute)
		if string(name) == "doc" {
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

// attribute returns a quoted value in an XML tag, given the text before its quote.
func attribute(tag, lead []byte) string {
	_, value, _ := bytes.Cut(tag, lead)
	if len(value) == 0 || value[0] != '"' && value[0] != '\'' {
		return ""
	}
	value, _, _ = bytes.Cut(value[1:], value[:1])
	return cleanName(unescapeXML(value))
}

func unescapeXML(text []byte) []byte {
	if at := bytes.IndexByte(text, '&'); at < 0 || bytes.IndexByte(text[at:], ';') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}
