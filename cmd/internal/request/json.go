package request

// Requests as the C library takes them: the name of a kind, and a JSON object.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/index/job"
)

// fieldsOfKind lists the fields that apply to each kind, beside output, force, threads and memory.
var fieldsOfKind = map[string]string{
	"index":  "inputs format append distinct segment_tokens",
	"space":  "inputs format index preset settings contexts window window_weights phrases stop_words lemmas like",
	"senses": "inputs index space settings encoding word skip_bad",
	"merge":  "inputs distinct",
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
		return nil, fmt.Errorf("unknown kind %q: use index, space, senses, merge, import or export", kind)
	}
	var object map[string]any
	if err := json.Unmarshal([]byte(request), &object); err != nil {
		return nil, explain(err)
	}
	allowed := strings.Fields("output force threads memory " + fieldsOfKind[kind])
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(allowed, name) {
			return nil, fmt.Errorf("%q does not apply to the kind %q: its fields are %s", name, kind, strings.Join(allowed, ", "))
		}
	}

	b := &Parsed{Build{Data: data}, kind}
	whole := struct {
		*Build
		Settings any    `json:"settings"`
		Threads  uint16 `json:"threads"`
		Memory   int64  `json:"memory"`
	}{Build: &b.Build, Settings: &b.Settings}
	if kind == "senses" {
		whole.Settings = &b.Classifier
	}
	decoder := json.NewDecoder(strings.NewReader(request))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&whole); err != nil {
		return nil, explain(err)
	}
	if whole.Memory < 0 {
		return nil, errors.New(`"memory" cannot be negative`)
	}
	b.Preset = cmp.Or(b.Preset, "default")
	given := givenPaths(object, "")
	b.Caller = Caller{
		Job:    job.Options{Threads: int(whole.Threads), Memory: whole.Memory},
		Given:  func(name option.Name) bool { return slices.Contains(given, name.JSON) },
		Warn:   func(string) {},
		Inform: func(string) {},
	}
	return b, cmp.Or(b.CheckNamed(), b.checkSources(kind))
}

// explain words a decoder's error without Go's type names.
func explain(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return fmt.Errorf("%q cannot hold this %.100s", cmp.Or(field, "request"), wrong.Value)
	}
	return fmt.Errorf("cannot read the request: %s", strings.TrimPrefix(err.Error(), "json: "))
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
	case kind == "export" && (b.Space == "" || sources > 0):
		return errors.New(`an export takes a "space", and no data`)
	case kind == "merge" && b.Data != nil:
		return errors.New(`a merge takes "inputs", and no data`)
	case kind != "export" && sources != 1:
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
	case kind == "import":
		_, err = b.Import(ctx)
	case kind == "export":
		_, err = b.Export(ctx)
	}
	return err
}
