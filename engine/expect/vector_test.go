package expect

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

func TestEveryFormOfVectorRanksLikeASort(t *testing.T) {
	ix := indextest.Open(t, "d d d , , c c b a e f . g", text.Format{}, 0)
	const size = 10
	values := rapid.SliceOfN(rapid.SampledFrom([]float32{0, 0.25, 1, 2}), size, size) // with many ties
	rapid.Check(t, func(t *rapid.T) {
		v, falling := Vector{weight: float64(rapid.IntRange(0, 2).Draw(t, "weight"))}, values.Draw(t, "background")
		slices.Sort(falling[1:])
		slices.Reverse(falling[1:])
		if rapid.Bool().Draw(t, "has background") {
			v.background = &background{falling, Vector{Dense: falling}.sum()}
		}
		for id, score := range values.Draw(t, "scores") {
			if rapid.Bool().Draw(t, "listed") {
				v.IDs, v.Scores = append(v.IDs, uint32(id)), append(v.Scores, score)
			}
		}
		dense := Vector{Dense: make([]float32, size)}
		v.Fill(dense.Dense)
		q := Query{rapid.IntRange(1, size+2).Draw(t, "top"), rapid.Bool().Draw(t, "punctuation")}
		want := sortedWhole(ix, v, q.Punctuation)
		want = want[:min(len(want), q.Top)]
		if a, b := succeeds(v.Top(ix, q)), succeeds(dense.Top(ix, q)); !slices.Equal(a, want) || !slices.Equal(b, want) {
			t.Fatalf("sparse %v, dense %v, want %v", a, b, want)
		}
		if v.sum() != dense.sum() {
			t.Fatalf("sparse sum %v, dense %v", v.sum(), dense.sum())
		}
	})
}

func TestAVectorThatDoesNotFitIsAnError(t *testing.T) {
	ix := indextest.Open(t, "a b", text.Format{}, 0)
	for _, v := range []Vector{
		{Dense: []float32{1}},
		{background: &background{values: []float32{0, 1}}},
		{IDs: []uint32{1}},
		{IDs: []uint32{3}, Scores: []float32{1}},
		{IDs: []uint32{2, 1}, Scores: []float32{1, 1}},
	} {
		if _, err := v.Top(ix, Query{}); err == nil {
			t.Errorf("%+v was accepted", v)
		}
	}
}

func TestSurprisalAgreesWithTheWholeVector(t *testing.T) {
	for _, punctuation := range []bool{false, true} {
		testSurprisal(t, func(m Model) Model { return m }, punctuation)
		testSurprisal(t, func(m Model) Model { return succeeds(NewSentence(m.Index(), job.Options{})) }, punctuation)
		testSurprisal(t, func(m Model) Model { return struct{ Model }{m} }, punctuation)
	}
}

func testSurprisal(t *testing.T, wrap func(Model) Model, punctuation bool) {
	random := rand.New(rand.NewPCG(3, 4))
	ix := indextest.Open(t, skewedCorpus(random, 20_000, 3000, 50), text.Format{}, 0)
	m, tokens := succeeds(NewNgram(ix, job.Options{})), strings.Fields(skewedCorpus(random, 100, 4000, 1000))
	model := wrap(m)
	reported, unknown := 0, 0
	succeeds(0, Surprisal(t.Context(), model, strings.NewReader("\n"+strings.Join(tokens, " ")), SurprisalOptions{Punctuation: punctuation}, func(got Surprise) error {
		want := Surprise{Line: 2, Position: got.Position, Word: tokens[got.Position-1]}
		all := sortedWhole(ix, succeeds(model.Expect(t.Context(), GapAt(tokens, got.Position-1))), punctuation)
		if i := slices.IndexFunc(all, func(f Filler) bool { return f.Word == want.Word }); i >= 0 {
			want.Rank = 1 + slices.IndexFunc(all, func(f Filler) bool { return f.Score == all[i].Score })
			want.Bits = -math.Log2(float64(all[i].Score))
		} else {
			unknown++
		}
		if math.Abs(got.Bits-want.Bits) < 1e-4 {
			want.Bits = got.Bits
		}
		if reported++; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		return nil
	}))
	words := len(tokens)
	if !punctuation {
		words = len(ix.Rules().Words(strings.Join(tokens, " ")))
	}
	if reported != words || unknown == 0 {
		t.Errorf("%d of %d words were reported, %d of them unknown", reported, words, unknown)
	}
}

func TestWriteNpy(t *testing.T) {
	ix := indextest.Open(t, "b , b a , c", text.Format{}, 0)
	m, gaps := succeeds(NewNgram(ix, job.Options{})), []Gap{{Left: []string{"b"}}, {}}
	var matrix, words, want bytes.Buffer
	succeeds(0, WriteNpy(t.Context(), &matrix, &words, m, gaps, false, job.Options{}))
	succeeds(0, interop.WriteNpyHeader(&want, 2, 3))
	for _, gap := range gaps {
		v := succeeds(m.Expect(t.Context(), gap)) // id 1 is the comma
		want.Write(interop.AppendFloats(nil, []float32{v.At(2), v.At(3), v.At(4)}))
	}
	if words.String() != "b\na\nc\n" || !bytes.Equal(matrix.Bytes(), want.Bytes()) {
		t.Errorf("words %q and matrix %q, want %q", &words, &matrix, &want)
	}
}

func TestEveryCallAfterCancelAndClose(t *testing.T) {
	ix := indextest.Open(t, strings.Repeat("a b ", costlyVisits), text.Format{}, 0)
	m := succeeds(NewNgram(ix, job.Options{}))
	sentence := succeeds(NewSentence(ix, job.Options{}))
	scan := succeeds(NewDistance(ix, DistanceOptions{}))
	walk := succeeds(NewDistance(ix, DistanceOptions{PaperDivisor: true}))
	gap := Gap{Left: []string{"a"}}
	failure := func(_ any, err error) error { return err }
	calls := func(ctx context.Context) (errs []error) {
		for _, m := range []Explainer{m, scan, walk, sentence} {
			errs = append(errs, failure(m.Expect(ctx, gap)), failure(Top(ctx, m, gap, Query{})), failure(m.Why(ctx, gap, 2, 1)),
				failure(Rank(ctx, m, gap, []string{"b"}, 1)),
				Surprisal(ctx, m, strings.NewReader("a b"), SurprisalOptions{}, func(Surprise) error { return nil }),
				WriteNpy(ctx, io.Discard, io.Discard, m, []Gap{gap}, false, job.Options{}))
		}
		return append(errs, failure(m.Prepare(ctx, []Gap{gap}, job.Options{})), m.Common(ctx, gap, make([]float32, 2), make([]float32, 2), make([]float32, 2)))
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for i, err := range calls(cancelled) {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d, when cancelled: %v", i, err)
		}
	}
	v := succeeds(m.Expect(t.Context(), gap))
	ix.Close()
	for i, err := range append(calls(t.Context()), failure(v.Top(ix, Query{})), failure(NewNgram(ix, job.Options{}))) {
		if !errors.Is(err, store.ErrClosed) {
			t.Errorf("call %d, when closed: %v", i, err)
		}
	}
	if b := v.At(index.Boundary + 2); b < 0.99 {
		t.Errorf("the vector gives b %v after the index is closed", b)
	}
}
