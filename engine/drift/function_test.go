package drift

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func TestFunctionWordsComeLast(t *testing.T) {
	for _, c := range []struct {
		words  []string
		shares []float64
		want   string
	}{
		{[]string{"the", "state", "upon", "1", "zebra"}, []float64{0.06, 0.002, 1e-4, 1e-4, 1e-5}, "[state zebra 1 the upon]"},
		{[]string{"der", "auf", "the", "staat"}, []float64{0.03, 0.005, 1e-5, 1e-4}, "[staat the auf der]"},
	} {
		contexts := &contexts{words: c.words, shares: c.shares, rows: map[string]int32{"the": int32(1 + slices.Index(c.words, "the"))}}
		var uses [2][]use
		for side := range uses { // every word has changed wholly, and so has the same score
			u := use{sum: make([]float32, dims), blocks: blocks, documents: blocks, cosines: blocks - 1, squares: blocks - 1}
			u.sum[side] = blocks
			uses[side] = slices.Repeat([]use{u}, len(c.words))
		}
		var r Result
		r.rank(contexts, uses, Query{Top: math.MaxInt})
		var got []string
		for _, change := range r.Changes {
			got = append(got, change.Word)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}
