package space_test

import (
	"math"
	"os"
	"testing"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// Spaces of each format version must keep opening, and keep their coordinates.
// All are of village.txt, with --dims 32; the linear one with --preset ri2001.
func TestOldSpacesStillServe(t *testing.T) {
	village, err := os.ReadFile("../../testdata/village.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"v1-linear", "v1-reflected", "v2-reflected"} {
		path := "../../testdata/golden/village-" + name + ".space"
		s, err := space.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		nearest, err := s.Similar(t.Context(), "violin", space.Query{Top: 1})
		if err != nil || nearest[0].Word != "cello" || s.Check(t.Context(), job.Options{}) != nil {
			t.Errorf("%s: %v, %v", name, nearest, err)
		}
		old := saved{s, path}
		words, want := old.rows(t)
		_, got := buildLike(t, indextest.Corpus(t, string(village), text.Format{Rules: s.Rules()}, 0), old).rows(t)
		for _, word := range words {
			if cosine := cosineOf(got[word], want[word]); !(math.Abs(cosine-1) < 1e-4) {
				t.Errorf("%s: %q built again has a cosine of %f with the stored row", name, word, cosine)
			}
		}
	}
}
