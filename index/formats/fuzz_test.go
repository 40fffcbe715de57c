package formats_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/text"
)

// fuzzLayout checks that no bytes make a parser panic, and that the size of
// blocks changes neither its verdict nor any token, line or id.
func fuzzLayout(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		for options := range uint8(12) {
			f.Add(seed, options)
		}
	}
	f.Fuzz(func(t *testing.T, data string, options uint8) {
		format := text.Format{Docs: []text.Docs{text.Lines, text.Paragraphs, text.Files}[options%3], Rules: text.Rules{Tagged: options/3&1 != 0}, Dedup: options/6&1 != 0}
		want, wantErr := read(format, streams([]file{{name, data}}))
		got, err := readInBlocks(1+int(options/12), format, streams([]file{{name, data}}))
		if (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got.tokens, want.tokens) {
			t.Fatalf("small blocks read %+q (%v), large ones %+q (%v)", got, err, want, wantErr)
		}
	})
}

func FuzzPlain(f *testing.F) {
	fuzzLayout(f, "a", "A b\r\n\r\nA b\r", "中文。3.5カタ🇩🇪a'b中文。3.5カタ🇩🇪a'b", pack("gzip", "a b\n"))
}
func FuzzJSONLines(f *testing.F) { fuzzLayout(f, "a.jsonl", sampleJSON) }
func FuzzTable(f *testing.F) {
	fuzzLayout(f, "a.csv", sampleCSV, strings.ReplaceAll(sampleCSV, ",", "\t"), "Title\ntext\na\n")
}
func FuzzCoNLLU(f *testing.F) { fuzzLayout(f, "a.conllu", sampleCoNLLU) }
func FuzzVertical(f *testing.F) {
	fuzzLayout(f, "a.vrt", sampleVertical, "<!-- #vrt positional-attributes: word pos -->\na\tB\n")
}
func FuzzWiki(f *testing.F) { fuzzLayout(f, "a", sampleWiki, sampleWikiJSON) }

func FuzzJSONArray(f *testing.F) { fuzzLayout(f, "a.json", `[{"text":"a"},`+"\n"+`"b"]`) }
func FuzzWET(f *testing.F)       { fuzzLayout(f, "a", warcRecord("conversion", "u", "a\nb")) }
func FuzzWrapped(f *testing.F)   { fuzzLayout(f, "a", wrap(tale, 50, true), wrap(tale, 60, false)) }
