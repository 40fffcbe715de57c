package engine_test

// What the overview promises of every package, tried on one table of calls.

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

var (
	background = context.Background()
	gap        = expect.Gap{Left: []string{"baker", "bakes"}, Right: []string{"in", "the"}}
)

type models struct {
	ix    *index.Index
	space *space.Space
	ngram *expect.Ngram
	files []string
}

func openModels(t *testing.T) models {
	ix := indextest.Open(t, string(must(os.ReadFile("../testdata/village.txt"))), text.Format{}, 0)
	path := filepath.Join(t.TempDir(), "village.space")
	must(space.Build(background, path, must(ix.Corpus()), space.Default(), job.Options{}))
	s := must(space.Open(path))
	t.Cleanup(func() { s.Close() })
	files := slices.DeleteFunc(must(filepath.Glob(filepath.Join(ix.Path(), "*"))), func(file string) bool {
		_, err := store.KindOf(file)
		return err != nil
	})
	return models{ix, s, must(expect.NewNgram(ix, job.Options{})), append(files, path)}
}

func second[A, B any](a A, _ B, err error) (any, error) { return a, err }

// calls returns every kind of query.
func (m models) calls() map[string]func() (any, error) {
	ctx, s, q, opts := background, m.space, space.Query{Top: 3}, job.Options{}
	distance := must(expect.NewDistance(m.ix, expect.DistanceOptions{}))
	searcher := must(search.New(m.ix, search.Settings{Space: s}))
	substituter := must(expect.NewSubstituter(m.ngram, s))
	matches := must(concordance.New(m.ix, "the *"))
	senses := must(sense.New(m.ix, s, opts))
	induced := must(senses.Induce(ctx, sense.Inquiry{Forms: []string{"bread"}, Train: true}, opts)).Model
	vector := make([]float32, s.Dims())
	vector[0] = 1
	return map[string]func() (any, error){
		"Row":         func() (any, error) { return second(s.Row("cat")) },
		"Word":        func() (any, error) { return second(s.Word(1)) },
		"Vector":      func() (any, error) { v := slices.Clone(vector); return v, s.Vector(v, "cat") },
		"RowVector":   func() (any, error) { v := slices.Clone(vector); return v, s.RowVector(v, 1) },
		"Vectors":     func() (any, error) { v := slices.Clone(vector); return v, s.Vectors(v, nil, []string{"cat"}) },
		"Locate":      func() (any, error) { return s.Locate(slices.Clone(vector), "the bread", space.Guess{}) },
		"Cosine":      func() (any, error) { return second(s.Cosine("cat", "dog")) },
		"Compare":     func() (any, error) { return second(s.Compare("cat", "the bread", space.Guess{})) },
		"Similar":     func() (any, error) { return s.Similar(ctx, "cat", q) },
		"SimilarEach": func() (any, error) { return s.SimilarEach(ctx, []string{"cat", "dog"}, q) },
		"Nearest":     func() (any, error) { return s.Nearest(ctx, vector, q) },
		"Analogy":     func() (any, error) { return second(s.Analogy(ctx, "baker", "bread", "cook", q)) },
		"Why":         func() (any, error) { return s.Why(ctx, m.ix, "cat", []string{"dog"}, 2) },
		"Export":      func() (any, error) { return nil, s.Export(ctx, io.Discard, nil, "glove", opts) },
		"Check":       func() (any, error) { return nil, s.Check(ctx, opts) },
		"Excerpt":     func() (any, error) { return m.ix.Excerpt(3, 1, 2) },
		"Sources":     func() (any, error) { return m.ix.Sources() },
		"ngram":       func() (any, error) { return expect.Explain(ctx, m.ngram, gap, expect.Query{Top: 3}, 1) },
		"distance":    func() (any, error) { return expect.Explain(ctx, distance, gap, expect.Query{Top: 3}, 1) },
		"Suggest":     func() (any, error) { return substituter.Suggest(ctx, expect.Occurrence{Gap: gap, Word: "bread"}, q) },
		"Search":      func() (any, error) { return searcher.Search(ctx, search.Query{Text: "the bread"}) },
		"Describe":    func() (any, error) { return searcher.Describe(1, 3) },
		"Tag": func() (any, error) {
			return senses.Tag(ctx, induced, []sense.Instance{must(sense.Parse("We eat [bread]."))}, 0, opts)
		},
		"Count": func() (any, error) { return matches.Count(ctx, opts) },
	}
}

func TestModelsCanBeShared(t *testing.T) {
	var all sync.WaitGroup
	alone := openModels(t).calls()
	for name, call := range openModels(t).calls() {
		want := must(alone[name]())
		for range 8 {
			all.Go(func() {
				if got, err := call(); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
				}
			})
		}
	}
	all.Wait()
}

func TestLostFilesGiveErrors(t *testing.T) {
	for name, test := range map[string]struct {
		lose  func(m models)
		named func(err error) bool
	}{
		"closed": {
			func(m models) { must(0, errors.Join(m.space.Close(), m.ix.Close())) },
			func(err error) bool { return errors.Is(err, store.ErrClosed) },
		},
		"truncated": {
			func(m models) { m.rewrite(func(int64) int64 { return 0 }) },
			func(err error) bool { return errors.Is(err, fault.ErrMapping) },
		},
		"overwritten": {
			func(m models) { m.rewrite(func(size int64) int64 { return size }) },
			func(err error) bool { return err != nil && strings.Contains(err.Error(), "overwritten") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" && name != "closed" {
				t.Skip("Windows refuses to cut a mapped file")
			}
			m := openModels(t)
			calls := m.calls()
			for _, call := range calls {
				must(call()) // so that no cache can hide the loss
			}
			test.lose(m)
			for name, call := range calls {
				if _, err := call(); !test.named(err) {
					t.Errorf("%s: got error %v", name, err)
				}
			}
		})
	}
}

// rewrite fills every file with zeros, in place.
func (m models) rewrite(size func(old int64) int64) {
	for _, file := range m.files {
		must(0, os.WriteFile(file, make([]byte, size(must(os.Stat(file)).Size())), 0o666))
	}
}

func TestHotCallsAllocateNothing(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools")
	}
	m := openModels(t)
	s, vector := m.space, make([]float32, m.space.Dims())
	nearest, fillers := make([]space.Neighbour, 0, 10), make([]expect.Filler, 0, 10)
	prepared := must(m.ngram.Prepare(background, []expect.Gap{gap}, job.Options{})).(*expect.Ngram)
	for name, call := range map[string]func() error{
		"Row":       func() error { _, _, err := s.Row("cat"); return err },
		"Vector":    func() error { return s.Vector(vector, "cat") },
		"Vectors":   func() error { return s.Vectors(vector, nil, []string{"cat"}) },
		"RowVector": func() error { return s.RowVector(vector, 1) },
		"Locate":    func() error { _, err := s.Locate(vector, "cat", space.Guess{}); return err },
		"Cosine":    func() error { _, _, err := s.Cosine("cat", "dog"); return err },
		"Compare":   func() error { _, _, err := s.Compare("cat", "dog", space.Guess{}); return err },
		"AppendSimilar": func() error {
			_, err := s.AppendSimilar(background, nearest, "cat", space.Query{Top: 10, Threads: 1})
			return err
		},
		"AppendTop": func() error {
			_, err := prepared.AppendTop(background, fillers, gap, expect.Query{Top: 10})
			return err
		},
	} {
		if n := testing.AllocsPerRun(20, func() { must(0, call()) }); n > 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}
