package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func TestCompare(t *testing.T) {
	var table strings.Builder
	if err := compare(t.Context(), &table, t.TempDir(), []string{"go version", "GOOS=plan9 go env GOOS"}, "", "zipf.txt", 2); err != nil {
		t.Fatal(err)
	}
	if lines := strings.Split(table.String(), "\n"); len(lines) != 4 || !strings.HasSuffix(lines[1], "1.00×\tgo version") {
		t.Errorf("got\n%s", &table)
	}
	if err := compare(t.Context(), &table, t.TempDir(), []string{"go no-such-command {corpus}"}, "", "zipf.txt", 1); err == nil || !strings.Contains(err.Error(), "zipf.txt") {
		t.Errorf("a failing command gave %v", err)
	}
}

// BenchmarkStages times each stage under each kernel set, on the text that
// LEXSPACE_BENCH_CORPUS names or on two million Zipf words.
func BenchmarkStages(b *testing.B) {
	ctx, dir, path := b.Context(), b.TempDir(), os.Getenv("LEXSPACE_BENCH_CORPUS")
	must := func(b *testing.B, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	if path == "" {
		path = filepath.Join(dir, "zipf.txt")
		must(b, zipf.WriteFile(path, 2_000_000, 1))
	}
	sources, _, err := text.Find(ctx, []string{path}, text.Format{}, job.Options{})
	must(b, err)
	input := index.Input{Sources: sources}
	corpus, err := index.Read(ctx, input, job.Options{})
	must(b, err)
	defer corpus.Close()
	build := func(s space.Settings) func() error {
		return func() error {
			_, err := space.Build(ctx, filepath.Join(dir, "x.space"), corpus, s, job.Options{})
			return err
		}
	}
	for _, stage := range []struct {
		name string
		run  func() error
	}{
		{"read", func() error {
			c, err := index.Read(ctx, input, job.Options{})
			if err != nil {
				return err
			}
			return c.Close()
		}},
		{"index", func() error {
			_, err := index.Write(ctx, filepath.Join(dir, "x.index"), input, index.Force, job.Options{})
			return err
		}},
		{"ri2001", build(space.RI2001())},
		{"default", build(space.Default())},
	} {
		b.Run(stage.name, func(b *testing.B) {
			asmtest.EachISABench(b, func(b *testing.B) {
				for b.Loop() {
					must(b, stage.run())
				}
				b.ReportMetric(float64(b.N)*float64(corpus.Tokens)/1e6/b.Elapsed().Seconds(), "Mtokens/s")
			})
		})
	}
}
