package sense

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
	"pgregory.net/rapid"
)

func TestInductionFindsThePlantedSenses(t *testing.T) {
	e, q := newEngine(t, 600, 0), Inquiry{Forms: []string{"Bank"}, Senses: 3, Substitutes: 1, Lines: 2, Train: true}
	found, err := e.Induce(t.Context(), q, job.Options{Threads: 1})
	must(t, err)
	if found.Occurrences != 300 || len(found.Senses) != 3 {
		t.Fatalf("%+v", found)
	}
	tags, err := e.Tag(t.Context(), found.Model, examples(5, 3), 0, job.Options{})
	must(t, err)
	for i, s := range found.Senses {
		if math.Abs(s.Share-float64(3-i)/6) > 0.01 || !slices.Contains(strings.Fields(topics[i].substitute+" "+topics[i].words), s.Substitutes[0]) || len(s.Lines) != 2 || tags[i].Sense != s.Name {
			t.Errorf("sense %d is %+v, and its topic is tagged %+v", i, s, tags[i])
		}
	}
	again, err := newEngine(t, 600, 1000).Induce(t.Context(), q, job.Options{Threads: 4})
	if must(t, err); !reflect.DeepEqual(found.Senses, again.Senses) || !reflect.DeepEqual(found.Model.words, again.Model.words) {
		t.Error("the senses depend on the threads or the segments")
	}
	if _, err := e.Induce(t.Context(), Inquiry{Forms: []string{"bank", "bnak"}}, job.Options{}); !errors.As(err, new(*vocab.UnknownError)) {
		t.Errorf("for an unknown form: %v", err)
	}
}

func TestClusteringChoosesTheNumber(t *testing.T) {
	const n = 96
	for groups := 1; groups <= 5; groups++ {
		k := kernelMatrix{make([]float32, n*n), n, n}
		for i := range n {
			for j := i % groups; j < n; j += groups {
				k.values[i*n+j] = 0.3
			}
			k.values[i*n+i] = 1
		}
		clusters, err := cluster(t.Context(), k, 0, 2)
		if must(t, err); len(clusters) != groups {
			t.Fatalf("%d clusters, want %d", len(clusters), groups)
		}
		for _, members := range clusters {
			for _, i := range members {
				if int(i)%groups != int(members[0])%groups {
					t.Fatalf("of %d groups, a cluster mixes %v", groups, members)
				}
			}
		}
	}
}

func TestEvenRanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Uint64Range(1, 1<<40).Draw(t, "n")
		ranks := evenRanks[uint64](n)
		if uint64(len(ranks)) != min(n, maxSample) || ranks[len(ranks)-1] >= n {
			t.Fatalf("%d ranks, up to %d", len(ranks), ranks[len(ranks)-1])
		}
		for i := 1; i < len(ranks); i++ {
			if ranks[i] <= ranks[i-1] || ranks[i]-ranks[i-1] > 2*(n/maxSample+1) {
				t.Fatalf("rank %d follows %d", ranks[i], ranks[i-1])
			}
		}
	})
}

func BenchmarkInduceAMillionOccurrences(b *testing.B) {
	e := newEngine(b, 2_000_000, 0)
	for b.Loop() {
		_, err := e.Induce(b.Context(), Inquiry{Forms: []string{"bank"}, Substitutes: 6, Lines: 3}, job.Options{})
		must(b, err)
	}
}
