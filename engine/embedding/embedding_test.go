package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, save func(path string) (space.Info, error)) *space.Space {
	path := filepath.Join(t.TempDir(), "space")
	must(save(path))
	sp := must(space.Open(path))
	t.Cleanup(func() { sp.Close() })
	return sp
}

func build(t testing.TB, corpus string, format text.Format, forms space.Forms) *space.Space {
	settings := space.Default()
	settings.Forms = forms
	return open(t, func(path string) (space.Info, error) {
		return space.Build(t.Context(), path, indextest.Corpus(t, corpus, format, 0), settings, job.Options{})
	})
}

// imported returns a space of random vectors.
func imported(t testing.TB, dims int, words ...string) *space.Space {
	random := rand.New(rand.NewPCG(1, 2))
	table := &interop.Table{Words: words, Dims: dims}
	for range len(words) * dims {
		table.Values = append(table.Values, float32(random.NormFloat64()))
	}
	return open(t, func(path string) (space.Info, error) { return space.Import(t.Context(), path, table, job.Options{}) })
}

// embed returns each text's vector and count of known words.
func embed(t testing.TB, e *Embedder, threads int, texts ...string) ([][]float32, []int32) {
	t.Helper()
	values := slices.Repeat([]float32{float32(math.NaN())}, len(texts)*e.Dims())
	known := slices.Repeat([]int32{-1}, len(texts))
	if err := e.Embed(t.Context(), values, known, texts, job.Options{Threads: threads}); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(slices.Chunk(values, e.Dims())), known
}

// byDefinition follows docs/texts.md in floats, for a default space.
func byDefinition(sp *space.Space, sentence string) (sum []float32, known int32) {
	counts := map[string]float64{}
	for _, word := range sp.Rules().Words(sentence) {
		counts[word]++
	}
	sum = make([]float32, sp.Dims())
	for word, n := range counts {
		v := make([]float32, sp.Dims())
		addLabel := func(name string, kind uint64, length float32) {
			var label train.Label
			label.Draw(name, train.Labels{Dims: len(v), NonZeros: 8, Seed: 1<<32 + kind})
			for i := range label.Plus {
				v[label.Plus[i]] += length / float32(math.Sqrt(8))
				v[label.Minus[i]] -= length / float32(math.Sqrt(8))
			}
		}
		count, boost := uint64(1), 1.0
		row, ok, _ := sp.Row(word)
		if ok {
			known += int32(n)
		}
		switch {
		case strings.ContainsAny(word, "0123456789"):
			addLabel(word, 0, 1)
			boost = 1.2
		case ok:
			_, count, _ = sp.Word(row)
			sp.RowVector(v, row)
			vec.Normalise(v)
		default:
			addLabel(word, 0, 1)
		}
		if boost == 1 {
			addLabel(word[:min(3, len(word))], 3, 0.8)
			addLabel(word[:min(4, len(word))], 4, 0.8)
		}
		vec.Normalise(v)
		share := float64(count) / float64(sp.Info().CorpusWords)
		asm.Mix(sum, 1, v, float32(boost*math.Sqrt(n)*math.Log(1+0.03/(share+1e-5))))
	}
	vec.Normalise(sum)
	return sum, known
}

func TestEmbed(t *testing.T) {
	sp := build(t, zipf.Text(30_000, 1), text.Format{}, space.Forms{})
	texts := strings.Split(strings.ReplaceAll(zipf.Text(20_000, 2), ". ", ".\n"), "\n")
	texts = append(texts, "", " \t", "?!", "In 1999,\n(Unseen) words\x00and\xffbytes", strings.Repeat("again and again ", 1500))
	e := New(sp)
	vectors, known := embed(t, e, 1, texts...)

	t.Run("follows the definition", func(t *testing.T) {
		for i, sentence := range texts {
			want, wantKnown := byDefinition(sp, sentence)
			asm.Mix(want, 1, vectors[i], -1)
			if off := vec.Length(want); !(off < 0.04) || known[i] != wantKnown {
				t.Fatalf("%.80q is off by %g, with %d known words for %d", sentence, off, known[i], wantKnown)
			}
		}
	})
	same := func(t *testing.T, e *Embedder, threads, lo, hi int) {
		got, gotKnown := embed(t, e, threads, texts[lo:hi]...)
		if !slices.EqualFunc(got, vectors[lo:hi], slices.Equal) || !slices.Equal(gotKnown, known[lo:hi]) {
			t.Errorf("texts %d to %d differ on %d threads", lo, hi, threads)
		}
	}
	t.Run("gives the same bits by any route", func(t *testing.T) {
		asmtest.EachISA(t, func(t *testing.T) { same(t, New(sp), 3, len(texts)/2, len(texts)) })
		var callers sync.WaitGroup
		for i := range 8 {
			callers.Go(func() { same(t, e, 2, len(texts)-1-50*i, len(texts)-10*i) })
		}
		callers.Wait()
	})
	t.Run("sums a long text in pieces", func(t *testing.T) {
		piece := strings.Repeat(texts[0]+" ", 3)
		got, gotKnown := embed(t, e, 1, texts[1], strings.Repeat(piece, 200_000/len(piece)), texts[2])
		if asm.Dot(got[1], vectors[0]) < 0.999 || gotKnown[1] != known[0]*int32(3*(200_000/len(piece))) || !slices.Equal(got[2], vectors[2]) {
			t.Errorf("the cosine is %g, with %d known words", asm.Dot(got[1], vectors[0]), gotKnown[1])
		}
	})
	t.Run("finds the nearest", func(t *testing.T) {
		const queries, top = 40, 3
		first := len(texts) - queries
		for _, among := range [][]string{nil, texts[first-500:]} {
			matches, _, err := e.Nearest(t.Context(), texts[first:], among, Query{Top: top}, job.Options{})
			if err != nil {
				t.Fatal(err)
			}
			rows := vectors[len(texts)-cmp.Or(len(among), queries):]
			for i, query := range vectors[first:] {
				var want []Match
				for j, row := range rows {
					if vec.Length(query) > 0 && vec.Length(row) > 0 && (among != nil || i != j) {
						want = append(want, Match{j, min(1, asm.Dot(query, row))})
					}
				}
				slices.SortStableFunc(want, func(a, b Match) int { return cmp.Compare(b.Cosine, a.Cosine) })
				if want = want[:min(top, len(want))]; !slices.Equal(matches[i], want) {
					t.Fatalf("text %d among %d: got %v, want %v", i, len(among), matches[i], want)
				}
			}
		}
	})
	t.Run("fails", func(t *testing.T) {
		dst := make([]float32, sp.Dims())
		if e.Embed(t.Context(), dst[1:], nil, texts[:1], job.Options{}) == nil {
			t.Error("a short dst passed")
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := e.Embed(cancelled, dst, nil, texts[:1], job.Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: %v", err)
		}
		sp.Close()
		if err := e.Embed(t.Context(), dst, nil, texts[:1], job.Options{}); !errors.Is(err, store.ErrClosed) {
			t.Errorf("closed: %v", err)
		}
	})
}

// Wide rows fill a worker's table with few words.
func TestForgetting(t *testing.T) {
	const dims = 16_000
	e := New(imported(t, dims, "known"))
	var many strings.Builder
	for i := range keptRows/panelsFor(dims) + 1000 {
		fmt.Fprintln(&many, i)
	}
	got, _ := embed(t, e, 1, "known or not", many.String(), "known or not")
	if !slices.Equal(got[0], got[2]) || len(e.idle[0].terms) > 2000 {
		t.Errorf("a text changed, or %d terms are kept", len(e.idle[0].terms))
	}
}

func TestKindsOfSpace(t *testing.T) {
	const prose = "the dogs chased a cat in new york\na dog saw the cats near york\nthe new dog ran to new york\n"
	built := func(corpus string, rules text.Rules, forms space.Forms) *space.Space {
		return build(t, strings.Repeat(corpus, 12), text.Format{Rules: rules}, forms)
	}
	plain := built(prose, text.Rules{}, space.Forms{})
	stemmed := built(prose, text.Rules{}, space.Forms{Stem: "english", Stop: []string{"the"}})
	phrased := built(prose, text.Rules{}, space.Forms{PhrasePasses: 1, PhraseCount: 20})
	tagged := built("dogs/NOUN roll/VERB far/ADV\ncats/NOUN roll/VERB a/DET roll/NOUN\n", text.Rules{Tagged: true}, space.Forms{POS: true})
	spaced := built(prose, text.Rules{Tokenizer: text.Whitespace}, space.Forms{})
	ids := built("1001 1002 1003\n1002 1004 A-1001\n", text.Rules{Tokenizer: text.Whitespace}, space.Forms{})
	foreign := imported(t, 50, "the", "dog", "U.S.", "Paris", "well", "known")
	for _, c := range []struct {
		sp    *space.Space
		a, b  string
		same  bool
		known int32 // of a
	}{
		{plain, "The DOG, in York!", "york dog in the", true, 4},
		{plain, "zorblat", "zorbnik", false, 0},
		{plain, "ｄｏｇ", "dog", true, 1},
		{stemmed, "The dogs chasing zorblats", "dog chased zorblat", true, 2},
		{stemmed, "the", "", true, 0},
		{phrased, "dog in New York", "dog in new, york", false, 4},
		{tagged, "Dogs roll.", "dogs/NOUN roll/VERB", true, 2},
		{tagged, "roll/NOUN", "roll/VERB", false, 1},
		{spaced, "The dog ran.", "the dog ran", true, 3},
		{ids, "1001 B-1002", "1001 1002", false, 1},
		{foreign, "The well-known dog, (Paris) U.S.", "the well known dog Paris U.S.", true, 6},
		{imported(t, 1, "dog"), "Dog", "dog", true, 1},
	} {
		got, known := embed(t, New(c.sp), 1, c.a, c.b)
		if same := slices.Equal(got[0], got[1]); same != c.same || known[0] != c.known {
			t.Errorf("%q and %q: same is %v, and %d words are known", c.a, c.b, same, known[0])
		}
	}
}

func BenchmarkEmbed(b *testing.B) {
	sp := build(b, zipf.Text(2_000_000, 1), text.Format{}, space.Forms{})
	var texts []string
	for words := range slices.Chunk(strings.Fields(zipf.Text(1_200_000, 2)), 12) {
		texts = append(texts, strings.Join(words, " "))
	}
	dst := make([]float32, len(texts)*sp.Dims())
	run := func(name string, n int, embedder func() *Embedder) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := embedder().Embed(b.Context(), dst[:n*sp.Dims()], nil, texts[:n], job.Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*n)/b.Elapsed().Seconds(), "texts/s")
		})
	}
	warm := New(sp)
	run("cold", len(texts), func() *Embedder { return New(sp) })
	run("warm", len(texts), func() *Embedder { return warm })
	run("one", 1, func() *Embedder { return warm })
}
