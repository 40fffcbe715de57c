package index

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/store/storetest"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

// A reference is an index made in the plainest way, of words that spaces part.
type reference struct {
	tokens  []string // "" ends a document
	origins []Origin
	ends    []uint64
}

func (r *reference) read(name, content string, docs text.Docs) {
	var line uint64
	open := false
	add := func(token string) {
		r.origins = append(r.origins, Origin{Source: name, Line: line, Document: uint64(len(r.ends)) + 1})
		if open = token != ""; !open {
			r.ends = append(r.ends, uint64(len(r.tokens)))
		}
		r.tokens = append(r.tokens, token)
	}
	for words := range strings.Lines(content) {
		line++
		for word := range strings.FieldsSeq(strings.ToLower(words)) {
			add(word)
		}
		if docs == text.Lines || docs == text.Paragraphs && open && strings.TrimSpace(words) == "" {
			add("")
		}
	}
	if open || docs == text.Files {
		add("")
	}
}

// compare fails unless ix says all that the reference does.
func (r *reference) compare(t tester, ix *Index) {
	t.Helper()
	positions := map[string][]uint64{}
	for position, token := range r.tokens {
		positions[token] = append(positions[token], uint64(position))
	}
	ranked := slices.Sorted(maps.Keys(positions))
	slices.SortStableFunc(ranked[1:], func(a, b string) int { return cmp.Compare(len(positions[b]), len(positions[a])) })
	must(t, ix.View(func(ix View) error {
		lexicon := ix.Lexicon()
		if got := lexicon.Words(); !slices.Equal(got, ranked) {
			return fmt.Errorf("the lexicon is %q, want %q", got, ranked)
		}
		if ix.Len() != uint64(len(r.tokens)) || ix.Documents() != uint64(len(r.ends)) {
			return fmt.Errorf("%d positions and %d documents, want %d and %d", ix.Len(), ix.Documents(), len(r.tokens), len(r.ends))
		}
		for position, id := range ix.AppendTokens(nil, 0, ix.Len()+5) {
			got, want := ix.Origin(uint64(position)), r.origins[position]
			if id == Boundary { // it has no line of its own
				got.Line = want.Line
			}
			if ranked[id] != r.tokens[position] || got != want {
				return fmt.Errorf("position %d is %q from %#v, want %q from %#v", position, ranked[id], got, r.tokens[position], want)
			}
		}
		for id, word := range ranked {
			if got := positionsOf(ix, word); !slices.Equal(got, positions[word]) || lexicon.Count(uint32(id)) != uint64(len(got)) {
				return fmt.Errorf("%q is at %v, want %v", word, got, positions[word])
			}
		}
		start := uint64(0)
		for document, end := range r.ends {
			if lo, hi := ix.DocumentSpan(uint64(document)); lo != start || hi != end {
				return fmt.Errorf("document %d spans [%d, %d), want [%d, %d)", document, lo, hi, start, end)
			}
			start = end + 1
		}
		return nil
	}))
}

func positionsOf(ix View, word string) (all []uint64) {
	for _, s := range ix.Segments() {
		if id, ok := s.Words.Find(word); ok {
			for batch := range s.Postings(id).Batches(make([]uint32, 7)) {
				for _, position := range batch {
					all = append(all, s.Start+uint64(position))
				}
			}
		}
	}
	return all
}

func TestWholeAppendedAndMergedEqualTheReference(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a ", "a ", "A\t", "b ", "é ", ", ", "a a a a a a a a ", "averyveryverylongword ", " ", "\n", "\r\n", "\n \n", "c"})
	rapid.Check(t, func(t *rapid.T) {
		d := newDesk(t)
		d.format.Docs = rapid.SampledFrom([]text.Docs{text.Lines, text.Paragraphs, text.Files}).Draw(t, "docs")
		d.segmentTokens = rapid.SampledFrom([]int{0, 8, 30}).Draw(t, "segment")
		d.opts.Threads = rapid.IntRange(1, 3).Draw(t, "threads")
		var (
			want    reference
			sources []text.Source
		)
		for i, pieces := range rapid.SliceOfN(rapid.SliceOfN(piece, 0, 25), 1, 4).Draw(t, "files") {
			name, content := fmt.Sprint(i, ".txt"), strings.ReplaceAll(strings.Join(pieces, ""), "c,", "c ,")
			if i%2 == 0 {
				content = "first " + content // each part must have a word
			}
			want.read(name, content, d.format.Docs)
			sources = append(sources, d.file(name, content))
		}
		switch rapid.SampledFrom([]string{"whole", "appended", "merged"}).Draw(t, "route") {
		case "whole":
			d.write("x", Rebuild, sources...)
		case "appended":
			for part := range slices.Chunk(sources, 2) {
				d.write("x", AppendDistinct, part...)
			}
		case "merged":
			var parts []string
			for part := range slices.Chunk(sources, 2) {
				parts = append(parts, fmt.Sprint(len(parts)))
				d.write(parts[len(parts)-1], Rebuild, part...)
			}
			_, err := d.merge("x", MergeOptions{Distinct: true}, parts...)
			must(t, err)
		}
		want.compare(t, d.open("x"))
		d.expectTidy("x")
	})
}

func TestSameBytesAtAnyThreadCount(t *testing.T) {
	d, content := newDesk(t), prose(1, 15_000)
	d.segmentTokens = 140_000
	source := d.file("a.txt", content)
	for _, threads := range []int{1, 2, 7} {
		d.opts.Threads = threads
		if d.write(fmt.Sprint(threads), Rebuild, source); !maps.Equal(d.files(fmt.Sprint(threads)), d.files("1")) {
			t.Errorf("%d threads wrote other bytes than one", threads)
		}
	}
	var want reference // large enough for bitmaps of several containers
	want.read("a.txt", content, text.Lines)
	want.compare(t, d.open("7"))
}

func TestCorpusOfTextEqualsThatOfItsIndex(t *testing.T) {
	d := newDesk(t)
	d.opts.TempDir = t.TempDir()
	content := prose(1, 60)
	source := d.file("a.txt", content)
	defer func(size int64) { leastShare = size }(leastShare)
	leastShare = 100 // so that many threads have a reader for each piece of the file
	for _, setup := range []struct{ segmentTokens, threads int }{{0, 1}, {100, 2}, {0, 9}, {100, 6}} {
		d.segmentTokens, d.opts.Threads = setup.segmentTokens, setup.threads
		d.write("x", Rebuild, source)
		indexed, err := d.open("x").Corpus()
		must(t, err)
		direct, err := Read(t.Context(), d.input(source), d.opts)
		must(t, err)
		if chunks := direct.Parts[0].Chunks; chunks[len(chunks)-1].reader+1 != max(1, setup.threads/2) {
			t.Errorf("%d threads had %d readers", setup.threads, chunks[len(chunks)-1].reader+1)
		}
		for _, c := range []*Corpus{indexed, direct} {
			var got []string
			must(t, c.Use(func() error {
				for _, part := range c.Parts {
					words, _ := part.Vocabulary()
					for _, chunk := range part.Chunks {
						if chunk.Before != uint64(len(got)) {
							t.Errorf("a chunk after %d tokens says %d", len(got), chunk.Before)
						}
						tokens, err := chunk.Load(new([]uint32))
						must(t, err)
						for _, id := range tokens {
							if id != Boundary {
								got = append(got, words[id])
							}
						}
					}
				}
				return nil
			}))
			if must(t, c.Close()); !slices.Equal(got, strings.Fields(content)) || c.Tokens != 600 || c.Documents != 60 {
				t.Errorf("%d tokens in %d documents differ from the text", c.Tokens, c.Documents)
			}
		}
		if left, _ := os.ReadDir(d.opts.TempDir); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	}
}

func TestPositionsPast32Bits(t *testing.T) {
	const lines, copies = 1 << 21, 2100 // a line is two positions
	d := newDesk(t)
	d.opts.Memory = 1 << 30
	d.write("x", Rebuild, d.file("a.txt", strings.Repeat("a\n", lines-2)+"the last one\n"))
	must(t, update(d.path("x"), false, func(f *folder) error {
		c, err := f.contents()
		c.Segments = slices.Repeat(c.Segments, copies)
		return cmp.Or(err, f.commit(c))
	}))
	ix := d.open("x")
	const length, documents uint64 = 2 * lines * copies, (lines - 1) * copies
	if info := ix.Info(); ix.Len() != length || info.Documents != documents || info.Tokens != length-documents {
		t.Fatalf("%d positions: %+v", ix.Len(), info)
	}
	got, err := ix.Excerpt(length-3, 1, 5)
	if want := (Excerpt{Origin: Origin{Source: "a.txt", Line: lines - 1, Document: documents}, Token: 1, Left: "the", Match: "last", Right: "one"}); err != nil || got != want {
		t.Errorf("got %#v (%v), want %#v", got, err, want)
	}
	corpus, err := ix.Corpus()
	must(t, err)
	if before := corpus.Parts[copies-1].Chunks[0].Before; before != (lines+1)*(copies-1) {
		t.Errorf("%d tokens before the last part", before)
	}
	must(t, ix.View(func(ix View) error {
		if at := positionsOf(ix, "last"); len(at) != copies || at[copies-1] != length-3 {
			t.Errorf("found %d positions", len(at))
		}
		if a := ix.AppendTokens(nil, length-6, length)[0]; ix.Lexicon().Word(a) != "a" || ix.Lexicon().Count(a) != (lines-2)*copies {
			t.Errorf("%q has a count of %d", ix.Lexicon().Word(a), ix.Lexicon().Count(a))
		}
		return nil
	}))
}

// Each golden index was written by its version of the format, and must never be rewritten.
func TestGoldenIndexesStillOpen(t *testing.T) {
	data := filepath.Join("..", "testdata")
	content, err := os.ReadFile(filepath.Join(data, "village.txt"))
	must(t, err)
	var want reference
	want.read("village.txt", strings.NewReplacer(",", " ,", ".", " .").Replace(string(content)), text.Lines)
	for version, id := range map[int]string{1: "4b948a3ba0bded3a24efaab63a4e392d", 2: "afa95ed0c7d6a0cb8afe13c2f9179522"} {
		ix, err := Open(filepath.Join(data, "golden", fmt.Sprintf("village-v%d.index", version)))
		must(t, err)
		defer ix.Close()
		must(t, ix.Check(t.Context(), small))
		if ix.ID().String() != id || ix.Version() != version {
			t.Errorf("version %d is now %d, with the identity %s", version, ix.Version(), ix.ID())
		}
		want.compare(t, ix)
	}
}

// readEverything returns all that can be asked of the index in dir, and then whether it passes Check.
func readEverything(t tester, dir string) (answers string, read, checked error) {
	ix, err := Open(dir)
	if err != nil {
		return "", err, err
	}
	defer ix.Close()
	read = ix.View(func(ix View) error {
		sources, err := ix.Sources()
		answers = fmt.Sprintln(ix.Info(), sources, ix.AppendTokens(nil, 0, ix.Len()), ix.Lexicon().Counts())
		for _, word := range ix.Lexicon().Words() {
			answers += fmt.Sprintln(word, positionsOf(ix, word))
		}
		for position := range ix.Len() {
			e, failed := ix.Excerpt(position, 1, 2)
			answers, err = answers+fmt.Sprintf("%#v", e), cmp.Or(err, failed)
		}
		return err
	})
	return answers, read, ix.Check(t.Context(), job.Options{Threads: 1})
}

const tinyText = "a a a a a a a a a a a a a a b\n\nb c\n"

func TestEveryFlipCutAndLossIsDetected(t *testing.T) {
	d := newDesk(t)
	d.write("x", Rebuild, piped(tinyText))
	want, read, checked := readEverything(t, d.path("x"))
	must(t, errors.Join(read, checked))
	for name, sound := range d.files("x") {
		expectDamage := func(what string) {
			got, read, checked := readEverything(t, d.path("x"))
			if read == nil && got != want || !errors.Is(checked, store.ErrDamaged) && !errors.Is(checked, store.ErrForeign) {
				t.Fatalf("%s, %s: reading gave %v, and Check %v", name, what, read, checked)
			}
		}
		path := filepath.Join("x", name)
		storetest.Damage(t, d.path(path), expectDamage)
		if isSegment(name) {
			must(t, os.Remove(d.path(path)))
			expectDamage("missing")
			d.write("other", Rebuild, piped("other text"))
			d.file(path, d.files("other")[segmentPath("", d.open("other").manifest.Segments[0].ID)])
			expectDamage("swapped")
		}
		d.file(path, sound)
	}
}

// FuzzManifest opens manifests that pass their checksums but say anything.
func FuzzManifest(f *testing.F) {
	d := newDesk(f)
	d.write("x", Rebuild, piped(tinyText))
	sound, err := store.Open(manifestPath(d.path("x"), 1), manifestKind)
	must(f, err)
	f.Cleanup(func() { sound.Close() })
	must(f, sound.Use(func() error {
		settings := string(store.Get[byte](sound, "settings").All())
		for _, number := range []string{"0", "-1", "7"} {
			f.Add(strings.Replace(settings, `"first_source":0`, `"first_source":`+number, 1))
		}
		return nil
	}))
	f.Add(`{"segments":[]}`)
	f.Fuzz(func(t *testing.T, settings string) {
		w, err := store.Create(manifestPath(d.path("x"), 2), manifestKind)
		must(t, err)
		defer w.Discard()
		store.Put(w, "settings", []byte(settings))
		must(t, sound.Use(func() error {
			for _, s := range sound.Sections()[1:] {
				store.Put(w, s.Name, store.Get[byte](sound, s.Name).All())
			}
			return w.Commit()
		}))
		if _, err, _ := readEverything(t, d.path("x")); err != nil && !errors.Is(err, store.ErrDamaged) {
			t.Fatal(err)
		}
	})
}

func TestCallsAfterCloseFail(t *testing.T) {
	d := newDesk(t)
	d.write("x", Rebuild, piped(tinyText))
	ix := d.open("x")
	must(t, ix.Close())
	_, excerpt := ix.Excerpt(0, 1, 1)
	_, sources := ix.Sources()
	_, corpus := ix.Corpus()
	for _, err := range []error{excerpt, sources, corpus, ix.Check(t.Context(), small), ix.Close()} {
		if !errors.Is(err, store.ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	d := newDesk(b)
	d.opts = job.Options{}
	source := d.file("a.txt", prose(1, 500_000))
	b.SetBytes(source.Size)
	for b.Loop() {
		d.write("x", Force, source)
	}
}

// BenchmarkAppend adds a thousand words to indexes of different sizes.
func BenchmarkAppend(b *testing.B) {
	for _, lines := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint(10*lines, " words"), func(b *testing.B) {
			d := newDesk(b)
			d.write("old", Rebuild, d.file("a.txt", prose(1, lines)))
			source := d.file("b.txt", prose(2, 100))
			for b.Loop() {
				b.StopTimer()
				_, err := d.merge("x", MergeOptions{Force: true}, "old")
				must(b, err)
				b.StartTimer()
				d.write("x", Append, source)
			}
		})
	}
}

func TestMarksCountAgainstTheBudget(t *testing.T) {
	d := newDesk(t)
	var records strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&records, `{"id":"%0200d","text":"a few words that fill the blocks"}`+"\n", i)
	}
	_, err := Write(t.Context(), d.path("x"), d.input(d.file("a.jsonl", records.String())), Rebuild, job.Options{Memory: 8 << 20})
	must(t, err)
	if d.open("x").Info().Segments < 2 {
		t.Errorf("20,000 long ids were held at once, in a budget that has room only for their tokens")
	}
}
