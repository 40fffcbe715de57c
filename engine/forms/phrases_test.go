package forms_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

// textOf returns a function that spells out the result of a rewrite.
func textOf(t indextest.T) func(*index.Corpus, error) string {
	return func(c *index.Corpus, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		return indextest.Text(t, c)
	}
}

// joinNaively is the definition of a pass. It reports as unsure a corpus where rounding could decide.
func joinNaively(lines [][]string, p forms.Phrases) (joined string, sure bool) {
	counts, total := map[string]float64{}, 0.0
	for _, line := range lines {
		for i, word := range line {
			if word != "," {
				counts[word]++
				total++
				if i > 0 && line[i-1] != "," {
					counts[line[i-1]+" "+word]++
				}
			}
		}
	}
	score := func(words []string) float64 {
		if len(words) < 2 || p.Stop(words[0]) || p.Stop(words[1]) || counts[words[0]+" "+words[1]] < float64(p.MinCount) {
			return -1
		}
		both := counts[words[0]+" "+words[1]] / total
		return math.Log(both/(counts[words[0]]/total*counts[words[1]]/total)) / -math.Log(both)
	}
	sure = true
	for _, line := range lines {
		var out []string
		for ; len(line) > 0; line = line[1:] {
			word, here, next := line[0], score(line), score(line[1:])
			sure = sure && math.Abs(here-p.MinScore) > 1e-9 && (here == next || math.Abs(here-next) > 1e-9)
			if here >= p.MinScore && here >= next {
				word, line = word+"_"+line[1], line[1:]
			}
			out = append(out, word)
		}
		joined += strings.Join(out, " ") + "\n"
	}
	return joined, sure
}

func TestJoinMatchesItsDefinition(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "c", "d", "the", ",", "a b", "b c d", "a , b", "the c", "a_b"})
	changed := 0
	rapid.Check(t, func(t *rapid.T) {
		corpus, lines := "", [][]string{}
		for _, line := range rapid.SliceOfN(rapid.SliceOfN(pieces, 1, 20), 1, 6).Draw(t, "lines") {
			corpus += strings.Join(line, " ") + "\n"
			lines = append(lines, strings.Fields(strings.Join(line, " ")))
		}
		p := forms.Phrases{
			MinCount: rapid.Uint64Range(1, 4).Draw(t, "count"),
			MinScore: rapid.SampledFrom([]float64{0.11, 0.31, 0.61}).Draw(t, "score"),
			Stop:     func(word string) bool { return word == "the" },
		}
		want, sure := joinNaively(lines, p)
		if !sure {
			t.Skip()
		}
		in := indextest.Corpus(t, corpus, text.Format{}, rapid.SampledFrom([]int{0, 48}).Draw(t, "segment"))
		if got := textOf(t)(p.Join(context.Background(), in, job.Options{Threads: rapid.IntRange(1, 3).Draw(t, "threads")})); got != want {
			t.Fatalf("got\n%swant\n%s", got, want)
		}
		if want != corpus {
			changed++
		}
	})
	if changed == 0 {
		t.Error("no corpus had a phrase")
	}
}

func TestJoinAtTheHighestScoreKeepsWordsThatNeverPart(t *testing.T) {
	in := indextest.Corpus(t, "hong/X kong/NOUN is/VERB far/ADJ\nhong/X kong/NOUN\nis/VERB\n", text.Format{Rules: text.Rules{Tagged: true}}, 0)
	got := textOf(t)(forms.Phrases{MinCount: 1, MinScore: 1}.Join(context.Background(), in, job.Options{}))
	if want := "hong_kong/NOUN is/VERB far/ADJ\nhong_kong/NOUN\nis/VERB\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkJoin(b *testing.B) {
	const words = 2_000_000
	var corpus strings.Builder
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 50000)
	for i := range words {
		word := zipf.Uint64()
		if fmt.Fprintf(&corpus, "w%d ", word); word%16 == 15 {
			fmt.Fprintf(&corpus, "x%d ", word)
		}
		if i%500 == 0 {
			corpus.WriteByte('\n')
		}
	}
	in := indextest.Corpus(b, corpus.String(), text.Format{}, 0)
	b.SetBytes(int64(corpus.Len()))
	for b.Loop() {
		out, err := forms.Phrases{}.Join(context.Background(), in, job.Options{})
		if err != nil {
			b.Fatal(err)
		}
		out.Close()
	}
}
