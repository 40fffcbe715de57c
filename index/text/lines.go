package text

import (
	"bufio"
	"fmt"
	"io"

	"github.com/lexspace/lexspace/index/formats"
)

// MaxLine is the longest line that [ReadLines] accepts, in bytes.
const MaxLine = formats.MaxRecord

// Decode returns a user's file as UTF-8; see [formats.Decode].
func Decode(r io.Reader, encoding string) (io.Reader, error) { return formats.Decode(r, encoding) }

// ReadLines calls each with every line of a user's file and its number from 1.
// The file is decoded as by [Decode]. An error from each stops the reading, and
// is returned with the name and line.
func ReadLines(r io.Reader, name, encoding string, each func(number int, line string) error) error {
	decoded, err := Decode(r, encoding)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(decoded)
	lines.Buffer(nil, MaxLine)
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
