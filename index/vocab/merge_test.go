package vocab

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"pgregory.net/rapid"
)

func rankedTable(counts map[string]uint64) *Table {
	words := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(words[1:], func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	var listed []uint64
	for _, word := range words {
		listed = append(listed, counts[word])
	}
	return New(words, listed)
}

func TestMergeEqualsRankingTheSums(t *testing.T) {
	count := rapid.Uint64Range(1, 4)
	rapid.Check(t, func(t *rapid.T) {
		var tables []*Table
		sums := map[string]uint64{}
		for _, counts := range rapid.SliceOfN(rapid.MapOfN(rapid.StringMatching("[abc]{1,4}"), count, 0, 60), 2, 5).Draw(t, "tables") {
			counts[""] = count.Draw(t, "boundaries") - 1
			tables = append(tables, rankedTable(counts))
			for word, n := range counts {
				sums[word] += n
			}
		}
		got, ids, err := Merge(tables, job.Options{Threads: 2})
		want := rankedTable(sums)
		if err != nil || !slices.Equal(got.Words(), want.Words()) || !slices.Equal(got.Counts(), want.Counts()) {
			t.Fatalf("got %q (%v), want %q", got.Words(), err, want.Words())
		}
		for i, table := range tables {
			for local, word := range table.Words() {
				if id, ok := got.Find(word); !ok || id != ids[i][local] {
					t.Fatalf("%q is found as %d (%v), and mapped to %d", word, id, ok, ids[i][local])
				}
			}
		}
	})
}
