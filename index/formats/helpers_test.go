package formats_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	"github.com/zeebo/xxh3"
)

// A file is a source's name and raw bytes.
type file struct{ name, data string }

// A token is a word and where it was read. A document's end has no word.
type token struct {
	word string
	line uint64
	name string
}

type reading struct {
	tokens  []token
	notes   []string
	remarks []string
	digests []text.Digest
}

func streams(files []file) (sources []text.Source) {
	for _, f := range files {
		sources = append(sources, text.Stream(f.name, strings.NewReader(f.data)))
	}
	return sources
}

// read takes sources through a reader, in blocks of its own size.
func read(format text.Format, sources []text.Source) (reading, error) {
	return readInBlocks(math.MaxInt, format, sources)
}

func readInBlocks(size int, format text.Format, sources []text.Source) (out reading, err error) {
	reader, err := text.NewReader(context.Background(), sources, format, job.Options{Threads: 4})
	if err != nil {
		return out, err
	}
	defer reader.Close()
	reader.BlockSize = min(reader.BlockSize, size)
	var b text.Block
	for err = reader.Next(&b); err == nil; err = reader.Next(&b) {
		marks := append(b.Marks, text.Mark{Offset: len(b.Text)})
		for i, mark := range b.Marks {
			for document := range strings.Lines(string(b.Text[mark.Offset:marks[i+1].Offset])) {
				for _, word := range reader.Format().Tokens(document) {
					out.tokens = append(out.tokens, token{word, mark.Line, mark.Name})
				}
				if strings.HasSuffix(document, "\n") {
					out.tokens = append(out.tokens, token{})
				}
				mark.Line++
			}
		}
	}
	if err != io.EOF {
		return out, err
	}
	out.notes, out.digests = reader.Notes.List(), reader.Digests
	out.remarks = reader.Notes.Remarks()
	return out, nil
}

// String writes each document as "line(id) tokens", with a bar after it.
func (r reading) String() string {
	var s strings.Builder
	var last token
	for _, t := range r.tokens {
		if t.word != "" && (last.word == "" || t.line != last.line) {
			if fmt.Fprint(&s, t.line); t.name != "" {
				fmt.Fprintf(&s, "(%s)", t.name)
			}
			s.WriteString(" ")
		}
		if last = t; t.word == "" {
			s.WriteString("|")
		}
		s.WriteString(t.word + " ")
	}
	return strings.TrimSpace(s.String())
}

func digestOf(data string) text.Digest {
	return text.Digest{Size: int64(len(data)), Hash: xxh3.HashString128(data).Bytes()}
}

// inFolder makes a folder of files the working one.
func inFolder(t *testing.T, files ...file) {
	t.Chdir(t.TempDir())
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(f.name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(f.name, []byte(f.data), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// expect checks what a file reads as, in small blocks and large, and the start of each note.
func expect(t *testing.T, format text.Format, f file, want string, notes ...string) {
	t.Helper()
	for _, size := range []int{1 << 20, 5} {
		got, err := readInBlocks(size, format, streams([]file{f}))
		if err != nil || got.String() != want {
			t.Errorf("%s %.80q in blocks of %d:\n got %.300s (%v)\nwant %.300s", f.name, f.data, size, got, err, want)
		}
		if size > 5 && !slices.EqualFunc(got.notes, notes, strings.HasPrefix) {
			t.Errorf("%s %.80q: the notes are %q, want %q", f.name, f.data, got.notes, notes)
		}
	}
}

func expectError(t *testing.T, format text.Format, f file, want string) {
	t.Helper()
	if _, err := read(format, streams([]file{f})); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s %.80q: the error is %v, want %q", f.name, f.data, err, want)
	}
}
