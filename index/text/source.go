package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A Source is one file or stream of a corpus.
type Source struct {
	Name   string // what results and messages call it
	Path   string // absolute; empty for a stream, which can be read only once
	Size   int64  // bytes; 0 for a stream
	stream func() (io.ReadCloser, error)

	// What Find learned.
	layout Layout
	packed bool
	memory int64  // that its decoder takes
	held   []byte // all of a small file
}

// TextSize estimates the bytes of text in a source from [Find], which for a
// compressed file is more than its Size. It is 0 for a stream.
func (s Source) TextSize() int64 {
	if s.packed {
		return 4 * s.Size // prose packs to between a third and a quarter
	}
	return s.Size
}

// Stream returns a source that reads r.
func Stream(name string, r io.Reader) Source {
	return Source{Name: name, stream: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
}

// raw returns the source's bytes. Reads from a stream, which may block
// for ever, return when ctx ends.
func (s Source) raw(ctx context.Context) (io.ReadCloser, error) {
	if s.held != nil {
		return heldFile{bytes.NewReader(s.held)}, nil
	}
	if s.stream == nil {
		return openFile(s.Path)
	}
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		stream, err := s.stream()
		if err == nil {
			defer stream.Close()
			_, err = io.CopyBuffer(w, struct{ io.Reader }{stream}, make([]byte, blockSize))
		}
		w.CloseWithError(err)
	}()
	return r, nil
}

// A heldFile can be read at any offset, as the file on disk can.
type heldFile struct{ *bytes.Reader }

func (heldFile) Close() error { return nil }

// open finds the source's layout. The file must be closed.
func (s Source) open(ctx context.Context, opener *formats.Opener, notes formats.Notes) (*formats.File, error) {
	raw, err := s.raw(ctx)
	if err != nil {
		return nil, err
	}
	size := s.Size
	if s.stream != nil {
		size = formats.UnknownSize
	}
	return opener.Open(ctx, s.Name, raw, size, notes)
}

// Digest reads a file to its end and returns its digest.
func (s Source) Digest(ctx context.Context) (Digest, error) {
	raw, err := s.raw(ctx)
	if err != nil {
		return Digest{}, err
	}
	defer raw.Close()
	return formats.DigestOf(ctx, raw)
}

// check reports what would stop a file from being read, as far as its start shows.
// It holds a small file if there is room.
func (s *Source) check(ctx context.Context, opener *formats.Opener, room *atomic.Int64) error {
	if err := s.measure(room); err != nil {
		return err
	}
	file, err := s.open(ctx, opener, sourceNotes{})
	if err != nil {
		return err
	}
	defer file.Close()
	s.layout = file.Layout
	s.packed = file.Packed()
	s.memory = file.Memory
	return file.Check()
}

// openFile opens a regular file. Unless it is told not to block, which makes no
// difference to reads, Go spends four system calls on finding that out.
func openFile(path string) (*os.File, error) {
	if file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		return file, nil
	}
	return os.Open(path) // which also waits for a lease
}

// smallFile is the size up to which opening a file again costs more than reading it.
const smallFile = 16 << 10

// measure learns a file's size, and holds it if it is small and there is room.
func (s *Source) measure(room *atomic.Int64) error {
	file, err := openFile(s.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	s.Size = info.Size()
	if s.Size <= smallFile && room.Add(-s.Size) >= 0 {
		data := make([]byte, s.Size+1)
		// Any surprise is left to the ordinary reading.
		if n, err := file.Read(data); (err == nil || err == io.EOF) && int64(n) == s.Size {
			s.held = data[:n]
		}
	}
	return nil
}

// Skipped counts what [Find] left out.
type Skipped struct {
	Hidden  int // entries whose names start with a dot
	Cycles  int // links to a folder that contains them
	Own     int // lexspace's own files
	Special int // broken links, pipes, sockets and devices in folders
	Repeats int // files that were named twice
}

// Find lists the sources under paths, in the order given. A folder is read in
// byte order of path, and "-" is standard input. Each file is opened and its
// start checked against format, so that a bad one stops a job before it begins.
// Small files are read whole, once, and their sources hold what was read.
func Find(ctx context.Context, paths []string, format Format, opts job.Options) ([]Source, Skipped, error) {
	format, err := format.Canonical()
	if err != nil {
		return nil, Skipped{}, err
	}
	f := finder{ctx: ctx, seen: map[string]bool{}}
	for _, path := range paths {
		if err := f.add(path); err != nil {
			return nil, f.skipped, err
		}
	}
	f.seen = nil
	opener := format.opener(opts)
	opener.Trial = true
	openers := slices.Repeat([]formats.Opener{opener}, opts.Workers())
	problems := make([]error, len(f.found))
	var room atomic.Int64
	room.Store(opener.Budget / heldShare)
	err = parallel.For(ctx, len(openers), len(f.found), func(worker, i int) error {
		if f.found[i].Path != "" {
			problems[i] = f.found[i].check(ctx, &openers[worker], &room)
		}
		return nil
	})
	if err != nil {
		return nil, f.skipped, err
	}
	sources := make([]Source, 0, len(f.found))
	for i, problem := range problems {
		switch {
		case problem == nil:
			sources = append(sources, f.found[i].Source)
		case errors.Is(problem, formats.ErrOwnFile) && f.found[i].inFolder:
			f.skipped.Own++
		default:
			return nil, f.skipped, problem
		}
	}
	if len(sources) == 0 {
		return nil, f.skipped, fmt.Errorf("no text files in %s", strings.Join(paths, ", "))
	}
	return sources, f.skipped, nil
}

type finder struct {
	ctx     context.Context
	found   []candidate
	seen    map[string]bool // paths with links resolved
	skipped Skipped
}

type candidate struct {
	Source
	inFolder bool
}

func (f *finder) add(path string) error {
	if path == "-" {
		f.keep(candidate{Source: Stream("standard input", os.Stdin)}, path)
		return nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file or folder", path)
	} else if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() { // a pipe, as from <(command)
		f.keep(candidate{Source: Source{Name: path, stream: func() (io.ReadCloser, error) { return os.Open(path) }}}, path)
		return nil
	}
	real, err := resolve(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		f.keep(candidate{Source: Source{Name: filepath.Clean(path), Path: real}}, real)
		return nil
	}
	var files []candidate
	if err := f.walk(&files, path, []string{real}); err != nil {
		return err
	}
	slices.SortFunc(files, func(a, b candidate) int {
		return strings.Compare(filepath.ToSlash(a.Name), filepath.ToSlash(b.Name))
	})
	f.found = slices.Grow(f.found, len(files))
	for _, file := range files {
		f.keep(file, file.Path)
	}
	return nil
}

func (f *finder) keep(c candidate, identity string) {
	if f.seen[identity] {
		f.skipped.Repeats++
		return
	}
	f.seen[identity] = true
	f.found = append(f.found, c)
}

// walk adds the files under dir. The last of ancestors is dir with its links resolved.
func (f *finder) walk(files *[]candidate, dir string, ancestors []string) error {
	parent := ancestors[len(ancestors)-1]
	entries, err := os.ReadDir(parent)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.ctx.Err(); err != nil {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") {
			f.skipped.Hidden++
			continue
		}
		name, real := filepath.Join(dir, entry.Name()), filepath.Join(parent, entry.Name())
		kind := entry.Type()
		if kind&fs.ModeSymlink != 0 {
			if real, err = resolve(real); errors.Is(err, fs.ErrPermission) {
				return err
			} else if err != nil {
				f.skipped.Special++
				continue
			}
		}
		if !kind.IsRegular() {
			info, err := os.Stat(real)
			if err != nil {
				return err
			}
			kind = info.Mode()
		}
		switch {
		case kind.IsRegular():
			*files = append(*files, candidate{Source{Name: name, Path: real}, true})
		case !kind.IsDir():
			f.skipped.Special++
		case slices.ContainsFunc(ancestors, func(a string) bool { return contains(real, a) }):
			f.skipped.Cycles++
		default:
			if err := f.walk(files, name, append(ancestors, real)); err != nil {
				return err
			}
		}
	}
	return nil
}

// contains reports whether path is dir or lies under it. Both must be absolute.
func contains(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
