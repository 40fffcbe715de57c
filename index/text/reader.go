package text

import (
	"bytes"
	"context"
	"io"
	"sort"

	"github.com/zeebo/xxh3"
)

// blockSize keeps a block, its masks and its tokens within a core's own cache.
const blockSize = 256 << 10

// A Block is a stretch of a corpus in canonical form: UTF-8 in which a newline
// ends a document and nothing else does. It may start or end inside a document,
// but never inside a token.
type Block struct {
	Text  []byte
	Marks []Mark // the first is at offset 0
}

// A Mark says where the text from Offset on came from. Up to the next mark,
// each document's end also ends a line of the source.
type Mark struct {
	Offset int // in bytes; [Scanner.Encode] turns it into tokens
	Source int // the index among the reader's sources
	Line   uint64
	Name   string // the document's own id, if its format has one
}

// mark notes that what is appended next comes from the given place.
func (b *Block) mark(m Mark) {
	m.Offset = len(b.Text)
	b.Marks = append(b.Marks, m)
}

// origin returns the source and line of a byte.
func (b *Block) origin(offset int) (source int, line uint64) {
	m := b.markAt(offset)
	return m.Source, m.Line
}

// markAt returns the mark that could stand at an offset.
func (b *Block) markAt(offset int) Mark {
	m := b.Marks[sort.Search(len(b.Marks), func(i int) bool { return b.Marks[i].Offset > offset })-1]
	m.Offset, m.Line = offset, m.Line+uint64(bytes.Count(b.Text[m.Offset:offset], []byte{'\n'}))
	return m
}

// extend appends from.Text[lo:hi] to b, with its marks.
func (b *Block) extend(from *Block, lo, hi int) {
	if lo == hi {
		return
	}
	b.mark(from.markAt(lo))
	for _, m := range from.Marks {
		if lo < m.Offset && m.Offset < hi {
			m.Offset += len(b.Text) - lo
			b.Marks = append(b.Marks, m)
		}
	}
	b.Text = append(b.Text, from.Text[lo:hi]...)
}

func (b *Block) reset() { b.Text, b.Marks = b.Text[:0], b.Marks[:0] }

// A Digest is the size and XXH3-128 hash of a source's raw bytes.
type Digest struct {
	Size int64
	Hash [16]byte
}

// A Reader cuts sources into blocks. Where it cuts depends only on their
// content. It serves one goroutine at a time.
type Reader struct {
	BlockSize int      // bytes; may be lowered before the first Next
	Digests   []Digest // of the sources that have been read to their end
	Unhashed  bool     // the digests need only their sizes
	// Unpacked, unless it is nil, gets the hash of what each compressed source holds, by the source's number.
	Unpacked map[int][16]byte
	Notes    *Notes
	TempDir  string // for a piped Parquet file, or what does not fit in memory under Dedup; empty for the system's

	ctx     context.Context
	sources []Source
	format  Format
	current *input
	seen    hashSet // the documents so far, if repeats are dropped
	budget  int64
	spares  spares
	before  int64 // raw bytes of finished sources
}

// NewReader returns a reader of sources, which must be closed.
func NewReader(ctx context.Context, sources []Source, format Format) (*Reader, error) {
	format, err := format.Canonical()
	return &Reader{BlockSize: blockSize, Notes: &Notes{sources: sources, census: map[int]Census{}}, ctx: ctx, sources: sources, format: format, seen: hashSet{room: 32 << 20}}, err
}

// Format returns the reader's format, with its defaults filled in.
func (r *Reader) Format() Format { return r.format }

// Next replaces b with the next block, or returns io.EOF.
func (r *Reader) Next(b *Block) error {
	b.reset()
	for len(b.Text) < r.BlockSize-r.BlockSize/2 && !r.Done() {
		if err := r.fill(b); err != nil {
			return err
		}
	}
	if len(b.Text) == 0 {
		return io.EOF
	}
	return nil
}

// Done reports whether every source has been read to its end.
func (r *Reader) Done() bool { return len(r.Digests) == len(r.sources) }

// Offset returns how many raw bytes have been read.
func (r *Reader) Offset() int64 {
	if r.current == nil {
		return r.before
	}
	return r.before + r.current.offset()
}

func (r *Reader) fill(b *Block) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	fresh := r.current == nil
	if fresh {
		if err := r.openNext(); err != nil {
			r.closeSource()
			return err
		}
	}
	in, start := r.current, len(b.Text)
	err := in.fill(b, r.BlockSize-start)
	if fresh {
		in.adviseOnScript(b.Text[start:])
	}
	if err != io.EOF {
		return err
	}
	var lastLine uint64
	if len(b.Text) > start {
		_, lastLine = b.origin(len(b.Text) - 1)
	}
	digest, err := in.finish(lastLine)
	if err != nil {
		return err
	}
	if u := in.unpacker; u != nil && u.hash != nil {
		r.Unpacked[in.number] = u.hash.Sum128().Bytes()
	}
	r.Digests, r.before = append(r.Digests, digest), r.before+digest.Size
	if err = r.closeSource(); r.Done() {
		r.seen.close()
		r.seen, r.spares = hashSet{}, spares{}
	}
	return err
}

func (r *Reader) openNext() error {
	number := len(r.Digests)
	in := &input{Source: r.sources[number], number: number, format: r.format, notes: r.Notes, tempDir: r.TempDir, budget: r.budget, spares: &r.spares, hashesText: r.Unpacked != nil}
	r.current, in.raw.unhashed = in, r.Unhashed
	if err := in.open(r.ctx); err != nil || !r.format.Dedup {
		return err
	}
	r.seen.tempDir = r.TempDir
	in.documents = &dedup{all: in.documents, seen: &r.seen, notes: r.Notes, held: blockQueue{scratch: in.scratch}}
	return nil
}

// Close releases the source that is being read, and temporary files.
func (r *Reader) Close() error {
	err := r.closeSource()
	r.seen.close()
	return err
}

func (r *Reader) closeSource() error {
	in := r.current
	if r.current = nil; in == nil {
		return nil
	}
	return in.close()
}

// A digester measures and hashes what is read through it, until its context ends.
type digester struct {
	ctx      context.Context
	file     io.ReadCloser
	hash     xxh3.Hasher
	unhashed bool
	size     int64
	err      error // the failure of a read, as against a fault in what was read
}

func (d *digester) Read(p []byte) (n int, err error) {
	if err = d.ctx.Err(); err == nil {
		n, err = d.file.Read(p)
	}
	if !d.unhashed {
		d.hash.Write(p[:n])
	}
	if d.size += int64(n); err != nil && err != io.EOF {
		d.err = err
	}
	return n, err
}

func (d *digester) digest() Digest { return Digest{d.size, d.hash.Sum128().Bytes()} }

// Digest reads a file to its end and returns its digest.
func (s Source) Digest(ctx context.Context) (_ Digest, err error) {
	d := digester{ctx: ctx}
	if d.file, err = s.open(ctx); err != nil {
		return Digest{}, err
	}
	defer d.file.Close()
	if _, err := io.Copy(io.Discard, &d); err != nil {
		return Digest{}, err
	}
	return d.digest(), nil
}
