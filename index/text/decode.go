package text

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns r as UTF-8. A byte-order mark is dropped and names the
// encoding; without one it is the named encoding, or UTF-8 if the name is
// empty. What is not valid in the encoding comes out as bytes that are not
// valid UTF-8, for the caller to report.
func Decode(r io.Reader, name string) (io.Reader, error) {
	enc, err := lookupEncoding(name)
	if err != nil {
		return nil, err
	}
	buffered, first, err := peek(r, len(byteOrderMark)) // large reads bypass the buffer
	switch {
	case err != nil:
		return nil, err
	case string(first) == byteOrderMark:
		_, err = buffered.Discard(len(first))
		return buffered, err
	case enc == encoding.Nop && !bytes.HasPrefix(first, []byte("\xff\xfe")) && !bytes.HasPrefix(first, []byte("\xfe\xff")):
		return buffered, nil
	}
	return transform.NewReader(buffered, keepInvalid{unicode.BOMOverride(enc.NewDecoder())}), nil
}

const byteOrderMark = "\ufeff"

// keepInvalid writes an invalid byte where its decoder would write U+FFFD, and so hide the fault.
type keepInvalid struct{ transform.Transformer }

func (k keepInvalid) Transform(dst, src []byte, atEOF bool) (int, int, error) {
	written, read, err := k.Transformer.Transform(dst, src, atEOF)
	if replacement := []byte("\ufffd"); bytes.Contains(dst[:written], replacement) {
		written = copy(dst, bytes.ReplaceAll(dst[:written], replacement, []byte{0xff}))
	}
	return written, read, err
}

func lookupEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	enc, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q: use a name such as utf-8, latin1, windows-1251, shift_jis or gbk", name)
	}
	if enc == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return enc, nil
}

// MaxLine is the longest record of a corpus, and the longest line that
// [ReadLines] accepts, in bytes.
const MaxLine = 64 << 20

// ReadLines calls each with every line of a user's file and its number from 1.
// The file is decoded as by [Decode], and a line ends at LF, CRLF or CR. An
// error from each stops the reading and is returned with the name and line.
func ReadLines(r io.Reader, name, encoding string, each func(number int, line string) error) error {
	decoded, err := Decode(r, encoding)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(decoded)
	lines.Buffer(nil, MaxLine)
	lines.Split(splitLine)
	number := 1
	for ; lines.Scan(); number++ {
		if err := each(number, lines.Text()); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if err := lines.Err(); err == bufio.ErrTooLong {
		return fmt.Errorf("%s:%d: the line is longer than the limit of %d MiB", name, number, MaxLine>>20)
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// indexLineEnd is bytes.IndexAny for CR and LF, but with vector instructions.
func indexLineEnd(data []byte) int {
	const step = 1024 // bounds the search for the one that a file may not have
	for at := 0; at < len(data); at += step {
		piece := data[at:min(at+step, len(data))]
		if i := int(min(uint(bytes.IndexByte(piece, '\r')), uint(bytes.IndexByte(piece, '\n')))); i >= 0 {
			return at + i
		}
	}
	return -1
}

func splitLine(data []byte, atEOF bool) (int, []byte, error) {
	i := indexLineEnd(data)
	switch {
	case i < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case i < 0, data[i] == '\r' && i+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i], nil
	}
	return i + 1, data[:i], nil
}
