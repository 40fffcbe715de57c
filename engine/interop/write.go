package interop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
)

// Vectors are the words and rows to write. They must be safe for concurrent use.
type Vectors interface {
	Len() int
	Dims() int
	Word(i int) (string, error)
	// Row sets all of dst, which has Dims elements.
	Row(dst []float32, i int) error
}

// blockValues is the number of values that a thread formats or parses at a time. Their text stays in its cache.
const blockValues = 1 << 14

// Write writes v to w. For [Npy] the words go to words, which is otherwise
// unused. Nothing is written unless the format can hold every word. The bytes
// are the same at any number of threads.
func Write(ctx context.Context, w, words io.Writer, f Format, v Vectors, opts job.Options) error {
	f, err := ParseFormat(string(f))
	if err != nil {
		return err
	}
	if f == Npy && words == nil {
		return errNoWordsFile
	}
	rows := v.Len()
	dims := v.Dims()
	if err := (shape{rows, dims}).check(); err != nil {
		return err
	}
	vocabulary, err := checkedWords(ctx, f, v)
	if err != nil {
		return err
	}
	switch f {
	case Word2Vec, Word2VecBin:
		_, err = fmt.Fprintf(w, "%d %d\n", rows, dims)
	case Npy:
		if _, err = io.WriteString(words, strings.Join(vocabulary, "\n")+"\n"); err == nil {
			err = WriteNpyHeader(w, rows, dims)
		}
	}
	if err != nil {
		return err
	}
	step := max(1, blockValues/dims)
	type block struct {
		row []float32
		out []byte
	}
	encode := func(_, n int, b *block) error {
		b.row = offheap.Resize(b.row, dims)
		b.out = slices.Grow(b.out[:0], min(step, rows)*dims*f.valueBytes())
		for i := n * step; i < min(rows, (n+1)*step); i++ {
			if err := v.Row(b.row, i); err != nil {
				return err
			}
			if j := firstNonFinite(b.row); j >= 0 {
				return fmt.Errorf("value %d of %.60q is %v", j+1, vocabulary[i], b.row[j])
			}
			b.out = f.appendRow(b.out, vocabulary[i], b.row)
		}
		return nil
	}
	return parallel.Ordered(ctx, opts.Workers(), (rows+step-1)/step, encode, func(_ int, b *block) error {
		_, err := w.Write(b.out)
		return err
	})
}

var errNoWordsFile = errors.New("an npy file holds no words: it needs a second file for them")

func checkedWords(ctx context.Context, f Format, v Vectors) ([]string, error) {
	words := make([]string, v.Len())
	seen := make(map[string]bool, len(words))
	for i := range words {
		word, err := v.Word(i)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if why := f.cannotHold(word, i); why != "" {
			return nil, fmt.Errorf("the %s format cannot hold the word %.200q (row %d): %s", f, word, i+1, why)
		}
		if seen[word] {
			return nil, fmt.Errorf("row %d: the word %.200q is repeated", i+1, word)
		}
		seen[word] = true
		words[i] = word
	}
	return words, nil
}

// cannotHold says why the word would not load again, here or in gensim.
func (f Format) cannotHold(word string, row int) string {
	switch {
	case strings.ContainsAny(word, "\r\n"):
		return "it contains a line break"
	case trimBlanks(word) == "":
		return "it is blank"
	case f != Npy && strings.ContainsAny(word, " \t\v\f"):
		return "it contains white space, which only npy allows"
	case trimBlanks(word) != word:
		return "it starts or ends with a space or a tab"
	case !utf8.ValidString(word):
		return "it is not valid UTF-8"
	case row == 0 && (f == GloVe || f == Npy) && strings.HasPrefix(word, "\ufeff"):
		return "it would be read as a byte-order mark, except in the word2vec formats"
	case len(word) > text.MaxLine/2:
		return fmt.Sprintf("it is longer than %d MiB", text.MaxLine/2>>20)
	}
	return ""
}

// valueBytes is about what a value takes.
func (f Format) valueBytes() int {
	if f == Npy || f == Word2VecBin {
		return 4
	}
	return len(" -0.012345678")
}

func (f Format) appendRow(dst []byte, word string, row []float32) []byte {
	switch f {
	case Npy:
		return AppendFloats(dst, row)
	case Word2VecBin:
		return append(AppendFloats(append(append(dst, word...), ' '), row), '\n')
	}
	dst = append(dst, word...)
	for _, x := range row {
		dst = AppendDecimal(append(dst, ' '), x)
	}
	return append(dst, '\n')
}

// AppendFloats appends the values as little-endian float32s, the form that
// follows [WriteNpyHeader].
func AppendFloats(dst []byte, values []float32) []byte {
	return append(dst, offheap.Bytes(values)...)
}
