package synonyms_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/engine/synonyms"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// corpus uses the words of each group in the same contexts. Only those of some groups stand side by side.
func corpus() string {
	groups := []struct {
		words  []string
		joiner string
	}{
		{[]string{"sofa", "couch"}, ""},
		{[]string{"universities", "university", "academies"}, ""},
		{[]string{"united kingdom", "britain"}, ""},
		{[]string{"aware", "unaware"}, ""},
		{[]string{"1901", "1902"}, ""},
		{[]string{"heiß", "kalt"}, " oder "},
		{[]string{"hurly", "burly"}, " "},
		{[]string{"widen", "narrow", "narrowish"}, " or "},
	}
	random := rand.New(rand.NewPCG(1, 2))
	var lines strings.Builder
	for i := range 14000 {
		number := i % len(groups)
		g := groups[number]
		context := func() string { return fmt.Sprintf("%c%cx", 'a'+number, 'a'+random.IntN(20)) }
		word := g.words[random.IntN(len(g.words))]
		if g.joiner != "" && random.IntN(10) == 0 {
			word = strings.Join(g.words[:2], g.joiner)
		}
		fmt.Fprintln(&lines, context(), context(), word, context(), context())
	}
	return lines.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	in := index.Input{Sources: []text.Source{text.Stream("corpus", strings.NewReader(corpus()))}}
	must(index.Write(t.Context(), filepath.Join(dir, "ix"), in, index.Rebuild, job.Options{}))
	ix := must(index.Open(filepath.Join(dir, "ix")))
	defer ix.Close()
	settings := space.Default()
	settings.Forms = space.Forms{Stem: "english", PhrasePasses: 1, PhraseScore: 0.9}
	must(space.Build(t.Context(), filepath.Join(dir, "space"), must(ix.Corpus()), settings, job.Options{}))
	s := must(space.Open(filepath.Join(dir, "space")))
	defer s.Close()

	floor := float32(0.7)
	q := space.Query{Top: 2, MinCosine: &floor, Allow: strings.Split("sofa,couch,university,academies,united kingdom,britain,aware,unaware,1901,1902,heiß,kalt,hurly,burly,widen,narrow,narrowish", ",")}
	find := func(threads int) []synonyms.Rule {
		rules, _, err := synonyms.Find(t.Context(), s, ix, space.Auto, q, job.Options{Threads: threads})
		return must(rules, err)
	}
	rules := find(1)
	var got []string
	for _, rule := range rules {
		got = append(got, fmt.Sprint(rule.Word, rule.Synonyms))
	}
	slices.Sort(got)
	want := "britain[united kingdom] couch[sofa] narrow[narrowish] narrowish[narrow] sofa[couch] united kingdom[britain] universities[academies] university[academies]"
	if !strings.HasPrefix(got[0], "academies[universit") || strings.Join(got[1:], " ") != want {
		t.Errorf("got %q", got)
	}
	if again := find(3); !reflect.DeepEqual(again, rules) {
		t.Errorf("three threads give %v", again)
	}
	if _, _, err := synonyms.Find(t.Context(), s, nil, space.Auto, q, job.Options{}); !errors.Is(err, synonyms.ErrNeedsIndex) {
		t.Errorf("stems without an index give %v", err)
	}
}
