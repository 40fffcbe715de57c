package vocab

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/index/job"
)

func TestUnionEqualsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var u Union
	var wantWords []string
	var wantCounts []uint64
	known := map[string]uint32{}
	for round, size := range []int{0, 1, 3, 30_000, 2, 50_000, 100, 20_000} {
		var words []string
		var counts []uint64
		var want, got []uint32
		for range size {
			word, count := fmt.Sprint(random.IntN(size + 1))[1:], random.Uint64N(9)
			if _, ok := known[word]; !ok {
				known[word], wantWords, wantCounts = uint32(len(known)), append(wantWords, word), append(wantCounts, 0)
			}
			wantCounts[known[word]] += count
			words, counts, want = append(words, word), append(counts, count), append(want, known[word])
			if round%2 == 0 {
				got = append(got, u.Add(word, count))
			}
		}
		if round%2 == 1 {
			got = u.AddAll(words, counts, job.Options{Threads: 7})
		}
		if !slices.Equal(got, want) || !slices.Equal(u.Words, wantWords) || !slices.Equal(u.Counts, wantCounts) {
			t.Fatalf("round %d: the ids, words or counts differ", round)
		}
	}
}
