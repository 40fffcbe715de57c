package embedding

import (
	"context"

	"github.com/lexspace/lexspace/engine/internal/knn"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// A Query says which texts are wanted as matches.
type Query struct {
	Top       int          // how many for each text; 0 means ten
	MinCosine *float32     // from -1 to 1; nil for no floor
	Method    space.Method // by default, only very long lists are searched approximately
}

// Check reports what is out of range. Its errors wrap [space.ErrQuery].
func (q Query) Check() error { return space.Query{Top: q.Top, MinCosine: q.MinCosine}.Check() }

// A Match is a text that is near another.
type Match struct {
	Text   int     `json:"text"` // its index in the list that was searched
	Cosine float32 `json:"cosine"`
}

// Nearest returns, for each text, the nearest of those in among: by falling cosine, and then in the list's order.
// If among is nil, each text is matched with the other texts. A text with no word has no matches, and is none.
//
// An approximate search misses a few matches, but every cosine is true.
func (e *Embedder) Nearest(ctx context.Context, texts, among []string, q Query, opts job.Options) (matches [][]Match, accuracy space.Accuracy, err error) {
	if err := q.Check(); err != nil {
		return nil, accuracy, err
	}
	search := knn.Search{MinCosine: -1, Method: q.Method}
	search.Top, _ = topk.Size(q.Top)
	if q.MinCosine != nil {
		search.MinCosine = *q.MinCosine
	}
	var arena offheap.Arena
	defer arena.Free()
	if search.Rows, err = e.rows(ctx, &arena, texts, opts); err != nil {
		return nil, accuracy, err
	}
	if among != nil {
		search.Queries = new(search.Rows)
		if search.Rows, err = e.rows(ctx, &arena, among, opts); err != nil {
			return nil, accuracy, err
		}
	}
	matches = make([][]Match, len(texts))
	accuracy, err = search.Run(ctx, opts, func(text int, hits []knn.Hit) error {
		matches[text] = make([]Match, len(hits))
		for i, hit := range hits {
			matches[text][i] = Match{int(hit.Row), hit.Cosine}
		}
		return nil
	})
	if err != nil {
		return nil, accuracy, err
	}
	return matches, accuracy, nil
}

// rows returns the texts' vectors, which live in the arena.
func (e *Embedder) rows(ctx context.Context, arena *offheap.Arena, texts []string, opts job.Options) (rows knn.Rows, err error) {
	err = fault.Guard(func() error {
		values := offheap.Reuse[float32](arena, len(texts)*e.Dims())
		if err := e.Embed(ctx, values, nil, texts, opts); err != nil {
			return err
		}
		rows = knn.Units(values, e.Dims())
		return nil
	})
	return rows, err
}
