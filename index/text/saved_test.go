package text

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

func encode(enc encoding.Encoding, s string) string {
	s, err := enc.NewEncoder().String(s)
	if err != nil {
		panic(err)
	}
	return s
}

var packers = map[string]func(io.Writer) (io.WriteCloser, error){
	"gzip": func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	"xz":   func(w io.Writer) (io.WriteCloser, error) { return xz.WriterConfig{DictCap: 1 << 16}.NewWriter(w) },
}

func pack(codec, s string) string {
	var out bytes.Buffer
	w, _ := packers[codec](&out)
	io.WriteString(w, s)
	w.Close()
	return out.String()
}

// zipf returns about size bytes of lines of made-up words.
func zipf(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	ranks := rand.NewZipf(random, 1.1, 2, 200_000)
	var text []byte
	for len(text) < size {
		for range 5 + random.IntN(60) {
			for rank := ranks.Uint64()*7 + 26; rank > 0; rank /= 26 {
				text = append(text, byte('a'+rank%26))
			}
			text = append(text, ' ')
		}
		text[len(text)-1] = '\n'
	}
	return string(text)
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	for _, f := range samples {
		clean, err := roomy.read(Format{}, streams([]file{f}))
		if err != nil {
			t.Fatal(err)
		}
		crlf := strings.ReplaceAll(f.data, "\n", "\r\n")
		for _, saved := range []file{
			{f.name, "\ufeff" + f.data}, {f.name, crlf}, {f.name, strings.ReplaceAll(f.data, "\n", "\r")},
			{f.name, encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), crlf)},
			{f.name, encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), f.data)},
			{f.name, norm.NFD.String(f.data)}, {f.name, strings.NewReplacer(" au ", "\u00a0au\u202f", "A tree", "A\u00a0tree").Replace(f.data)},
			{f.name, strings.TrimSuffix(f.data, "\n")}, {strings.ToUpper(f.name), f.data},
			{f.name + ".GZ", pack("gzip", "\ufeff"+crlf)}, {f.name + ".zst", pack("zstd", f.data)}, {f.name, pack("xz", f.data)},
		} {
			expect(t, Format{}, saved, clean.String())
		}
		expect(t, Format{Encoding: "latin1"}, file{f.name, encode(charmap.ISO8859_1, f.data)}, clean.String())
		slow, err := roomy.read(Format{}, []Source{Stream(f.name, iotest.OneByteReader(strings.NewReader(crlf)))})
		if err != nil || !slices.Equal(slow.tokens, clean.tokens) {
			t.Errorf("%s, a byte at a time: %v (%v)", f.name, slow, err)
		}
	}
}

func TestEncodings(t *testing.T) {
	latin1 := file{"a", "one\rcaf\xe9 na\xefve\n"}
	expect(t, Format{}, latin1, "1 one | 2 caf na ve |", "a:2: a byte that is not UTF-8")
	expectError(t, Format{}, file{"a", encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "words")}, "Format.Encoding=utf-16le")
	expectError(t, Format{Encoding: "latin1"}, file{"a", "a\nété à Nîmes"}, "a:2: the text is UTF-8, not latin1")
	expectError(t, Format{Encoding: "klingon"}, latin1, "unknown encoding")
	expect(t, Format{Encoding: "shift_jis", Rules: Rules{Tokenizer: Whitespace}}, file{"a", encode(japanese.ShiftJIS, "日本 語")}, "1 日本 語 |")
	expect(t, Format{Rules: Rules{Tokenizer: Whitespace}}, latin1, "1 one | 2 caf\xe9 na\xefve |")

	expect(t, Format{}, file{"a", "a\nb\xff\xfec\n"}, "1 a | 2 b c |", "a:2: a byte that is not UTF-8")
	expect(t, Format{}, file{"a.jsonl", "\n{\"text\":\"b\xffc\"}"}, "2 b c |", "a.jsonl:2: a byte that is not UTF-8")
	expect(t, Format{}, file{"a", "\xff\xfea\x00\n\x00\x00\xd8b\x00"}, "1 a | 2 b |", "a:2: a byte that is not UTF-8")
	expect(t, Format{Encoding: "utf-8"}, file{"a", "a\xff" + strings.Repeat(" ", 50) + "b\xffc"}, "1 a b c |", "a:1: a byte that is not UTF-8")
}

func TestReadLines(t *testing.T) {
	var got []string
	err := ReadLines(strings.NewReader("\ufeffa\r\n\rb\nc\nd"), "stop.txt", "", func(number int, line string) error {
		if got = append(got, fmt.Sprint(number, line)); line == "c" {
			return io.ErrNoProgress
		}
		return nil
	})
	if !slices.Equal(got, []string{"1a", "2", "3b", "4c"}) || !errors.Is(err, io.ErrNoProgress) || !strings.HasPrefix(err.Error(), "stop.txt:4: ") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBzip2(t *testing.T) {
	packed, _ := hex.DecodeString("425a68393141592653590ae4ecc400000151000010400030002000219a68334d173c5dc914e142402b93b310") // printf 'a b\n' | bzip2
	expect(t, Format{}, file{"a", string(packed) + string(packed)}, "1 a b | 2 a b |")
	expect(t, Format{}, file{"a", "BZh9 is text"}, "1 bzh9 is text |")
}

func TestPackedShards(t *testing.T) {
	text := zipf(200 << 10) // enough to be unpacked ahead
	whole, _ := roomy.read(Format{}, streams([]file{{"a", text + text}}))
	for codec := range packers {
		packed := pack(codec, text)
		joined := packed + packed
		got, err := roomy.read(Format{}, streams([]file{{"a", joined}}))
		if err != nil || !slices.Equal(got.tokens, whole.tokens) || len(got.notes) > 0 || got.digests[0] != digestOf(joined) {
			t.Errorf("joined %s streams: %d tokens of %d, %q, %v", codec, len(got.tokens), len(whole.tokens), got.notes, err)
		}

		for problem, shard := range map[string]string{"cut off": joined[:len(joined)-len(packed)/2], "damaged": joined + strings.Repeat("junk", 20_000)} {
			got, err = roomy.read(Format{}, streams([]file{{"a", shard}, {"b", "next"}}))
			if err != nil || len(got.tokens) < len(whole.tokens)/2 || got.tokens[len(got.tokens)-2].word != "next" || got.digests[0] != digestOf(shard) {
				t.Fatalf("%s %s: %d tokens, %v", problem, codec, len(got.tokens), err)
			}
			want := fmt.Sprintf("a:%d: the %s data is %s", got.tokens[len(got.tokens)-4].line, codec, problem)
			if len(got.notes) != 1 || !strings.HasPrefix(got.notes[0], want) {
				t.Errorf("the notes are %q, want %q", got.notes, want)
			}
		}
		expectError(t, Format{}, file{"a", pack(codec, "a\n") + "junk" + joined}, "most of the file lies beyond that")

		// A failure to read is never taken for a cut.
		for _, start := range []string{text, packed[:len(packed)-9]} {
			failing := io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrUnexpectedEOF))
			if _, err := roomy.read(Format{}, []Source{Stream("a", failing)}); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%s: a failed read gave %v", codec, err)
			}
		}
	}
}

func TestAdvice(t *testing.T) {
	wrapped := strings.Repeat("The mill stood by the river. It ground the corn of all the\n", 12)
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{Format{}, wrapped, "a and 1 more: the text looks hard-wrapped"},
		{Format{Docs: Paragraphs}, wrapped, ""},
		{Format{}, strings.ReplaceAll(wrapped, "\n", " farms.\n"), ""},
		{Format{}, "河边有一座磨坊，它为所有农场磨面。", "single characters are read as words"},
		{Format{Layout: JSONLines}, `{"text":"\u6cb3\u8fb9"}`, "single characters are read as words"},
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
