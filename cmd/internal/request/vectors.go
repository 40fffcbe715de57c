package request

// Other tools' vectors, in and out.

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
)

// Import makes a space of one file of vectors.
func (b *Build) Import(ctx context.Context) (info space.Info, err error) {
	var format interop.Format
	if b.given("Build.Vectors") {
		if format, err = interop.ParseFormat(b.Vectors); err != nil {
			return info, usageError{err}
		}
	}
	path := b.Inputs[0]
	file, name, err := b.open(path)
	if err != nil {
		return info, err
	}
	defer file.Close()
	var vectors, words io.Reader = file, nil
	if format == "" {
		if format, vectors, err = interop.GuessFormat(file, name); err != nil {
			return info, err
		}
	}
	if b.Words, err = WordsFile(format, path, b.Words, path == "-"); err != nil {
		return info, err
	}
	if b.Words != "" {
		list, err := os.Open(b.Words)
		if err != nil {
			return info, fmt.Errorf("an npy file holds no words, so name their file with Build.Words: %w", err)
		}
		defer list.Close()
		words = list
	}
	if err := b.Check(space.Kind, path, b.Words); err != nil {
		return info, err
	}
	table, err := interop.Read(ctx, vectors, name, interop.ReadOptions{Format: format, Words: words, Encoding: b.Encoding}, b.Job)
	if err != nil {
		return info, err
	}
	b.warnAll(table.Warnings)
	if info, err = space.Import(ctx, b.Output, table, b.Job); err != nil {
		return info, fmt.Errorf("importing %s: %w", name, err)
	}
	return info, nil
}

// Export writes a space's vectors, and describes the space. It sets Words to the file of words, if there is one.
func (b *Build) Export(ctx context.Context) (space.Info, error) {
	format, err := interop.ParseFormat(b.Vectors)
	if err != nil {
		return space.Info{}, usageError{err}
	}
	if b.Words, err = WordsFile(format, b.Output, b.Words, b.IsStream()); err != nil {
		return space.Info{}, err
	}
	s, err := space.Open(b.Space)
	if err != nil {
		return space.Info{}, err
	}
	defer s.Close()
	inputs := []string{b.Space}
	isMatrix := func(path string) bool { return output.IsExport(path, "", format) }
	// A list of words has no mark of its own, so it goes with its matrix.
	isItsWords := func(path string) bool { return output.IsExport(b.Output, path, format) }
	return s.Info(), b.Write(inputs, isMatrix, func(vectors io.Writer) error {
		if b.Words == "" {
			return s.Export(ctx, vectors, nil, format, b.Job)
		}
		return output.Target{Output: b.Words, Force: b.Force}.Write(inputs, isItsWords, func(words io.Writer) error {
			return s.Export(ctx, vectors, words, format, b.Job)
		})
	})
}

// WordsFile returns the file that holds the words of a matrix, or "" if the format has them inside.
func WordsFile(format interop.Format, matrix, chosen string, stream bool) (string, error) {
	switch {
	case format != interop.Npy && chosen != "":
		return "", usagef("Build.Words is only for npy: a %s file holds its own words", format)
	case format != interop.Npy:
		return "", nil
	case chosen == "" && stream:
		return "", usagef("an npy stream holds no words: name their file with Build.Words")
	case chosen == "":
		return strings.TrimSuffix(matrix, ".npy") + ".words.txt", nil
	}
	// Abs fails only without a working folder, and then so does opening either file.
	matrixPath, _ := filepath.Abs(matrix)
	wordsPath, _ := filepath.Abs(chosen)
	if matrixPath == wordsPath {
		return "", usagef("Build.Words must name another file than the matrix")
	}
	return chosen, nil
}
