package index_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

// reversePassages reverses each passage and spells "b" as "a", which shows both where passages are cut and that ids merge.
func reversePassages(t indextest.T, corpus string, segmentTokens int, opts job.Options) *index.Corpus {
	stream, err := indextest.Corpus(t, corpus, text.Format{}, segmentTokens).Stream(job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	out, err := stream.Rewrite(context.Background(), index.Rewriter{
		IDs: len(stream.Words),
		Passage: func(_ int, dst, passage []uint32, _ uint64) ([]uint32, error) {
			dst = append(dst, passage...)
			slices.Reverse(dst[len(dst)-len(passage):])
			return dst, nil
		},
		Spell: func(id uint32) string { return strings.ReplaceAll(stream.Words[id], "b", "a") },
	}, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { out.Close() })
	return out
}

func reversedWords(passage string) string {
	words := strings.Fields(strings.ReplaceAll(passage, "b", "a"))
	slices.Reverse(words)
	return strings.Join(words, " ")
}

func TestRewriteReadsAcrossSegments(t *testing.T) {
	line := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d", ","}), 0, 40)
	rapid.Check(t, func(t *rapid.T) {
		corpus, want := "c\n", "c\n"
		for _, words := range rapid.SliceOfN(line, 0, 5).Draw(t, "lines") {
			corpus += strings.Join(words, " ") + "\n"
			want += reversedWords(strings.Join(words, " ")) + "\n"
		}
		opts := job.Options{Threads: rapid.IntRange(1, 4).Draw(t, "threads")}
		out := reversePassages(t, corpus, rapid.SampledFrom([]int{0, 32}).Draw(t, "segment"), opts)
		if got := indextest.Text(t, out); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if out.Tokens != uint64(len(strings.Fields(want))) || out.Documents != uint64(strings.Count(want, "\n")) {
			t.Fatalf("reported %+v for %q", out.Report, want)
		}
	})
}

func TestRewriteCutsLongDocumentsByContentAndSpills(t *testing.T) {
	passages := []string{
		strings.Repeat("a c d ", index.MaxPassage/4) + ", ", // at its last punctuation
		strings.Repeat("b c d e ", index.MaxPassage/4),      // at the limit
		strings.Repeat("c d ", index.MaxPassage/2),
		"d e",
	}
	var want []string
	for _, passage := range passages {
		want = append(want, reversedWords(passage))
	}
	temp := t.TempDir()
	for _, c := range []struct {
		segmentTokens int
		memory        int64
		spills        bool
	}{{0, 1 << 30, false}, {50000, 1 << 20, true}} {
		out := reversePassages(t, strings.Join(passages, ""), c.segmentTokens, job.Options{Memory: c.memory, TempDir: temp})
		if indextest.Text(t, out) != strings.Join(want, " ")+"\n" {
			t.Errorf("%+v: the passages were cut elsewhere", c)
		}
		if files, _ := os.ReadDir(temp); len(files) > 0 != c.spills {
			t.Errorf("%+v: temporary files are %v", c, files)
		}
		before := uint64(0)
		for _, part := range out.Parts {
			for _, chunk := range part.Chunks {
				if chunk.Before != before {
					t.Errorf("%+v: a chunk after %d tokens says %d", c, before, chunk.Before)
				}
				before += uint64(chunk.Len)
			}
		}
		out.Close()
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
}

func TestRewriteReturnsItsRewritersError(t *testing.T) {
	stream, err := indextest.Corpus(t, "a b\n", text.Format{}, 0).Stream(job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	failure := errors.New("failure")
	fail := index.Rewriter{Passage: func(int, []uint32, []uint32, uint64) ([]uint32, error) { return nil, failure }}
	if _, err := stream.Rewrite(context.Background(), fail, job.Options{}); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
