package text

import (
	"fmt"
	"strings"
	"testing"
)

func TestEncodingPastTheHead(t *testing.T) {
	lines := func(line string, size int) string { return strings.Repeat(line+"\n", size/(len(line)+1)) }
	const ascii, utf8, latin1 = "a plain line of some words", "un été à la mer, déjà passé", "un \xe9t\xe9 \xe0 la mer, d\xe9j\xe0 pass\xe9"
	start := lines(ascii, 100<<10)
	after := fmt.Sprintf("a:%d: ", 1+strings.Count(start, "\n"))
	record := func(text string) string { return `{"text":"` + text + `"}` }
	for name, c := range map[string]struct {
		format     Format
		text       string
		fail, note string
	}{
		"latin1":             {text: start + lines(latin1, 20<<10), fail: after + "the text is not UTF-8; name its encoding"},
		"latin1 with CR":     {text: strings.ReplaceAll(start+lines(latin1, 20<<10), "\n", "\r"), fail: "the text is not UTF-8"},
		"latin1, named":      {format: Format{Encoding: "latin1"}, text: start + lines(latin1, 20<<10)},
		"UTF-8 as latin1":    {format: Format{Encoding: "latin1"}, text: start + lines(utf8, 20<<10), fail: after + "the text is UTF-8, not latin1"},
		"two files joined":   {text: lines(utf8, 3<<20) + lines(latin1, 1<<20), fail: "joins several encodings"},
		"records":            {format: Format{Layout: JSONLines}, text: lines(record(ascii), 100<<10) + lines(record(latin1), 20<<10), fail: "the text is not UTF-8"},
		"stray bytes":        {text: start + "a \xff b\n" + start + "c \xfe d\n", note: after + "a byte that is not UTF-8"},
		"a document of many": {text: lines(utf8, 300<<10) + lines(latin1, 12<<10) + lines(utf8, 300<<10), note: "a byte that is not UTF-8"},
		"one NUL":            {text: lines(ascii, 100) + "a\x00b\n"},
		"bytes as they are":  {format: Format{Rules: Rules{Tokenizer: Whitespace}}, text: start + lines(latin1, 20<<10)},
	} {
		for _, data := range []string{c.text, pack("zstd", c.text)} {
			got, err := roomy.read(c.format, streams([]file{{"a", data}}))
			if (err != nil) != (c.fail != "") || err != nil && !strings.Contains(err.Error(), c.fail) {
				t.Errorf("%s: the error is %v, want %q", name, err, c.fail)
			}
			if notes := strings.Join(got.notes, "\n"); err == nil && (!strings.Contains(notes, c.note) || c.note == "" && notes != "") {
				t.Errorf("%s: the notes are %q, want %q", name, notes, c.note)
			}
		}
	}
}
