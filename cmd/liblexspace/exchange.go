//go:build cgo

package main

// The kinds of build that read models or vectors, and no text.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/store"
)

func (b *build) merge(ctx context.Context) error {
	if b.data != nil {
		return errors.New(`a merge takes "inputs", and no data`)
	}
	kind, _ := store.KindOf(b.Inputs[0]) // an index is a folder, and Merge says what else is wrong
	if kind != space.Kind && kind != space.BasisKind && kind != space.PartKind {
		return b.mergeIndexes(ctx)
	} else if err := cmp.Or(b.allow("a merge of spaces", "inputs"), b.checkOutput(space.Kind)); err != nil {
		return err
	} else if kind != space.Kind {
		_, err := space.Join(ctx, b.Output, b.Inputs[0], b.Inputs[1:], b.opts)
		return err
	}
	var spaces []*space.Space
	for _, path := range b.Inputs {
		s, err := space.Open(path)
		if err != nil {
			return err
		}
		defer s.Close()
		spaces = append(spaces, s)
	}
	_, err := space.Add(ctx, b.Output, spaces, b.opts)
	return err
}

func (b *build) mergeIndexes(ctx context.Context) error {
	if err := b.allow("a merge", "inputs", "distinct"); err != nil {
		return err
	}
	report, err := index.Merge(ctx, b.Output, b.Inputs, index.MergeOptions{Force: b.Force, Distinct: b.Distinct}, b.opts)
	for _, path := range report.Repeats {
		b.notes = append(b.notes, path+" was left out: the indexes before it hold all its sources")
	}
	return err
}

func (b *build) checkWords(format interop.Format) error {
	if (format == interop.Npy) != (b.Words != "") {
		return errors.New(`npy needs a second file, named by "words", and no other format has one`)
	}
	return nil
}

func (b *build) importVectors(ctx context.Context) error {
	if err := cmp.Or(b.allow("an import", "inputs", "vectors", "words"), b.checkOutput(space.Kind)); err != nil {
		return err
	}
	return b.useFile(func(r io.Reader, name string) (err error) {
		var format interop.Format
		if b.Vectors == "" {
			format, r, err = interop.GuessFormat(r, name)
		} else {
			format, err = interop.ParseFormat(b.Vectors)
		}
		if err = cmp.Or(err, b.checkWords(format)); err != nil {
			return err
		}
		var words io.ReadCloser
		if b.Words != "" {
			if words, err = os.Open(b.Words); err != nil {
				return err
			}
			defer words.Close()
		}
		table, err := interop.Read(ctx, r, name, words, format, b.opts)
		if err == nil {
			_, err = space.Import(ctx, b.Output, table, b.opts)
		}
		return err
	})
}

func (b *build) exportVectors(ctx context.Context) error {
	format, err := interop.ParseFormat(b.Vectors)
	if err = cmp.Or(b.allow("an export", "space", "vectors", "words"), err, b.checkWords(format)); err != nil {
		return err
	} else if b.Space == "" || b.data != nil {
		return errors.New(`an export takes a "space", and no data`)
	}
	matrix, _ := filepath.Abs(b.Output)
	if words, _ := filepath.Abs(b.Words); words == matrix {
		return errors.New(`"words" must name another file than the matrix`)
	}
	s, err := space.Open(b.Space)
	if err != nil {
		return err
	}
	defer s.Close()
	isMatrix := func(path string) bool { return output.IsExport(path, "", format) }
	isItsWords := func(path string) bool { return output.IsExport(b.Output, path, format) }
	return b.file(b.Output, isMatrix).Write(func(vectors io.Writer) error {
		if b.Words == "" {
			return s.Export(ctx, vectors, nil, format, b.opts)
		}
		return b.file(b.Words, isItsWords).Write(func(words io.Writer) error {
			return s.Export(ctx, vectors, words, format, b.opts)
		})
	})
}
