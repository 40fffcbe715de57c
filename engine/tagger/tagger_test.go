package tagger_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	prose "github.com/jdkato/prose/v3/tag"
	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/tagger"
	"github.com/lexspace/lexspace/index/text"
)

func ExampleEnglish() {
	tags, err := tagger.English{}.Tag(strings.Fields("they will roll a roll ."))
	fmt.Println(tags, err)
	// Output: [PRP MD VB DT NN .] <nil>
}

func TestContextDecidesTheClass(t *testing.T) {
	for sentence, want := range map[string]string{
		"i want to book a room":   "PRON VERB PART VERB DET NOUN",
		"she quickly read a book": "PRON ADV VERB DET NOUN",
	} {
		tags, err := tagger.English{}.Tag(strings.Fields(sentence))
		for i := range tags {
			tags[i], _ = forms.Class(tags[i])
		}
		if got := strings.Join(tags, " "); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", sentence, got, err, want)
		}
	}
}

func BenchmarkTag(b *testing.B) {
	sentence := strings.Fields("the baker rolls the dough , and sells each warm roll at the market before noon .")
	for b.Loop() {
		if _, err := (tagger.English{}).Tag(sentence); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTagsAreTheLibrarys(t *testing.T) {
	library, err := prose.New()
	if err != nil {
		t.Fatal(err)
	}
	village, err := os.ReadFile(cmp.Or(*plainText, "../../testdata/village.txt"))
	if err != nil {
		t.Fatal(err)
	}
	odd := strings.Fields(`1999 +123 -12 12345 3rd a-b -x - -- -LRB- -ABC- 0 * *T*-2 @home :-) xD Über ÉTÉ 中文 !HYPHEN I US don't " $ a`)
	odd = append(odd, "", "two words")
	random := rand.New(rand.NewPCG(1, 2))
	for line := range strings.Lines(string(village)) {
		lower, cased := text.Rules{}.Tokens(line), text.Rules{KeepCase: true}.Tokens(line)
		mixed := slices.Concat(lower, odd)
		random.Shuffle(len(mixed), reflect.Swapper(mixed))
		for _, sentence := range [][]string{lower, cased, mixed, lower[:min(1, len(lower))], nil} {
			got, err := tagger.English{}.Tag(sentence)
			for i, want := range library.Tag(sentence) {
				if err != nil || got[i] != want.Tag {
					t.Fatalf("%q after %q is %s, not %s (%v)", sentence[i], sentence[max(0, i-2):i], got[i], want.Tag, err)
				}
			}
		}
	}
}

var plainText = flag.String("text", "", "compare the tags with the library's on this `file`")
