// Package expect answers "what fits this gap?" with an expectation vector: a
// score for every token of an index (Washtell, "Expectation Vectors", 2010).
//
// Any language model will do. A [Model] has two methods, and can be written
// outside this module; the other interfaces are optional, and only make it
// faster or more telling. The package has three models: [Sentence], which is the
// best, [Ngram], which is the fastest, and the paper's [Distance].
package expect

import (
	"context"
	"math"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// A Model is a language model over an index. It must be safe for concurrent use.
type Model interface {
	// Index returns the index whose lexicon numbers the elements of the vectors.
	Index() *index.Index
	// Expect returns the gap's vector.
	Expect(ctx context.Context, gap Gap) (Vector, error)
}

// A Ranker is a model that finds the best words faster than it makes a whole vector.
type Ranker interface {
	Model
	// Top returns what [Vector.Top] would for the gap's vector.
	Top(ctx context.Context, gap Gap, q Query) ([]Filler, error)
}

// A Batcher is a model that can share work between gaps.
type Batcher interface {
	Model
	// Prepare does the shared work, and returns a model that gives the same
	// answers, faster for these gaps. Dropping that model releases the work.
	Prepare(ctx context.Context, gaps []Gap, opts job.Options) (Model, error)
}

// An Explainer is a model that can show the corpus lines behind a score.
type Explainer interface {
	Model
	// Why returns up to limit lines for the word with a lexicon id, the most telling first.
	Why(ctx context.Context, gap Gap, id uint32, limit int) ([]Evidence, error)
}

// Evidence is a place in the corpus that adds to a word's score. The excerpt's match is
// the word. It is empty for a reason that lies in no one place.
type Evidence struct {
	Reason string `json:"reason"` // what the place shares with the gap
	index.Excerpt
}

// A Query says which elements of a vector to list.
type Query struct {
	Top         int  // how many; 0 means 10, and math.MaxInt all
	Punctuation bool // also list punctuation, which changes no score
}

// resolve gives Top its default.
func (q *Query) resolve() (err error) {
	q.Top, err = topk.Size(q.Top)
	return err
}

// A Filler is a word with its score in a gap.
type Filler struct {
	ID    uint32  `json:"-"` // in the index's lexicon
	Word  string  `json:"word"`
	Score float32 `json:"score"`
}

// Top returns the best words for a gap, in the order of [Vector.Top].
func Top(ctx context.Context, m Model, gap Gap, q Query) ([]Filler, error) {
	if ranker, ok := m.(Ranker); ok && q.Top != math.MaxInt {
		return ranker.Top(ctx, gap, q)
	}
	v, err := m.Expect(ctx, gap)
	if err != nil {
		return nil, err
	}
	return v.Top(m.Index(), q)
}

// Prepare returns a model that is ready for the gaps: m itself, unless it is a [Batcher].
// Asking about thousands of gaps is many times faster after it.
func Prepare(ctx context.Context, m Model, gaps []Gap, opts job.Options) (Model, error) {
	if batcher, ok := m.(Batcher); ok {
		return batcher.Prepare(ctx, gaps, opts)
	}
	return m, nil
}
