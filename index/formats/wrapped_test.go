package formats_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// tale has a paragraph on each line.
const tale = `The miller rose before dawn and opened the sluice, and the great wheel began to turn in the darkness below the granary. His daughter carried the sacks upstairs, counting them aloud.
Nobody answered.
By noon the farmers were waiting in the courtyard with their wagons, arguing about the harvest and the weather. The baker came last of all, and wanted the finest flour for the wedding.
When evening came the wheel stood still again, and the swallows gathered along the rafters of the granary. The miller counted his money, and found that it was enough.
`

// wrap fits each line of prose into a margin, with a blank line after it.
func wrap(prose string, margin int, breakWords bool) string {
	var out strings.Builder
	for paragraph := range strings.Lines(prose) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if room := margin - len(line); len(word) > room {
				if breakWords && room > 3 && len(word) > room+1 {
					line, word = line+word[:room-1]+"-", word[room-1:]
				}
				out.WriteString(strings.TrimSpace(line) + "\n")
				line = ""
			}
			line += word + " "
		}
		out.WriteString(strings.TrimSpace(line) + "\n\n")
	}
	return out.String()
}

// documents returns the tokens of a file, with a bar after each document, and whether it was called wrapped.
func documents(t *testing.T, format text.Format, data string) (string, bool) {
	t.Helper()
	got, err := readInBlocks(40, format, streams([]file{{"a", data}}))
	if err != nil || len(got.notes) > 0 {
		t.Fatalf("%q: %v", got.notes, err)
	}
	var words []string
	for _, token := range got.tokens {
		words = append(words, cmp.Or(token.word, "|"))
	}
	return strings.Join(words, " "), len(got.remarks) > 0
}

func TestWrappedTextReadsAsItsParagraphs(t *testing.T) {
	want, _ := documents(t, text.Format{}, tale)
	for margin := 30; margin <= 100; margin += 7 {
		wrapped := wrap(tale, margin, false)
		for name, data := range map[string]string{
			"as it is":      wrapped,
			"with CRLF":     strings.ReplaceAll(wrapped, "\n", "\r\n"),
			"double-spaced": strings.ReplaceAll(wrapped, "\n", "\n\n"),
			"indented":      strings.ReplaceAll(wrapped, "\n\n", "\n   "),
			"hyphenated":    wrap(tale, margin, true),
			"soft hyphens":  strings.ReplaceAll(wrap(tale, margin, true), "-", "\u00ad"),
		} {
			if got, said := documents(t, text.Format{}, data); got != want || !said {
				t.Errorf("at %d, %s (said: %v):\n got %s\nwant %s", margin, name, said, got, want)
			}
		}
	}
}

func TestWrappedLinesKeepTheirNumbers(t *testing.T) {
	const data = "\nThe miller rose before dawn, and opened the sluice be-\nlow the granary, where the wheel had long stood still in\nthe dark.\n"
	expect(t, text.Format{}, file{"a", data}, "2 the miller rose before dawn , and opened the sluice below 3 the granary , where the wheel had long stood still in 4 the dark . |")
}

func TestCompoundsKeepTheirHyphens(t *testing.T) {
	for _, c := range [][3]string{
		{"mill-", "pond", "mill - pond"},     // it is spelled so earlier
		{"great-", "wheel", "great - wheel"}, // both are words
		{"Anglo-", "Saxon", "anglo - saxon"},
		{"father-in-", "law", "father - in - law"},
		{"pre-", "and", "pre - and"},
		{"12-", "13", "12 - 13"},
		{"court-", "yard", "courtyard"},
		{"for-", "tune", "fortune"},
	} {
		got, _ := documents(t, text.Format{}, wrap(tale, 60, false)+"A mill-pond, a court, a yard and a "+c[0]+"\n"+c[1]+".\n")
		if !strings.HasSuffix(got, " a "+c[2]+" . |") {
			t.Errorf("%s %s gave %q", c[0], c[1], got[len(got)-30:])
		}
	}
}

func TestWrappedChineseIsJoinedWithoutSpaces(t *testing.T) {
	prose := []rune(strings.Repeat("河边有一座磨坊，它为所有的农场磨面粉。", 20))
	var wrapped string
	for line := range slices.Chunk(prose, 23) {
		wrapped += string(line) + "\n"
	}
	reader, _ := text.NewReader(t.Context(), streams([]file{{"a", wrapped}}), text.Format{}, job.Options{})
	defer reader.Close()
	var b text.Block
	if err := reader.Next(&b); err != nil || string(b.Text) != string(prose)+"\n" {
		t.Errorf("read %s (%v)", b.Text, err)
	}
}

func TestLinesThatAreNotWrapped(t *testing.T) {
	even := "The miller rose before dawn and opened the old sluice.\nHis daughter carried all the sacks up to the granary.\n"
	even = strings.Repeat(even, 20)
	bare := strings.ReplaceAll(even, ".", "")
	wrapped := wrap(tale, 60, false)
	for name, c := range map[string]struct {
		format text.Format
		data   string
	}{
		"paragraphs":         {data: tale},
		"sentences":          {data: strings.ReplaceAll(tale, ". ", ".\n")},
		"even sentences":     {data: even},
		"in lower case":      {data: strings.ToLower(even)},
		"without stops":      {data: bare + "It ends.\n"},
		"without either":     {data: strings.ToLower(bare) + "it ends.\n"},
		"after a header":     {data: wrapped + even + even},
		"lines, as asked":    {text.Format{Docs: text.Lines}, wrapped},
		"split text":         {text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}, wrapped},
		"version 1 of rules": {text.Format{Rules: text.Rules{Version: 1}}, wrapped},
	} {
		if got, said := documents(t, c.format, c.data); said || strings.Count(got, "|") != strings.Count(c.data, "\n") {
			t.Errorf("%s were read as %.200s", name, got)
		}
	}
}
