package request

// Requests as the C library takes them: the name of a kind, and a JSON object.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// fieldsOfKind lists the fields that apply to each kind, beside output, force, threads and memory.
var fieldsOfKind = map[string]string{
	"index":  "inputs format append distinct segment_tokens tokens_only",
	"space":  "inputs format index where preset settings contexts window window_weights phrases stop_words lemmas like",
	"senses": "inputs index space settings encoding word skip_bad",
	"merge":  "inputs distinct",
	"shrink": "space max_words min_count no_guess",
	"import": "inputs vectors words encoding",
	"export": "space vectors words",
}

// A Parsed request knows its kind. It tells nobody anything until its [Caller] is filled in.
type Parsed struct {
	Build
	kind string
}

// Parse reads a request for a kind of output. data is nil, or stands in for the inputs.
func Parse(kind, request string, data io.Reader) (*Parsed, error) {
	if fieldsOfKind[kind] == "" {
		return nil, fmt.Errorf("unknown kind %q: use index, space, senses, merge, shrink, import or export", kind)
	}
	var object map[string]any
	if err := Decode([]byte(request), &object); err != nil {
		return nil, err
	}
	if err := nestSettings(object, kind); err != nil {
		return nil, err
	}

	b := &Parsed{Build{Data: data}, kind}
	whole := struct {
		*Build
		Settings  any    `json:"settings"`
		Threads   uint16 `json:"threads"`
		Memory    uint64 `json:"memory"`
		StopWords any    `json:"stop_words"`
	}{Build: &b.Build, Settings: &b.Settings, StopWords: &b.StopWords}
	if kind == "senses" {
		whole.Settings = &b.Classifier
	}
	if _, listed := object["stop_words"].([]any); listed {
		whole.StopWords = &b.StopList
	}
	nested, _ := json.Marshal(object) // it came from JSON
	if err := Decode(nested, &whole); err != nil {
		return nil, err
	}
	b.Preset = cmp.Or(b.Preset, "default")
	given := givenPaths(object, "")
	b.Caller = Caller{
		Job:    job.Options{Threads: int(whole.Threads), Memory: int64(min(whole.Memory, math.MaxInt64))},
		Given:  func(name option.Name) bool { return slices.Contains(given, name.JSON) },
		Warn:   func(string) {},
		Inform: func(string) {},
	}
	return b, cmp.Or(b.CheckNamed(), b.checkSources(kind))
}

// pathsOfKind maps each name that a request may have at its top to the place of its value. A member
// of "format" or "settings" may stand at the top too, under its own name or that of the command's option.
func pathsOfKind(kind string) map[string]string {
	fields := strings.Fields("output force threads memory " + fieldsOfKind[kind])
	var members []option.Field
	if slices.Contains(fields, "format") {
		members = option.Fields(new(text.Format))
	}
	if kind == "space" {
		members = append(members, option.Fields(new(space.Settings))...)
	}
	paths := map[string]string{}
	for _, member := range members {
		paths[lastName(member.JSON)] = member.JSON
		paths[strings.ReplaceAll(member.Flag, "-", "_")] = member.JSON
	}
	for _, field := range fields {
		paths[field] = field
	}
	return paths
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// nestSettings moves values from the top of a request to their places, as "dims" to "settings.dims".
func nestSettings(object map[string]any, kind string) error {
	paths := pathsOfKind(kind)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		path, ok := paths[name]
		if !ok {
			return unknownSetting(name, slices.Sorted(maps.Keys(paths)))
		}
		value := object[name]
		if path == name || value == nil {
			continue
		}
		parent := object
		keys := strings.Split(path, ".")
		for _, key := range keys[:len(keys)-1] {
			if parent[key] == nil {
				parent[key] = map[string]any{}
			}
			if parent, ok = parent[key].(map[string]any); !ok {
				return fmt.Errorf("%q must be %s", key, describe(reflect.TypeOf(object)))
			}
		}
		parent[lastName(path)] = value
	}
	maps.DeleteFunc(object, func(name string, _ any) bool { return paths[name] != name })
	return nil
}

func unknownSetting(name string, known []string) error {
	distance := func(other string) int { return levenshtein.ComputeDistance(fmt.Sprintf("%.100s", name), other) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= len(name)/3 { // with more slips, any short name is near any other
		return fmt.Errorf("unknown setting %q: did you mean %q?", name, nearest)
	}
	return fmt.Errorf("unknown setting %.100q: use one of %s", name, strings.Join(known, ", "))
}

// Decode reads JSON, and words its errors for the users of any language.
func Decode(data []byte, into any) error {
	if !json.Valid(data) {
		return errors.New("the request is not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber() // a seed has more bits than a float
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		found := strings.NewReplacer("array", "list", "object", "mapping", "bool", "boolean").Replace(wrong.Value)
		return fmt.Errorf("%q needs %s, not this %.100s", cmp.Or(lastName(wrong.Field), "request"), describe(wrong.Type), found)
	} else if err != nil {
		return errors.New(strings.Replace(err.Error(), "json: unknown field", "unknown setting", 1))
	}
	return nil
}

// describe says what the values of a type are.
func describe(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return "a whole number"
	case t.Kind() == reflect.Uint16:
		return "a whole number from 0 to 65535"
	case zero.CanUint():
		return "a whole number from 0"
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "a boolean"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Slice:
		return "a list"
	}
	return "a mapping of names to values"
}

// givenPaths lists the values in an object, as in "settings.dims". Null and "" count as left out.
func givenPaths(object map[string]any, prefix string) (paths []string) {
	for key, value := range object {
		path := prefix + strings.ToLower(key) // as encoding/json matches keys
		if inner, ok := value.(map[string]any); ok {
			paths = append(paths, givenPaths(inner, path+".")...)
		} else if value != nil && value != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// checkSources does for JSON what the command's count of arguments does.
func (b *Build) checkSources(kind string) error {
	sources := min(len(b.Inputs), 1)
	if b.Data != nil {
		b.Inputs = []string{"-"}
		sources++
	}
	if kind == "space" && b.Index != "" {
		sources++
	}
	switch {
	case kind == "export" || kind == "shrink":
		if b.Space == "" || sources > 0 {
			return fmt.Errorf(`to %s, give a "space" and no data`, kind)
		}
	case kind == "merge" && b.Data != nil:
		return errors.New(`a merge takes "inputs", and no data`)
	case sources != 1:
		return errors.New(`give one source: "inputs", data or, for a space, "index"`)
	case (kind == "senses" || kind == "import") && len(b.Inputs) > 1:
		return fmt.Errorf(`"inputs" must be one file, not %d`, len(b.Inputs))
	}
	return nil
}

// Run makes the kind of output that the request was parsed for.
func (b *Parsed) Run(ctx context.Context) (err error) {
	switch kind := b.kind; {
	case kind == "index":
		var report IndexReport
		report, err = b.WriteIndex(ctx)
		for _, repeat := range report.Repeats {
			b.Warn(fmt.Sprintf("left out %s: the index holds it as %s", repeat.Name, repeat.HeldAs))
		}
	case kind == "space":
		_, err = b.BuildSpace(ctx)
	case kind == "senses":
		_, err = b.TrainSenses(ctx)
	case kind == "merge" && b.MergesIndexes():
		_, err = b.MergeIndexes(ctx)
	case kind == "merge":
		_, err = b.MergeSpaces(ctx)
	case kind == "shrink":
		_, _, err = b.Shrink(ctx)
	case kind == "import":
		_, err = b.Import(ctx)
	case kind == "export":
		_, err = b.Export(ctx)
	}
	return err
}
