package search

import (
	"context"
	"fmt"
	"math"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

// A request is one query under way, inside the index's Use.
type request struct {
	*Searcher
	ctx     context.Context
	threads int
	plain   bool
	terms   *dictionary

	tokens  []string        // of the query's text, less what it leaves out
	own     []*word         // its words that have a form, with repeats
	wordy   bool            // it can do without its function words, unlike "vitamin a" and "as it is"
	vector  []float32       // of the query; nil if it has none
	without map[string]bool // the forms that may not be added

	like     uint64           // the document that is the query, and so no hit: from 1, or 0
	selected *index.Selection // nil for every document
	required []phrase
	excluded []phrase
}

func (s *Searcher) newRequest(ctx context.Context, q Query) *request {
	r := &request{Searcher: s, ctx: ctx, threads: job.Options{Threads: q.Threads}.Workers(), plain: q.Plain, terms: s.given}
	if !q.Plain && s.given.open {
		r.terms = s.stemmed.Get(s.given.withOwnStems)
	}
	return r
}

func (r *request) answer(q Query) (result Result, err error) {
	top, err := topSize(q.Top)
	if err != nil {
		return result, err
	}
	if q.Skip < 0 {
		return result, fmt.Errorf("%w cannot skip %d hits", ErrQuery, q.Skip)
	}
	terms, unknown, err := r.readQuery(q)
	if err != nil {
		return result, err
	}
	end := min(q.Skip, math.MaxInt/4) + min(top, math.MaxInt/4) // so that nothing overflows
	var ranking []scored
	if q.Plain {
		ranking, err = r.rank(terms, end+1)
	} else {
		ranking, terms, err = r.rankWidely(terms, end+1)
	}
	if err != nil {
		return result, err
	}
	result = Result{Unknown: unknown, More: len(ranking) > end}
	if !q.Literal {
		result.Suggestion = r.respell(q.Text, unknown)
	}
	if len(terms) == 0 && result.Suggestion != "" {
		return result, fmt.Errorf("%w: %w", ErrUnknown, &vocab.UnknownError{Word: q.Text, Suggestions: []string{result.Suggestion}})
	}
	if len(terms) == 0 {
		return result, fmt.Errorf("%w: %.200q", ErrUnknown, unknown)
	}
	for _, t := range terms {
		if t.added {
			result.Widened = append(result.Widened, Word{r.ix.Rules().Bare(t.variants[0].text), t.weight})
		}
	}
	result.Hits, err = r.hits(ranking[min(q.Skip, len(ranking)):min(end, len(ranking))], terms, q.Detail)
	return result, err
}

// hits describes the documents of a ranking.
func (r *request) hits(ranking []scored, terms []weighted, detail Detail) (_ []Hit, err error) {
	var clues []clue
	var pairs []pair
	if detail == Snippets {
		pairs = r.pairs(terms)
		if clues, err = r.clues(terms); err != nil {
			return nil, err
		}
	}
	hits := make([]Hit, len(ranking))
	for i, s := range ranking {
		hits[i] = Hit{Document: s.document + 1, Score: s.score}
	}
	if detail == Numbers {
		return hits, nil
	}
	marks := r.marks(terms)
	return hits, parallel.For(r.ctx, r.threads, len(hits), func(_, i int) error {
		h := &hits[i]
		document := r.spanOf(ranking[i].document)
		position := document.lo
		if detail == Snippets {
			var shown span
			shown, position = r.snippetOf(document, clues, pairs)
			h.Snippet, h.Parts = r.show(shown, document, marks)
		}
		origin := r.ix.Origin(position)
		h.Source, h.Line, h.ID, h.Title = origin.Source, origin.Line, origin.Name, origin.Title
		return nil
	})
}

// mapAll returns f of each input, which it calls in parallel until the request is cancelled.
func mapAll[In, Out any](r *request, inputs []In, f func(In) Out) ([]Out, error) {
	outputs := make([]Out, len(inputs))
	return outputs, parallel.For(r.ctx, r.threads, len(inputs), func(_, i int) error {
		outputs[i] = f(inputs[i])
		return nil
	})
}

// raise passes on the failure of a read from mapped memory, which was unmapped, truncated or
// damaged. It unwinds to the index's Use, as such a fault in the index itself does.
func raise(err error) {
	if err != nil {
		fault.Raise(err)
	}
}
