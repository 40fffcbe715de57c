package formats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Field is a column of a table, or a key of JSON records.
type Field struct {
	Name   string
	IsText bool
}

// These are the names that mark a field as the text or the id, if none was chosen.
const (
	usualText = "text,content,contents,body,sentence,document,raw_content"
	usualIDs  = "id,_id,doc_id,docid,_id.$oid"
)

// A choice is the fields to read, as indexes: those of the text, the id's if there is one, and those that are kept.
type choice struct {
	fields []int
	texts  int
	kept   []string // their names
	titled bool     // the first text is the title
}

// needed returns how many of the fields a record must have.
func (c choice) needed() int { return len(c.fields) - len(c.kept) }

// addValues fills p from a record's values in the chosen fields.
func addValues[T string | []byte](p *Passage, c choice, values []T) {
	p.Titled = c.titled && len(values[0]) > 0
	for _, value := range values[:c.texts] {
		addField(p, value)
	}
	others := values[c.texts : len(values)-len(c.kept)]
	if len(others) > 0 {
		p.Name = cleanName(others[0])
	}
	for i, value := range values[len(values)-len(c.kept):] {
		p.Fields = p.Fields.With(c.kept[i], string(value))
	}
}

// chooseFields returns the fields that the options name or, failing that, the ones that leave no doubt.
func (f *File) chooseFields(fields []Field) (c choice, err error) {
	id := findAny(fields, usualIDs)
	if f.IDField != "" {
		if id, err = findField(fields, f.IDField); err != nil {
			return c, err
		}
	}
	if f.TextFields == "" {
		c.fields, err = f.guessText(fields, id)
	} else {
		c.fields, err = findFields(fields, f.TextFields)
	}
	if err != nil {
		return c, err
	}
	c.texts = len(c.fields)
	if id >= 0 {
		c.fields = append(c.fields, id)
	}
	return c, f.chooseKept(&c, fields)
}

// chooseKept adds the fields that the options keep, and the title unless the text starts with it.
func (f *File) chooseKept(c *choice, fields []Field) error {
	var kept []int
	for _, name := range splitNames(f.KeepFields) {
		name, optional := strings.CutSuffix(name, Optional)
		if name == "" {
			continue
		}
		i, err := findField(fields, name)
		if err == nil {
			kept = append(kept, i)
		} else if !optional {
			return fmt.Errorf("%w; in Format.KeepFields, a %s after a name lets files lack it", err, Optional)
		}
	}
	if title := findAny(fields, Title); title >= 0 && !f.Legacy {
		c.titled = c.fields[0] == title
		if !c.titled {
			kept = append(kept, title)
		}
	}
	slices.Sort(kept)
	for _, i := range slices.Compact(kept) {
		c.fields = append(c.fields, i)
		c.kept = append(c.kept, strings.TrimSpace(fields[i].Name))
	}
	return nil
}

// guessText returns the title, if there is one, and the only other field that can be the text.
func (f *File) guessText(fields []Field, id int) (chosen []int, err error) {
	title := findAny(fields, Title)
	if f.Legacy {
		title = -1
	}
	var usual, others []int
	for i, field := range fields {
		if isAmong(field.Name, usualText) {
			usual = append(usual, i)
		}
		if field.IsText && i != id && i != title {
			others = append(others, i)
		}
	}
	if title >= 0 && len(usual)+len(others) == 0 && fields[title].IsText {
		others = []int{title}
	} else if title >= 0 {
		chosen = append(chosen, title)
	}
	switch text := findAny(fields, "text"); {
	case text >= 0:
		chosen = append(chosen, text)
	case len(usual) == 1:
		chosen = append(chosen, usual[0])
	case len(usual) == 0 && len(others) == 1:
		chosen = append(chosen, others[0])
		f.notes.Advise(fmt.Sprintf("the field %.40q was taken for the text, as no other holds any; Format.TextFields chooses it without this note", fields[others[0]].Name))
	default:
		return nil, fmt.Errorf("choose the text with Format.TextFields; the fields are %s", listFields(fields))
	}
	var unread []Field
	for _, i := range others {
		// WikiExtractor's other fields are addresses, and a table's first column may have no name.
		if !slices.Contains(chosen, i) && f.Layout != Wiki && fields[i].Name != "" && !f.keeps(fields[i].Name) {
			unread = append(unread, fields[i])
		}
	}
	if len(unread) > 0 {
		f.notes.Inform("fields with text that were not read: " + listFields(unread) + "; Format.TextFields chooses others")
	}
	return chosen, nil
}

func findFields(fields []Field, names string) (found []int, _ error) {
	for _, name := range splitNames(names) {
		i, err := findField(fields, name)
		if err != nil {
			return nil, err
		}
		found = append(found, i)
	}
	return found, nil
}

// findField returns the index of the field with a name, or else with that number from 1.
func findField(fields []Field, name string) (int, error) {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return i, nil
	}
	if i := slices.IndexFunc(fields, func(f Field) bool { return sameName(f.Name, name) }); i >= 0 {
		return i, nil
	}
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= len(fields) {
		return n - 1, nil
	}
	return -1, fmt.Errorf("there is no field %q; the fields are %s", name, listFields(fields))
}

// findAny returns the index of the field with the earliest of the names, or -1.
func findAny(fields []Field, names string) int {
	for _, name := range splitNames(names) {
		if i := slices.IndexFunc(fields, func(f Field) bool { return sameName(f.Name, name) }); i >= 0 {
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

func namedFields(names []string) []Field {
	fields := make([]Field, len(names))
	for i, name := range names {
		fields[i].Name = name
	}
	return fields
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), b) }

func isAmong(name, names string) bool {
	return findAny([]Field{{Name: name}}, names) == 0
}

func listFields(fields []Field) string {
	const most = 50 // so that a wide table does not fill the screen
	var names []string
	for _, f := range fields[:min(len(fields), most)] {
		names = append(names, fmt.Sprintf("%.40q", f.Name))
	}
	if len(fields) > most {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}

var errFieldCount = errors.New("it has the wrong number of columns")
