package formats

// A large file can be read in pieces, by several threads or machines. Each reader
// opens the file at its start, so that all decide alike what it is, and then moves on to its own lines.

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding"
)

// Divisible reports whether the lines of a file that has just been opened can be
// read apart: if it is plain text or JSON Lines, in UTF-8, and neither compressed nor hard-wrapped.
// start is its first raw bytes.
func (f *File) Divisible(start []byte) bool {
	named, _ := LookupEncoding(f.Encoding) // Open has passed it
	isUTF16 := bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
	if f.Packed() || named != encoding.Nop || isUTF16 || declaredEncoding(start) != "" {
		return false
	}
	if _, isJSON := f.records.parser.(*jsonRecords); isJSON {
		line, _, _ := bytes.Cut(bytes.TrimPrefix(start, []byte(byteOrderMark)), []byte("\n"))
		line = bytes.TrimSpace(line)
		return bytes.HasPrefix(line, []byte("{")) && valueEnd(line) == len(line)
	}
	return f.Layout == Plain && !f.Wrapped
}

// Narrow makes a divisible file that has just been opened read only the lines in its raw bytes [from, to),
// which messages call by name.
func (f *File) Narrow(name string, raw io.ReaderAt, from, to int64) (err error) {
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
