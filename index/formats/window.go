package formats

import (
	"bytes"
	"fmt"
	"io"
)

// MaxRecord is the length in bytes past which a record is broken.
const MaxRecord = 64 << 20

var errLongRecord = fmt.Errorf("it is longer than the limit of %d MiB", MaxRecord>>20)

// longestStep keeps what was just read within a core's own cache.
const longestStep = 256 << 10

// A window is the unread text of a file, as far as a parser has asked to see
// it. Every line in it ends with LF or CRLF.
type window struct {
	in     io.Reader
	data   []byte // lent to parsers until the next call
	buffer []byte
	step   int    // how much to read next
	line   uint64 // of data's first byte
	passed int64  // bytes that skip has taken
	err    error  // what ended the reading, io.EOF included
}

// sampleWindow returns a window on a copy of the start of a text, whose last line may be cut.
func sampleWindow(text []byte) *window {
	return &window{data: append(text[:len(text):len(text)], '\n'), line: 1, err: io.EOF}
}

// grow adds to data, and reports whether it could. It at least doubles data,
// so a parser may start again each time and still take linear time.
func (w *window) grow() bool {
	if w.err != nil || len(w.data) > MaxRecord {
		return false
	}
	kept := len(w.data)
	size := min(kept+max(w.step, kept), MaxRecord+1)
	w.step = min(4*w.step, longestStep)
	if size+1 > len(w.buffer) {
		w.buffer = make([]byte, size+size/4+1)
	}
	copy(w.buffer, w.data)
	var added int
	added, w.err = readFull(w.in, w.buffer[kept:size])
	w.data = w.buffer[:kept+added]
	if w.err == io.EOF && len(w.data) > 0 && w.data[len(w.data)-1] != '\n' {
		w.data = append(w.data, '\n')
	}
	return len(w.data) > kept
}

// sample returns the next whole lines, up to the one that holds byte size, and leaves them unread.
func (w *window) sample(size int) []byte {
	for {
		if at := bytes.IndexByte(w.data[min(size, len(w.data)):], '\n'); at >= 0 {
			return w.data[:size+at+1]
		}
		if !w.grow() {
			return w.data[:bytes.LastIndexByte(w.data, '\n')+1]
		}
	}
}

// failureOr returns what kept the text from being read, or else err.
func (w *window) failureOr(err error) error {
	if w.err != nil && w.err != io.EOF {
		return w.err
	}
	return err
}

// skip passes over n bytes.
func (w *window) skip(n int) {
	w.line += uint64(bytes.Count(w.data[:n], []byte{'\n'}))
	w.data = w.data[n:]
	w.passed += int64(n)
}

// next returns the next line without its end, and its number. It passes over
// a line that is too long, and returns errLongRecord.
func (w *window) next() (line []byte, number uint64, err error) {
	for {
		if at := bytes.IndexByte(w.data, '\n'); at >= 0 {
			line = bytes.TrimSuffix(w.data[:at], []byte{'\r'})
			w.data = w.data[at+1:]
			w.line++
			// Files that were joined keep their marks.
			return bytes.TrimPrefix(line, []byte(byteOrderMark)), w.line - 1, err
		}
		if len(w.data) > MaxRecord {
			w.data, err = w.data[len(w.data)-1:], errLongRecord
		}
		if !w.grow() {
			return nil, w.line, w.err
		}
	}
}
