package expect

import (
	"bufio"
	"context"
	"io"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// WriteNpy writes the gaps' whole vectors to matrix as a NumPy file of
// float32s, a row for each gap, and the word of each column to words, one a
// line. The columns are in the lexicon's order.
func WriteNpy(ctx context.Context, matrix, words io.Writer, m Model, gaps []Gap, punctuation bool, opts job.Options) error {
	return m.Index().View(func(ix index.View) error {
		lexicon := ix.Lexicon()
		list := bufio.NewWriter(words)
		listed := dictionaryOf(m).listing(punctuation)
		var columns []int
		for id := range lexicon.Len() {
			if listed.has(uint32(id)) {
				columns = append(columns, id)
				list.Write(lexicon.Bytes(uint32(id)))
				list.WriteByte('\n')
			}
		}
		if err := list.Flush(); err != nil {
			return err
		}
		if err := interop.WriteNpyHeader(matrix, len(gaps), len(columns)); err != nil {
			return err
		}
		scores := make([]float32, lexicon.Len())
		var encoded []byte
		return Each(ctx, m, gaps, opts,
			func(m Model, i int) (Vector, error) { return checkedVector(ctx, m, gaps[i], len(scores)) },
			func(_ int, v Vector) error {
				v.Fill(scores)
				for column, id := range columns {
					scores[column] = scores[id]
				}
				encoded = interop.AppendFloats(encoded[:0], scores[:len(columns)])
				_, err := matrix.Write(encoded)
				return err
			})
	})
}

func checkedVector(ctx context.Context, m Model, gap Gap, size int) (Vector, error) {
	v, err := m.Expect(ctx, gap)
	if err != nil {
		return v, err
	}
	return v, v.check(size)
}
