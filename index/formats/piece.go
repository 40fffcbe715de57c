package formats

// A large file can be read in pieces, by several threads or machines. Each reader
// opens the file at its start, so that all decide alike what it is, and then moves on to its own lines.

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
)

// Divisible returns the raw bytes of a file that has just been opened, if its lines can be read apart, and
// else nil. They can if it is plain text or JSON Lines, in UTF-8, and neither compressed nor hard-wrapped.
func (f *File) Divisible() io.ReaderAt {
	raw, ok := f.raw.file.(io.ReaderAt)
	if named, _ := LookupEncoding(f.Encoding); !ok || f.Packed() || named != encoding.Nop { // Open has passed the name
		return nil
	}
	start := make([]byte, headSize)
	n, _ := raw.ReadAt(start, 0) // and has read this far
	start = start[:n]
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) || declaredEncoding(start) != "" {
		return nil
	}
	line, _, _ := bytes.Cut(bytes.TrimPrefix(start, []byte(byteOrderMark)), []byte("\n"))
	line = bytes.TrimSpace(line)
	_, isJSON := f.records.parser.(*jsonRecords)
	if isJSON && bytes.HasPrefix(line, []byte("{")) && valueEnd(line) == len(line) || f.Layout == Plain && !f.Wrapped {
		return raw
	}
	return nil
}

// Narrow makes a file that has just been opened read only the lines in its raw bytes [from, to),
// which messages call by name.
func (f *File) Narrow(name string, from, to int64) (err error) {
	raw := f.Divisible()
	if raw == nil {
		return f.ErrorAt(0, errors.New("its format cannot be read in pieces"))
	}
	piece := struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(raw, from, to-from), f.raw.file}
	f.name = name
	f.raw = digester{ctx: f.raw.ctx, file: piece, unhashed: f.raw.unhashed}
	if from == 0 { // only there is a byte-order mark dropped
		f.text, err = Decode(&f.raw, "")
	} else {
		f.text = lineEndReader{bufio.NewReader(&f.raw)}
	}
	if records, isJSON := f.records.parser.(*jsonRecords); isJSON {
		*records.lines = window{in: f.text, line: 1, step: headSize}
	}
	return err
}
