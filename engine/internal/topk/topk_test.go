package topk

import (
	"cmp"
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") } // the command line can choose another

func TestOfIsTheStartOfASort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfNDistinct(rapid.Int(), 0, 300, rapid.ID).Draw(t, "values")
		n, sorted := rapid.IntRange(0, len(values)+1).Draw(t, "n"), slices.Sorted(slices.Values(values))
		if got := Of(slices.Clone(values), n, cmp.Compare); !slices.Equal(got, sorted[:min(n, len(sorted))]) {
			t.Fatalf("the first %d of %v are not %v", n, sorted, got)
		}
	})
}
