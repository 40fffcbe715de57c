// Package interop reads and writes other tools' word vectors.
//
//	word2vec      a line "ROWS DIMS", then lines of a word and its values; also fastText's .vec
//	word2vec-bin  the same first line, then each word, a space and its little-endian float32s
//	glove         word2vec without the first line
//	npy           a NumPy matrix, with the words in a second file, one a line
//
// Words are never normalised or cut, and values survive a round trip bit for
// bit. What a format cannot hold is an error.
package interop

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/text"
)

// A Format is a kind of vector file.
type Format string

// The formats, by the names that [ParseFormat] takes.
const (
	Word2Vec    Format = "word2vec"
	Word2VecBin Format = "word2vec-bin"
	GloVe       Format = "glove"
	Npy         Format = "npy"
)

// maxDims is the most dimensions that a vector may have.
const maxDims = 1 << 20

// ParseFormat returns the format with the given name, in any letter case.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(name)); f {
	case Word2Vec, Word2VecBin, GloVe, Npy:
		return f, nil
	}
	return "", fmt.Errorf("unknown format %q: use word2vec, word2vec-bin, glove or npy", name)
}

// headSize is how much of a file is searched for signs of its format.
const headSize = 256 << 10

// GuessFormat tells a file's format from its first bytes, or says why it
// cannot. The reader that it returns yields the whole file, unpacked if it is in gzip, and replaces r.
// The name is only for messages.
func GuessFormat(r io.Reader, name string) (Format, io.Reader, error) {
	in, head, err := peekUnpacked(r)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", name, err)
	}
	if bytes.HasPrefix(head, []byte(npyMagic)) {
		return Npy, in, nil
	}
	lines := firstLines(head)
	if len(lines) == 0 {
		return "", nil, fmt.Errorf("%s: the file is empty", name)
	}
	shape, err := parseHeader(lines[0])
	switch {
	case err != nil && areTextRows(lines[:1], len(splitFields(lines[0]))-1):
		return GloVe, in, nil
	case err != nil && isBinary(lines[0]):
		return "", nil, fmt.Errorf("%s: not a known kind of vector file: it is binary, with no word2vec or NumPy header; save the vectors in one of those formats", name)
	case err != nil:
		return "", nil, fmt.Errorf("%s: not a known kind of vector file: it begins %s, where a word2vec header is expected, or a word and its values parted by spaces", name, show(lines[0]))
	case areTextRows(lines[1:], shape.dims):
		if shape.dims == 1 {
			return "", nil, fmt.Errorf("%s: the first line may be a word2vec header or a GloVe row: name the format", name)
		}
	case slices.ContainsFunc(lines[1:], isBinary):
		return Word2VecBin, in, nil
	}
	return Word2Vec, in, nil
}

// Holds reports whether r begins as a file of format f does, strictly enough
// that a user's other text does not pass. For [Npy], words must be nil or have a line for each row.
func Holds(r, words io.Reader, f Format) bool {
	in, head, err := peekHead(r)
	if err != nil {
		return false
	}
	if f == Npy {
		h, err := readNpyHeader(&binaryReader{in: in})
		if err != nil || words == nil {
			return err == nil
		}
		lines := 0
		err = text.ReadLines(words, "", "", func(int, string) error {
			lines++
			return nil
		})
		return err == nil && lines == h.shape.rows
	}
	if found, _, err := GuessFormat(bytes.NewReader(head), ""); err != nil || found != f {
		return false
	}
	lines := firstLines(head)
	if len(head) == headSize && len(lines) > 1 {
		lines = lines[:len(lines)-1] // it may be cut short
	}
	if f == GloVe {
		// With no header, a list of words and counts has the same shape. But it has one column, or no sign.
		dims := len(splitFields(lines[0])) - 1
		signed := slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, " -") })
		return dims > 1 && signed && areTextRows(lines, dims)
	}
	shape, _ := parseHeader(lines[0]) // the guess has parsed it
	return f == Word2VecBin || areTextRows(lines[1:], shape.dims) || len(head) == headSize && len(lines) == 1
}

// peekHead buffers r and returns its first bytes, valid until the next read.
func peekHead(r io.Reader) (*bufio.Reader, []byte, error) {
	in := bufio.NewReaderSize(r, headSize)
	head, err := in.Peek(headSize)
	if err != nil && err != io.EOF {
		return nil, nil, err
	}
	for _, other := range otherFiles {
		if bytes.HasPrefix(head, []byte(other.magic)) {
			return nil, nil, errors.New(other.problem)
		}
	}
	return in, head, nil
}

const (
	gzipMagic  = "\x1f\x8b\x08"
	compressed = "the file is compressed: unpack it first, or pipe it in"
	pickled    = "this is a Python pickle, such as gensim's own files are: load it there, and call save_word2vec_format"
)

// otherFiles are what people download beside vectors, or in their place.
var otherFiles = []struct{ magic, problem string }{
	{gzipMagic, compressed},
	{"\x28\xb5\x2f\xfd", compressed},
	{"\xfd7zXZ\x00", compressed},
	{"BZh91AY&SY", compressed},
	{"PK\x03\x04", "the file is a zip archive, as .npz also is: unpack it, and name one of its files"},
	{"\xba\x16\x4f\x2f", "this is a fastText model, not its vectors: use the .vec file that comes with it"},
	{"\x80\x02", pickled}, {"\x80\x03", pickled}, {"\x80\x04", pickled}, {"\x80\x05", pickled},
	{"version https://git-lfs", "this is a Git LFS pointer, not the vectors: fetch them with git lfs pull"},
}

// peekUnpacked is peekHead for a file that may be in gzip, as fastText's and word2vec's are published.
func peekUnpacked(r io.Reader) (*bufio.Reader, []byte, error) {
	in := bufio.NewReaderSize(r, headSize)
	if magic, _ := in.Peek(len(gzipMagic)); string(magic) != gzipMagic {
		return peekHead(in)
	}
	unpacked, err := gzip.NewReader(in)
	if err != nil {
		return nil, nil, explainGzip(err)
	}
	return peekHead(gzipReader{unpacked})
}

type gzipReader struct{ io.Reader }

func (r gzipReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, explainGzip(err)
}

func explainGzip(err error) error {
	if err == io.ErrUnexpectedEOF || err == gzip.ErrChecksum || err == gzip.ErrHeader || errors.As(err, new(flate.CorruptInputError)) {
		return errors.New("the compressed data is cut off or damaged: fetch the file again")
	}
	return err
}

// firstLines returns a few lines that are not blank: enough that binary rows
// will not pass for text by chance.
func firstLines(head []byte) (lines []string) {
	// The head is in memory and under the line limit, so the only error is our own stop.
	_ = text.ReadLines(bytes.NewReader(head), "", "", func(_ int, line string) error {
		if trimBlanks(line) != "" {
			lines = append(lines, line)
		}
		if len(lines) == 4 {
			return io.EOF
		}
		return nil
	})
	return lines
}

func areTextRows(lines []string, dims int) bool {
	if len(lines) == 0 || dims < 1 {
		return false
	}
	return !slices.ContainsFunc(lines, func(line string) bool {
		if tooShort(line, dims) {
			return true
		}
		_, err := parseRow(make([]float32, dims), line)
		return err != nil
	})
}

// isBinary looks past the line's word, which may be in any encoding.
func isBinary(line string) bool {
	if _, values, found := strings.Cut(line, " "); found {
		line = values
	}
	return !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' })
}
