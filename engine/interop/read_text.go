package interop

// Text is read a batch of lines at a time. Threads parse a batch straight into
// the table; then its words and errors are taken in order, so that the fault
// reported is the file's first at any number of threads.

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
)

// batchBytes is the amount of text that is parsed between reads.
const batchBytes = 8 << 20

type textReader struct {
	name    string
	format  Format
	threads int
	shape   shape // dims is 0 until the first line; GloVe promises no rows
	words   wordList
	values  []float32
	batch   []textRow
	pending int // bytes in the batch
}

type textRow struct {
	number     int
	line, word string
	err        error
}

func readText(ctx context.Context, r io.Reader, name string, f Format, opts job.Options) (*Table, error) {
	t := &textReader{name: name, format: f, threads: opts.Workers()}
	var batchErr error // names its own line
	last := 0
	readErr := text.ReadLines(r, name, "", func(number int, line string) error {
		last = number
		if err := t.add(number, trimBlanks(line)); err != nil {
			return err
		}
		if t.pending >= batchBytes {
			batchErr = t.parseBatch(ctx)
		}
		return batchErr
	})
	if batchErr == nil {
		batchErr = t.parseBatch(ctx)
	}
	switch found := len(t.words.words); {
	case batchErr != nil:
		return nil, batchErr
	case readErr != nil:
		return nil, readErr
	case t.shape.dims == 0:
		return nil, fmt.Errorf("%s: the file is empty", name)
	case f == Word2Vec && found < t.shape.rows:
		return nil, fmt.Errorf("%s:%d: the file ends after %d of the header's %d words: it is truncated, or the header is wrong", name, last, found, t.shape.rows)
	}
	return &Table{t.words.words, t.shape.dims, t.values}, nil
}

// add takes a line as the header, or into the batch.
func (t *textReader) add(number int, line string) (err error) {
	switch {
	case line == "":
		return nil
	case t.shape.dims == 0 && t.format == Word2Vec:
		t.shape, err = parseHeader(line)
		return err
	case t.shape.dims == 0:
		dims := len(splitFields(line)) - 1
		if dims == 0 {
			return fmt.Errorf("expected a word and its values, separated by spaces, found %.40q", line)
		}
		if err := (shape{1, dims}).check(); err != nil {
			return err
		}
		t.shape = shape{math.MaxInt / dims, dims}
	case len(t.words.words)+len(t.batch) == t.shape.rows:
		return fmt.Errorf("there are more words than the header's %d", t.shape.rows)
	case tooShort(line, t.shape.dims): // refused before its row is allocated
		return t.explain(line, rowLengthError(line, t.shape.dims))
	}
	t.batch = append(t.batch, textRow{number: number, line: line})
	t.pending += len(line)
	return nil
}

func (t *textReader) parseBatch(ctx context.Context) error {
	if len(t.batch) == 0 {
		return nil
	}
	dims, start := t.shape.dims, len(t.values)
	t.values = extend(t.values, len(t.batch)*dims, t.shape.rows*dims)
	err := parallel.Spans(ctx, t.threads, len(t.batch), max(1, blockValues/dims), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := &t.batch[i]
			row.word, row.err = parseRow(t.values[start+i*dims:][:dims], row.line)
		}
	})
	if err != nil {
		return err
	}
	for _, row := range t.batch {
		if row.err != nil {
			row.err = t.explain(row.line, row.err)
		} else {
			row.err = t.words.add(strings.Clone(row.word), "on line", int64(row.number))
		}
		if row.err != nil {
			return fmt.Errorf("%s:%d: %w", t.name, row.number, row.err)
		}
	}
	t.batch, t.pending = t.batch[:0], 0
	return nil
}

// explain adds a hint to a row's error if the file looks like another format.
func (t *textReader) explain(line string, err error) error {
	switch {
	case isBinary(line):
		return fmt.Errorf("%w (is the format word2vec-bin?)", err)
	case t.format == GloVe && t.shape.dims == 1 && len(t.words.words) == 1:
		return fmt.Errorf("%w (if the first line is a header, the format is word2vec)", err)
	}
	return err
}

// parseRow fills dst from a line and returns its word. The word may be a
// phrase, provided that no later part of it could be taken for a value.
func parseRow(dst []float32, line string) (word string, err error) {
	line = trimBlanks(line)
	word, rest := cutField(line)
	if parseValues(dst, rest) {
		return word, nil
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
			return "", fmt.Errorf("value %d of %.60q is %.30q, which is not a finite 32-bit number", i+1, word, field)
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
func tooShort(line string, dims int) bool { return len(line) <= 2*dims }

func rowLengthError(line string, dims int) error {
	fields := splitFields(line)
	return fmt.Errorf("expected %d values after %.60q, found %d", dims, fields[0], len(fields)-1)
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
