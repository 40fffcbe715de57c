package text

// A source is opened in layers: its raw bytes are hashed, unpacked if they are
// compressed, decoded to UTF-8, and parsed by the reader of their layout.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/lexspace/lexspace/index/store"
)

var errOwnFile = errors.New("it is one of lexspace's own files, not text")

// headSize is how much of a source is looked at before it is trusted to be text.
const headSize = 64 << 10

// documents is an open source, in one of the layouts that we read.
type documents interface {
	// fill appends about size more bytes of canonical text to b, with their
	// marks. It returns io.EOF once it has appended the last document's end.
	fill(b *Block, size int) error
}

// An input is an open source.
type input struct {
	Source
	number     int
	format     Format
	notes      *Notes
	tempDir    string
	budget     int64 // the job's memory, or 0 if that is not known
	spares     *spares
	hashesText bool
	trial      bool // only its start will be read

	raw      digester
	unpacker *unpacker // nil unless it is compressed
	layout   Layout
	cleanUps []func()
	documents
}

// check reports what would stop a source from being read, as far as its start
// shows. It also learns how much the source's bytes will grow.
func (in *input) check(ctx context.Context) error {
	in.trial = true
	defer in.close()
	if err := in.open(ctx); err != nil {
		return err
	}
	in.packed = in.unpacker != nil || in.layout == Parquet
	if in.layout == Plain || in.documents == nil {
		return nil
	}
	if err := in.fill(new(Block), headSize/4); err != io.EOF {
		return err
	}
	return nil
}

// open finds the source's documents. The input must be closed, even if this fails.
func (in *input) open(ctx context.Context) (err error) {
	if in.raw.file, err = in.Source.open(ctx); err != nil {
		return err
	}
	in.raw.ctx = ctx
	size := headSize
	if in.Path != "" {
		size = int(min(headSize, 2*in.Size+16)) // a million tiny files should not cost 64 KiB each
	}
	content, head, err := peek(&in.raw, size)
	if err == nil {
		err = in.fitWindow(head)
	}
	if err == nil {
		if in.unpacker = in.unpack(content, head); in.unpacker != nil {
			size = headSize
			content, head, err = peek(in.spares.buffer(in.unpacker), size)
		}
	}
	if err != nil {
		return in.errorAt(0, err)
	}
	if store.HasMagic(head) {
		return in.errorAt(0, errOwnFile)
	}
	if isParquet(head) {
		in.layout = Parquet
		return in.openRecords(openParquet(in, content))
	}
	if in.format.decodesFrom(head) {
		if at, err := in.format.checkNotUTF8(wholeRunes(head)); err != nil {
			return in.errorAt(lineAt(head, at), err)
		}
	}
	decoded, err := Decode(content, in.format.Encoding)
	if err == nil {
		content, head, err = peek(decoded, size)
	}
	if err != nil {
		return in.errorAt(0, err)
	}
	return in.openText(content, head, len(head) < content.Size())
}

// peek returns the first bytes of r, and a reader of all its bytes.
func peek(r io.Reader, size int) (*bufio.Reader, []byte, error) {
	buffered := bufio.NewReaderSize(r, size)
	head, err := buffered.Peek(size)
	if err == io.EOF {
		err = nil
	}
	return buffered, head, err
}

// openText finds the documents in UTF-8 text, which starts with head or, if it is whole, is head.
func (in *input) openText(text io.Reader, head []byte, whole bool) error {
	if err := in.checkHead(head); err != nil {
		return err
	}
	in.layout = in.format.layoutOf(in.Name, head)
	blank := whole && len(bytes.TrimSpace(head)) == 0
	if blank {
		in.note(0, "the file is empty")
	}
	lines := &window{in: text, line: 1, step: len(head) + 1}
	switch {
	case in.layout == Plain:
		in.documents = &plain{input: in, text: text, line: 1, blank: true}
		return in.checkPlain(head)
	case blank:
		return in.openRecords(noRecords{}, nil)
	case in.layout == JSONLines, in.layout == Wiki && isJSON(head):
		return in.openRecords(openJSON(in, lines))
	case in.layout == CSV, in.layout == TSV:
		return in.openRecords(openTable(in, lines))
	case in.layout == CoNLLU:
		return in.openRecords(openCoNLLU(in, lines))
	case in.layout == Vertical:
		return in.openRecords(openVertical(in, lines))
	case in.layout == Wiki:
		return in.openRecords(&wiki{input: in, lines: lines}, nil)
	}
	return in.errorAt(0, errors.New("it is not a Parquet file; if it is text, give Format.Layout"))
}

func (in *input) openRecords(records records, err error) error {
	if err != nil {
		return in.errorAt(0, err)
	}
	if records != nil {
		in.documents = &joiner{input: in, records: records}
	}
	return nil
}

// offset returns how many raw bytes lie behind the text that was read.
func (in *input) offset() int64 {
	if in.unpacker != nil {
		return in.unpacker.offset
	}
	return in.raw.size
}

// finish reads what the documents left of the raw bytes, and returns the digest
// of them all. The text ended at the given line.
func (in *input) finish(line uint64) (Digest, error) {
	if in.unpacker != nil {
		in.unpacker.stop()
	}
	if _, err := io.Copy(io.Discard, &in.raw); err != nil {
		return Digest{}, in.errorAt(0, err)
	}
	if u := in.unpacker; u != nil && u.damage != nil {
		if u.offset < in.raw.size/2 {
			return Digest{}, in.errorAt(line, fmt.Errorf("%w, and most of the file lies beyond that; fetch it again, or leave it out", u.damage))
		}
		in.note(line, u.damage.Error()+"; the text up to there was read")
	}
	return in.raw.digest(), nil
}

func (in *input) close() (err error) {
	if in.raw.file != nil {
		err = in.raw.file.Close() // first, as that ends a read that is waiting
	}
	if in.unpacker != nil {
		in.unpacker.stop()
	}
	for _, cleanUp := range in.cleanUps {
		cleanUp()
	}
	return err
}

// scratch returns a temporary file that lasts as long as the input.
func (in *input) scratch() (*store.Scratch, error) {
	file, err := store.NewScratch(in.tempDir)
	if err == nil {
		in.cleanUps = append(in.cleanUps, func() { file.Close() })
	}
	return file, err
}

// note tells the user of a problem at a line, or in the whole source if line is 0.
func (in *input) note(line uint64, message string) { in.notes.add(in.number, line, 1, message) }

func (in *input) errorAt(line uint64, err error) error {
	return fmt.Errorf("%s: %w", place(in.Name, line), err)
}
