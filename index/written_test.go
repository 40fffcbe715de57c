package index

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"
	"unicode"

	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

// writtenParts are joined at random. They have each way in which text differs from its tokens.
var writtenParts = []string{
	" ", " ", " ", " ", " ", "  ", "\t", "\n", "\n\n", "\r\n", "\u00a0", "\u200b", "\u00ad", "\x01",
	"dog", "Dog", "DOG", "McDog", "don’t", "Straße", "İstanbul", "ΟΔΟΣ", "e\u0301", "ﬁn", "Ａ１", "Ⅳ", "Жук", "カタカナ", "。", "❤️", "ŉ",
	",", ".", ")", "(", `"`, "-", "_", "/NN", "3.14", "supercalifragilistic",
}

func readWhole(t tester, ix *Index, number uint64, pageTokens int) (d Document) {
	t.Helper()
	var whole string
	for first := true; first || d.To < d.Tokens; first = false {
		var err error
		d, err = ix.Document(number, d.To, pageTokens)
		must(t, err)
		whole += d.Text
	}
	d.Text = whole
	return d
}

func TestTextComesBackAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		phrase := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(writtenParts), 0, 25), func(parts []string) string { return "x " + strings.Join(parts, "") })
		d := newDesk(t)
		d.format.Rules = rapid.SampledFrom([]text.Rules{{}, {}, {KeepCase: true}, {Tagged: true}, {Tokenizer: text.Whitespace}}).Draw(t, "rules")
		d.format.KeepFields = "n"
		d.segmentTokens = rapid.SampledFrom([]int{0, 0, 200, 30}).Draw(t, "segment")
		var titles, texts []string
		for file := range rapid.SampledFrom([]int{1, 1, 6}).Draw(t, "files") { // six are joined
			var lines []byte
			for range 2 {
				title := rapid.SampledFrom([]string{"", "A Title, (of Sorts)"}).Draw(t, "title")
				body := phrase.Draw(t, "text")
				line, _ := json.Marshal(map[string]any{"id": fmt.Sprint("d", len(texts)), "n": len(texts), "title": title, "text": body})
				lines = append(append(lines, line...), '\n')
				titles = append(titles, title)
				texts = append(texts, strings.TrimFunc(title+"\n\n"+body, unicode.IsSpace))
			}
			d.write("x", Append, d.file(fmt.Sprint(file, ".jsonl"), string(lines)))
		}
		ix := d.open("x")
		for i, want := range texts {
			number, err := ix.FindDocument(t.Context(), fmt.Sprint("d", i))
			must(t, err)
			got := readWhole(t, ix, number, rapid.SampledFrom([]int{math.MaxInt, 1, 3}).Draw(t, "page"))
			// The whitespace tokenizer takes a no-break space for a word.
			if strings.TrimFunc(got.Text, unicode.IsSpace) != want || got.Title != titles[i] || got.Fields["n"] != fmt.Sprint(i) {
				t.Fatalf("document %d is %+q, titled %q, with %v; want %+q", number, got.Text, got.Title, got.Fields, want)
			}
		}
	})
}

func TestStylesChangeNoToken(t *testing.T) {
	d := newDesk(t)
	var corpus strings.Builder
	for i := range 3000 { // enough literal spellings for codes of two bytes, and for many offsets
		fmt.Fprint(&corpus, writtenParts[i*i%len(writtenParts)], writtenParts[i%len(writtenParts)], " aB", i, " ")
	}
	d.format.Docs = text.Files
	source := d.file("a.txt", corpus.String())
	d.write("written", Rebuild, source)
	in := d.input(source)
	in.TokensOnly = true
	_, err := Write(t.Context(), d.path("tokens"), in, Rebuild, small)
	must(t, err)
	written, tokens := d.open("written"), d.open("tokens")
	if textOf(t, written) != textOf(t, tokens) {
		t.Error("the tokens differ")
	}
	if got := readWhole(t, written, 1, 77).Text; got != strings.TrimSpace(corpus.String()) {
		t.Errorf("the text differs: %.200q", got)
	}
	if got := readWhole(t, tokens, 1, 77).Text; got+"\n" != textOf(t, tokens) {
		t.Errorf("without styles, the text is not the tokens: %.200q", got)
	}
	d.write("tokens", Append, d.file("b.txt", "More Text"))
	if got := readWhole(t, d.open("tokens"), 2, 9).Text; got != "more text" {
		t.Errorf("an append kept %q", got)
	}
}

func TestExcerptsAreAsWritten(t *testing.T) {
	d := newDesk(t)
	d.format.Docs = text.Files
	d.write("x", Rebuild, d.file("a.txt", "_So_, said\r\n\tMcCoy  (the Doctor’s ＤＮＡ\u00a0test) \x1b[31mRed\x1b[0m _end_\n"), d.file("b.txt", strings.Repeat("Z", 300)))
	ix := d.open("x")
	for position, want := range []string{
		"_[So]_,", "_So_[,] said", ", [said] McCoy", "said [McCoy] (", "McCoy [(]the", "([the] Doctor’s", "the [Doctor’s] ＤＮＡ",
		"Doctor’s [ＤＮＡ] test", "ＤＮＡ [test])", "test[)] Red", ") [Red] _end_", "Red _[end]_", "end_[]", "[" + strings.Repeat("Z", 256) + "…]",
	} {
		e, err := ix.Excerpt(uint64(position), 1, 1)
		must(t, err)
		if got := e.Marked("[", "]"); got != want {
			t.Errorf("position %d: got %q, want %q", position, got, want)
		}
	}
}

func TestTitlesAndFieldsOfEachFormat(t *testing.T) {
	year := map[string]string{"year": "1990"}
	for _, c := range []struct {
		name, content string
		format        text.Format
		title         string
		fields        map[string]string
	}{
		{"a.csv", "year,Title,text\n1990,On Tea,It is hot.\n", text.Format{KeepFields: "year"}, "On Tea", year},
		{"b.csv", "text,title\nIt is hot.,On Tea\nA short row\n", text.Format{TextFields: "text"}, "On Tea", map[string]string{"title": "On Tea"}},
		{"a.jsonl", `{"text":"It is hot.","meta":{"tags":["a","b"]}}`, text.Format{KeepFields: "meta.tags"}, "", map[string]string{"meta.tags": "a\nb"}},
		{"b.jsonl", `{"title":"On Tea","text":"It is hot."}`, text.Format{Docs: text.Paragraphs}, "On Tea", map[string]string{"title": "On Tea"}},
		{"wiki_00", "<doc id=\"1\" url=\"u\" title=\"On Tea\">\nOn Tea\n\nIt is hot.\n</doc>\n", text.Format{KeepFields: "url"}, "On Tea", map[string]string{"url": "u"}},
		{"a.vrt", "<doc title=\"On Tea\">\n<text year=\"1990\">\n<s>\nIt\tP\n</s>\n</text>\n</doc>\n", text.Format{KeepFields: "year"}, "On Tea", map[string]string{"year": "1990", "title": "On Tea"}},
		{"a.conllu", "# newdoc\n# year = 1990\n1\tIt\t_\t_\t_\t_\t_\t_\t_\t_\n\n", text.Format{KeepFields: "year"}, "", year},
		{"a.wet", "WARC/1.0\nWARC-Type: conversion\nyear: 1990\nContent-Length: 4\n\nHot\n", text.Format{KeepFields: "year"}, "", year},
	} {
		d := newDesk(t)
		d.format = c.format
		d.write("x", Rebuild, d.file(c.name, c.content))
		if got := readWhole(t, d.open("x"), 1, 9); got.Title != c.title || !maps.Equal(got.Fields, c.fields) {
			t.Errorf("%s: got %q and %q, want %q and %q", c.name, got.Title, got.Fields, c.title, c.fields)
		}
	}
}

func BenchmarkWritten(b *testing.B) {
	d := newDesk(b)
	d.opts.Memory = 0
	source := d.file("text", strings.NewReplacer("w1", "W1", "7 ", "7, ").Replace(prose(1, 100_000)))
	for _, tokensOnly := range []bool{false, true} {
		b.Run(fmt.Sprint("TokensOnly=", tokensOnly), func(b *testing.B) {
			in := d.input(source)
			in.TokensOnly = tokensOnly
			for b.Loop() {
				_, err := Write(b.Context(), d.path("x"), in, Force, d.opts)
				must(b, err)
			}
			b.ReportMetric(float64(d.open("x").Info().Bytes)/(1<<20), "MiB")
		})
	}
}
