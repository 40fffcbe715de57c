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

// A File is a place to write. What is there may go if it is empty or
// replaceable, and is no input.
type File struct {
	Path        string
	Inputs      []string
	Replaceable func(path string) bool
	Force       bool   // lets anything go
	HowToForce  string // ends a refusal, as in "give --force"
}

// Check refuses, before any long work, a file that cannot be written or should not be replaced.
func (f File) Check() error {
	pending, err := f.pending()
	if err == nil {
		pending.Discard()
	}
	return err
}

// Write checks the file, and gives it what produce writes. It appears only once it is whole.
func (f File) Write(produce func(io.Writer) error) error {
	pending, err := f.pending()
	if err != nil {
		return err
	}
	defer pending.Discard()
	if err := produce(pending); err != nil {
		return err
	}
	return pending.Publish()
}

func (f File) pending() (*store.PendingFile, error) {
	old, err := os.Stat(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot write %s: %w", f.Path, errors.Unwrap(err))
	}
	if err == nil && old.Mode().IsRegular() && !f.Force {
		const refusal = "%s is %s, and the output would replace it; choose another name or %s"
		for _, input := range f.Inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(old, info) {
				return nil, fmt.Errorf(refusal, f.Path, "an input", f.HowToForce)
			}
		}
		if old.Size() > 0 && !f.Replaceable(f.Path) {
			return nil, fmt.Errorf(refusal, f.Path, "a file of another kind", f.HowToForce)
		}
	}
	return store.CreatePending(f.Path)
}

// OfKind tells whether a file is one of our own, of the given kind.
func OfKind(kind store.Kind) func(path string) bool {
	return func(path string) bool {
		found, err := store.KindOf(path)
		return err == nil && found == kind
	}
}

// IsExport reports whether a regular file holds vectors in a format, and whether
// words, unless it is empty, lists that matrix's words.
func IsExport(matrix, words string, format interop.Format) bool {
	var files [2]io.Reader
	for i, path := range []string{matrix, words} {
		if i > 0 && path == "" {
			break
		} else if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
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
