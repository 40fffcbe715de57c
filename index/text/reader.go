package text

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
	"github.com/zeebo/xxh3"
)

// Small files are kept, and documents' hashes held, each in up to this share of a job's memory.
const heldShare, hashShare = 8, 8

// A Reader cuts sources into blocks. Where it cuts depends only on their
// content. It serves one goroutine at a time.
type Reader struct {
	BlockSize int              // bytes; may be lowered before the first Next
	Digests   []Digest         // of the sources that have been read to their end
	Unpacked  map[int][16]byte // the hash of what each of those holds, if it is compressed
	Unhashed  bool             // only the sizes of sources are wanted
	Notes     *Notes
	Budget    int64 // the memory that the reader leaves for the rest of the job

	ctx      context.Context
	sources  []Source
	from, to int // it reads those, and other readers the rest
	format   Format
	opener   formats.Opener
	current  *input
	seen     hashSet // the documents so far, if repeats are dropped
	runs     *runs   // nil unless it reads ahead
	finished int64   // raw bytes of the sources before the current one
}

// An input is the source that is being read.
type input struct {
	documents
	file   *formats.File
	number int
	format Format
	notes  sourceNotes
}

// documents makes blocks of a source: of plain text, or of records.
type documents interface {
	// fill appends about size more bytes of canonical text to b, with their
	// marks. It returns io.EOF once it has appended the last document's end.
	fill(b *Block, size int) error
}

// NewReader returns a reader of sources, which must be closed.
func NewReader(ctx context.Context, sources []Source, format Format, opts job.Options) (*Reader, error) {
	format, err := format.Canonical()
	if err != nil {
		return nil, err
	}
	r := &Reader{
		BlockSize: blockSize,
		Unpacked:  map[int][16]byte{},
		Notes:     &Notes{sources: sources, Census: map[int]Census{}, notes: map[noteKey]tally{}},
		ctx:       ctx,
		sources:   sources,
		to:        len(sources),
		format:    format,
		opener:    format.opener(opts),
		seen:      hashSet{tempDir: opts.TempDir, held: map[xxh3.Uint128]struct{}{}},
	}
	budget := r.opener.Budget
	if format.Dedup {
		r.seen.room = budget / hashShare
	}
	var held, decoder int64
	for _, source := range sources {
		if source.Size <= smallFile {
			held += source.Size
		}
		decoder = max(decoder, source.memory)
	}
	r.Budget = max(budget-min(held, budget/heldShare)-decoder-r.seen.room, budget/4)
	return r, nil
}

// NewReaders is [NewReader] for at most n readers that can work at once. Read one after
// another, they give the documents of the whole. They have one Notes and one Budget.
func NewReaders(ctx context.Context, sources []Source, format Format, n int, opts job.Options) ([]*Reader, error) {
	whole, err := NewReader(ctx, sources, format, opts)
	if err != nil {
		return nil, err
	}
	cost := whole.opener.Budget - whole.Budget // of a reader, at most
	shares, err := Shares(ctx, sources, format, max(1, int(min(int64(n), whole.Budget/4/(cost+1)))))
	if err != nil {
		return nil, err
	}
	whole.sources = slices.Concat(shares...)
	whole.Notes.sources = whole.sources
	whole.Budget -= int64(len(shares)-1) * cost
	whole.opener.Threads /= len(shares)
	readers := make([]*Reader, len(shares))
	from := 0
	for i, share := range shares {
		r := *whole
		r.from, r.to = from, from+len(share)
		r.Unpacked = map[int][16]byte{}
		readers[i] = &r
		from = r.to
	}
	return readers, nil
}

// next returns the number of the first source that has not been read to its end.
func (r *Reader) next() int { return r.from + len(r.Digests) }

// Format returns the reader's format, with its defaults filled in.
func (r *Reader) Format() Format { return r.format }

// Next replaces b with the next block, or returns io.EOF.
func (r *Reader) Next(b *Block) error {
	if r.runs != nil {
		return r.nextOfRuns(b)
	}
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
func (r *Reader) Done() bool { return r.next() == r.to }

// Offset returns how many raw bytes have been read.
func (r *Reader) Offset() int64 {
	if r.current == nil {
		return r.finished
	}
	return r.finished + r.current.file.Offset()
}

func (r *Reader) fill(b *Block) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	fresh := r.current == nil
	if fresh {
		if err := r.openNext(); err != nil {
			return err
		}
	}
	start := len(b.Text)
	err := r.current.fill(b, r.BlockSize-start)
	if fresh {
		r.current.adviseOnScript(b.Text[start:])
	}
	if err != io.EOF {
		return err
	}
	var lastLine uint64
	if len(b.Text) > start {
		lastLine = b.markAt(len(b.Text) - 1).Line
	}
	return r.finish(lastLine)
}

func (r *Reader) openNext() (err error) {
	number := r.next()
	in := &input{number: number, format: r.format, notes: sourceNotes{r.Notes, number}}
	r.opener.Unhashed = r.Unhashed
	if in.file, err = r.sources[number].open(r.ctx, &r.opener, in.notes); err != nil {
		return err
	}
	in.format.Docs = cmp.Or(r.format.Docs, Lines) // since a wrapped paragraph is a record
	in.documents = &joiner{input: in}
	if in.file.Layout == Plain && !in.file.Wrapped {
		in.documents = &plain{input: in, line: 1, blank: true}
	}
	if in.file.Wrapped && r.format.Docs == "" {
		in.notes.Inform("the text is hard-wrapped, and was read by paragraph; Format.Docs=line reads it by line")
	}
	if r.format.Dedup {
		in.documents = &dedup{all: in.documents, seen: &r.seen, notes: r.Notes, held: blockQueue{scratch: in.file.Scratch}}
	}
	r.current = in
	return nil
}

// finish records the digests of the current source, whose text ended at a line, and closes it.
func (r *Reader) finish(line uint64) error {
	digest, unpacked, err := r.current.file.Finish(line)
	if err != nil {
		return err
	}
	if unpacked != [16]byte{} {
		r.Unpacked[len(r.Digests)] = unpacked
	}
	r.Digests = append(r.Digests, digest)
	r.finished += digest.Size
	if r.Done() {
		return r.Close()
	}
	return r.closeSource()
}

// Close releases the source that is being read, buffers and temporary files.
func (r *Reader) Close() error {
	if r.runs != nil {
		r.runs.close()
	}
	err := r.closeSource()
	r.seen.close()
	r.opener = formats.Opener{}
	return err
}

func (r *Reader) closeSource() error {
	in := r.current
	if in == nil {
		return nil
	}
	r.current = nil
	return in.file.Close()
}
