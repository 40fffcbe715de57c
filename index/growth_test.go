package index

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

func TestAppendCountsNoSourceTwice(t *testing.T) {
	d := newDesk(t)
	a, b := d.file("a", "one\n"), d.file("b", "two\n")
	d.write("x", Append, a, d.file("twin", "one\n")) // one run reads all that it is given
	before := d.files("x")
	for _, source := range []text.Source{a, d.file("moved", "one\n"), piped("one\n")} {
		if report := d.write("x", Append, source); len(report.Repeats) != 1 || report.Tokens != 0 || !maps.Equal(d.files("x"), before) {
			t.Errorf("%s was appended: %+v", source.Name, report)
		}
	}
	if report := d.write("x", Append, a, piped("one\n"), b); len(report.Repeats) != 2 || report.Tokens != 1 {
		t.Errorf("got %+v", report)
	}
	d.write("x", Append, piped("three\n"))
	d.write("x", Append, d.file("saved", "three\n"))
	d.refuse("already holds pipe", "x", Append, piped("four\n"), piped("three\n"))
	for _, content := range []string{"one\nmore\n", "uno\n", ""} {
		d.refuse("a has changed", "x", Append, d.file("new", "five\n"), d.file("a", content))
	}
	d.refuse("blank is empty", "x", Append, d.file("blank", "\n"))
	d.expectText("x", "one\none\ntwo\nthree\n")

	d.write("x", AppendDistinct, b, d.file("copy", "two\n"))
	d.expectText("x", "one\none\ntwo\nthree\ntwo\n")
}

func TestAppendReadsNoOldSegment(t *testing.T) {
	d := newDesk(t)
	d.write("x", Rebuild, piped(prose(1, 500)))
	name := filepath.Join("x", segmentPath("", d.open("x").manifest.Segments[0].ID))
	content := []byte(d.files("x")[filepath.Base(name)])
	clear(content[64 : len(content)-1000]) // any reading of it would fail
	d.file("hollow", string(content))
	must(t, os.Rename(d.path("hollow"), d.path(name)))
	if d.write("x", Append, piped("new\n")); d.open("x").Documents() != 501 {
		t.Error("nothing was appended")
	}
}

func TestAppendTakesTheIndexsRules(t *testing.T) {
	d := newDesk(t)
	d.format = text.Format{Rules: text.Rules{KeepCase: true}, Docs: text.Paragraphs}
	d.write("x", Rebuild, piped("One\nTwo\n"))
	d.format = text.Format{Encoding: "latin1"}
	d.write("x", Append, piped("Caf\xe9\nFour\n"))
	for _, d.format = range []text.Format{{Docs: text.Lines}, {Rules: text.Rules{Tokenizer: text.Whitespace}}, {Rules: text.Rules{Tagged: true}}} {
		d.refuse("it was read as", "x", Append, piped("five\n"))
	}
	d.expectText("x", "One Two\nCafé Four\n")
}

func TestAnOldIndexKeepsItsVersion(t *testing.T) {
	d := newDesk(t)
	must(t, os.CopyFS(d.path("old"), os.DirFS("../testdata/golden/village-v1.index")))
	expectVersion := func(name string, want int) {
		t.Helper()
		ix := d.open(name)
		for _, s := range ix.segments {
			if s.file.Version() != want || ix.Version() != want {
				t.Fatalf("%s is version %d with a segment of %d, want %d", name, ix.Version(), s.file.Version(), want)
			}
		}
	}
	for i := range 6 {
		d.write("old", Append, piped(fmt.Sprintln("line", i)))
		expectVersion("old", 1)
	}
	_, err := d.merge("copy", MergeOptions{}, "old")
	must(t, err)
	expectVersion("copy", 1)

	d.write("new", Append, piped("new\n"))
	expectVersion("new", 2)
	_, err = d.merge("both", MergeOptions{}, "new", "old")
	expectError(t, err, "index the older one's text afresh")
	d.write("old", Force, piped("afresh\n"))
	expectVersion("old", 2)
}

func TestMergeCountsNoSourceTwice(t *testing.T) {
	d := newDesk(t)
	a, b, c := d.file("a", "one\n"), d.file("b", "two\n"), d.file("c", "three\n")
	d.write("A", Rebuild, a, d.file("empty", ""))
	d.write("B", Rebuild, b, d.file("void", ""))
	d.write("BC", Rebuild, b, c)
	d.write("copy", Rebuild, d.file("a2", "one\n"))
	d.write("grown", Rebuild, d.file("a", "one\nmore\n"))
	d.format.Docs = text.Files
	d.write("files", Rebuild, c)

	for _, test := range []struct {
		inputs            string
		distinct          bool
		text, refusedWith string
	}{
		{inputs: "B A", text: "two\none\n"},
		{inputs: "A B A copy", text: "one\ntwo\n"},
		{inputs: "A A copy grown", distinct: true, text: "one\none\none\nmore\n"},
		{inputs: "B BC", refusedWith: "holds b"},
		{inputs: "B BC", distinct: true, refusedWith: "holds b"},
		{inputs: "A grown", refusedWith: "different versions of a"},
		{inputs: "A files", refusedWith: "same options"},
		{inputs: "A missing", refusedWith: "no such index"},
	} {
		name := fmt.Sprint("of ", test.inputs, test.distinct)
		_, err := d.merge(name, MergeOptions{Distinct: test.distinct}, strings.Fields(test.inputs)...)
		if test.refusedWith == "" {
			must(t, err)
			d.expectText(name, test.text)
		} else if expectError(t, err, test.refusedWith); !errors.Is(os.Remove(d.path(name)), os.ErrNotExist) {
			t.Errorf("a refused merge left %s", name)
		}
	}

	_, err := d.merge("BC", MergeOptions{}, "A", "B")
	expectError(t, err, "holds c, which is in none of the inputs")
	for repeats := range 2 { // into an input, and the same again
		report, err := d.merge("A", MergeOptions{}, "A", "BC")
		if must(t, err); len(report.Repeats) != repeats || report.Tokens != 3 {
			t.Errorf("got %+v", report)
		}
	}
	must(t, os.RemoveAll(d.path("BC")))
	d.expectText("A", "one\ntwo\nthree\n")
}

// interrupt runs a write, and cancels it once a part of the input has been read.
func (d *desk) interrupt(name string, mode Mode, part float64, sources ...text.Source) {
	ctx, cancel := context.WithCancel(d.t.Context())
	defer cancel()
	opts := d.opts
	opts.Progress = func(p job.Progress) {
		if float64(p.Done) > part*float64(p.Total) {
			cancel()
		}
	}
	_, err := Write(ctx, d.path(name), d.input(sources...), mode, opts)
	expectError(d.t, err, "canceled")
}

func TestResumeGivesTheSameIndex(t *testing.T) {
	for _, mode := range []Mode{Rebuild, Force, Append} {
		d := newDesk(t)
		d.segmentTokens = 3000
		sources := []text.Source{d.file("a", "stray \xff byte\n"), d.file("b", strings.ReplaceAll(prose(1, 2000), "\n", " "))}
		if mode != Rebuild {
			d.write("x", Rebuild, piped("old\n"))
			d.write("straight", Rebuild, piped("old\n"))
		}
		want := d.write("straight", mode, sources...)
		d.interrupt("x", mode, 0.4, sources...)
		d.interrupt("x", mode, 0.8, sources...)
		if mode == Rebuild {
			_, err := Open(d.path("x"))
			expectError(t, err, "not a finished index")
		} else if got := textOf(t, d.open("x")); got != "old\n" {
			t.Errorf("readers see %.40q", got)
		}
		got := d.write("x", mode, sources...)
		if got.Resumed < got.Tokens/2 || got.Tokens != want.Tokens || got.Documents != want.Documents || !slices.Equal(got.Notes, want.Notes) || len(got.Notes) == 0 {
			t.Errorf("mode %d: got %+v, want %+v and most of it resumed", mode, got, want)
		}
		if !maps.Equal(d.files("x"), d.files("straight")) {
			t.Errorf("mode %d: the resumed index has other bytes", mode)
		}
	}
}

func TestResumeInsideCompressedRecordsWithDedup(t *testing.T) {
	d := newDesk(t)
	d.segmentTokens, d.format.Dedup = 20_000, true
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	unique := prose(1, 15_000)
	for i, line := range strings.Split(unique+prose(1, 100), "\n") {
		fmt.Fprintf(w, `{"id":"record %d","text":%q}`+"\n", i, line)
	}
	must(t, w.Close())
	source := d.file("a.jsonl.gz", packed.String())
	d.write("straight", Rebuild, source)
	d.interrupt("x", Rebuild, 0.9, source)
	if report := d.write("x", Rebuild, source); report.Resumed == 0 || report.Tokens != 150_000 || !maps.Equal(d.files("x"), d.files("straight")) {
		t.Errorf("got %+v, or the bytes differ", report)
	}
}

func TestResumeOnlyWhatStillHolds(t *testing.T) {
	content := prose(1, 4000)
	for name, test := range map[string]struct {
		change  func(d *desk) text.Source
		resumes bool
	}{
		"one letter": {change: func(d *desk) text.Source { return d.file("a", "x"+content[1:]) }},
		"shorter":    {change: func(d *desk) text.Source { return d.file("a", "word\n") }},
		"renamed":    {change: func(d *desk) text.Source { return d.file("b", content) }},
		"rules":      {change: func(d *desk) text.Source { d.format.KeepCase = true; return d.file("a", content) }},
		"blocks":     {change: func(d *desk) text.Source { d.segmentTokens++; return d.file("a", content) }},
		"damaged segments": {change: func(d *desk) text.Source {
			for name, sound := range d.files("x") {
				if isSegment(name) {
					d.file(filepath.Join("x", name), sound[:100]+"?"+sound[101:])
				}
			}
			return d.file("a", content)
		}},
		"damaged checkpoint": {change: func(d *desk) text.Source {
			d.file(filepath.Join("x", checkpointName), "")
			return d.file("a", content)
		}},
		"unread text": {change: func(d *desk) text.Source { return d.file("a", content+"more\n") }, resumes: true},
	} {
		d := newDesk(t)
		d.segmentTokens = 8000
		d.interrupt("x", Rebuild, 0.7, d.file("a", content))
		if d.files("x")[checkpointName] == "" {
			t.Fatal("there is no checkpoint")
		}
		source := test.change(d)
		d.write("straight", Rebuild, source)
		if report := d.write("x", Rebuild, source); report.Resumed > 0 != test.resumes || !maps.Equal(d.files("x"), d.files("straight")) {
			t.Errorf("%s: resumed %d tokens, or the bytes differ", name, report.Resumed)
		}
	}
}

func TestSecondWriterIsRefused(t *testing.T) {
	d := newDesk(t)
	d.write("x", Rebuild, piped("old\n"))
	opts := d.opts
	opts.Progress = func(job.Progress) { // the first writer is at work
		_, appended := d.try("x", Append, piped("second\n"))
		_, forced := d.try("x", Force, piped("second\n"))
		_, merged := d.merge("x", MergeOptions{}, "x")
		if !errors.Is(appended, ErrBusy) || !errors.Is(forced, ErrBusy) || !errors.Is(merged, ErrBusy) {
			t.Errorf("got %v; %v; %v", appended, forced, merged)
		}
	}
	_, err := Write(t.Context(), d.path("x"), d.input(piped("first\n")), Append, opts)
	must(t, err)
	d.expectText("x", "old\nfirst\n")
}

func TestOneWriterWinsWhereLocksDoNotWork(t *testing.T) {
	for wins := 1; wins <= 2; wins++ {
		d := newDesk(t)
		d.write("x", Rebuild, piped("old\n"))
		slow, err := holdFolder(d.path("x"))
		must(t, err)
		slow.lock.Close()
		for i := range wins {
			d.write("x", Append, piped(fmt.Sprintln(i)))
		}
		if _, err := slow.append(t.Context(), d.input(piped("slow\n")), false, d.opts); !errors.Is(err, ErrBusy) {
			t.Errorf("got %v", err)
		}
		slow.release()
		d.write("x", Append, piped("last\n"))
		d.expectText("x", "old\n0\n1\n"[:4+2*wins]+"last\n")
	}
}

func TestAFailedWriterSparesARivalsSegments(t *testing.T) {
	d := newDesk(t)
	slow, err := holdFolder(d.path("x"))
	must(t, err)
	slow.lock.Close() // as it seems from another node
	c, _, err := slow.read(t.Context(), d.input(piped("slow\n")), d.opts)
	must(t, err)
	d.refuse("is empty", "x", Force, piped(""))
	must(t, slow.commit(c))
	slow.release()
	d.expectText("x", "slow\n")
}

func TestAWriterKilledOnAnotherNodeLeavesNoSegments(t *testing.T) {
	d := newDesk(t)
	d.write("x", Rebuild, piped("old\n"))
	d.file("x/.lexspace-0123456789abcdef-A.draft", "")
	d.file(segmentPath("x", store.ID{1}), "")
	d.write("x", Force, piped("new\n"))
	must(t, os.Remove(d.path("x/.lexspace-0123456789abcdef-A.draft")))
	d.expectText("x", "new\n")
}

func TestReadersAreUndisturbedByWriters(t *testing.T) {
	d := newDesk(t)
	d.write("x", Rebuild, piped("old\n"))
	early := d.open("x")
	ctx, stop := context.WithCancel(t.Context())
	var reader sync.WaitGroup
	reader.Go(func() {
		for ctx.Err() == nil {
			if _, read, checked := readEverything(t, d.path("x")); read != nil || checked != nil {
				t.Errorf("a reader got %v and %v", read, checked)
				return
			}
		}
	})
	for i := range 20 {
		d.write("x", []Mode{Append, Force}[i%2], piped(fmt.Sprintln("round", i)))
	}
	stop()
	if reader.Wait(); textOf(t, early) != "old\n" {
		t.Error("an open index changed")
	}
}

func TestRebuildLosesNoSource(t *testing.T) {
	d := newDesk(t)
	d.write("x", Rebuild, d.file("a", "one\n"), d.file("b", "two\n"))
	d.refuse("holds b, which this run does not read", "x", Rebuild, d.file("a", "one\n"), d.file("c", "six\n"))
	d.write("x", Rebuild, d.file("a", "edited\n"), d.file("moved", "two\n"))
	d.refuse("is empty", "x", Force, piped(""))
	d.expectText("x", "edited\ntwo\n")
}

func TestForceRemovesOnlyWhatItMust(t *testing.T) {
	d := newDesk(t)
	must(t, os.Mkdir(d.path("home"), 0o777))
	for _, name := range []string{"notes.txt", "manifest-1", "manifest-20240101", "line.segment", "progress"} {
		d.file(filepath.Join("home", name), "mine")
	}
	mine := d.files("home")
	if d.refuse("not an index", "home", Rebuild, piped("one\n")); !maps.Equal(d.files("home"), mine) {
		t.Error("a refused run changed the folder")
	}
	d.write("home", Force, piped("one\n"))
	d.write("home", Append, piped("two\n"))
	for name := range mine {
		if d.files("home")[name] != "mine" {
			t.Errorf("%s was lost", name)
		}
	}

	file := d.file("file", "its own input\n")
	d.refuse("is a file", "file", Append, piped("one\n"))
	d.refuse("is empty", "file", Force, piped(""))
	d.write("file", Force, file)
	d.expectText("file", "its own input\n")
	must(t, os.Rename(d.path("file"), standIn(d.path("file")))) // as if killed before the last step
	d.write("file", Append, piped("more\n"))
	d.expectText("file", "its own input\nmore\n")
}
