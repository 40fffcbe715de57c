package expect

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func TestSubstitutes(t *testing.T) {
	ix := indextest.Open(t, "clever child\nclever child\nshiny lamp\nshiny lamp", text.Format{}, 0)
	path := filepath.Join(t.TempDir(), "test.space")
	succeeds(space.Import(t.Context(), path, &interop.Table{
		Words: []string{"bright", "brighter", "clever", "shiny", "child", "lamp", "Bright"}, Dims: 3,
		Values: []float32{0, 0, 2, 0, 0, 1, 3, 0, 4, -3, 0, 4, 1, 0, 0, -1, 0, 0, 0, 0, 1},
	}, job.Options{}))
	s := succeeds(space.Open(path))
	defer s.Close()
	m := succeeds(NewNgram(ix, job.Options{}))
	sub := succeeds(NewSubstituter(m, s))
	for context, want := range map[string]string{"a [bright] child": "clever", "a [ bright ] lamp": "shiny"} {
		o := succeeds(ParseOccurrence(ix.Rules(), context))
		ranked := succeeds(sub.Rank(t.Context(), o, []string{"shiny", "unheard", "clever"}))
		// The centre is (0, 0, 0.4), and the word was seen both times beside its noun.
		near, fit := (0.6-0.4*0.8)/math.Sqrt(1.16), math.Log2((1.2/2+0.4*0.25)/0.25)
		got := ranked[0]
		if got.Word != want || math.Abs(got.Similarity-0.8)+math.Abs(got.Context-near)+math.Abs(got.Fit-fit) > 1e-5 || !got.Known {
			t.Errorf("%s: got %+v, want %s with context %v and fit %v", context, got, want, near, fit)
		}
		if coverage := Coverage([][]Substitute{ranked}); coverage != 2.0/3 {
			t.Errorf("%s: coverage %v", context, coverage)
		}
		suggested := succeeds(sub.Suggest(t.Context(), o, space.Query{Top: 9}))
		if len(suggested) != 3 { // not bright, Bright, brighter or the noun beside it
			t.Errorf("%s: suggested %+v", context, suggested)
		}
	}
	ix.Close()
	if _, err := m.Lookup("child"); err == nil {
		t.Error("a closed index gave no error")
	}
}

func TestASpaceThatWasTokenisedDifferentlyIsRefused(t *testing.T) {
	const corpus = "the cat sat on the mat\nthe dog sat on the rug\n"
	s := spaceOf(t, indextest.Open(t, strings.Repeat(corpus, 20), text.Format{}, 0))
	other := indextest.Open(t, corpus, text.Format{Rules: text.Rules{Tokenizer: text.Whitespace}}, 0)
	if _, err := NewSubstituter(succeeds(NewNgram(other, job.Options{})), s); err == nil || !strings.Contains(err.Error(), "tokenised differently") {
		t.Errorf("got %v", err)
	}
}

func spaceOf(t *testing.T, ix *index.Index) *space.Space {
	corpus := succeeds(ix.Corpus())
	defer corpus.Close()
	path := filepath.Join(t.TempDir(), "test.space")
	succeeds(space.Build(t.Context(), path, corpus, space.RI2001(), job.Options{}))
	s := succeeds(space.Open(path))
	t.Cleanup(func() { s.Close() })
	return s
}
