package text

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// expect checks what a file reads as, in small blocks and large, and the start of each note.
func expect(t *testing.T, format Format, f file, want string, notes ...string) {
	t.Helper()
	for _, s := range []setup{roomy, {5, 2, 0}} {
		got, err := s.read(format, streams([]file{f}))
		if err != nil || got.String() != want {
			t.Errorf("%s %.80q in blocks of %d:\n got %.300s (%v)\nwant %.300s", f.name, f.data, s.blockSize, got, err, want)
		}
		if s == roomy && !slices.EqualFunc(got.notes, notes, strings.HasPrefix) {
			t.Errorf("%s %.80q: the notes are %q, want %q", f.name, f.data, got.notes, notes)
		}
	}
}

// Whatever text other writers put into records comes out as it does from plain files.
func TestRecordsEqualPlainText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		format, s := anyFormat.Draw(t, "format"), anySetup.Draw(t, "setup")
		var want []string
		var jsonl, commas, tabs bytes.Buffer
		rows := [][]string{{"id", "text"}}
		for i, text := range rapid.SliceOfN(anyText, 1, 4).Draw(t, "texts") {
			// A lone CR is no line end within JSON, and a line of TSV with one tab is a row.
			text = "a" + strings.NewReplacer("\r", "", "\t", " ").Replace(text) + "z"
			rows = append(rows, []string{fmt.Sprint(i), text})
			json.NewEncoder(&jsonl).Encode(map[string]any{"id": i, "text": text})
			if format.Docs == Paragraphs {
				want = append(want, reading{tokens: naive(format, []file{{"", text}})}.words()...)
			} else if want = append(want, format.Tokens(text)...); format.Docs == Lines {
				want = append(want, "")
			}
		}
		if format.Docs == Files {
			want = append(want, "")
		}
		csv.NewWriter(&commas).WriteAll(rows)
		w := csv.NewWriter(&tabs)
		w.Comma, w.UseCRLF = '\t', true
		w.WriteAll(rows)
		for _, f := range []file{{"a.jsonl", jsonl.String()}, {"a.csv", commas.String()}, {"a.tsv", tabs.String()}} {
			got, err := s.read(format, streams([]file{f}))
			if err != nil || !slices.Equal(got.words(), want) || got.digests[0] != digestOf(f.data) {
				t.Fatalf("%s (%v) read\n%+q\nwant\n%+q", f.name, err, got.words(), want)
			}
		}
	})
}

func TestDedupAcrossRecords(t *testing.T) {
	expect(t, Format{Dedup: true}, file{"a.csv", "id,text\n1,a b\n2,\n3,\"a\n b \"\n4,ab\n5,\n"}, "2(1) a b | | | 6(4) ab | |", "repeated documents that were read as empty: 1")
}

func TestFormatSurvivesJSON(t *testing.T) {
	want, err := Format{Encoding: "latin1", Layout: "VRT", TextFields: "a,b", IDField: "c", TagField: "d", Columns: "a,b,c,d", Dedup: true}.Canonical()
	data, _ := json.Marshal(want)
	var got Format
	if json.Unmarshal(data, &got); err != nil || got != want || got.Layout != Vertical || !got.Tagged {
		t.Errorf("%+v came back as %+v (%v)", want, got, err)
	}
}
func TestAdvice(t *testing.T) {
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{Format{}, "河边有一座磨坊，它为所有农场磨面。", ""},
		{Format{Rules: Rules{Version: Version1}}, "河边有一座磨坊，它为所有农场磨面。", "reads single characters as words"},
		{Format{}, "โรงสีอยู่ริมแม่น้ำ", "the text is Thai, a script without spaces"},
		{Format{Layout: JSONLines}, `{"text":"\u1780\u1781"}`, "the text is Khmer"},
		{Format{Rules: Rules{Tokenizer: Whitespace}}, "河边有一座磨坊，它为所有农场磨面。", "whole phrases are read as words"},
		{Format{Rules: Rules{Tokenizer: Whitespace}}, "河边 有 一座 磨坊 ， 它 为 所有 农场 磨面", ""},
		{Format{}, "The word 磨坊 means a mill.", ""},
	} {
		got, err := roomy.read(c.format, streams([]file{{"a", c.text}, {"b", c.text}}))
		if notes := strings.Join(got.notes, "\n"); err != nil || !strings.Contains(notes, c.want) || (notes == "") != (c.want == "") {
			t.Errorf("%.30q: the notes are %q (%v), want %q", c.text, notes, err, c.want)
		}
	}
}
