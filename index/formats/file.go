package formats

// A file is opened in layers: its raw bytes are hashed, unpacked if they are
// compressed, decoded to UTF-8, and parsed by the reader of their layout.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"

	"github.com/lexspace/lexspace/index/store"
	"github.com/zeebo/xxh3"
)

// ErrOwnFile is the error for an index's or a model's file among the text.
var ErrOwnFile = errors.New("it is one of lexspace's own files, not text")

// headSize is how much of a file is looked at to learn what it is.
const headSize = 64 << 10

// UnknownSize is the size of a stream.
const UnknownSize = -1

// Options say where a file's text is. The strings are those of text.Format.
type Options struct {
	Layout                                                       Layout
	Encoding, TextFields, IDField, KeepFields, TagField, Columns string

	Tagged      bool // tokens that have a tag are spelled word/TAG
	WholeTokens bool // tokens will not be cut further, so must not hold a space
	Unwrap      bool // plain text that is hard-wrapped is read as records, a paragraph each
	Legacy      bool // titles and lists are read as for version 1 of the rules for words
}

// An Opener opens one file at a time, and hands its decoders and buffers on to the next,
// since making them costs more than reading a small file.
type Opener struct {
	Options
	TempDir  string
	Budget   int64 // the job's memory
	Threads  int   // that take its text
	Trial    bool  // only the start of each file will be read
	Unhashed bool  // digests need only their sizes

	decoders
	rawBuffer, unpackedBuffer, textBuffer *bufio.Reader
}

// Notes take what a user should hear about a file that is read all the same.
type Notes interface {
	Note(line uint64, message string) // a problem at a line, or in the whole file if line is 0
	Advise(message string)            // a problem that many other files may have
	Inform(message string)            // how it was read, which is no problem
}

// A File is an open file. If its layout is Plain and it is not Wrapped, it is read by ReadText; otherwise by Next.
type File struct {
	*Opener
	Layout  Layout
	Wrapped bool
	Memory  int64 // about what its decoder takes

	name      string
	size      int64
	notes     Notes
	raw       digester
	unpacker  *unpacker // nil unless it is compressed
	text      io.Reader
	head      []byte // the start of that, until more is read
	records   recordReader
	scratches []*store.Scratch
}

// Open finds the layout of a file of so many raw bytes. Closing the file closes raw, as a failure does.
func (o *Opener) Open(ctx context.Context, name string, raw io.ReadCloser, size int64, notes Notes) (*File, error) {
	f := &File{Opener: o, Layout: o.Layout, name: name, size: size, notes: notes}
	f.raw = digester{ctx: ctx, file: raw, unhashed: o.Unhashed}
	if err := f.open(); err != nil {
		f.Close()
		return nil, f.ErrorAt(0, err)
	}
	return f, nil
}

func (f *File) open() error {
	content, head, err := peek(&f.rawBuffer, &f.raw)
	if err != nil {
		return err
	}
	if codec := codecOf(head); codec != nil {
		if content, head, err = f.unpack(codec, content, head); err != nil {
			return err
		}
	}
	if store.HasMagic(head) {
		return ErrOwnFile
	}
	if isParquet(head) {
		f.Layout = Parquet
		f.records.parser, err = openParquet(f, content)
		return err
	}
	if err := cmp.Or(checkNotForeign(head), f.checkNotUTF8(head)); err != nil {
		return err
	}
	decoded, err := Decode(content, f.Encoding)
	if err != nil {
		return err
	}
	if f.text, f.head, err = peek(&f.textBuffer, decoded); err != nil {
		return err
	}
	if err := checkNotBinary(f.head); err != nil {
		return err
	}
	if f.Layout == "" {
		f.Layout = f.findLayout()
	}
	if len(f.head) < headSize && len(bytes.TrimSpace(f.head)) == 0 {
		f.notes.Note(0, "the file is empty")
		return nil
	}
	f.records.parser, err = f.newParser()
	return err
}

// newParser returns the parser of the file's text, which is nil if that has no records.
func (f *File) newParser() (parser, error) {
	lines := &window{in: f.text, line: 1, step: len(f.head) + 1}
	switch {
	case f.Layout == Plain:
		if err := f.checkPlain(); err != nil || !f.Unwrap || f.Trial {
			return nil, err
		}
		return openWrapped(f, lines), nil
	case f.Layout == WET:
		return openWET(f, lines)
	case f.Layout == JSONLines, f.Layout == Wiki && jsonStart().Match(f.head):
		return openJSON(f, lines)
	case f.Layout == CSV, f.Layout == TSV:
		return openTable(f, lines)
	case f.Layout == CoNLLU:
		return openCoNLLU(f, lines)
	case f.Layout == Vertical:
		return openVertical(f, lines)
	case f.Layout == Wiki:
		return &wiki{lines: lines, Options: f.Options}, nil
	}
	return nil, errors.New("it is not a Parquet file; if it is text, give Format.Layout")
}

// peek returns a reader of all the bytes of r, and the first of them. It makes or reuses a buffer.
func peek(buffer **bufio.Reader, r io.Reader) (*bufio.Reader, []byte, error) {
	if *buffer == nil {
		*buffer = bufio.NewReaderSize(nil, headSize)
	}
	(*buffer).Reset(r)
	head, err := peekUpTo(*buffer, headSize)
	return *buffer, head, err
}

func peekUpTo(r *bufio.Reader, size int) ([]byte, error) {
	head, err := r.Peek(size)
	if err == io.EOF {
		err = nil
	}
	return head, err
}

// ReadText fills p with plain text, whose lines end in LF or CRLF. It stops short only with an error.
func (f *File) ReadText(p []byte) (int, error) { return readFull(f.text, p) }

// MostText returns a number of bytes that the file's text is known to be shorter than.
func (f *File) MostText() int {
	if len(f.head) < headSize {
		return len(f.head) + 1
	}
	return math.MaxInt
}

// readFull is [io.ReadFull], but passes on r's own error, so that an end and a cut differ.
func readFull(r io.Reader, p []byte) (filled int, err error) {
	for filled < len(p) && err == nil {
		var n int
		n, err = r.Read(p[filled:])
		filled += n
	}
	return filled, err
}

// Packed reports whether the file's text is compressed.
func (f *File) Packed() bool { return f.unpacker != nil || f.Layout == Parquet }

// Offset returns how many raw bytes have been read.
func (f *File) Offset() int64 { return f.raw.size.Load() }

// Finish reads the raw bytes that are left after the text, which ended at a line.
// It returns their digest, and the hash of what they hold if that was taken.
func (f *File) Finish(line uint64) (digest Digest, unpacked [16]byte, err error) {
	if digest, err = f.raw.finish(); err != nil {
		return digest, unpacked, f.ErrorAt(0, err)
	}
	if f.unpacker != nil {
		unpacked, err = f.unpacker.finish(line)
	}
	return digest, unpacked, err
}

// Close releases the file and its temporary files.
func (f *File) Close() error {
	err := f.raw.file.Close() // first, as that ends a read that is waiting
	if f.unpacker != nil {
		f.unpacker.release()
	}
	for _, scratch := range f.scratches {
		scratch.Close()
	}
	return err
}

// Scratch returns a temporary file that lasts until f is closed.
func (f *File) Scratch() (*store.Scratch, error) {
	file, err := store.NewScratch(f.TempDir)
	if err == nil {
		f.scratches = append(f.scratches, file)
	}
	return file, err
}

// ErrorAt returns err after the file's name and a line.
func (f *File) ErrorAt(line uint64, err error) error {
	return fmt.Errorf("%s: %w", Place(f.name, line), err)
}

// Place returns name:line, or the name alone if line is 0.
func Place(name string, line uint64) string {
	if line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, line)
}

// A Digest is the size and XXH3-128 hash of a file's raw bytes.
type Digest struct {
	Size int64
	Hash [16]byte
}

// DigestOf reads a file to its end.
func DigestOf(ctx context.Context, file io.ReadCloser) (Digest, error) {
	return (&digester{ctx: ctx, file: file}).finish()
}

// A digester measures and hashes what is read through it, until its context ends.
type digester struct {
	ctx      context.Context
	file     io.ReadCloser
	hash     xxh3.Hasher
	unhashed bool
	size     atomic.Int64 // a decoder may read on a goroutine of its own
	err      error        // the failure of a read, as against a fault in what was read
}

func (d *digester) Read(p []byte) (n int, err error) {
	if err = d.ctx.Err(); err == nil {
		n, err = d.file.Read(p)
	}
	if !d.unhashed {
		d.hash.Write(p[:n])
	}
	d.size.Add(int64(n))
	if err != nil && err != io.EOF {
		d.err = err
	}
	return n, err
}

func (d *digester) finish() (Digest, error) {
	_, err := io.Copy(io.Discard, d)
	return Digest{d.size.Load(), d.hash.Sum128().Bytes()}, err
}
