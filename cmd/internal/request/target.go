package request

import (
	"errors"
	"io"
	"os"

	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/index/store"
)

// A Target is where a request writes.
type Target struct {
	Output string `json:"output"`
	Force  bool   `json:"force"`
}

// Check refuses, before any long work, an output that cannot be written, or
// that would replace one of the inputs or a file of another kind.
func (t Target) Check(kind store.Kind, inputs ...string) error {
	if err := t.checkNamed(); err != nil {
		return err
	}
	return t.file(inputs, output.OfKind(kind)).Check()
}

// checkNamed refuses an output that is no place for a saved file.
func (t Target) checkNamed() error {
	if t.Output == "" || t.Output == "-" {
		return usagef("Build.Output needs a file name")
	}
	return nil
}

func (t Target) file(inputs []string, replaceable func(path string) bool) output.File {
	return output.File{Path: t.Output, Inputs: inputs, Replaceable: replaceable, Force: t.Force, HowToForce: "give Build.Force"}
}

func (t Target) isStdout() bool { return t.Output == "-" || t.Output == "/dev/stdout" }

// IsStream reports whether the target is standard output, a pipe or a device.
func (t Target) IsStream() bool {
	info, err := os.Stat(t.Output)
	return t.isStdout() || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// Write gives the target what produce writes. A stream is written directly. A
// file appears only once it is whole, and replaces only what is replaceable and no input.
func (t Target) Write(inputs []string, replaceable func(path string) bool, produce func(io.Writer) error) error {
	if t.isStdout() {
		return produce(os.Stdout)
	}
	if t.IsStream() {
		stream, err := os.OpenFile(t.Output, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(produce(stream), stream.Close())
	}
	if err := t.checkNamed(); err != nil {
		return err
	}
	return t.file(inputs, replaceable).Write(produce)
}
