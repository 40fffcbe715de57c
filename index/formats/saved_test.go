package formats_test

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
	"github.com/lexspace/lexspace/index/text"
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
		clean, err := read(text.Format{}, streams([]file{f}))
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
			expect(t, text.Format{}, saved, clean.String())
		}
		expect(t, text.Format{Encoding: "latin1"}, file{f.name, encode(charmap.ISO8859_1, f.data)}, clean.String())
		slow, err := read(text.Format{}, []text.Source{text.Stream(f.name, iotest.OneByteReader(strings.NewReader(crlf)))})
		if err != nil || !slices.Equal(slow.tokens, clean.tokens) {
			t.Errorf("%s, a byte at a time: %v (%v)", f.name, slow, err)
		}
	}
}

func TestEncodings(t *testing.T) {
	latin1 := file{"a", "one\rcaf\xe9 na\xefve\n"}
	expect(t, text.Format{}, latin1, "1 one | 2 caf na ve |")
	expectError(t, text.Format{}, file{"a", encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "words")}, "Format.Encoding=utf-16le")
	expectError(t, text.Format{Encoding: "latin1"}, file{"a", "a\nété à Nîmes"}, "a: the text is UTF-8, not latin1")
	const declared = `<?xml version="1.0" encoding="%s"?>` + "\n%s\n"
	expect(t, text.Format{}, file{"a.vrt", fmt.Sprintf(declared, "ISO-8859-1", "caf\xe9")}, "2 café |")
	expect(t, text.Format{}, file{"a.vrt", fmt.Sprintf(declared, "UTF-16", "café")}, "2 café |")
	expect(t, text.Format{Encoding: "utf-8"}, file{"a.vrt", fmt.Sprintf(declared, "ISO-8859-1", "café")}, "2 café |")
	expectError(t, text.Format{Encoding: "klingon"}, latin1, "unknown encoding")
	expect(t, text.Format{Encoding: "shift_jis", Rules: text.Rules{Tokenizer: text.Whitespace}}, file{"a", encode(japanese.ShiftJIS, "日本 語")}, "1 日本 語 |")
	expect(t, text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}, latin1, "1 one | 2 caf\xe9 na\xefve |")

}

func TestBzip2(t *testing.T) {
	packed, _ := hex.DecodeString("425a68393141592653590ae4ecc400000151000010400030002000219a68334d173c5dc914e142402b93b310") // printf 'a b\n' | bzip2
	expect(t, text.Format{}, file{"a", string(packed) + string(packed)}, "1 a b | 2 a b |")
	expect(t, text.Format{}, file{"a", "BZh9 is text"}, "1 bzh9 is text |")
}

func TestPackedShards(t *testing.T) {
	prose := zipf(200 << 10)
	whole, _ := read(text.Format{}, streams([]file{{"a", prose + prose}}))
	for codec := range packers {
		packed := pack(codec, prose)
		joined := packed + packed
		got, err := read(text.Format{}, streams([]file{{"a", joined}}))
		if err != nil || !slices.Equal(got.tokens, whole.tokens) || len(got.notes) > 0 || got.digests[0] != digestOf(joined) {
			t.Errorf("joined %s streams: %d tokens of %d, %q, %v", codec, len(got.tokens), len(whole.tokens), got.notes, err)
		}

		for problem, shard := range map[string]string{"cut off": joined[:len(joined)-len(packed)/2], "damaged": joined + strings.Repeat("junk", 20_000)} {
			got, err = read(text.Format{}, streams([]file{{"a", shard}, {"b", "next"}}))
			if err != nil || len(got.tokens) < len(whole.tokens)/2 || got.tokens[len(got.tokens)-2].word != "next" || got.digests[0] != digestOf(shard) {
				t.Fatalf("%s %s: %d tokens, %v", problem, codec, len(got.tokens), err)
			}
			want := fmt.Sprintf("a:%d: the %s data is %s", got.tokens[len(got.tokens)-4].line, codec, problem)
			if len(got.notes) != 1 || !strings.HasPrefix(got.notes[0], want) {
				t.Errorf("the notes are %q, want %q", got.notes, want)
			}
		}
		expectError(t, text.Format{}, file{"a", pack(codec, "a\n") + "junk" + joined}, "most of the file lies beyond that")

		// A failure to read is never taken for a cut.
		for _, start := range []string{prose, packed[:len(packed)-9]} {
			failing := io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrUnexpectedEOF))
			if _, err := read(text.Format{}, []text.Source{text.Stream("a", failing)}); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%s: a failed read gave %v", codec, err)
			}
		}
	}
}
