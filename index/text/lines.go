package text

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/lexspace/lexspace/index/formats"
)

// MaxLine is the longest line that [ReadLines] accepts, in bytes.
const MaxLine = formats.MaxRecord

// Decode returns a user's file as UTF-8; see [formats.Decode].
func Decode(r io.Reader, encoding string) (io.Reader, error) { return formats.Decode(r, encoding) }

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
