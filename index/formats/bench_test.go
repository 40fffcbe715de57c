package formats_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// BenchmarkRead measures the serial part of reading, in bytes of text.
func BenchmarkRead(b *testing.B) {
	prose := zipf(8 << 20)
	var articles []article
	var jsonl, table, conllu, vertical strings.Builder
	table.WriteString("id,text\n")
	for line := range strings.Lines(prose) {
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
	run := func(name string, format text.Format, data string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(prose)))
			var block text.Block
			for b.Loop() {
				reader, err := text.NewReader(b.Context(), streams([]file{{name, data}}), format, job.Options{})
				for err == nil {
					err = reader.Next(&block)
				}
				if reader.Close(); err != io.EOF {
					b.Fatal(err)
				}
			}
		})
	}
	run("lines", text.Format{}, prose)
	run("paragraphs", text.Format{Docs: text.Paragraphs}, prose)
	run("dedup", text.Format{Dedup: true}, prose)
	for _, codec := range []string{"zstd", "gzip", "xz"} {
		run(codec, text.Format{}, pack(codec, prose))
	}
	run("jsonl", text.Format{Layout: text.JSONLines}, jsonl.String())
	run("csv", text.Format{Layout: text.CSV}, table.String())
	run("parquet", text.Format{}, parquetOf(articles, 10_000))
	run("conllu", text.Format{Layout: text.CoNLLU}, conllu.String())
	run("vertical", text.Format{Layout: text.Vertical}, vertical.String())
}
