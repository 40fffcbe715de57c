package text

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/lexspace/lexspace/index/formats"
)

// A Source is one file or stream of a corpus.
type Source struct {
	Name   string // what results and messages call it
	Path   string // absolute; empty for a stream, which can be read only once
	Size   int64  // bytes; 0 for a stream
	stream func() (io.ReadCloser, error)

	// If it is only a piece of a file: that file's name, and where the piece starts in it.
	File string
	From int64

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
	file, err := opener.Open(ctx, cmp.Or(s.File, s.Name), raw, size, notes)
	if err != nil || s.File == "" {
		return file, err
	}
	if err := file.Narrow(s.Name, s.From, s.From+s.Size); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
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

// check reports what would stop a measured file from being read, as far as its start shows.
func (s *Source) check(ctx context.Context, opener *formats.Opener) error {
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
