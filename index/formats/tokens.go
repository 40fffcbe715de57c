package formats

// CoNLL-U and vertical files hold a token a line, with its lemma and tags in
// further columns. A sentence is a record.

import (
	"bytes"
	"fmt"
	"io"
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
