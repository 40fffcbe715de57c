package text

import (
	"fmt"
	"strings"
	"testing"
)

func TestInvalidBytesAreWeighedAgainstValidOnes(t *testing.T) {
	start := strings.Repeat("a plain line of some words\n", 3000) // past the head
	const refusal, note = "a:3001: the text is not UTF-8; name its encoding", "a:3001: a byte that is not UTF-8"
	mixed := func(invalid, valid int) string {
		return start + strings.Repeat("caf\xe9\n", invalid) + strings.Repeat("café\n", valid)
	}
	for name, c := range map[string]struct {
		format     Format
		text       string
		fail, note string
	}{
		"15 invalid":        {text: mixed(15, 0), note: note},
		"16 invalid":        {text: mixed(16, 15), fail: refusal},
		"as many valid":     {text: mixed(40, 40), note: note},
		"valid much later":  {text: "\xff\xff" + strings.Repeat(" \xff", 30) + start + strings.Repeat("é ", 32), note: "a:1: a byte"},
		"CR":                {text: strings.ReplaceAll(mixed(16, 0), "\n", "\r"), fail: refusal},
		"latin1, named":     {format: Format{Encoding: "latin1"}, text: mixed(40, 0)},
		"strays, as named":  {format: Format{Encoding: "utf-8"}, text: mixed(40, 0), note: note},
		"wrongly named":     {format: Format{Encoding: "shift_jis"}, text: strings.Repeat("a \xff ", 16), fail: "a:1: the text is not shift_jis"},
		"records":           {format: Format{Layout: JSONLines}, text: strings.Repeat("{\"text\":\"caf\xe9\"}\n", 16), fail: "a:1: the text is not UTF-8"},
		"bytes as they are": {format: Format{Rules: Rules{Tokenizer: Whitespace}}, text: mixed(40, 0)},
	} {
		for _, s := range []setup{roomy, {100, 4, 0}} {
			// The valid text of other sources in the same block is no excuse.
			valid := strings.Repeat("é", 50)
			if c.format != (Format{}) {
				valid = ""
			}
			got, err := s.read(c.format, streams([]file{{"a", c.text}, {"b", valid + "\n"}}))
			if (err != nil) != (c.fail != "") || !strings.Contains(fmt.Sprint(err), c.fail) {
				t.Errorf("%s: the error is %v, want %q", name, err, c.fail)
			}
			if notes := strings.Join(got.notes, "\n"); err == nil && (!strings.Contains(notes, c.note) || c.note == "" && strings.Contains(notes, "a:")) {
				t.Errorf("%s: the notes are %q, want %q", name, notes, c.note)
			}
		}
	}
}

func TestStrayBytesAreNoted(t *testing.T) {
	expect(t, Format{}, file{"a", "a\nb\xff\xfec\n"}, "1 a | 2 b c |", "a:2: a byte that is not UTF-8")
	expect(t, Format{}, file{"a.jsonl", "\n{\"text\":\"b\xffc\"}"}, "2 b c |", "a.jsonl:2: a byte that is not UTF-8")
	expect(t, Format{}, file{"a", "\xff\xfea\x00\n\x00\x00\xd8b\x00"}, "1 a | 2 b |", "a:2: a byte that is not UTF-8")
	expect(t, Format{Encoding: "utf-8"}, file{"a", "a\xff" + strings.Repeat(" ", 50) + "b\xffc"}, "1 a b c |", "a:1: a byte that is not UTF-8")
}
