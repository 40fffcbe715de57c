package space

import (
	"errors"
	"fmt"
	"sort"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index/job"
)

// A Query says which neighbours are wanted. Its floors and lists apply before
// the top ones are taken.
type Query struct {
	Top       int      `json:"top"`                  // how many; 0 means ten
	MinCosine *float32 `json:"min_cosine,omitempty"` // from -1 to 1; nil for no floor
	MinCount  uint64   `json:"min_count,omitempty"`  // imported vectors have no counts
	Limit     int      `json:"limit,omitempty"`      // only so many of the commonest words; 0 for all
	// HideForms leaves out the other forms of the query's words, as doctors and doctoral are of doctor.
	HideForms bool `json:"hide_forms,omitempty"`
	// Allow, unless it is nil, lists the only words that may be neighbours, and
	// Deny those that may not. Words that the space lacks have no effect.
	Allow []string `json:"allow,omitzero"`
	Deny  []string `json:"deny,omitempty"`

	Guess
	Threads int `json:"-"` // 0 means one for each core
}

// ErrQuery is wrapped by the errors of [Query.Check].
var ErrQuery = errors.New("impossible query")

// Check reports what is out of range in any space.
func (q Query) Check() error {
	switch _, err := topk.Size(q.Top); {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrQuery, err)
	case q.MinCosine != nil && !(-1 <= *q.MinCosine && *q.MinCosine <= 1):
		return fmt.Errorf("%w: the least cosine must be a number from -1 to 1", ErrQuery)
	case q.Limit < 0:
		return fmt.Errorf("%w: the limit on words cannot be negative", ErrQuery)
	}
	return nil
}

func (q Query) workers() int { return job.Options{Threads: q.Threads}.Workers() }

// A filter is a query in terms of one space's rows.
type filter struct {
	top     int
	floor   float32
	rows    int // only the first so many may be neighbours
	noForms bool
	allowed []uint64 // a bit for each row; nil if there are no lists
}

func (s *Space) newFilter(q Query) (filter, error) {
	if err := q.Check(); err != nil {
		return filter{}, err
	}
	top, _ := topk.Size(q.Top)
	f := filter{top: min(top, s.Len()), floor: -1, rows: s.Len(), noForms: q.HideForms}
	if q.MinCosine != nil {
		f.floor = *q.MinCosine
	}
	if q.Limit > 0 {
		f.rows = min(f.rows, q.Limit)
	}
	if q.MinCount > 0 {
		if s.header.CorpusWords == 0 {
			return filter{}, errors.New("imported vectors have no counts to put a floor on; limit the search to their first rows instead")
		}
		f.rows = sort.Search(f.rows, func(row int) bool { return s.words.Count(uint32(row)) < q.MinCount })
	}
	if q.Allow == nil && len(q.Deny) == 0 {
		return f, nil
	}
	f.allowed = make([]uint64, spacefile.TilesFor(s.Len()))
	if q.Allow == nil {
		for i := range f.allowed {
			f.allowed[i] = ^uint64(0)
		}
	}
	for _, word := range q.Allow {
		if id, ok := s.find(word); ok {
			f.allowed[id/asm.TileRows] |= 1 << (id % asm.TileRows)
		}
	}
	for _, word := range q.Deny {
		if id, ok := s.find(word); ok {
			f.allowed[id/asm.TileRows] &^= 1 << (id % asm.TileRows)
		}
	}
	return f, nil
}

// allowedFrom returns a bit for each row that may be a neighbour, in the tile that starts at first.
func (f *filter) allowedFrom(first int) uint64 {
	mask := uint64(1)<<min(f.rows-first, asm.TileRows) - 1
	if f.allowed != nil {
		mask &= f.allowed[first/asm.TileRows]
	}
	return mask
}
