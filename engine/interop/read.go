package interop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
)

// A Table is a set of word vectors in memory.
type Table struct {
	Words    []string // distinct, in file order
	Dims     int
	Values   []float32 // finite; row i is Values[i*Dims : (i+1)*Dims]
	Warnings []string  // about the file's odd rows, with their places
}

// ReadOptions say how to read a file of vectors.
type ReadOptions struct {
	Format Format
	// Words holds the words of an [Npy] matrix. If it has a Name method, as a file does, messages use that.
	Words io.Reader
	// Encoding is that of words that are not UTF-8, as for [text.Decode].
	Encoding string
}

// Read reads a file of vectors, which may be in gzip, and which messages call name.
//
// Published files have a few odd rows. One whose word is repeated, blank or cut
// inside a character is left out with a warning, so [Write] can write what remains.
//
// An error gives its line, or in a binary file its byte offset. Memory grows
// with the data read, whatever a header promises.
func Read(ctx context.Context, r io.Reader, name string, how ReadOptions, opts job.Options) (*Table, error) {
	f, err := ParseFormat(string(how.Format))
	if err != nil {
		return nil, err
	}
	if _, err := decodeWord("", how.Encoding); err != nil {
		return nil, err
	}
	in, head, err := peekUnpacked(cancellable{ctx, r})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t := &reading{name: name}
	switch {
	case len(head) == 0:
		err = fmt.Errorf("%s: the file is empty", name)
	case f == Npy && how.Words == nil:
		err = fmt.Errorf("%s: %w", name, errNoWordsFile)
	case f == Npy:
		err = t.readNpy(ctx, &binaryReader{in: in, name: name}, how.Words)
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
	if err := t.decodeWords(how.Encoding); err != nil {
		return nil, err
	}
	t.dropOddRows(f)
	if len(t.Words) == 0 {
		return nil, fmt.Errorf("%s: no row has a word that can be used", t.name)
	}
	return &t.Table, nil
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
		return shape{}, fmt.Errorf("expected a header with the numbers of words and of dimensions, found %s", show(rows+" "+dims))
	}
	return shape{r, d}, shape{r, d}.check()
}

// parseHeader parses the first line of the word2vec formats.
func parseHeader(line string) (shape, error) {
	fields := splitFields(line)
	if len(fields) != 2 {
		return shape{}, fmt.Errorf("expected a header with the numbers of words and of dimensions, found %s (text with no header is the glove format)", show(line))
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

// extend lengthens values by n. Their room is what the header promised, or an eighth of that, or an eighth
// of that again: so a true header costs little copying, and a false one little memory. If promised is 0, it doubles.
func extend(values []float32, n, promised int) []float32 {
	need := len(values) + n
	if need > cap(values) {
		room := max(need, cmp.Or(promised, 2*need))
		for room/8 >= need {
			room /= 8
		}
		values = append(make([]float32, 0, room), values...)
	}
	return values[:need]
}

// firstNonFinite returns the index of the first NaN or infinity, or -1.
func firstNonFinite(values []float32) int {
	if asm.Dot(values, values) <= math.MaxFloat32 {
		return -1
	}
	return slices.IndexFunc(values, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) })
}
