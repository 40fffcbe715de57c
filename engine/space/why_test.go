package space_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/text"
)

func TestWhyWorkedByHand(t *testing.T) {
	ix := indextest.Open(t, "hot, tea\nhot coffee\ncup\ntea cup\ncup cup cup cup cup coffee\n", text.Format{}, 0)
	settings := space.RI2001()
	settings.MinCount, settings.Left, settings.Right = 1, []float64{1}, []float64{1}
	reasons := succeed(buildFromIndex(t, ix, settings).Why(t.Context(), ix, "Tea", []string{"coffee"}, 5))[0]
	// Of 13 words, "hot" is 2 and half of each drink's company. "cup" is 7, more than its half.
	want := math.Pow(math.Log(2)*math.Log(0.5*13/2), 2)
	if len(reasons) != 1 || reasons[0].Context != "hot" || math.Abs(reasons[0].Score-want) > 1e-12 {
		t.Fatalf("got %+v, want hot with %v", reasons, want)
	}
	if e := reasons[0].Excerpts; e[0].Match != "hot, tea" || e[0].Line != 1 || e[1].Match != "hot coffee" || e[1].Line != 2 {
		t.Errorf("excerpts %+v", e)
	}
}

func TestWhyIgnoresSegments(t *testing.T) {
	corpus := skewedText(rand.New(rand.NewPCG(1, 0)), 3000, 200)
	whole, cut := indextest.Open(t, corpus, text.Format{}, 0), indextest.Open(t, corpus, text.Format{}, 500)
	s, others := buildFromIndex(t, whole, space.RI2001()), []string{"w2", "w7"}
	want := succeed(s.Why(t.Context(), whole, "w3", others, 4))
	if got := succeed(s.Why(t.Context(), cut, "w3", others, 4)); len(want[1]) != 4 || cut.Info().Segments < 2 || !reflect.DeepEqual(got, want) {
		t.Errorf("%d segments give %v, want %v", cut.Info().Segments, got, want)
	}
}

func TestWhyNeedsTheSameTokens(t *testing.T) {
	corpus := strings.Repeat("hot tea\nhot coffee\nand so on\n", 3)
	ix := indextest.Open(t, corpus, text.Format{}, 0)
	cased := indextest.Open(t, corpus, text.Format{Rules: text.Rules{KeepCase: true}}, 0)
	if _, err := buildFromIndex(t, ix, space.RI2001()).Why(t.Context(), cased, "tea", []string{"coffee"}, 1); err == nil || !strings.Contains(err.Error(), "tokenised differently") {
		t.Errorf("got %v", err)
	}
	imported := importTable(t, &interop.Table{Words: []string{"Tea", "coffee", "milk"}, Dims: 1, Values: []float32{1, 1, 1}})
	if got := succeed(imported.Why(t.Context(), ix, "Tea", []string{"coffee"}, 1)); got[0][0].Context != "hot" {
		t.Errorf("imported vectors give %v", got)
	}
	if _, err := imported.Why(t.Context(), ix, "Tea", []string{"milk"}, 1); err == nil || !strings.Contains(err.Error(), "no token of the index") {
		t.Errorf("a word that the index lacks gives %v", err)
	}
}

func TestQueriesGoThroughForms(t *testing.T) {
	corpus := strings.Repeat("he/PRP pours/VBZ the/DT teas/NNS\nshe/PRP poured/VBD the/DT coffee/NN\nand/CC so/RB on/RB\n", 3)
	ix := indextest.Open(t, corpus, text.Format{Rules: text.Rules{Tagged: true}}, 0)
	settings, q := space.RI2001(), space.Query{Top: 1}
	settings.Forms = space.Forms{Stem: "english", Stop: []string{"the"}}
	s := buildFromIndex(t, ix, settings)
	if err := s.CheckIndex(ix); err != nil {
		t.Errorf("a tagged index does not go with its own space: %v", err)
	}
	if got := succeed(s.Why(t.Context(), ix, "Teas", []string{"coffee"}, 1)); got[0][0].Context != "pour" || got[0][0].Excerpts[0].Line != 1 {
		t.Errorf("the reasons are %v", got)
	}
	if got := succeed(s.Similar(t.Context(), "the teas", q)); got[0].Word != "coffe" {
		t.Errorf("a phrase with a stop word gives %v", got)
	}
	settings.Forms = space.Forms{POS: true}
	if _, err := buildFromIndex(t, ix, settings).Similar(t.Context(), "coffee/VERB", q); err == nil || !strings.Contains(err.Error(), `unknown word "coffee/VERB"`) {
		t.Errorf("a word in a class that it never has gives %v", err)
	}
}
