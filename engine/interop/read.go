package interop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/lexspace/lexspace/index/job"
)

// A Table is a set of word vectors in memory.
type Table struct {
	Words  []string // distinct, in file order, with the file's bytes
	Dims   int
	Values []float32 // finite; row i is Values[i*Dims : (i+1)*Dims]
}

// Read reads a file of vectors, which messages call name. For [Npy] the words
// come from words, which is otherwise unused; if it has a Name method, as a
// file does, messages use that.
//
// An error gives its line, or in a binary file its byte offset. Memory grows
// with the data read, whatever a header promises.
func Read(ctx context.Context, r io.Reader, name string, words io.Reader, f Format, opts job.Options) (*Table, error) {
	f, err := ParseFormat(string(f))
	if err != nil {
		return nil, err
	}
	in, head, err := peekHead(cancellable{ctx, r})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t := &reading{name: name}
	switch {
	case len(head) == 0:
		err = fmt.Errorf("%s: the file is empty", name)
	case f == Npy && words == nil:
		err = fmt.Errorf("%s: %w", name, errNoWordsFile)
	case f == Npy:
		err = t.readNpy(ctx, &binaryReader{in: in, name: name}, words)
	case bytes.HasPrefix(head, []byte(npyMagic)):
		err = fmt.Errorf("%s: the format is npy, not %s", name, f)
	case f == Word2VecBin:
		err = t.readWord2VecBin(&binaryReader{in: in, name: name}, firstLines(head))
	default:
		err = t.readText(ctx, in, f, opts.Workers())
	}
	if err != nil {
		return nil, err
	}
	if i, earlier := firstRepeat(t.Words); i >= 0 {
		return nil, fmt.Errorf("%s: the word %.200q is repeated: it was already at %s", t.place(i), t.Words[i], t.place(earlier))
	}
	return &t.Table, nil
}

// A reading is a table on its way in, with the place of each word.
type reading struct {
	Table
	name   string // of the file that holds the words
	binary bool   // the places are offsets, not lines
	places []int64
}

func (t *reading) add(word string, place int64) {
	t.Words = append(t.Words, word)
	t.places = append(t.places, place)
}

func (t *reading) place(row int) string {
	if t.binary {
		return fmt.Sprintf("%s: byte %d", t.name, t.places[row])
	}
	return fmt.Sprintf("%s:%d", t.name, t.places[row])
}

// cancellable is a reader that fails once its context is done.
type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

// A shape is the size of a matrix.
type shape struct{ rows, dims int }

func (s shape) String() string {
	return fmt.Sprintf("the header's %d words of %d dimensions", s.rows, s.dims)
}

func parseShape(rows, dims string) (shape, error) {
	r, rowsErr := strconv.Atoi(rows)
	d, dimsErr := strconv.Atoi(dims)
	if rowsErr != nil || dimsErr != nil {
		return shape{}, fmt.Errorf("expected a header with the numbers of words and of dimensions, found %.30q and %.30q", rows, dims)
	}
	return shape{r, d}, shape{r, d}.check()
}

// parseHeader parses the first line of the word2vec formats.
func parseHeader(line string) (shape, error) {
	fields := splitFields(line)
	if len(fields) != 2 {
		return shape{}, fmt.Errorf("expected a header with the numbers of words and of dimensions, found %.40q (text with no header is the glove format)", line)
	}
	return parseShape(fields[0], fields[1])
}

func (s shape) check() error {
	switch {
	case s.rows < 1 || s.dims < 1:
		return fmt.Errorf("%d words of %d dimensions hold no vector", s.rows, s.dims)
	case s.dims > maxDims:
		return fmt.Errorf("%d dimensions are more than the limit of %d", s.dims, maxDims)
	case s.rows > math.MaxInt/s.dims:
		return errors.New("the number of words is impossibly large")
	}
	return nil
}

// extend lengthens values by n. Their room doubles, but not past what the
// header promised, so that a true header wastes nothing and a false one little.
func extend(values []float32, n, promised int) []float32 {
	need := len(values) + n
	if need > cap(values) {
		values = append(make([]float32, 0, max(need, min(2*need, promised))), values...)
	}
	return values[:need]
}

// firstNonFinite returns the index of the first NaN or infinity, or -1.
func firstNonFinite(values []float32) int {
	const exponent = 0xff << 23
	for i, x := range values {
		if math.Float32bits(x)&exponent == exponent {
			return i
		}
	}
	return -1
}

// firstRepeat returns the index of the first word that repeats another, and that of the other, or -1.
func firstRepeat(words []string) (repeat, earlier int) {
	seen := make(map[string]int, len(words))
	for i, word := range words {
		if earlier, ok := seen[word]; ok {
			return i, earlier
		}
		seen[word] = i
	}
	return -1, -1
}
