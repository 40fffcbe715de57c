package formats_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/formats"
	_ "github.com/lexspace/lexspace/index/formats/parquet"
	"github.com/lexspace/lexspace/index/text"
	"github.com/parquet-go/parquet-go"
)

const (
	sampleJSON = `{"id":7,"title":"Caf\u00e9","meta":{"by":"Ann","text":"no"},"text":"A \"b\"\nc.\n\nd"}` + "\n\n" +
		`{"text":null,"id":"x\ty"}` + "\n" + `{"text":["e","f"],"score":NaN}` + "\n"
	sampleCSV    = "id,title,text\n7,Café,\"A \"\"b\"\"\nc, d\"\n,,\n8,,\n9,t,e\n"
	sampleCoNLLU = "# newdoc id = d1\n# sent_id = s1\n# text = Zum Glück\n1-2\tZum\t_\t_\t_\t_\t_\t_\t_\t_\n" +
		"1\tZu\tzu\tADP\tAPPR\t_\t3\tcase\t_\t_\n2\tdem\tder\tDET\tA/B\t_\t3\tdet\t_\t_\n2.1\tist\tsein\tAUX\tV\t_\t_\t_\t_\t_\n" +
		"3\tGlück\t_\tNOUN\tNN\t_\t0\troot\t_\t_\n\n# sent_id = s2\n1\t10 000\t10 000\tNUM\tCARD\t_\t0\troot\t_\t_\n\n" +
		"# newpar\n1\t#\t#\tSYM\tXY\t_\t0\troot\t_\t_\n"
	sampleVertical = "<text id=\"t&amp;1\" type=\"news\">\n<p>\n<s n=\"1\">\nDogs\tNNS\tdog\n<hi rend=\"b\">\n&amp;\tCC\t&amp;\n</hi>\n\n" +
		"<\tSYM\t<unknown>\n</s>\n<s>\nran\tVBD\trun\n</s>\n</p>\n</text>\n<text id='t2'>\nEnd\tNN\tend\n</text>\n"
	sampleWiki = "<doc id=\"12\" url=\"https://example.org/wiki?curid=12\" title=\"Oak\">\nOak\n\nA tree&lt;ref name=x&gt;.<br>\nR&amp;amp;D\n\n</doc>\n" +
		"<doc id=\"13\" url=\"https://example.org/wiki?curid=13\" title=\"Elm\">\nElm\n</doc>\n"
	sampleWikiJSON = `{"id": "12", "revid": "3", "url": "https://example.org/wiki?curid=12", "title": "Oak", "text": "A tree&lt;br&gt;\nR&amp;D"}` + "\n"
)

var samples = []file{
	{"a.txt", "Café au lait\n\nthé noir\n"}, {"a.jsonl", sampleJSON}, {"a.csv", sampleCSV}, {"a.tsv", "id\ttext\n1\tCafé au lait\n"},
	{"a.conllu", sampleCoNLLU}, {"a.vrt", sampleVertical}, {"wiki_00", sampleWiki}, {"wiki_01", sampleWikiJSON},
}

func TestJSONLines(t *testing.T) {
	f := file{"a.jsonl", sampleJSON}
	expect(t, text.Format{}, f, `1(7) café a " b " c . d | | 4 e f |`)
	expect(t, text.Format{Docs: text.Paragraphs}, f, `1(7) café | 1(7) a " b " c . | 1(7) d | 4 e f |`)
	expect(t, text.Format{Docs: text.Files}, f, `1(7) café a " b " c . d 4 e f |`)
	expect(t, text.Format{TextFields: "Title, meta.text", IDField: "meta.by"}, f, "1(Ann) café no | | |", `a.jsonl:3: a record has no field "meta.text"`)
	expect(t, text.Format{}, file{"a.ndjson", `{"n":1,"id":"a\tb","review":"\ud83d\ude00 \ud83d x"}`}, "1(a b) 😀 x |", `a.ndjson: the field "review" was taken`)
	expect(t, text.Format{TextFields: "turns.say"}, file{"a.json", `{"turns":[{"who":"a","say":"hi"},{"say":"bye"}]}`}, "1 hi bye |")
	expect(t, text.Format{}, file{"a.jsonl", "{\"text\":\"a\"}\n{\"text\":\"b\n{\"text\":\"c\"}"}, "1 a | | 3 c |", "a.jsonl:2: a broken record")
	expect(t, text.Format{Layout: "JSONL"}, file{"-", `{"body":"a","url":"b"}`}, "1 a |")
	expect(t, text.Format{}, file{"a.jsonl", "\n"}, "", "a.jsonl: the file is empty")
	late := strings.Repeat(`{"text":""}`+"\n", 7000) + `{"title":"a"}`
	expect(t, text.Format{TextFields: "title,text", Docs: text.Files}, file{"a.jsonl", late}, "7001 a |")

	expectError(t, text.Format{}, file{"a.jsonl", `{"q":"a","a":"b"}`}, `a.jsonl: choose the text with Format.TextFields; the fields are "q", "a"`)
	expectError(t, text.Format{TextFields: "txt"}, f, `there is no field "txt"`)
	expectError(t, text.Format{}, file{"a.jsonl", "{\"text\":\"a\"}\nb\nc\n"}, "a.jsonl:2: it is not a sound JSON object; 2 of 3 records")
	expectError(t, text.Format{TextFields: "body"}, file{"-", sampleCSV}, "give Format.Layout")
	expect(t, text.Format{}, file{"-", `{"text":"a b"}`}, `1 a b |`)
	expect(t, text.Format{}, file{"-", "1\tcats\tcat\tNOUN\t_\t_\t0\troot\t_\t_\n"}, `1 cats |`)
	expect(t, text.Format{}, file{"-", `{"a" b}`}, `1 { " a " b } |`)
	expect(t, text.Format{Layout: text.Plain}, file{"-", `{"a":1}`}, `1 { " a " : 1 } |`)
}

func TestLongRecordIsLeftOut(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 64 MiB")
	}
	data := "{\"text\":\"a\"}\n{\"text\":\"" + strings.Repeat("b ", text.MaxLine/2) + "\"}\n{\"text\":\"c\"}\n"
	got, err := read(text.Format{}, streams([]file{{"a.jsonl", data}}))
	if err != nil || got.String() != "1 a | | 3 c |" || len(got.notes) != 1 || !strings.Contains(got.notes[0], "a.jsonl:2: a broken record was left out: it is longer") {
		t.Errorf("got %.50s, %q, %v", got, got.notes, err)
	}
}

func TestTables(t *testing.T) {
	expect(t, text.Format{}, file{"a.csv", sampleCSV}, `2(7) café a " b " c , d | | 6(9) t e |`)
	expect(t, text.Format{TextFields: "title,3", IDField: "title"}, file{"a.csv", sampleCSV}, `2(Café) café a " b " c , d | | 6(t) t e |`)
	for data, want := range map[string]string{
		"ID;Text\n1;a, b\n":                      "2(1) a , b |",
		"sep=;\nid;content\n1;a\n":               "3(1) a |",
		"Reviews, all\n\nid,stars,text\n1,5,a\n": "4(1) a |",
		"Reviews,\n,\nid, text \n1, \"a,b\" \n":  "4(1) a , b |",
		",text\n0,a\n":                           "2 a |",
		"sep=^\nid^text\n1^a, b\n":               "3(1) a , b |",
		`id,text` + "\n" + `1,"a \"b\", c"` + "\n" + `2,"\"d\""` + "\n3,e\n": `2(1) a " b " , c | 3(2) " d " | 4(3) e |`,
		`id,text` + "\n" + `1,"c:\"` + "\n":                                  `2(1) c : \ |`,
		"stars,body\n5,a\n":                                                  "2 a |",
		"text\na, b\n\"c\nd\"\n":                                             "2 a , b | 3 c d |",
		"id,text,x\n1,a\n2,b,,,\n":                                           "2(1) a | 3(2) b |",
		"id,text\n1,a\n\ufeffid,text\n2,5\" nail\n":                          `2(1) a | 4(2) 5 " nail |`,
	} {
		expect(t, text.Format{}, file{"a.csv", data}, want)
	}
	expect(t, text.Format{}, file{"a.tsv", "id\ttext\n1\t\"a\n2\tb\"\n3\t\"c\" d\n4\t\"e\nf\"\n5\t\"g\n"}, `2(1) " a | 3(2) b " | 4(3) " c " d | 5(4) e f | 7(5) " g |`)
	expect(t, text.Format{}, file{"a.csv", "stars,review\n5,a\n"}, "2 a |", `a.csv: the field "review" was taken`)
	expect(t, text.Format{Columns: "id,text"}, file{"a.tsv", "1\ta b\n2\ttext\n"}, "1(1) a b | 2(2) text |")
	expect(t, text.Format{}, file{"a.csv", "id,text\n1,\"a\n2,b\n3,c,d\n4,e\n5,f\n"}, "| 3(2) b | | 5(4) e | 6(5) f |",
		"a.csv:2: a broken record was left out: a quote", "a.csv:4: a broken record was left out: it has the wrong number")
	expect(t, text.Format{}, file{"a.csv", "id,text\n"}, "", "a.csv: the file has no records")

	expectError(t, text.Format{}, file{"a.csv", "1,a b\n2,c d\n"}, "Format.Columns")
	expectError(t, text.Format{}, file{"a.csv", "kind,words\ntext,a b\n"}, `the fields are "kind", "words"`)
	expectError(t, text.Format{}, file{"a.csv", ",note,kind\n0,a b,text\n1,c d,image\n"}, `the fields are "", "note", "kind"`)
}

type article struct {
	ID    int64    `parquet:"id" json:"id"`
	Title *string  `parquet:"title,optional,dict" json:"title"`
	Text  string   `parquet:"text,zstd" json:"text"`
	Tags  []string `parquet:"tags,list" json:"-"`
}

func parquetOf(articles []article, rowsInGroup int64) string {
	var out bytes.Buffer
	if err := parquet.Write(&out, articles, parquet.MaxRowsPerRowGroup(rowsInGroup), parquet.PageBufferSize(256)); err != nil {
		panic(err)
	}
	return out.String()
}

func TestParquet(t *testing.T) {
	data := parquetOf([]article{{7, new("Oak"), "a b", []string{"x", "y"}}, {8, nil, "", nil}, {9, nil, "c", []string{"z"}}}, 2)
	expect(t, text.Format{}, file{"a", data}, "1(7) oak a b | | 3(9) c |")
	expect(t, text.Format{TextFields: "title,tags"}, file{"a", data}, "1(7) oak x y | | 3(9) z |")
	expectError(t, text.Format{TextFields: "body"}, file{"a", data}, `the fields are "id", "title", "text", "tags"`)
	expectError(t, text.Format{}, file{"a", data[:len(data)/2]}, "a: the Parquet file is cut off")
	expectError(t, text.Format{}, file{"a.parquet", "words"}, "not a Parquet file")
	expect(t, text.Format{}, file{"a", "PAR1 gene"}, "1 par1 gene |")

	whole, _ := parquet.OpenFile(strings.NewReader(data), int64(len(data)))
	lastTags, damaged := whole.Metadata().RowGroups[1].Columns[3].MetaData, []byte(data)
	damaged[lastTags.DataPageOffset+lastTags.TotalCompressedSize-1]++
	expect(t, text.Format{TextFields: "tags"}, file{"a", string(damaged)},
		"1(7) x y | | |", "a:3: a broken record was left out: the Parquet data is damaged")
}

func TestParquetWithoutItsImport(t *testing.T) {
	registered := *formats.ParquetRows
	defer formats.RegisterParquet(registered)
	formats.RegisterParquet(nil)
	expectError(t, text.Format{}, file{"a", parquetOf([]article{{}}, 1)}, `import _ "github.com/lexspace/lexspace/index/formats/parquet"`)
}

func TestCoNLLU(t *testing.T) {
	f := file{"a.conllu", sampleCoNLLU}
	expect(t, text.Format{}, f, "5(s1) zu dem glück | 11(s2) 10 000 | 14 # |")
	expect(t, text.Format{TextFields: "lemma", Docs: text.Paragraphs, IDField: "newdoc id"}, f, "5(d1) zu der glück 11(d1) 10 000 | 14(d1) # |")
	expect(t, text.Format{Rules: text.Rules{Tagged: true}}, f, "5(s1) zu/ADP dem/DET glück/NOUN | 11(s2) 10_000/NUM | 14 #/SYM |")
	expect(t, text.Format{TagField: "xpos", Docs: text.Files}, f, "5(s1) zu/APPR dem/A|B glück/NN 11(s2) 10_000/CARD 14 #/XY |")
	expect(t, text.Format{TextFields: "lemma"}, file{"a.conllup", "# global.columns = ID LEMMA FORM\n1\tgo\twent\n2\tx\n3\tup\tup\n"}, "2 go 4 up |", "a.conllup:3: a broken record")
	expectError(t, text.Format{}, file{"a.conllu", "a b\nc d\ne f\n"}, "a.conllu:1: it has the wrong number of columns")
	expectError(t, text.Format{TextFields: "stem"}, f, `there is no field "stem"`)
}

func TestVertical(t *testing.T) {
	f := file{"a.vrt", sampleVertical}
	expect(t, text.Format{}, f, "4(t&1) dogs & < | 12(t&1) ran | 17(t2) end |")
	expect(t, text.Format{Docs: text.Paragraphs, TextFields: "3", IDField: "type"}, f, "4(news) dog & < 12(news) run | 17 end |")
	expect(t, text.Format{Columns: "word,tag,lemma", TextFields: "lemma", Rules: text.Rules{Tagged: true}}, f, "4(t&1) dog/NNS &/CC </SYM | 12(t&1) run/VBD | 17(t2) end/NN |")
	expect(t, text.Format{TextFields: "lemma"}, file{"a.vert", "<!-- #vrt positional-attributes: word lemma pos -->\nran\trun\tV\n\nfar\tfar\tA\n"}, "2 run | 4 far |")
	expectError(t, text.Format{TextFields: "lemma"}, f, "give Format.Columns")
	expectError(t, text.Format{Rules: text.Rules{Tagged: true}}, f, "Format.TagField")
}

func TestVerticalStructure(t *testing.T) {
	expect(t, text.Format{}, file{"a.vert", "<doc id='d'>\n<text>\na\n</text>\n<text id='t'>\nb\n</text>\nc\n</doc>\ne\n"}, "3(d) a | 6(t) b | 8(d) c | 10 e |")
	expect(t, text.Format{}, file{"a.vrt", "<sp>\na\n\nb\n</sp>\n"}, "2 a | 4 b |")
	for _, tag := range []string{"<doc\tid=\"d\">", "<doc\u00a0id='d'>", "<DOC ID=d>", `<doc n="an id='x'" uid="y" id = "d">`} {
		expect(t, text.Format{}, file{"a.vrt", tag + "\n<S>\na\n</S>\n<S>\nb\n</S>\n"}, "3(d) a | 6(d) b |")
	}
}

func TestJSONIDs(t *testing.T) {
	expect(t, text.Format{}, file{"a.jsonl", `{"id":7.0,"text":"a"}` + "\n" + `{"id":"7.0","text":"b"}`}, "1(7) a | 2(7.0) b |")
	expect(t, text.Format{}, file{"a.json", `{"id":[1,2],"text":["a","b"]}`}, "1(1 2) a b |", "a.json:1: a record has a list of ids")
}

func TestJSONArraysAndSeries(t *testing.T) {
	for data, want := range map[string]string{
		`[{"id":1,"text":"a ]"},{"id":2,"text":"b"}]`:                       "1(1) a ] | 1(2) b |",
		"[\n  {\n    \"text\": \"a\"\n  },\n  {\n    \"text\": NaN\n  }\n]": "2 a | |",
		"{\n  \"text\": \"a\"\n}\n{\n  \"text\": \"b\"\n}\n":                "1 a | 4 b |",
		`{"text":"a"}{"text":"b"}`:                                          "1 a | 1 b |",
		`[{"text":"a"}]` + "\n" + `[{"text":"b"}]`:                          "1 a | 2 b |",
		`{ "_id" : { "$oid" : "5f" }, "text" : "\u00e9" }`:                  "1(5f) é |",
	} {
		expect(t, text.Format{}, file{"a.json", data}, want)
		expect(t, text.Format{}, file{"-", data}, want)
	}
	expect(t, text.Format{}, file{"a.json", `["a b", "c"]`}, "1 a b | 1 c |")
	long := strings.Repeat("a ", 100_000)
	expect(t, text.Format{}, file{"-", `[{"text":"` + long + `"},` + "\n" + `{"text":"b"}]`}, "1 "+long+"| 2 b |")
	expectError(t, text.Format{}, file{"a.json", "[{\"text\":\"a\"},\n{\"text\":\"b"}, "a.json:2: it is not a JSON object, or is cut off")
	expectError(t, text.Format{}, file{"a.jsonl", `["a","b"]` + "\n" + `["c"]`}, "a.jsonl:2: it is not a JSON object")
	expectError(t, text.Format{}, file{"a.json", `[["a","b"]]`}, "neither JSON objects nor an array")
}

func TestTitlesAndUnreadFields(t *testing.T) {
	f := file{"a.csv", "id,Title,stars,summary,text\n1,Oak,5,short,a tree\n"}
	for format, want := range map[text.Format][2]string{
		{}:                              {"2(1) oak a tree |", `a.csv: fields with text that were not read: "summary"; Format.TextFields chooses others`},
		{TextFields: "text"}:            {"2(1) a tree |", ""},
		{Rules: text.Rules{Version: 1}}: {"2(1) a tree |", `a.csv: fields with text that were not read: "Title", "summary"; Format.TextFields chooses others`},
	} {
		got, err := read(format, streams([]file{f}))
		if err != nil || [2]string{got.String(), strings.Join(got.remarks, "")} != want {
			t.Errorf("%+v: read %v with %q (%v), want %q", format, got, got.remarks, err, want)
		}
	}
	late := strings.Repeat(`{"text":""}`+"\n", 7000) + `{"title":"a","text":"b"}`
	expect(t, text.Format{Docs: text.Files}, file{"a.jsonl", late}, "7001 a b |")
	expect(t, text.Format{}, file{"a.jsonl", `{"title":"a","year":1}`}, "1 a |", `a.jsonl: the field "title" was taken`)
	expect(t, text.Format{}, file{"a.jsonl", `{"title":"a","abstract":"b"}`}, "1 a b |", `a.jsonl: the field "abstract" was taken`)
	expect(t, text.Format{}, file{"wiki_00", `{"id":"1","url":"?curid=1","title":"Oak","text":"Oak\n\nA tree"}`}, "1(1) oak a tree |")
}

func TestListsInCells(t *testing.T) {
	items := text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}
	for _, list := range []string{`['A1', 'B-2']`, `[""A1"",""B-2""]`, `['A1' 'B-2']`, `[A1, B-2]`, `{A1,B-2}`, `('A1', 'B-2',)`} {
		expect(t, items, file{"a.csv", "id,text\n1,\"" + list + "\"\n2,[]\n"}, "2(1) A1 B-2 | |")
	}
	expect(t, items, file{"a.csv", "id,text\n1,[laughs]\n2,[CLS] a [SEP]\n"}, "2(1) [laughs] | 3(2) [CLS] a [SEP] |")
}

func warcRecord(kind, address, body string) string {
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: %s\r\nWARC-Target-URI: %s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", kind, address, len(body), body)
}

func TestWET(t *testing.T) {
	crawl := warcRecord("warcinfo", "", "software: x\r\n") + warcRecord("conversion", "u1", "Oak\nWARC/1.0\n") + warcRecord("conversion", "<u2>", "Elm")
	expect(t, text.Format{}, file{"a.warc.wet.gz", pack("gzip", crawl)}, "14(u1) oak 15(u1) warc / 1.0 | 23(u2) elm |")
	expect(t, text.Format{Docs: text.Paragraphs}, file{"-", crawl}, "14(u1) oak | 15(u1) warc / 1.0 | 23(u2) elm |")
	expectError(t, text.Format{}, file{"a.warc", warcRecord("response", "u", "<html>")}, "a.warc:2: it is a WARC file of pages")
}

func TestLayoutsAreKnownByContent(t *testing.T) {
	for _, f := range append(samples, file{"b.conllu", "# generator = a parser\n\n" + sampleCoNLLU}, file{"c.conllu", "# global.columns = FORM UPOS\na\tDET\n"}) {
		want, _ := read(text.Format{}, streams([]file{f}))
		expect(t, text.Format{}, file{"a.txt", f.data}, want.String())
	}
	for _, prose := range []string{"The title, text, and id\nof a, b, c\n", "# sent_id is a comment\n", "<s> a b </s>\n", "<p>\nA b.\n</p>\n", "[a]\n", "text\nb\n"} {
		want, _ := read(text.Format{Layout: text.Plain}, streams([]file{{"a", prose}}))
		expect(t, text.Format{}, file{"a", prose}, want.String())
	}
}

func TestOtherKindsOfFileAreNamed(t *testing.T) {
	expect(t, text.Format{}, file{"a", "<HTML>a"}, "1 < html > a |", "a: it is an HTML page")
	for data, want := range map[string]string{
		"<?xml version=\"1.0\"?>\n<mediawiki>\n":                     "WikiExtractor",
		`{\rtf1\ansi a}`:                                             "RTF",
		"%PDF-1.4\n1 0 obj":                                          "pdftotext",
		"PK\x03\x04\x14\x00":                                         "zip archive",
		pack("gzip", strings.Repeat("\x00", 257)+"ustar\x0000"):      "tar archive",
		"version https://git-lfs.github.com/spec/v1\noid sha256:0\n": "git lfs pull",
	} {
		expectError(t, text.Format{}, file{"a", data}, want)
	}
}

func TestWiki(t *testing.T) {
	expect(t, text.Format{}, file{"wiki_00", sampleWiki}, "2(12) oak 4(12) a tree . 5(12) r & d | 9(13) elm |")
	expect(t, text.Format{Docs: text.Paragraphs, IDField: "title"}, file{"a.txt", sampleWiki}, "2(Oak) oak | 4(Oak) a tree . | 5(Oak) r & d | 9(Elm) elm |")
	expect(t, text.Format{}, file{"wiki_00", sampleWikiJSON}, "1(12) oak a tree r & d |")
	expect(t, text.Format{Docs: text.Paragraphs}, file{"wiki_00", sampleWikiJSON}, "1(12) oak | 1(12) a tree | 1(12) r & d |")
	expect(t, text.Format{Layout: text.Plain}, file{"a.csv", "id,text"}, "1 id , text |")
}
