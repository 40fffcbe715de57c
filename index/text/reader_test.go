package text

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"
)

// TestMain makes the property tests repeatable. Give -rapid.seed to try others.
func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.nofailfile", "true")
	m.Run()
}

// A file is a source's name and raw bytes.
type file struct{ name, data string }

// A token is what the fast path says of one token. A document's end has no word.
type token struct {
	word   string
	source int
	line   uint64
	name   string
}

type reading struct {
	tokens  []token
	notes   []string
	digests []Digest
}

// A setup holds what no result may depend on.
type setup struct {
	blockSize, threads int
	memoBytes          int64
}

var roomy = setup{blockSize, 1, 1 << 16}

func streams(files []file) (sources []Source) {
	for _, f := range files {
		sources = append(sources, Stream(f.name, strings.NewReader(f.data)))
	}
	return sources
}

// read takes sources through a Reader and an Encoder, as an index does.
func (s setup) read(format Format, sources []Source) (out reading, err error) {
	reader, err := NewReader(context.Background(), sources, format, job.Options{})
	if err != nil {
		return out, err
	}
	defer reader.Close()
	reader.BlockSize = s.blockSize
	encoder := NewEncoder(reader.Format().Rules, s.memoBytes, reader.Notes, job.Options{Threads: 1})
	defer encoder.Close(job.Options{})
	type encoded struct {
		Block
		ids []uint32
	}
	var blocks []*encoded
	var mu sync.Mutex
	err = parallel.Run(context.Background(), s.threads, func(context.Context, int) error {
		for scanner := encoder.NewScanner(); ; {
			b := new(encoded)
			mu.Lock()
			next := err
			if next == nil {
				next = reader.Next(&b.Block)
			}
			blocks, err = append(blocks, b), next
			mu.Unlock()
			if next == io.EOF {
				return nil
			} else if next != nil {
				return next
			}
			if b.Marks[0].Offset != 0 {
				return fmt.Errorf("the first mark is at %d", b.Marks[0].Offset)
			}
			b.ids = make([]uint32, b.MaxTokens())
			n, err := scanner.Encode(b.ids, &b.Block)
			if err != nil {
				return err
			}
			b.ids = b.ids[:n]
		}
	})
	if err == nil {
		err = reader.CheckEncoding()
	}
	words := encoder.Words(job.Options{Threads: 2})
	if distinct := slices.Compact(slices.Sorted(slices.Values(words))); len(distinct) != len(words) {
		return out, fmt.Errorf("%d ids for %d words", len(words), len(distinct))
	}
	for _, b := range blocks {
		var at Mark
		for i, id := range b.ids {
			for ; len(b.Marks) > 0 && b.Marks[0].Offset <= i; b.Marks = b.Marks[1:] {
				at = b.Marks[0]
			}
			if id == Boundary {
				out.tokens = append(out.tokens, token{source: at.Source})
				at.Line++
			} else {
				out.tokens = append(out.tokens, token{words[id], at.Source, at.Line, at.Name})
			}
		}
	}
	out.notes, out.digests = reader.Notes.List(), reader.Digests
	return out, err
}

// String writes each document as "line(id) tokens", with a bar after it.
func (r reading) String() string {
	var s strings.Builder
	var last token
	for _, t := range r.tokens {
		if t.word != "" && (last.word == "" || t.line != last.line) {
			if fmt.Fprint(&s, t.line); t.name != "" {
				fmt.Fprintf(&s, "(%s)", t.name)
			}
			s.WriteString(" ")
		}
		if last = t; t.word == "" {
			s.WriteString("|")
		}
		s.WriteString(t.word + " ")
	}
	return strings.TrimSpace(s.String())
}

func (r reading) words() (words []string) {
	for _, t := range r.tokens {
		words = append(words, t.word)
	}
	return words
}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

// naive reads plain text by its definition, a whole line at a time.
func naive(format Format, files []file) (tokens []token) {
	seen := map[string]bool{}
	for source, f := range files {
		var document []token
		var runs []string
		end := func() {
			key := strings.Join(runs, " ")
			if !format.Dedup || !seen[key] {
				tokens = append(tokens, document...)
			}
			tokens, document, runs, seen[key] = append(tokens, token{source: source}), nil, nil, true
		}
		lines := lineEnd.Split(strings.TrimPrefix(f.data, "\ufeff"), -1)
		if lines[len(lines)-1] == "" {
			lines = lines[:len(lines)-1]
		}
		open := false
		for i, line := range lines {
			for _, word := range format.Tokens(line) {
				document = append(document, token{word, source, uint64(i + 1), ""})
			}
			runs = append(runs, strings.FieldsFunc(line, isASCIISpace)...)
			blank := len(format.Tokens(line)) == 0
			if open = open || !blank; format.Docs == Lines || format.Docs == Paragraphs && blank && open {
				end()
				open = false
			}
		}
		if open || format.Docs == Files {
			end()
		}
	}
	return tokens
}

// anyText favours the characters at which rules and cuts could disagree.
var anyText = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"the", "The", "a", "fifteen_letters", "sixteen__letters", "3", ".", ",", "'", "’", ":", "/", "/NN", "\"", "_",
		"é", "e\u0301", "\u0301", "Σ", "İ", "ß", "א", "中", "文。", "カ", "タ", "ひ", "ไท", "\u1112\u1161\u11ab",
		"🇩", "🇪", "👩", "\u200d", "\u00ad", "\u00a0", "\u202f", "\u3000", "\u200b", "\u0085", "\u2028", "\x01",
		"\x1b[1m", "\x1b", "ﬃ", "ｶ", "(", ")", "!", ". ", "), ", "、", "の", "图书馆",
	}
	if rapid.Bool().Draw(t, "spaced") {
		pieces = append(pieces, " ", " ", " ", " ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", " the\n", "\n a b \n")
	}
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces), rapid.SampledFrom(pieces), rapid.StringN(1, 3, -1))
	var text strings.Builder
	for _, p := range rapid.SliceOfN(piece, rapid.IntRange(0, 150).Draw(t, "least"), 300).Draw(t, "pieces") {
		text.WriteString(strings.Repeat(p, rapid.SampledFrom([]int{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 90}).Draw(t, "times")))
	}
	return strings.ReplaceAll(text.String(), "\x00", "")
})

var anySetup = rapid.Custom(func(t *rapid.T) setup {
	return setup{
		rapid.SampledFrom([]int{1, 2, 7, 64, 300, 1500, blockSize}).Draw(t, "block size"),
		rapid.IntRange(1, 8).Draw(t, "threads"),
		rapid.SampledFrom([]int64{0, 1 << 18}).Draw(t, "memo"),
	}
})

var anyFormat = rapid.Custom(func(t *rapid.T) Format {
	return Format{
		Rules: rapid.SampledFrom([]Rules{{}, {}, {KeepCase: true}, {Tokenizer: Whitespace}, {Tagged: true}}).Draw(t, "rules"),
		Docs:  rapid.SampledFrom([]Docs{Lines, Paragraphs, Files}).Draw(t, "docs"),
	}
})

func TestFastPathEqualsNaive(t *testing.T) {
	defer asm.Use(asm.Active())
	for _, isa := range asm.Available() {
		if err := asm.Use(isa); err != nil {
			t.Fatal(err)
		}
		rapid.Check(t, func(t *rapid.T) {
			var files []file
			for _, text := range rapid.SliceOfN(anyText, 1, 3).Draw(t, "texts") {
				files = append(files, file{"a.txt", text})
			}
			format := anyFormat.Draw(t, "format")
			if format.Dedup = rapid.Bool().Draw(t, "dedup"); format.Dedup {
				files = append(files, files[0])
			}
			got, err := anySetup.Draw(t, "setup").read(format, streams(files))
			if err != nil {
				t.Fatal(err)
			}
			if want := naive(format, files); !slices.Equal(got.tokens, want) {
				t.Fatalf("%v kernels read\n%+q\nwant\n%+q", isa, got, reading{tokens: want})
			}
			for i, f := range files {
				if got.digests[i] != digestOf(f.data) {
					t.Fatalf("source %d has the wrong digest", i)
				}
			}
		})
	}
}

func digestOf(data string) Digest {
	return Digest{Size: int64(len(data)), Hash: xxh3.HashString128(data).Bytes()}
}

// A repeater is an endless text.
type repeater struct {
	text string
	at   int
}

func (r *repeater) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

func TestLongLinesComeInSmallBlocks(t *testing.T) {
	const size = 6 << 20 // past what Dedup holds in memory
	for _, c := range []struct {
		name, unit string
		format     Format
		want       int // bytes other than spaces
	}{
		{"words", "ab cd ", Format{}, 2 * (size/6*4 + 1)},
		{"Chinese", "中文", Format{}, 2 * (size + 1)},
		{"flags", "🇩🇪", Format{}, 2 * (size + 1)},
		{"repeated", "ab cd ", Format{Dedup: true}, size/6*4 + 2},
	} {
		var sources []Source
		for range 2 {
			sources = append(sources, Stream(c.name, io.LimitReader(&repeater{text: strings.Repeat(c.unit, 1000)}, size)))
		}
		reader, _ := NewReader(t.Context(), sources, c.format, job.Options{TempDir: t.TempDir()})
		var b Block
		total := 0
		for reader.Next(&b) == nil {
			if total += len(b.Text) - strings.Count(string(b.Text), " "); len(b.Text) > 2*blockSize {
				t.Fatalf("%s: a block of %d bytes", c.name, len(b.Text))
			}
		}
		if !reader.Done() || total != c.want {
			t.Errorf("%s: read %d bytes, want %d", c.name, total, c.want)
		}
		reader.Close()
	}
}

func TestLongWord(t *testing.T) {
	word := strings.Repeat("x", 3*maxToken)
	if _, err := roomy.read(Format{}, streams([]file{{"a.txt", "a\n" + word}})); err == nil || !strings.Contains(err.Error(), "a.txt:2: a word is longer") {
		t.Errorf("in plain text: %v", err)
	}
	expect(t, Format{}, file{"a.jsonl", `{"text":"a ` + word + ` b"}`}, "1 a b |", "a.jsonl:1: a word is longer")
}

func TestCancelEndsAWaitingRead(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	reader, _ := NewReader(ctx, []Source{Stream("silent", silent)}, Format{}, job.Options{})
	defer reader.Close()
	go func() {
		w.Write([]byte("a few words"))
		cancel()
	}()
	if err := reader.Next(new(Block)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
