package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/lexspace/lexspace/cmd/internal/output"
	"github.com/lexspace/lexspace/engine/embedding"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/spf13/cobra"
)

func embedCommand() *cobra.Command {
	var (
		source textSource
		target output.Target
		list   bool
	)
	cmd := &cobra.Command{
		Use:   "embed X.space --texts FILE -o X.npy",
		Short: "Write a vector for each line of text",
		Long: `Write a NumPy matrix with a float32 row for each line of raw text. Rows have
length 1, so the product of two is their cosine. Rare words count most, and words
that the space lacks match by their spelling.

A line with no word, such as a blank one, gets zeros. --list-unknown prints the
number of each such line with "empty", and with "unknown" that of each line that
has words, but none that the space knows.`,
		Example: `  lexspace embed english.space --texts reviews.txt -o reviews.npy`,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if list && target.IsStream() {
				return usagef("--list-unknown prints its lines, so --output must be a file")
			}
			w, err := startWork(cmd, "")
			if err != nil {
				return err
			}
			defer w.stop()
			return useSpace(args[0], func(s *space.Space) error {
				m := &matrixWriter{work: w, embedder: embedding.New(s)}
				isMatrix := func(path string) bool { return output.IsExport(path, "", interop.Npy) }
				err := target.Write([]string{args[0], source.path}, isMatrix, func(out io.Writer) error {
					return m.write(cmd.Context(), out, &source)
				})
				if err != nil {
					return err
				}
				w.summarise("%s: %s of %d dimensions", target.Output, counted(m.rows, "vector"), s.Dims())
				return m.reportUnknown(list)
			})
		},
	}
	source.addTextsFlags(cmd)
	addOutputFlags(cmd, &target, "write the matrix to this `FILE`, or - for standard output")
	cmd.Flags().BoolVar(&list, "list-unknown", false, "print the numbers of the lines that have no known word")
	return cmd
}

// A matrixWriter writes texts' vectors, and notes the lines that have no known word.
type matrixWriter struct {
	*work
	embedder *embedding.Embedder
	meter    *job.Meter
	rows     int
	unknown  []unknownLine
}

type unknownLine struct {
	number int
	empty  bool
}

// write needs the number of rows first. So it reads a file twice, and holds only a stream's lines in memory.
func (m *matrixWriter) write(ctx context.Context, out io.Writer, source *textSource) error {
	const heldBytes = 16 << 20 // of a file's lines; enough that the threads seldom wait for more
	info, err := os.Stat(source.path)
	streams := err == nil && source.path != "-" && info.Mode().IsRegular() && info.Size() > heldBytes
	var held []string
	var total, size int
	err = source.eachLine(ctx, func(line string) error {
		total++
		if !streams {
			held = append(held, line)
		}
		return nil
	})
	if err == nil {
		err = interop.WriteNpyHeader(out, total, m.embedder.Dims())
	}
	m.meter = m.Stage("embedding", "texts", int64(total))
	if err == nil && streams {
		err = source.eachLine(ctx, func(line string) error {
			held = append(held, line)
			size += len(line) + 1
			if size < heldBytes {
				return nil
			}
			full := held
			held, size = held[:0], 0
			return m.writeRows(ctx, out, full)
		})
	}
	if err == nil {
		err = m.writeRows(ctx, out, held)
	}
	if err == nil && m.rows != total {
		err = fmt.Errorf("%s changed while it was read: run the command again", source.path)
	}
	return err
}

// writeRows writes one block of vectors while the next are made.
func (m *matrixWriter) writeRows(ctx context.Context, out io.Writer, texts []string) error {
	const blockValues = 1 << 18 // a block is still in the cache when it is written
	type block struct {
		values []float32
		known  []int32
	}
	dims := m.embedder.Dims()
	blocks := slices.Collect(slices.Chunk(texts, max(1, min(blockValues/dims, len(texts)/m.Threads))))
	embed := func(_, i int, b *block) error {
		n := len(blocks[i])
		b.values = offheap.Resize(b.values, n*dims)
		b.known = offheap.Resize(b.known, n)
		return m.embedder.Embed(ctx, b.values, b.known, blocks[i], job.Options{Threads: 1})
	}
	return parallel.Ordered(ctx, m.WorkersWith(embedding.ThreadBytes), len(blocks), embed, func(_ int, b *block) error {
		for i, known := range b.known {
			m.rows++
			if known == 0 {
				empty := !slices.ContainsFunc(b.values[i*dims:][:dims], func(x float32) bool { return x != 0 })
				m.unknown = append(m.unknown, unknownLine{m.rows, empty})
			}
		}
		m.meter.Add(int64(len(b.known)))
		_, err := out.Write(offheap.Bytes(b.values))
		return err
	})
}

// reportUnknown lists the lines that have no known word, or else warns of them.
func (m *matrixWriter) reportUnknown(list bool) error {
	if !list {
		if len(m.unknown) > 0 {
			warn("the space knows no word of %s, first on line %d; --list-unknown lists them", counted(len(m.unknown), "text"), m.unknown[0].number)
		}
		return nil
	}
	out := newTable(m.cmd, "line", "reason")
	for _, line := range m.unknown {
		reason := "unknown"
		if line.empty {
			reason = "empty"
		}
		out.row(line.number, reason)
	}
	return out.flush()
}
