package eval

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// senseAnswers gives instance i of a word the senses that are the letters of the ith field.
func senseAnswers(word, senses string) (answers []SenseAnswer) {
	for i, field := range strings.Fields(senses) {
		answers = append(answers, SenseAnswer{word, fmt.Sprint(i), strings.Split(field, "")})
	}
	return answers
}

func TestSensesGivesSensevalCredit(t *testing.T) {
	key := senseAnswers("w", "a ab a b a")
	got, err := Senses(append(senseAnswers("w", "a b ab a"), senseAnswers("other", "a")...), key)
	if want := (SenseScore{5, 4, 0.8, 2.5 / 4, 2.5 / 5}); err != nil || got != want {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
	if _, err := Senses(senseAnswers("other", "a"), key); !errors.Is(err, errNoAnswers) {
		t.Errorf("with no instance in common: %v", err)
	}
}

func TestMapClustersUsesOnlyTheTrainingKey(t *testing.T) {
	got := MapClusters(senseAnswers("w", "1 1 1 2 2 2"), senseAnswers("w", "a a b b b b"), append(senseAnswers("w", "2 1 3"), senseAnswers("new", "1")...))
	if want := senseAnswers("w", "b a b"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestVMeasureIsTheHarmonicMeanOfItsParts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 30).Draw(t, "n")
		draw := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), n, n)
		classes, clusters := draw.Draw(t, "classes"), draw.Draw(t, "clusters")
		explained := func(x, by []string) float64 { // 1 - H(x|by)/H(x)
			var given, alone float64
			for i := range n {
				var both, sameX, sameBy float64
				for j := range n {
					if x[j] == x[i] {
						sameX++
					}
					if by[j] == by[i] {
						if sameBy++; x[j] == x[i] {
							both++
						}
					}
				}
				given, alone = given-math.Log(both/sameBy), alone-math.Log(sameX/float64(n))
			}
			return 1 - given/max(alone, 1e-300)
		}
		h, c := explained(classes, clusters), explained(clusters, classes)
		got, err := VMeasure(senseAnswers("w", strings.Join(clusters, " ")), senseAnswers("w", strings.Join(classes, " ")))
		if want := 2 * h * c / max(h+c, 1e-9); err != nil || math.Abs(got-want) > 1e-9 {
			t.Fatalf("got %v, %v, want %v", got, err, want)
		}
	})
}

func TestReadSenseAnswers(t *testing.T) {
	for file, want := range map[string]string{
		"w 1 a\nw 2 a b !! sure\n":                "[{w 1 [a]} {w 2 [a b]}]",
		"Word,ID,Sense\r\nw,1,a\r\n":              "[{w 1 [a]}]",
		"w 1 a\nw 2 a\nw 3 a\nw\t4\triver bank\n": "{w 4 [river bank]}]",
		"w 1 a\nw\t2\triver bank\n":               "[{w 1 [a]} {w 2 [river bank]}]",
		"w 1 a\nw 1 b\n":                          ":2: instance 1 of w is repeated",
		"w 1 a\nw 2\n":                            ":2: expected a word",
	} {
		path := filepath.Join(t.TempDir(), "key")
		if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(ReadSenseAnswers(path)); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", file, got, want)
		}
	}
}

func TestAKeyMayLackThePartOfSpeech(t *testing.T) {
	for _, c := range []struct {
		answered, keyed string
		match           bool
	}{{"oak.n", "oak", true}, {"oak", "oak.n", true}, {"oak.v", "oak.n", false}, {"elm.n", "oak", false}} {
		score, _ := Senses([]SenseAnswer{{c.answered, "1", []string{"tree"}}}, []SenseAnswer{{c.keyed, "1", []string{"tree"}}})
		if (score.Recall == 1) != c.match {
			t.Errorf("an answer for %s has a recall of %v against %s", c.answered, score.Recall, c.keyed)
		}
	}
}

func TestAKeysHeaderNamesItsColumns(t *testing.T) {
	checkReader(t, ReadSenseAnswers, []SenseAnswer{{"oak.n", "1", []string{"tree"}}},
		[]string{"Our key,,\n\nsense,id,word\ntree,1,oak.n\n", "word;id;sense;note\noak.n;1;tree;sure\n"}, nil)
}
