package text

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A field is a column of a table, or a key of JSON records.
type field struct {
	name   string
	isText bool
}

// These are the names that mark a field as the text or the id, if none was chosen.
const (
	usualText = "text,content,contents,body,sentence,document,raw_content"
	usualIDs  = "id,_id,doc_id,docid"
)

// A choice is the fields to read, as indexes. An id of -1 is none.
type choice struct {
	text []int
	id   int
}

// chooseFields returns the fields that the format names or, failing that, the ones that leave no doubt.
func (in *input) chooseFields(fields []field) (c choice, err error) {
	f := in.format
	c.id = findAny(fields, usualIDs)
	if f.IDField != "" {
		if c.id, err = findField(fields, f.IDField); err != nil {
			return c, err
		}
	}
	if f.TextFields != "" {
		for _, name := range splitNames(f.TextFields) {
			i, err := findField(fields, name)
			if err != nil {
				return c, err
			}
			c.text = append(c.text, i)
		}
		return c, nil
	}
	var usual, others []int
	for i, field := range fields {
		switch {
		case sameName(field.name, "text"):
			c.text = []int{i}
			return c, nil
		case isAmong(field.name, usualText):
			usual = append(usual, i)
		case field.isText && i != c.id:
			others = append(others, i)
		}
	}
	if c.text = usual; len(usual) == 0 {
		c.text = others
	}
	if len(c.text) != 1 {
		return c, fmt.Errorf("choose the text with Format.TextFields; %s", listFields(fields))
	}
	if len(usual) == 0 {
		in.notes.advise(in.number, fmt.Sprintf("the field %.40q was taken for the text, as no other holds any; Format.TextFields chooses it without this note", fields[c.text[0]].name))
	}
	return c, nil
}

// findField returns the index of the field with a name, or else with that number from 1.
func findField(fields []field, name string) (int, error) {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
		return i, nil
	}
	if i := slices.IndexFunc(fields, func(f field) bool { return sameName(f.name, name) }); i >= 0 {
		return i, nil
	}
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= len(fields) {
		return n - 1, nil
	}
	return -1, fmt.Errorf("there is no field %q; %s", name, listFields(fields))
}

// findAny returns the index of the field with the earliest of the names, or -1.
func findAny(fields []field, names string) int {
	for name := range strings.SplitSeq(names, ",") {
		if i := slices.IndexFunc(fields, func(f field) bool { return sameName(f.name, name) }); i >= 0 {
			return i
		}
	}
	return -1
}

func splitNames(names string) []string {
	list := strings.Split(names, ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	return list
}

func namedFields(names []string) []field {
	fields := make([]field, len(names))
	for i, name := range names {
		fields[i].name = name
	}
	return fields
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), b) }

func isAmong(name, names string) bool {
	return slices.ContainsFunc(splitNames(names), func(other string) bool { return sameName(name, other) })
}

func listFields(fields []field) string {
	const most = 50
	var names []string
	for _, f := range fields[:min(len(fields), most)] {
		names = append(names, fmt.Sprintf("%.40q", f.name))
	}
	if len(fields) > most {
		names = append(names, "and more")
	}
	return "the fields are " + strings.Join(names, ", ")
}

var errFieldCount = errors.New("it has the wrong number of columns")

// addField appends a field's text to p, as a paragraph of its own.
func (p *passage) addField(text []byte) {
	if len(p.text) > 0 {
		p.text = append(p.text, "\n\n"...)
	}
	p.text = append(p.text, text...)
}
