package space

import (
	"context"
	"math/bits"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/knn"
	"github.com/lexspace/lexspace/index/job"
)

// A Method says whether the neighbours of many queries are found exactly.
type Method = knn.Method

// The methods. More than 100 neighbours each, or fewer than 1,000 words, are always found exactly.
const (
	Auto        = knn.Auto // exact up to 250,000 words
	Exact       = knn.Exact
	Approximate = knn.Approximate
)

// Accuracy says whether neighbours were found approximately, and what share of the true ones a sample got.
type Accuracy = knn.Accuracy

// Thesaurus calls each with the exact neighbours of every word that the query allows
// as a neighbour, in row order and one call at a time. The slice lives until
// each returns, and an error from each ends the work. Memory does not grow
// with the results. Threads and progress are those of opts.
func (s *Space) Thesaurus(ctx context.Context, q Query, opts job.Options, each func(word string, nearest []Neighbour) error) error {
	_, err := s.ThesaurusBy(ctx, Exact, q, opts, each)
	return err
}

// ThesaurusBy is [Space.Thesaurus] by any method. An approximate one misses a few neighbours, and gives the
// next best in their place, with true cosines. It holds all the results at once, and is as repeatable.
func (s *Space) ThesaurusBy(ctx context.Context, method Method, q Query, opts job.Options, each func(word string, nearest []Neighbour) error) (accuracy Accuracy, err error) {
	err = s.useFilter(q, func(f *filter) error {
		heads := s.allowedRows(f)
		var nearest []Neighbour
		found := func(i int, hits []hit) error {
			nearest = s.appendNeighbours(nearest[:0], hits)
			return each(s.words.Word(heads[i]), nearest)
		}
		if search := s.among(heads, f, method); !search.IsExact() {
			var hits []hit
			accuracy, err = search.Run(ctx, opts, func(i int, near []knn.Hit) error {
				hits = hits[:0]
				for _, h := range near {
					hits = append(hits, hit{heads[h.Row], h.Cosine})
				}
				slices.SortFunc(hits, s.compare)
				return found(i, hits)
			})
			return err
		}
		// The file's own quantised copy serves, so the exact search needs no memory for one.
		accuracy.Recall = 1
		meter := opts.Stage("finding neighbours", "words", int64(len(heads)))
		return s.search(ctx, len(heads), f, opts.Workers(),
			func(i int, t *target) { s.placeAtRow(t, int(heads[i])) },
			func(i int, hits []hit) error {
				meter.Add(1)
				return found(i, hits)
			})
	})
	return accuracy, err
}

// allowedRows returns the rows that have a vector and may be neighbours.
func (s *Space) allowedRows(f *filter) (rows []uint32) {
	for first := 0; first < f.rows; first += asm.TileRows {
		for mask := f.allowedFrom(first); mask != 0; mask &= mask - 1 {
			if row := first + bits.TrailingZeros64(mask); s.norm(row) > 0 {
				rows = append(rows, uint32(row))
			}
		}
	}
	return rows
}

// among returns the search of some rows among themselves.
func (s *Space) among(rows []uint32, f *filter, method Method) knn.Search {
	search := knn.Search{Top: f.top, MinCosine: f.floor, Method: method}
	search.Rows = knn.Rows{Len: len(rows), Dims: s.Dims(), At: func(buffer []float32, i int) ([]float32, float32) {
		s.rows.At(int(rows[i])).Expand(buffer)
		return buffer, s.norm(int(rows[i]))
	}}
	if f.noForms {
		search.Skip = func(a, b int) bool { return s.areForms(int(rows[a]), int(rows[b])) }
	}
	return search
}
