// Package knn finds the nearest rows, by cosine, of each of many queries: of one list in another, or in itself.
//
// The exact search takes time for every pair. For large lists there is an approximate one, which
// works until a sample shows that it has found nearly all of the true neighbours. Both give true
// cosines, and the same bits at any thread count and in every kernel set.
package knn

import (
	"cmp"
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
)

// Rows are vectors that threads may read at once.
type Rows struct {
	Len, Dims int
	// At returns a row and its length. It may use buffer, which has Dims values.
	// A row of length 0 finds nothing, and is never found.
	At func(buffer []float32, i int) (values []float32, length float32)
}

// Units returns the rows that lie back to back in values, each of length 1 or all zeros.
func Units(values []float32, dims int) Rows {
	return Rows{len(values) / dims, dims, func(_ []float32, i int) ([]float32, float32) {
		row := values[i*dims:][:dims]
		for _, x := range row {
			if x != 0 {
				return row, 1
			}
		}
		return row, 0
	}}
}

// unit writes row i to dst at length 1, and reports whether it has any length.
func (r *Rows) unit(dst []float32, i int) bool {
	values, length := r.At(dst, i)
	if length == 0 {
		clear(dst)
		return false
	}
	for dim, x := range values {
		dst[dim] = x / length
	}
	return true
}

// cosine compares a unit vector with row i, which is not zero.
func (r *Rows) cosine(unit, buffer []float32, i int) float32 {
	values, length := r.At(buffer, i)
	return min(max(asm.Dot(values, unit)/length, -1), 1)
}

// A Hit is a row and its cosine with a query.
type Hit struct {
	Row    uint32
	Cosine float32
}

func compareHits(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Cosine, a.Cosine), cmp.Compare(a.Row, b.Row))
}

// A Method says whether a search is exact.
type Method int

// The methods.
const (
	Auto        Method = iota // exact wherever that is quick
	Exact                     // however long it takes
	Approximate               // unless it asks for over 100 neighbours, or has under 1,000 rows
)

const (
	quickRows  = 250_000 // so many among themselves take about two minutes on two cores
	fewestRows = 1000
	mostTop    = 100 // the approximate search holds twice this many neighbours of every row at once
)

// Accuracy says how good the results of a search are.
type Accuracy struct {
	Approximate bool
	Recall      float64 // the share of the true neighbours that were found, for a sample of the queries
}

// A Search asks for the nearest rows of each query.
type Search struct {
	Rows      Rows
	Queries   *Rows // nil for the rows themselves, each of which then leaves itself out
	Top       int
	MinCosine float32 // -1 for no floor
	Method    Method
	Skip      func(query, row int) bool // pairs to leave out; may be nil. Threads call it at once.
}

// IsExact reports whether the method, at these sizes, compares every pair.
func (s Search) IsExact() bool {
	rows, queries := s.Rows.Len, s.queries().Len
	switch {
	case s.Method == Exact || s.Top > mostTop || s.Top < 1 || min(rows, queries) < fewestRows:
		return true
	case s.Method == Approximate:
		return false
	}
	// The approximate search has a cost for each row of either list, which a short one cannot repay.
	return float64(rows)*float64(queries) <= quickRows*quickRows || min(rows, queries) < quickRows/5
}

// Run calls found for every query in order, one at a time, with its hits best first and then
// by row. They live until found returns, and an error from it ends the search.
func (s Search) Run(ctx context.Context, opts job.Options, found func(query int, hits []Hit) error) (accuracy Accuracy, err error) {
	accuracy = Accuracy{Approximate: !s.IsExact(), Recall: 1}
	err = fault.Guard(func() (err error) {
		if accuracy.Approximate {
			accuracy.Recall, err = s.approximate(ctx, opts, found)
			return err
		}
		meter := opts.Stage("finding neighbours", "rows", int64(s.queries().Len))
		return s.exact(ctx, opts.Workers(), s.queries().Len, func(i int) int { return i }, func(query int, hits []Hit) error {
			meter.Add(1)
			return found(query, hits)
		})
	})
	return accuracy, err
}

func (s *Search) queries() *Rows { return cmp.Or(s.Queries, &s.Rows) }

func (s *Search) skips(query, row int) bool {
	return s.Queries == nil && query == row || s.Skip != nil && s.Skip(query, row)
}
