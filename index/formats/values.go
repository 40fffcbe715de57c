package formats

import (
	"iter"
	"slices"
	"strings"
)

// Title is the name of the field that holds a record's title.
const Title = "title"

// Values are the fields that are kept of a record: a line for each value, with its field's name and a tab before it.
type Values string

// With returns v with a field's value added. Each line of it is a value, so a list may have several.
func (v Values) With(name, value string) Values {
	const mostValues = 100 // more lines than a list of labels has, so a long text is cut
	count := 0
	for line := range strings.Lines(value) {
		if line = cleanName(line); line != "" && count < mostValues {
			v += Values(cleanName(name) + "\t" + line + "\n")
			count++
		}
	}
	return v
}

// All yields each value with the name of its field.
func (v Values) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for line := range strings.Lines(string(v)) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if !yield(name, value) {
				return
			}
		}
	}
}

// Get returns the values of a field, which is named in any letter case.
func (v Values) Get(field string) (values []string) {
	for name, value := range v.All() {
		if strings.EqualFold(name, field) {
			values = append(values, value)
		}
	}
	return values
}

// Optional follows the name of a field that is kept if a file has it, and is no error if not.
const Optional = "?"

// keptNames returns the fields that the options ask to keep.
func (o Options) keptNames() (names []string) {
	for _, name := range splitNames(o.KeepFields) {
		if name = strings.TrimSuffix(name, Optional); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// keeps reports whether the options ask to keep a field.
func (o Options) keeps(field string) bool {
	return o.KeepFields != "" && slices.ContainsFunc(o.keptNames(), func(name string) bool { return sameName(field, name) })
}
