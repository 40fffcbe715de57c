package space

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// Between these lengths, float32 arithmetic on a vector neither overflows nor loses precision.
const minLength, maxLength = 1e-30, 1e30

// Import saves another tool's vectors as a space at path. The words keep their
// order and their bytes, and have no counts. A word whose values are all zero has no vector.
func Import(ctx context.Context, path string, t *interop.Table, opts job.Options) (Info, error) {
	switch {
	case t.Dims < 1 || t.Dims > MaxDims:
		return Info{}, fmt.Errorf("a space has from 1 to %d dimensions, not %d", MaxDims, t.Dims)
	case len(t.Values) != len(t.Words)*t.Dims:
		return Info{}, fmt.Errorf("%d values are not %d for each of %d words", len(t.Values), t.Dims, len(t.Words))
	case !slices.ContainsFunc(t.Values, func(x float32) bool { return x != 0 }):
		return Info{}, errors.New("every value is zero, so there are no vectors")
	}
	seen := make(map[string]bool, len(t.Words))
	for _, word := range t.Words {
		if seen[word] {
			return Info{}, fmt.Errorf("the word %.200q is repeated", word)
		}
		seen[word] = true
	}
	rules, err := text.Rules{Tokenizer: text.Whitespace}.Canonical()
	if err != nil {
		return Info{}, err
	}
	get := func(vector, _ []float32, row int) error {
		copy(vector, t.Values[row*t.Dims:])
		if norm := vec.Length(vector); norm != 0 && !(minLength <= norm && norm <= maxLength) {
			return fmt.Errorf("the vector of %.200q (row %d) has length %g; it must be 0, or from %g to %g", t.Words[row], row+1, float32(norm), minLength, maxLength)
		}
		return nil
	}
	return save(ctx, path, Kind, header{Rules: rules, Dims: t.Dims}, opts, func(w *writer) error {
		return w.writeRows(ctx, t.Words, make([]uint64, len(t.Words)), w.eachRow(len(t.Words), get), nil)
	})
}

// Export writes the words that have a vector, in row order, as [interop.Write] does.
func (s *Space) Export(ctx context.Context, w, words io.Writer, f interop.Format, opts job.Options) error {
	return s.file.Use(func() error {
		v := exported{Space: s, meter: opts.Stage("exporting", "words", int64(s.header.Vectors))}
		for row, norm := range s.rows.Norms.Slice(0, s.Len()) {
			if norm > 0 {
				v.kept = append(v.kept, row)
			}
		}
		return interop.Write(ctx, w, words, f, v, opts)
	})
}

// exported shows interop some rows of a space that is in use.
type exported struct {
	*Space
	kept  []int
	meter *job.Meter
}

func (e exported) Len() int { return len(e.kept) }

func (e exported) Word(i int) (string, error) { return e.words.Word(uint32(e.kept[i])), nil }

func (e exported) Row(dst []float32, i int) error {
	e.rows.At(e.kept[i]).Expand(dst)
	if i%1024 == 1023 {
		e.meter.Add(1024)
	}
	return nil
}
