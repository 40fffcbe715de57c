// Package option spells each option for each interface.
//
// The engine knows nothing of its callers, so a remedy names the Go field, as in
// "give Format.Encoding=latin1". The command shows "give --encoding latin1", and
// the C library "give format.encoding=latin1".
package option

import (
	"reflect"
	"strings"
	"sync"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/plumbing/lazy"
	"github.com/lexspace/lexspace/index/text"
)

// A Name is one option, as Go, the command and a JSON request spell it.
type Name struct{ Go, Flag, JSON string }

// names lists the options that a message may name. A field of text.Format or
// space.Settings needs no row, unless its flag is not its JSON name with dashes.
var names = []Name{
	{"Format.Layout", "input-format", "format.layout"},
	{"Format.TextFields", "text-field", "format.text_fields"},
	{"Settings.NonZeros", "nonzeros", "settings.non_zeros"},
	{"Options.Memory", "memory", "memory"},
	{"ReadOptions.Encoding", "encoding", "encoding"},
	{"ReadOptions.Word", "word", "word"},
	{"Query.MinDocuments", "min-documents", "min_documents"},
	{"MergeOptions.Distinct", "distinct", "distinct"},
	{"MergeOptions.Force", "force", "force"},
	{"Shrinking.MaxWords", "max-words", "max_words"},
	{"Shrinking.MinCount", "min-count", "min_count"},
	{"Shrinking.NoGuess", "no-guess", "no_guess"},
	{"index.Append", "append", "append"},
	{"index.Force", "force", "force"},
	{"space.BuildLike", "like", "like"},

	{"Build.Append", "append", "append"},
	{"Build.Basis", "basis", "basis"},
	{"Build.Contexts", "contexts", "contexts"},
	{"Build.Distinct", "distinct", "distinct"},
	{"Build.Force", "force", "force"},
	{"Build.Index", "index", "index"},
	{"Build.Lemmas", "lemmas", "lemmas"},
	{"Build.Like", "like", "like"},
	{"Build.Output", "output", "output"},
	{"Build.Part", "part", "part"},
	{"Build.Phrases", "phrases", "phrases"},
	{"Build.Preset", "preset", "preset"},
	{"Build.SegmentTokens", "segment-tokens", "segment_tokens"},
	{"Build.SkipBad", "skip-bad", "skip_bad"},
	{"Build.Space", "space", "space"},
	{"Build.StopWords", "stop-words", "stop_words"},
	{"Build.Vectors", "format", "vectors"},
	{"Build.Where", "where", "where"},
	{"Build.Window", "window", "window"},
	{"Build.WindowWeights", "window-weights", "window_weights"},
	{"Build.Words", "words", "words"},
}

// byGoName holds every option.
var byGoName = sync.OnceValue(func() map[string]Name {
	all := map[string]Name{}
	for _, f := range fields(reflect.ValueOf(text.Format{}), "format.") {
		all[f.Go] = f.Name
	}
	for _, f := range fields(reflect.ValueOf(space.Settings{}), "settings.") {
		all[f.Go] = f.Name
	}
	for _, name := range names {
		all[name.Go] = name
	}
	return all
})

// Lookup finds an option by its Go name, such as "Settings.Dims".
func Lookup(goName string) (Name, bool) {
	name, ok := byGoName()[goName]
	return name, ok
}

// A Field is an option in a struct, with its value there.
type Field struct {
	Name
	Value reflect.Value
}

// Fields returns the options in a struct and in the structs that it holds.
func Fields[T text.Format | space.Settings](options *T) []Field {
	all := fields(reflect.ValueOf(options).Elem(), "")
	for i := range all {
		all[i].Name = byGoName()[all[i].Go]
	}
	return all
}

// fields names each field after its JSON tag. The struct's own path in a request is prefix.
func fields(v reflect.Value, prefix string) (all []Field) {
	for field, value := range v.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous:
			all = append(all, fields(value, prefix)...)
		case key == "" || key == "-":
		case value.Kind() == reflect.Struct:
			all = append(all, fields(value, prefix+key+".")...)
		default:
			name := Name{v.Type().Name() + "." + field.Name, strings.ReplaceAll(key, "_", "-"), prefix + key}
			all = append(all, Field{name, value})
		}
	}
	return all
}

// mention matches what may be an option: its Go name, and then = if a value follows.
var mention = lazy.Regexp(`\b([A-Za-z]+\.[A-Z][A-Za-z]*)\b(=true|=false|=|)`)

func respell(message string, spell func(name Name, assignment string) string) string {
	return mention().ReplaceAllStringFunc(message, func(found string) string {
		parts := mention().FindStringSubmatch(found)
		if name, ok := Lookup(parts[1]); ok {
			return spell(name, parts[2])
		}
		return found
	})
}

// AsFlags returns a message with its options as the command takes them.
func AsFlags(message string) string {
	return respell(message, func(name Name, assignment string) string {
		if assignment == "=" { // only a boolean flag needs the sign
			assignment = " "
		}
		return "--" + name.Flag + assignment
	})
}

// AsJSON returns a message with its options as a JSON request holds them.
func AsJSON(message string) string {
	return respell(message, func(name Name, assignment string) string {
		if assignment == "" {
			return `"` + name.JSON + `"`
		}
		return name.JSON + assignment
	})
}
