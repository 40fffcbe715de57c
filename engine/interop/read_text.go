package interop

// Text is read a batch of lines at a time. Threads parse a batch straight into
// the table; then its errors are taken in order, so that the fault
// reported is the file's first at any number of threads.

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
)

// batchBytes is the amount of text that is parsed between reads: thousands of rows, to share among threads.
const batchBytes = 8 << 20

type textReader struct {
	*reading
	format  Format
	threads int
	rows    int      // that the header promises; GloVe has none
	batch   []string // the lines of the last words, which are not yet parsed
	pending int      // bytes in the batch
}

func (r *reading) readText(ctx context.Context, in io.Reader, f Format, threads int) error {
	t := &textReader{reading: r, format: f, threads: threads}
	var batchErr error // names its own line
	last := 0
	readErr := text.ReadLines(in, t.name, "", func(number int, line string) error {
		last = number
		if err := t.addLine(number, line); err != nil || t.pending < batchBytes {
			return err
		}
		batchErr = t.parseBatch(ctx)
		return batchErr
	})
	if batchErr == nil && t.Dims > 0 {
		batchErr = t.parseBatch(ctx)
	}
	switch err := cmp.Or(batchErr, readErr); {
	case err != nil:
		return err
	case t.Dims == 0:
		return fmt.Errorf("%s: the file is empty", t.name)
	case f == Word2Vec && len(t.Words) < t.rows:
		return fmt.Errorf("%s:%d: the file ends after %d of the header's %d words: fetch it again, or correct the header", t.name, last, len(t.Words), t.rows)
	case f == GloVe && !slices.ContainsFunc(t.Words, func(word string) bool { return !isNumber(word) }) && strings.Contains(t.Words[0], "."):
		return fmt.Errorf("%s: the rows hold only numbers: begin each with its word, or save the matrix as npy", t.place(0))
	}
	return nil
}

// addLine takes a line as the header, or into the batch.
func (t *textReader) addLine(number int, line string) error {
	switch {
	case trimBlanks(line) == "":
		return nil
	case t.Dims == 0 && t.format == Word2Vec:
		header, err := parseHeader(line)
		t.rows, t.Dims = header.rows, header.dims
		return err
	case t.Dims == 0:
		dims := len(splitFields(line)) - 1
		if dims == 0 || dims > maxDims {
			return fmt.Errorf("expected a word and its values, separated by spaces, found %s", show(line))
		}
		t.Dims = dims
	case t.format == Word2Vec && len(t.Words) == t.rows && strings.HasPrefix(line, "<unk> "):
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s:%d: <unk> is read, although GloVe's header does not count it", t.name, number))
	case t.format == Word2Vec && len(t.Words) >= t.rows:
		return fmt.Errorf("there are more words than the header's %d: correct the header", t.rows)
	case tooShort(line, t.Dims): // refused before its row is allocated
		return t.explain(len(t.Words), line, rowLengthError(line, t.Dims))
	}
	t.add("", int64(number))
	t.batch = append(t.batch, line)
	t.pending += len(line)
	return nil
}

func (t *textReader) parseBatch(ctx context.Context) error {
	first := len(t.Words) - len(t.batch)
	errs := make([]error, len(t.batch))
	t.Values = extend(t.Values, len(t.batch)*t.Dims, t.rows*t.Dims)
	err := parallel.Spans(ctx, t.threads, len(t.batch), max(1, blockValues/t.Dims), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			word, err := parseRow(t.Values[(first+i)*t.Dims:][:t.Dims], t.batch[i])
			t.Words[first+i] = strings.Clone(word) // lets the line go
			errs[i] = err
		}
	})
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 && err == nil {
		err = fmt.Errorf("%s: %w", t.place(first+i), t.explain(first+i, t.batch[i], errs[i]))
	}
	t.batch = t.batch[:0]
	t.pending = 0
	return err
}

// explain adds a hint to a row's error if the file looks like another format.
func (t *textReader) explain(row int, line string, err error) error {
	switch {
	case isBinary(line):
		return fmt.Errorf("expected %d values as text (is the format word2vec-bin?)", t.Dims)
	case t.format == GloVe && t.Dims == 1 && row == 1:
		return fmt.Errorf("%w (if the first line is a header, the format is word2vec)", err)
	}
	return err
}

// parseRow fills dst from a line and returns its word. The word may be a
// phrase, provided that no later part of it could be taken for a value, or blank.
func parseRow(dst []float32, line string) (word string, err error) {
	indented := isBlank(rune(line[0]))
	line = trimBlanks(line)
	word, rest := cutField(line)
	if parseValues(dst, rest) {
		return word, nil
	}
	if indented && parseValues(dst, line) {
		return "", nil
	}
	fields := splitFields(rest)
	extra := len(fields) - len(dst)
	if extra < 0 || slices.ContainsFunc(fields[:extra], isNumber) {
		return "", rowLengthError(line, len(dst))
	}
	for range extra {
		_, rest = cutField(rest)
	}
	word = trimBlanks(line[:len(line)-len(rest)])
	for i, field := range fields[extra:] {
		if !parseValues(dst[i:i+1], field) {
			return "", fmt.Errorf("value %d of %s is %s, which is not a finite 32-bit number: correct it, or remove the row", i+1, show(word), show(field))
		}
	}
	return word, nil
}

// parseValues reports whether s is exactly enough numbers to fill dst.
func parseValues(dst []float32, s string) (ok bool) {
	for i := range dst {
		if dst[i], s, ok = cutFloat(s); !ok {
			return false
		}
	}
	return s == ""
}

func isNumber(field string) bool {
	_, err := strconv.ParseFloat(field, 64)
	return err == nil
}

// tooShort reports whether a line has too few bytes for a word and its values.
func tooShort(line string, dims int) bool { return len(line) < 2*dims }

func rowLengthError(line string, dims int) error {
	fields := splitFields(line)
	return fmt.Errorf("expected %d values after %s, found %d: correct the row, or if the file is cut off, fetch it again", dims, show(fields[0]), len(fields)-1)
}

// isBlank is true of the separators. No-break and other Unicode spaces belong to words.
func isBlank(c rune) bool { return c == ' ' || c == '\t' }

func trimBlanks(s string) string    { return strings.TrimFunc(s, isBlank) }
func splitFields(s string) []string { return strings.FieldsFunc(s, isBlank) }

// cutField splits s, which begins with a field, at the start of the next.
func cutField(s string) (field, rest string) {
	end := strings.IndexFunc(s, isBlank)
	if end < 0 {
		return s, ""
	}
	return s[:end], strings.TrimLeftFunc(s[end:], isBlank)
}
