package spacefile

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
)

// The rows are sparse and dense, and their values fit a byte, just miss one, or are far from it.
func TestEveryFormOfRowKeepsItsValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	forms := map[string]bool{}
	for _, dims := range []int{1, 7, 64, 333, 1800} {
		vectors := make([][]float32, 200)
		table := Table{Counts: make([]uint64, len(vectors)), Dims: dims}
		for row := range vectors {
			table.Words = append(table.Words, fmt.Sprint(row))
			vectors[row] = make([]float32, dims)
			most, step := []int{3, 127, 129, 5000}[row%4], []float32{0.5, 8, 0.1}[row%3]
			for range random.IntN(1 + 2*dims>>(row%5)) {
				vectors[row][random.IntN(dims)] = float32(random.IntN(2*most+1)-most) * step
			}
		}
		table.Source = Source{Cuts: []int{0, 70, len(vectors)}, Workers: 2, Fill: func(_, block int, add func([]float32)) error {
			for _, vector := range vectors[table.Cuts[block]:table.Cuts[block+1]] {
				add(vector)
			}
			return nil
		}}
		rows := Open(saved(t, table), dims)
		for i, want := range vectors {
			row, got := rows.At(i), slices.Repeat([]float32{9}, dims)
			if row.Expand(got); !slices.Equal(got, want) {
				t.Fatalf("row %d of %d dimensions is %v, want %v", i, dims, got, want)
			}
			forms[fmt.Sprint(row.levels != nil, row.Positions != nil)] = true
		}
	}
	if len(forms) != 4 {
		t.Errorf("the forms, as packed and listed, were only %v", forms)
	}
}

func saved(t *testing.T, table Table) *store.File {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	const kind, name = "rows", "test.rows"
	path := filepath.Join(t.TempDir(), name)
	w, err := store.Create(path, kind)
	check(err)
	defer w.Discard()
	_, err = Write(t.Context(), w, table, nil, job.Options{})
	check(err)
	check(w.Commit())
	file, err := store.Open(path, kind)
	check(err)
	t.Cleanup(func() { file.Close() })
	return file
}
