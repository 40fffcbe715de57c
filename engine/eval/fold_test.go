package eval

import (
	"path/filepath"
	"testing"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
)

func TestFoldCase(t *testing.T) {
	// The nearest to b - a + c is B, which repeats the question; then D, which stands for d.
	table := &interop.Table{Words: []string{"a", "b", "c", "d", "e", "B", "D"}, Dims: 3, Values: []float32{
		1, 0, 0, 0, 1, 0, 0, 0, 1, 1, -1, 0, 0, 1, 1, -1, 1, 1, -1, 1, .9,
	}}
	path := filepath.Join(t.TempDir(), "x.space")
	if _, err := space.Import(t.Context(), path, table, job.Options{}); err != nil {
		t.Fatal(err)
	}
	s, err := space.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	model, err := FoldCase(s)
	if err != nil {
		t.Fatal(err)
	}
	if cosine, known, err := model.Cosine("B", "C"); cosine != 0 || !known || err != nil {
		t.Errorf("B and C give %v, %v, %v; want the cosine of b and c", cosine, known, err)
	}
	score, err := Analogy(t.Context(), model, []AnalogyQuestion{{"", [4]string{"A", "b", "C", "d"}}}, 0)
	if err != nil || score.Total.Correct != 1 {
		t.Errorf("got %+v, %v", score, err)
	}
}
