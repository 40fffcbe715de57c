package text

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
)

// BenchmarkRead measures the serial part of reading, in bytes of text.
func BenchmarkRead(b *testing.B) {
	text := zipf(8 << 20)
	var articles []article
	var jsonl, table, conllu, vertical strings.Builder
	table.WriteString("id,text\n")
	for line := range strings.Lines(text) {
		a := article{ID: int64(len(articles)), Text: line}
		articles = append(articles, a)
		json.NewEncoder(&jsonl).Encode(a)
		fmt.Fprintf(&table, "%d,\"%s\"\n", a.ID, line)
		for i, word := range strings.Fields(line) {
			fmt.Fprintf(&conllu, "%d\t%s\t%[2]s\tX\tX\t_\t0\tdep\t_\t_\n", i+1, word)
			fmt.Fprintf(&vertical, "%s\tX\t%[1]s\n", word)
		}
		conllu.WriteString("\n")
		vertical.WriteString("</s>\n")
	}
	run := func(name string, format Format, data string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			var block Block
			for b.Loop() {
				reader, err := NewReader(b.Context(), streams([]file{{name, data}}), format)
				for err == nil {
					err = reader.Next(&block)
				}
				if reader.Close(); err != io.EOF {
					b.Fatal(err)
				}
			}
		})
	}
	run("lines", Format{}, text)
	run("paragraphs", Format{Docs: Paragraphs}, text)
	run("dedup", Format{Dedup: true}, text)
	for _, codec := range []string{"zstd", "gzip", "xz"} {
		run(codec, Format{}, pack(codec, text))
	}
	run("jsonl", Format{Layout: JSONLines}, jsonl.String())
	run("csv", Format{Layout: CSV}, table.String())
	run("parquet", Format{}, parquetOf(articles, 10_000))
	run("conllu", Format{Layout: CoNLLU}, conllu.String())
	run("vertical", Format{Layout: Vertical}, vertical.String())
}

// BenchmarkEncode measures one thread, from an empty memo.
func BenchmarkEncode(b *testing.B) {
	spaced := zipf(16 << 20)
	chinese := strings.Map(func(c rune) rune { return 0x4e00 + 97*c }, spaced[:1<<20])
	for _, f := range []file{{"spaced", spaced}, {"unspaced", chinese}} {
		var blocks []Block
		reader, _ := NewReader(b.Context(), streams([]file{f}), Format{})
		for block := (Block{}); reader.Next(&block) == nil; block = (Block{}) {
			blocks = append(blocks, block)
		}
		b.Run(f.name, func(b *testing.B) {
			b.SetBytes(int64(len(f.data)))
			ids := make([]uint32, 4*blockSize)
			for b.Loop() {
				encoder := NewEncoder(Rules{}, 16<<20, 1, nil)
				scanner := encoder.NewScanner()
				for _, block := range blocks {
					block.Marks = slices.Clone(block.Marks)
					scanner.Encode(ids, &block)
				}
				encoder.Close(job.Options{})
			}
		})
	}
}
