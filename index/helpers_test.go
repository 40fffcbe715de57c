package index

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

// tester is what a test of package testing and one of rapid have in common.
type tester interface {
	Helper()
	Cleanup(func())
	Context() context.Context
	Fatalf(format string, args ...any)
}

var small = job.Options{Memory: 64 << 20}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func expectError(t tester, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

// A desk is a temporary folder of text and indexes, and the options to read it with.
type desk struct {
	t             tester
	dir           string
	format        text.Format
	segmentTokens int
	opts          job.Options
}

func newDesk(t tester) *desk {
	dir, err := os.MkdirTemp("", "lexspace-test")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return &desk{t: t, dir: dir, opts: small}
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

// file saves content, and returns it as a source.
func (d *desk) file(name, content string) text.Source {
	must(d.t, os.WriteFile(d.path(name), []byte(content), 0o666))
	return text.Source{Name: name, Path: d.path(name), Size: int64(len(content))}
}

func piped(content string) text.Source { return text.Stream("pipe", strings.NewReader(content)) }

func (d *desk) input(sources ...text.Source) Input {
	return Input{Sources: sources, Format: d.format, SegmentTokens: d.segmentTokens}
}

func (d *desk) try(name string, mode Mode, sources ...text.Source) (Report, error) {
	return Write(d.t.Context(), d.path(name), d.input(sources...), mode, d.opts)
}

func (d *desk) write(name string, mode Mode, sources ...text.Source) Report {
	d.t.Helper()
	report, err := d.try(name, mode, sources...)
	must(d.t, err)
	return report
}

func (d *desk) refuse(want, name string, mode Mode, sources ...text.Source) {
	d.t.Helper()
	_, err := d.try(name, mode, sources...)
	expectError(d.t, err, want)
}

func (d *desk) merge(name string, how MergeOptions, inputs ...string) (MergeReport, error) {
	var paths []string
	for _, input := range inputs {
		paths = append(paths, d.path(input))
	}
	return Merge(d.t.Context(), d.path(name), paths, how, d.opts)
}

func (d *desk) open(name string) *Index {
	d.t.Helper()
	ix, err := Open(d.path(name))
	must(d.t, err)
	d.t.Cleanup(func() { ix.Close() })
	return ix
}

// files returns the content of each file in a folder.
func (d *desk) files(name string) map[string]string {
	entries, err := os.ReadDir(d.path(name))
	must(d.t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(d.path(name), entry.Name()))
		must(d.t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

// expectTidy fails unless the folder holds its index and nothing else.
func (d *desk) expectTidy(name string) {
	d.t.Helper()
	m := d.open(name).manifest
	want := map[string]bool{lockName: true, manifestPath("", m.number): true}
	for _, entry := range m.Segments {
		want[segmentPath("", entry.ID)] = true
	}
	if got := slices.Sorted(maps.Keys(d.files(name))); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
		d.t.Fatalf("%s holds %q, want %v", name, got, want)
	}
}

// expectText fails unless the index is tidy and holds these words, with a newline after each document.
func (d *desk) expectText(name, want string) {
	d.t.Helper()
	d.expectTidy(name)
	if got := textOf(d.t, d.open(name)); got != want {
		d.t.Fatalf("%s holds %.200q, want %.200q", name, got, want)
	}
}

func textOf(t tester, ix *Index) string {
	t.Helper()
	var all strings.Builder
	must(t, ix.View(func(ix View) error {
		for document := range ix.Documents() {
			var words []string
			lo, hi := ix.DocumentSpan(document)
			for _, id := range ix.AppendTokens(nil, lo, hi) {
				words = append(words, ix.Lexicon().Word(id))
			}
			all.WriteString(strings.Join(words, " ") + "\n")
		}
		return nil
	}))
	return all.String()
}

// prose returns lines of ten words with a Zipf distribution.
func prose(seed uint64, lines int) string {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 2, 100_000)
	var all []byte
	for i := range 10 * lines {
		all = fmt.Appendf(all, "w%d%c", zipf.Uint64(), "         \n"[i%10])
	}
	return string(all)
}
