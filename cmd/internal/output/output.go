// Package output decides what a command or a library call may write over, and writes it whole.
package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/index/store"
)

// ErrUnnamed refuses an output that is no place for a saved file.
var ErrUnnamed = errors.New("give Build.Output a file name")

// A Target is a place to write. Unless it is forced, a file there may go only
// if it is no input, and is empty or of the kind that will be written.
type Target struct {
	Output string `json:"output"`
	Force  bool   `json:"force"`
}

// CheckNamed returns [ErrUnnamed] for no name, and for standard output.
func (t Target) CheckNamed() error {
	if t.Output == "" || t.Output == "-" {
		return ErrUnnamed
	}
	return nil
}

// Check refuses, before any long work, a model's file that cannot be written or should not be replaced.
func (t Target) Check(kind store.Kind, inputs ...string) error {
	pending, err := t.create(inputs, func(path string) bool {
		found, err := store.KindOf(path)
		return err == nil && found == kind
	})
	if err == nil {
		pending.Discard()
	}
	return err
}

func (t Target) isStdout() bool { return t.Output == "-" || t.Output == "/dev/stdout" }

// IsStream reports whether the target is standard output, a pipe or a device.
func (t Target) IsStream() bool {
	info, err := os.Stat(t.Output)
	return t.isStdout() || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// Write gives the target what produce writes. A stream is written directly,
// and a file appears only once it is whole.
func (t Target) Write(inputs []string, sameKind func(path string) bool, produce func(io.Writer) error) error {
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
	pending, err := t.create(inputs, sameKind)
	if err != nil {
		return err
	}
	defer pending.Discard()
	if err := produce(pending); err != nil {
		return err
	}
	return pending.Publish()
}

func (t Target) create(inputs []string, sameKind func(path string) bool) (*store.PendingFile, error) {
	if err := t.CheckNamed(); err != nil {
		return nil, err
	}
	old, err := os.Stat(t.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot write %s: %w", t.Output, errors.Unwrap(err))
	}
	if err == nil && old.Mode().IsRegular() && !t.Force {
		const refusal = "%s is %s, and the output would replace it; choose another name or give Build.Force"
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(old, info) {
				return nil, fmt.Errorf(refusal, t.Output, "an input")
			}
		}
		if old.Size() > 0 && !sameKind(t.Output) {
			return nil, fmt.Errorf(refusal, t.Output, "a file of another kind")
		}
	}
	return store.CreatePending(t.Output)
}

// IsExport reports whether a regular file holds vectors in a format, and whether
// words, unless it is empty, lists that matrix's words.
func IsExport(matrix, words string, format interop.Format) bool {
	var files [2]io.Reader
	for i, path := range []string{matrix, words} {
		if i > 0 && path == "" {
			break
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return false
		}
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		files[i] = file
	}
	return interop.Holds(files[0], files[1], format)
}
