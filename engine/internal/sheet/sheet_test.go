package sheet

import (
	"encoding/csv"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

var testFields = []Field{{Names: "id key"}, {Names: "text | title", Prose: true}, {Names: "tags", Optional: true, List: true}}

func read(t interface{ Fatal(...any) }, file string) *Sheet {
	s, err := Read(strings.NewReader(file), "f", "")
	if err != nil {
		t.Fatal(err)
	}
	s.Cut(Whole)
	return s
}

// describe gives the rows' cells, or the error.
func describe(s *Sheet, err error) string {
	if err == nil {
		err = s.Err()
	}
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, row := range s.Rows {
		rows = append(rows, strings.Join(row.Cells, "/"))
	}
	return strings.Join(rows, " + ")
}

func TestSelect(t *testing.T) {
	const both = "1/a, b/ + 2/c/"
	for file, want := range map[string]string{
		"id\ttext\n1\ta, b\n2\tc\n":                                                           both,
		"ID,Text\n1,a, b\n\n# note\n2,c,\n,,\n":                                               both,
		"sep=;\nExport;\n\nnote;TEXT ;_id\nx;a, b;1\ny;\"c\";2\n":                             both,
		"# id|text\n1|a, b\n2|c\n":                                                            both,
		"id,title,text\n1,,\"a, b\"\n2,x,c\n":                                                 both,
		"\ufeffid,title\r\n1,\"a, b\"\r\n\ufeffid,title\r\n2,c\r\n":                           both,
		"```json\n{\"id\":1,\"text\":\"a, b\"}\n{\"key\":\"2\",\"text\":\"c\",\"x\":{}}\n```": both,
		`{"id":12345678901234567890,"text":null,"tags":["x",2]}`:                              "12345678901234567890//x|2",
		"id,text\nid,id\ntext,text\n":                                                         "id/id/ + text/text/",
		"An id and a text\n1 a\n":                                                             "An id and a text + 1 a",
		"# id, text\n1 a\n":                                                                   "1 a",
		"id,key,text\n1,2,a\n":                                                                `f:1: the columns "id" and "key" mean the same: keep one`,
		"id,text\n":                                                                           "f:1: " + noRows,
		"1,a\nid,text\n2,b\n":                                                                 "f:1: this row is above the header",
		"id\ttext\n1\ta\tb\n":                                                                 "f:2: the row has 3 cells where 2 are expected",
		"[\n {\n  \"id\": 1\n }\n]":                                                           "f:1: this is a JSON array",
		`[{"id":1,"text":"a"}]`:                                                               "f:1: this is a JSON array",
		`{"id":1,"text":"a"},`:                                                                "f:1: the line is not one JSON object",
		`{"id":1,"body":"a"}`:                                                                 `f:1: the object has no "text": its keys are ["body" "id"]`,
		`{"id":[1],"text":"a"}`:                                                               `f:1: "id" must be a string or a number`,
	} {
		s := read(t, file)
		_, err := s.Select(testFields...)
		if got := describe(s, err); got != want && (!strings.HasPrefix(want, "f:") || !strings.HasPrefix(got, want)) {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
}

func TestStart(t *testing.T) {
	layout := Layout{
		Expected: "two words and a number",
		IsRow:    func(cells []string) bool { return len(cells) == 3 && IsNumber(cells[2]) },
		IsHeader: func(cells []string) bool { return slices.Contains(cells, "score") },
	}
	const both, refused = "a/b/1 + c/d/2", "f:1: expected two words and a number"
	for file, want := range map[string]string{
		"a b 1\nc \t d 2":                              both,
		"a | b | 1\nc | d | 2":                         both,
		"Our list\na;b;1\nc;d;2":                       both,
		"made by,me\n\na,b,1\nc,d,2":                   both,
		"our list\nx,y,score\na,b,1\nx,y,score\nc,d,2": both,
		"a,x;b;1,5\nc;d;2,5":                           "a,x/b/1,5 + c/d/2,5",
		"x\na b 1":                                     refused,
		"x,y\na,b,1":                                   refused,
		"x,y,n/a\n\na,b,1\nc,d,2":                      refused,
		"x y\n\na b 1\n\nc d 2":                        refused,
		"X y 3\na\tb\t1":                               refused,
		"X,y\nA,b,1":                                   refused,
		"x,y,score\n,,points\na,b,1":                   "f:2: expected",
		"x,y,score":                                    "f:1: " + noRows,
		"\"a,b,1\nc,d,2":                               "f:1: a quote is not closed",
	} {
		s := read(t, file)
		err := s.Split(3)
		if err == nil {
			_, err = s.Start(layout)
		}
		if got := describe(s, err); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
}

func TestBytesThatAreNotText(t *testing.T) {
	if _, err := Read(strings.NewReader("a\nPK\x03\x04\x00"), "f", ""); err == nil || !strings.HasPrefix(err.Error(), "f:2: this is not UTF-8") {
		t.Errorf("a binary file gives %v", err)
	}
	if err := read(t, "a\n\ncaf\xe9").CheckUTF8(); err == nil || !strings.HasPrefix(err.Error(), "f:3: this is not UTF-8") {
		t.Errorf("Latin-1 gives %v", err)
	}
}

func TestWhatACSVWriterWritesReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := [][]string{{"id", "text", "tags"}}
		for i := range rapid.IntRange(1, 5).Draw(t, "rows") {
			rows = append(rows, []string{fmt.Sprint(i), "<" + rapid.StringMatching(`[ab ,;|#"\t\n]{0,12}`).Draw(t, "text") + ">", "x"})
		}
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rapid.RuneFrom([]rune(marks)).Draw(t, "separator")
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		s := read(t, file.String())
		s.IsData = func(line string) bool { return strings.Contains(line, "<") }
		_, err := s.Select(testFields...)
		if err != nil || !slices.EqualFunc(s.Rows, rows[1:], func(got Row, want []string) bool { return slices.Equal(got.Cells, want) }) {
			t.Fatalf("%q gives %q", file.String(), describe(s, err))
		}
	})
}
