package text

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"pgregory.net/rapid"
)

func TestRunsAreOrderedAndBalanced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes, n := rapid.SliceOfN(rapid.Int64Range(0, 1000), 1, 200).Draw(t, "sizes"), rapid.IntRange(1, 20).Draw(t, "n")
		var sources []Source
		var total float64
		for _, size := range sizes {
			sources = append(sources, Source{Size: size})
			total += float64(size)
		}
		runs, share := group(sources, total, n), total/float64(n)
		var seen []int64
		for _, run := range runs {
			held := 0.0
			for _, source := range run {
				seen = append(seen, source.Size)
				held += float64(source.Size)
			}
			if len(run) == 0 || held < share/2-1e-6 || held > 1.5*share+2*float64(slices.Max(sizes)) {
				t.Fatalf("a run holds %v, where a share is %v", held, share)
			}
		}
		if len(runs) > n || !slices.Equal(seen, sizes) {
			t.Fatalf("%d runs hold %v", len(runs), seen)
		}
	})
}

func TestSharesReadAsTheWhole(t *testing.T) {
	inFolder(t)
	wrapped := "The quick brown fox jumps over the lazy dog and\nthen it runs far away. It hides in the woods for\na while, and later it comes back to see if the\ndog has moved. It has not.\n\n"
	for _, test := range []struct {
		name, start, text string
		format            Format
		shares            int
	}{
		{"lines.txt", "\ufeff", "One two.\r\n\r\n\ufeffThree.\rFour.\n", Format{}, 5},
		{"paragraphs.txt", "", "One.\nTwo.\n\n\nThree.\r\n\r\n", Format{Docs: Paragraphs}, 5},
		{"late-json.txt", "Prose first.\n", `{"text":"one"}` + "\n", Format{}, 5},
		{"records.jsonl", `{"title":"T","text":"first"}` + "\n", `{"body":"no","text":"one\n\ntwo"}` + "\n", Format{}, 5},
		{"spread.json", "", "{\n\"text\": \"one\"\n}\n", Format{}, 1},
		{"table.csv", "id,text\n", "1,\"one\ntwo\"\n", Format{}, 1},
		{"wrapped.txt", "", wrapped, Format{}, 1},
		{"utf16.txt", "\xff\xfe", "a\x00\n\x00", Format{}, 1},
		{"whole.txt", "", "One.\n", Format{Docs: Files}, 1},
		{"dedup.txt", "", "One.\n", Format{Dedup: true}, 1},
		{"line.txt", "", "one two ", Format{}, 1},
	} {
		if err := os.WriteFile(test.name, []byte(test.start+strings.Repeat(test.text, 301)), 0o666); err != nil {
			t.Fatal(err)
		}
		sources, _, err := Find(t.Context(), []string{test.name}, test.format, job.Options{})
		if err != nil {
			t.Fatal(err)
		}
		shares, err := Shares(t.Context(), sources, test.format, 5)
		if err != nil || len(shares) != test.shares {
			t.Fatalf("%s: %d shares, %v", test.name, len(shares), err)
		}
		want, _ := roomy.read(test.format, sources)
		got, err := roomy.read(test.format, slices.Concat(shares...))
		if err != nil || !slices.Equal(got.words(), want.words()) {
			t.Errorf("%s: the shares give %v (%v), and the whole %v", test.name, got, err, want)
		}
	}
}
