package knn

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/asm/asmtest"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index/job"
)

// clustered returns unit rows around some centres, which are the same for every seed. A few are zero, and a few repeat another.
func clustered(seed uint64, rows, dims, centres int, spread float64) Rows {
	rng := rand.New(rand.NewPCG(seed, 0))
	values := make([]float32, rows*dims)
	for i := range rows {
		row, centre := values[i*dims:][:dims], rand.New(rand.NewPCG(uint64(rng.IntN(centres)), 1))
		switch rng.IntN(30) {
		case 0:
		case 1:
			copy(row, values[rng.IntN(i+1)*dims:])
		default:
			for dim := range row {
				row[dim] = float32(centre.NormFloat64() + spread*rng.NormFloat64())
			}
			vec.Normalise(row)
		}
	}
	return Units(values, dims)
}

// sorted answers a query by sorting all its cosines.
func sorted(s Search, query int) (hits []Hit) {
	unit, length := s.queries().At(nil, query)
	for row := range s.Rows.Len {
		values, other := s.Rows.At(nil, row)
		cosine := min(max(asm.Dot(values, unit), -1), 1)
		if length > 0 && other > 0 && cosine >= s.MinCosine && (s.Queries != nil || row != query) && (s.Skip == nil || !s.Skip(query, row)) {
			hits = append(hits, Hit{uint32(row), cosine})
		}
	}
	slices.SortFunc(hits, compareHits)
	return hits
}

func run(t *testing.T, s Search, threads int) (answers [][]Hit, accuracy Accuracy) {
	accuracy, err := s.Run(t.Context(), job.Options{Threads: threads}, func(query int, hits []Hit) error {
		if query != len(answers) {
			t.Errorf("query %d comes after %d others", query, len(answers))
		}
		answers = append(answers, slices.Clone(hits))
		return nil
	})
	if err != nil || len(answers) != s.queries().Len {
		t.Fatalf("%d answers: %v", len(answers), err)
	}
	return answers, accuracy
}

func sameParity(query, row int) bool { return (query-row)%2 == 0 }

func TestExactEqualsASort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for seed := range uint64(40) {
		dims := 1 + rng.IntN(40)
		s := Search{Rows: clustered(seed, rng.IntN(200), dims, 5, 0.3), Top: []int{1, 10, 1 << 40}[seed%3], MinCosine: []float32{-1, 0.8}[seed%2]}
		if seed%4 < 2 {
			s.Queries = new(clustered(seed+1, rng.IntN(50), dims, 5, 0.3))
		}
		if seed%5 == 0 {
			s.Skip = sameParity
		}
		answers, accuracy := run(t, s, 1+rng.IntN(3))
		for query, got := range answers {
			if want := sorted(s, query); !slices.Equal(got, want[:min(len(want), s.Top)]) || accuracy.Approximate {
				t.Fatalf("seed %d, query %d: got %v, want the first %d of %v", seed, query, got, s.Top, want)
			}
		}
	}
}

func TestApproximateFindsNearlyAll(t *testing.T) {
	oneRow := clustered(1, 1, 8, 1, 0)
	for name, s := range map[string]Search{
		"clusters":     {Rows: clustered(1, 6000, 32, 200, 0.5), Top: 10},
		"no structure": {Rows: clustered(1, 6000, 32, 1, 100), Top: 5},
		"a plane":      {Rows: clustered(1, 2000, 3, 1, 100), Top: 10},
		"two lists":    {Rows: clustered(1, 4000, 32, 100, 1), Queries: new(clustered(2, 1500, 32, 150, 1)), Top: 30},
		"skipping":     {Rows: clustered(1, 3000, 32, 100, 1), Top: 1, Skip: sameParity},
		"all alike":    {Rows: Rows{1100, 8, func(b []float32, _ int) ([]float32, float32) { return oneRow.At(b, 0) }}, Top: 3},
		"all zero":     {Rows: Units(make([]float32, 4000), 4), Top: 3},
	} {
		s.Method, s.MinCosine = Approximate, -1
		answers, accuracy := run(t, s, 2)
		var found, all float64
		for query := 0; query < len(answers); query += 23 {
			got, want := answers[query], sorted(s, query)
			top := min(s.Top, len(want))
			if len(got) != top || !slices.IsSortedFunc(got, compareHits) || len(slices.Compact(slices.Clone(got))) != top {
				t.Fatalf("%s, query %d: %v", name, query, got)
			}
			for _, hit := range got {
				if !slices.Contains(want, hit) {
					t.Fatalf("%s, query %d: %v is not a true cosine, or is not allowed", name, query, hit)
				}
				if all++; hit.Cosine >= want[top-1].Cosine {
					found++
				}
			}
		}
		if !accuracy.Approximate || accuracy.Recall < wantedRecall || found < 0.93*all {
			t.Errorf("%s: %+v, but %g of %g are found", name, accuracy, found, all)
		}
	}
}

func TestApproximateIsRepeatable(t *testing.T) {
	s := Search{Rows: clustered(1, 2500, 16, 1, 100), Top: 10, MinCosine: 0.65, Method: Approximate}
	want, _ := run(t, s, 1)
	threads := 1
	asmtest.EachISA(t, func(t *testing.T) {
		threads += 2
		if got, _ := run(t, s, threads); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%d threads give other results", threads)
		}
	})
	if slices.ContainsFunc(slices.Concat(want...), func(h Hit) bool { return h.Cosine < s.MinCosine }) {
		t.Error("a hit is below the floor")
	}
	ctx, cancel := context.WithCancel(t.Context())
	opts := job.Options{Progress: func(p job.Progress) {
		if p.Stage == "finding neighbours" {
			cancel()
		}
	}}
	if _, err := s.Run(ctx, opts, func(int, []Hit) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled in a sweep, it gives %v", err)
	}
	cancel()
}
