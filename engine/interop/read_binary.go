package interop

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// readWord2VecBin reads the original tool's files, with a newline after each
// row, and gensim's, without. lines are the first few of the file.
func (t *reading) readWord2VecBin(r *binaryReader, lines []string) error {
	header, err := r.until('\n')
	if err != nil {
		return err
	}
	if r.shape, err = parseHeader(strings.TrimSuffix(header, "\r")); err != nil {
		return r.errorf(0, "%w", err)
	}
	if areTextRows(lines[1:], r.shape.dims) {
		return r.errorf(r.offset, "the values are text: the format is word2vec, not word2vec-bin")
	}
	t.Dims = r.shape.dims
	t.binary = true
	for range r.shape.rows {
		word, err := r.until(' ')
		if err != nil {
			return err
		}
		word = strings.TrimLeft(word, "\n")
		start := r.offset - int64(len(word)) - 1
		if word == "" || strings.Contains(word, "\n") {
			return r.errorf(start, "expected a word: the file is damaged, or the header is wrong")
		}
		t.add(word, start)
		if t.Values, err = r.appendValues(t.Values, t.Dims, floatType{size: 4}); err != nil {
			return err
		}
	}
	return r.end("\n")
}

// A binaryReader knows its offset and what the header promised, for messages.
type binaryReader struct {
	in     *bufio.Reader
	name   string
	offset int64
	shape  shape
}

func (r *binaryReader) errorf(offset int64, format string, args ...any) error {
	return fmt.Errorf("%s: byte %d: %w", r.name, offset, fmt.Errorf(format, args...))
}

// advance counts n bytes as read, and explains the read's error if it had one.
func (r *binaryReader) advance(n int, err error) error {
	r.offset += int64(n)
	switch {
	case err == nil:
		return nil
	case err != io.EOF:
		return r.errorf(r.offset, "%w", err)
	case r.shape.rows == 0:
		return r.errorf(r.offset, "the file ends inside its header: it is truncated")
	}
	return r.errorf(r.offset, "the file ends before the end of %s: it is truncated, or the header is wrong", r.shape)
}

// next returns n bytes, at most headSize, which are valid until the next read.
func (r *binaryReader) next(n int) ([]byte, error) {
	b, err := r.in.Peek(n)
	r.in.Discard(len(b)) // cannot fail, as they are buffered
	return b, r.advance(len(b), err)
}

// until reads through the delimiter, and returns what came before it.
func (r *binaryReader) until(delimiter byte) (string, error) {
	s, err := r.in.ReadString(delimiter)
	return strings.TrimSuffix(s, string(delimiter)), r.advance(len(s), err)
}

// end checks that nothing is left but bytes of padding.
func (r *binaryReader) end(padding string) error {
	rest, err := r.in.Peek(headSize)
	if len(bytes.TrimLeft(rest, padding)) > 0 {
		return r.errorf(r.offset, "there is more data after %s: correct the header", r.shape)
	} else if err != io.EOF {
		return r.advance(0, err)
	}
	return nil
}

// A floatType is an IEEE 754 type of 2, 4 or 8 bytes.
type floatType struct {
	size      int
	bigEndian bool
}

// appendValues reads n numbers, a buffer at a time, and refuses any that is not a finite float32.
func (r *binaryReader) appendValues(values []float32, n int, t floatType) ([]float32, error) {
	for n > 0 {
		count := min(n, headSize/t.size)
		raw, err := r.next(count * t.size)
		if err != nil {
			return nil, err
		}
		values = extend(values, count, r.shape.rows*r.shape.dims)
		added := values[len(values)-count:]
		t.decode(added, raw)
		if i := firstNonFinite(added); i >= 0 {
			return nil, r.errorf(r.offset-int64((count-i)*t.size), "the value reads as %v, which is not a finite 32-bit number", added[i])
		}
		n -= count
	}
	return values, nil
}

// decode fills dst from raw, which it may change.
func (t floatType) decode(dst []float32, raw []byte) {
	if t.bigEndian {
		for number := range slices.Chunk(raw, t.size) {
			slices.Reverse(number)
		}
	}
	switch t.size {
	case 2:
		for i := range dst {
			dst[i] = halfToFloat(binary.LittleEndian.Uint16(raw[2*i:]))
		}
	case 4:
		copy(offheap.Bytes(dst), raw)
	case 8:
		for i := range dst {
			dst[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	}
}
