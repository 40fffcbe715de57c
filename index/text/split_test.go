package text

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSimpleTextBreaksAsUAX29Says(t *testing.T) {
	const common = `aZ09.,:;'"-`
	rng := rand.New(rand.NewPCG(1, 2))
	s := splitter{rules: Rules{KeepCase: true}}
	for range 50_000 {
		text := make([]byte, 1+rng.IntN(8))
		for i := range text {
			text[i] = common[rng.IntN(len(common))]
			if rng.IntN(4) == 0 {
				text[i] = byte('!' + rng.IntN('~'-'!'+1))
			}
		}
		var got, want []string
		s.splitSimple(text, func(token []byte) { got = append(got, string(token)) })
		s.splitSpaced(text, func(token []byte) { want = append(want, string(token)) })
		if isSimple(text) && !slices.Equal(got, want) {
			t.Fatalf("%q is cut into %q, want %q", text, got, want)
		}
	}
}
