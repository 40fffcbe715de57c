package sense

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// topics are the senses of "bank" in a made-up language: a substitute, and the words around it.
var topics = []struct{ name, substitute, words string }{
	{"money", "lender", "loan cash credit debt interest account cheque savings"},
	{"river", "shore", "water reed fish mud stream boat willow heron"},
	{"plane", "roll", "wing pilot cloud rudder flight runway engine glider"},
}

func sentence(random *rand.Rand, topic int, head string) Instance {
	words := strings.Fields(topics[topic].words)
	side := func() string {
		var tokens []string
		for range 5 {
			tokens = append(tokens, words[random.IntN(len(words))])
		}
		return strings.Join(tokens, " ")
	}
	return Instance{Senses: []string{topics[topic].name}, Left: "the " + side() + " ", Head: head, Right: " " + side() + " ."}
}

// examples returns n instances of "bank", taking the topics in turn.
func examples(seed uint64, n int) (instances []Instance) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		instances = append(instances, sentence(random, i%len(topics), "bank"))
		instances[i].ID = fmt.Sprint(i)
	}
	return instances
}

// newEngine indexes lines in which "bank" has every topic, in the ratio 3:2:1.
func newEngine(t testing.TB, lines, segmentTokens int) *Engine {
	random := rand.New(rand.NewPCG(1, 2))
	var corpus strings.Builder
	for i := range lines {
		topic := []int{0, 0, 0, 1, 1, 2}[i/2%6]
		in := sentence(random, topic, []string{"bank", topics[topic].substitute}[i%2])
		fmt.Fprintln(&corpus, in.Left+in.Head+in.Right)
	}
	return engineOf(t, corpus.String(), segmentTokens)
}

func engineOf(t testing.TB, corpus string, segmentTokens int) *Engine {
	ix := indextest.Open(t, corpus, text.Format{}, segmentTokens)
	c, err := ix.Corpus()
	must(t, err)
	settings, path := space.RI2001(), filepath.Join(t.TempDir(), "test.space")
	settings.Dims, settings.MaxContext = 100, 0
	_, err = space.Build(t.Context(), path, c, settings, job.Options{})
	must(t, err)
	s, err := space.Open(path)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	e, err := New(ix, s, job.Options{})
	must(t, err)
	return e
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func trainAndTag(t testing.TB, e *Engine, train, test []Instance, settings Settings, opts job.Options) (*Model, []Tag) {
	t.Helper()
	m, err := e.Train(t.Context(), train, settings, opts)
	must(t, err)
	tags, err := e.Tag(t.Context(), m, test, 2, opts)
	must(t, err)
	return m, tags
}

func accuracy(tags []Tag, truth []Instance) (right float64) {
	for i, tag := range tags {
		if tag.Sense == truth[i].Senses[0] {
			right++
		}
	}
	return right / float64(len(tags))
}
