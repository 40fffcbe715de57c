//go:build cgo

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// A build is a request to lexspace_build. docs/library.md describes its fields.
type build struct {
	Output  string   `json:"output"`
	Force   bool     `json:"force"`
	Inputs  []string `json:"inputs"`
	Threads uint16   `json:"threads"`
	Memory  int64    `json:"memory"`

	Format   text.Format     `json:"format"`
	Append   bool            `json:"append"`
	Index    string          `json:"index"`
	Space    string          `json:"space"`
	Preset   string          `json:"preset"`
	Settings json.RawMessage `json:"settings"`
	Like     string          `json:"like"`
	Encoding string          `json:"encoding"`
	Word     string          `json:"word"`

	StopWords string `json:"stop_words"`
	Lemmas    string `json:"lemmas"`
	Distinct  bool   `json:"distinct"`
	Vectors   string `json:"vectors"`
	Words     string `json:"words"`

	given []string  // the names of the request's fields
	data  io.Reader // in place of Inputs, or nil
	opts  job.Options
	notes []string
}

const dataName = "memory" // what messages and evidence call text that is in no file

// decode reads one JSON object over v, and refuses fields that v lacks.
func decode(what, data string, v any) error {
	decoder := json.NewDecoder(strings.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return fmt.Errorf("cannot read the %s: %w", what, err)
	} else if _, err := decoder.Token(); err != io.EOF {
		return fmt.Errorf("the %s goes on after its JSON object", what)
	}
	return nil
}

func (b *build) parse(request string) error {
	var fields map[string]json.RawMessage
	if err := cmp.Or(decode("request", request, &fields), decode("request", request, b), asm.EnvError()); err != nil {
		return err
	} else if b.Output == "" {
		return errors.New(`the request names no "output"`)
	} else if b.Memory < 0 {
		return errors.New(`"memory" cannot be negative`)
	}
	b.given, b.opts = slices.Sorted(maps.Keys(fields)), job.Options{Threads: int(b.Threads), Memory: b.Memory}
	return nil
}

// allow refuses a field that would have no effect on what is built.
func (b *build) allow(what string, fields ...string) error {
	fields = append(fields, "output", "force", "threads", "memory")
	for _, name := range b.given {
		if !slices.Contains(fields, name) {
			return fmt.Errorf("%q does not apply to %s: its fields are %v", name, what, fields)
		}
	}
	return nil
}

func (b *build) run(ctx context.Context, kind string) error {
	if kind == "export" {
		return b.exportVectors(ctx)
	}
	fromIndex := kind == "space" && b.Index != ""
	if fromIndex && b.data != nil || !fromIndex && (len(b.Inputs) > 0) == (b.data != nil) {
		return errors.New(`give one source: "inputs", data or, for a space, "index"`)
	}
	switch kind {
	case "index":
		return b.index(ctx)
	case "space":
		return b.space(ctx)
	case "senses":
		return b.senses(ctx)
	case "merge":
		return b.merge(ctx)
	case "import":
		return b.importVectors(ctx)
	}
	return fmt.Errorf("unknown kind %q: use index, space, senses, merge, import or export", kind)
}

// checkOutput refuses, before any long work, to replace a file of another kind.
func (b *build) checkOutput(kind store.Kind) error {
	return b.file(b.Output, output.OfKind(kind)).Check()
}

// file names no inputs: one of the output's own kind may be replaced, as by a merge.
func (b *build) file(path string, replaceable func(path string) bool) output.File {
	return output.File{Path: path, Replaceable: replaceable, Force: b.Force, HowToForce: `set "force"`}
}

func (b *build) input(ctx context.Context) (in index.Input, err error) {
	if in.Format = b.Format; b.data != nil {
		in.Sources = []text.Source{text.Stream(dataName, b.data)}
	} else {
		in.Sources, _, err = text.Find(ctx, b.Inputs, b.Format, b.opts)
	}
	return in, err
}

func (b *build) index(ctx context.Context) error {
	if err := b.allow("an index", "inputs", "format", "append"); err != nil {
		return err
	}
	in, err := b.input(ctx)
	if err != nil {
		return err
	}
	mode := index.Rebuild
	if b.Append {
		mode = index.Append
	} else if b.Force {
		mode = index.Force
	}
	report, err := index.Write(ctx, b.Output, in, mode, b.opts)
	b.notes = report.Notes
	for _, repeat := range report.Repeats {
		b.notes = append(b.notes, fmt.Sprintf("%s was left out: the index holds it as %s", repeat.Name, repeat.HeldAs))
	}
	return err
}

func (b *build) space(ctx context.Context) error {
	source, method := []string{"inputs", "format"}, []string{"preset", "settings", "stop_words", "lemmas"}
	if b.Index != "" {
		source = []string{"index"}
	}
	if b.Like != "" {
		method = []string{"like"}
	}
	if err := cmp.Or(b.allow("this space", append(source, method...)...), b.checkOutput(space.Kind)); err != nil {
		return err
	}
	if b.Like != "" {
		return b.spaceLike(ctx)
	}
	settings, err := space.Preset(cmp.Or(b.Preset, "default"))
	if err = cmp.Or(err, b.readSettings(&settings), b.readLists(&settings.Forms), settings.Check()); err != nil {
		return err
	}
	return b.useCorpus(ctx, func(corpus *index.Corpus) (space.Info, error) {
		return space.Build(ctx, b.Output, corpus, settings, b.opts)
	})
}

func (b *build) spaceLike(ctx context.Context) error {
	old, err := space.Open(b.Like)
	if err != nil {
		return err
	}
	defer old.Close()
	if b.Format.Rules == (text.Rules{}) {
		b.Format.Rules = old.Rules()
	}
	return b.useCorpus(ctx, func(corpus *index.Corpus) (space.Info, error) {
		return space.BuildLike(ctx, b.Output, corpus, old, space.Like{}, b.opts)
	})
}

func (b *build) readSettings(settings any) error {
	if b.Settings == nil {
		return nil
	}
	return decode("settings", string(b.Settings), settings)
}

func (b *build) readLists(f *space.Forms) (err error) {
	if b.StopWords != "" {
		f.Stop, err = forms.ReadStopWords(b.StopWords)
	}
	if b.Lemmas != "" && err == nil {
		f.Lemmas, err = forms.ReadLemmas(b.Lemmas)
	}
	return err
}

func (b *build) useCorpus(ctx context.Context, use func(*index.Corpus) (space.Info, error)) error {
	var corpus *index.Corpus
	if b.Index != "" {
		ix, err := index.Open(b.Index)
		if err != nil {
			return err
		}
		defer ix.Close()
		if corpus, err = ix.Corpus(); err != nil {
			return err
		}
	} else if in, err := b.input(ctx); err != nil {
		return err
	} else if corpus, err = index.Read(ctx, in, b.opts); err != nil {
		return err
	}
	defer corpus.Close()
	b.notes = corpus.Notes
	_, err := use(corpus)
	return err
}

func (b *build) senses(ctx context.Context) error {
	var settings sense.Settings
	err := cmp.Or(b.allow("senses", "inputs", "index", "space", "settings", "encoding", "word"), b.readSettings(&settings), b.checkOutput(sense.Kind))
	if err != nil {
		return err
	} else if b.Index == "" || b.Space == "" {
		return errors.New(`senses need an "index" and a "space"`)
	}
	instances, err := b.readInstances()
	if err != nil {
		return err
	}
	m, err := service.Open(service.Paths{Index: b.Index, Space: b.Space}, b.opts)
	if err != nil {
		return err
	}
	defer m.Close()
	engine, err := sense.New(m.Index, m.Space, b.opts)
	if err != nil {
		return err
	}
	model, err := engine.Train(ctx, instances, settings, b.opts)
	if err != nil {
		return err
	}
	return model.Save(b.Output)
}

// readInstances reads the labelled examples, all of which must be usable.
func (b *build) readInstances() (instances []sense.Instance, err error) {
	err = b.useFile(func(r io.Reader, name string) error {
		sample, err := sense.Read(r, name, sense.ReadOptions{Encoding: b.Encoding, Labelled: true, Word: b.Word})
		if err != nil {
			return err
		}
		b.notes, instances = sample.Warnings, sample.Instances
		return errors.Join(sample.Rejected...)
	})
	return instances, err
}

// useFile calls read with the data, or the only input.
func (b *build) useFile(read func(r io.Reader, name string) error) error {
	if b.data != nil {
		return read(b.data, dataName)
	} else if len(b.Inputs) > 1 {
		return fmt.Errorf(`"inputs" must be one file, not %d`, len(b.Inputs))
	}
	file, err := os.Open(b.Inputs[0])
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file, b.Inputs[0])
}
