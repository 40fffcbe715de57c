package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
)

func TestDocumentsAreHashedWithSingleSpaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word ", "longer words ", "é\u00a0", " ", "\t", "\v", "\x01", "!"}
	for range 2000 {
		var text string
		for range random.IntN(20) {
			text += pieces[random.IntN(len(pieces))]
		}
		var d dedup
		cut := random.IntN(len(text) + 1)
		d.add([]byte(text[:cut]))
		d.add([]byte(text[cut:]))
		if want := strings.Join(strings.FieldsFunc(text, isASCIISpace), " "); d.hash.Sum128() != xxh3.HashString128(want) {
			t.Fatalf("%q, cut at %d, is not hashed as %q", text, cut, want)
		}
	}
}
