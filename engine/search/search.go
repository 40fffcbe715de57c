// Package search finds the documents of an index that answer a query, even
// those that use other words for it.
//
// A query is ranked by BM25, widened with the descriptive words of its best
// hits, and ranked again. The head of that ranking is then put in order by what
// the documents mean in a word space, and by how their look-alikes scored.
//
// Nothing is prepared in advance and no step reads the whole corpus: a query
// costs a bounded number of postings and a bounded number of passages. No
// result depends on threads, on earlier queries or on how the index is cut.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// These bound the work of one query, and leave room to paste a whole article.
const (
	maxQueryWords = 10000
	maxQueryBytes = 256 * maxQueryWords
)

// ErrQuery is wrapped by every error that a query is to blame for, rather than
// the index or the space.
var ErrQuery = errors.New("the query")

// Queries with nothing to look for.
var (
	ErrEmpty   = fmt.Errorf("%w has no words", ErrQuery)
	ErrUnknown = fmt.Errorf("%w has no word that the index knows", ErrQuery)
)

// Settings say what a [Searcher] uses beside its index. The zero value is BM25 with feedback.
type Settings struct {
	// Space may be built from any text. Its word forms, such as stems, become the search's.
	Space *space.Space
	// Stem names the language of a stemmer, to use in place of the space's forms.
	Stem string
}

// A Searcher answers queries. Goroutines may share it, and then share its
// caches, which hold about 170 MB at most. It needs no closing, and gives
// errors once its index or its space is closed.
type Searcher struct {
	ix       index.View
	space    *space.Space // may be nil
	terms    *dictionary
	scores   cache.Cache[string, []scored] // by form, as are probes and sampled
	probes   cache.Cache[string, probe]
	sampled  cache.Cache[string, float64] // document frequencies
	profiles cache.Cache[span, *profile]
	// walkBudget is the number of positions that one ranking reads in full: on a large
	// index a fixed share, so that a word of the same frequency is treated alike.
	walkBudget uint64
}

// New returns a Searcher over an open index. It reads no text and no vocabulary.
// A space whose text was tokenised differently is refused.
func New(ix *index.Index, settings Settings) (*Searcher, error) {
	if settings.Space != nil {
		if err := settings.Space.CheckIndex(ix); err != nil {
			return nil, err
		}
	}
	view := index.View{Index: ix}
	terms, err := newDictionary(view, settings)
	if err != nil {
		return nil, err
	}
	s := &Searcher{ix: view, space: settings.Space, terms: terms, walkBudget: max(1<<19, ix.Len()/128)}
	s.scores.Limit = 96 << 20
	s.probes.Limit = 16 << 20
	s.sampled.Limit = 1 << 20
	s.profiles.Limit = 32 << 20
	return s, nil
}

// A Query asks for the documents about a text, or for those like a document.
type Query struct {
	Text string `json:"text,omitempty"`
	Like uint64 `json:"like,omitempty"` // a document's number from 1, in place of Text
	Top  int    `json:"top,omitempty"`  // how many hits; 0 means 10, and [math.MaxInt] all
	// Plain ranks by BM25 alone, with no feedback and no word vectors.
	Plain bool `json:"plain,omitempty"`
	// Without lists words that the query must not be widened with.
	Without []string `json:"without,omitempty"`
	Detail  Detail   `json:"detail,omitempty"`
	Threads int      `json:"-"` // 0 means one for each core
}

// Detail says how much is told of each hit.
type Detail int

const (
	Numbers  Detail = iota // its number and its score
	Sources                // also its source, line and own id
	Snippets               // also the stretch of it that fits the query best
)

// A Result is the answer to a query.
type Result struct {
	Hits    []Hit    `json:"hits"`              // by falling score, then by document
	Widened []Word   `json:"widened,omitempty"` // added to the query, whose weights sum to 1 with these
	Unknown []string `json:"unknown,omitempty"` // the query's words that no document has
}

// A Hit is a document that was found. Scores compare only within a query.
type Hit struct {
	Document uint64  `json:"document"` // from 1, in input order
	Score    float32 `json:"score"`
	Source   string  `json:"source,omitempty"`
	Line     uint64  `json:"line,omitempty"` // of the snippet, or else of the document's start
	ID       string  `json:"id,omitempty"`
	Snippet  string  `json:"snippet,omitempty"` // normalised tokens
}

// A Word is a word with a weight. Where several words share a form, the commonest stands for them.
type Word struct {
	Word   string  `json:"word"`
	Weight float32 `json:"weight"`
}

// Search answers a query.
func (s *Searcher) Search(ctx context.Context, q Query) (result Result, err error) {
	err = s.space.UseWith(s.ix.Index, func() error {
		r := &request{Searcher: s, ctx: ctx, threads: job.Options{Threads: q.Threads}.Workers()}
		result, err = r.answer(q)
		return cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// SearchAll answers queries in parallel, and calls each with the results in
// order, one at a time. Its err is nil or wraps [ErrQuery]. Any other failure,
// or an error from each, ends the batch.
func (s *Searcher) SearchAll(ctx context.Context, queries []Query, opts job.Options, each func(i int, result Result, err error) error) error {
	type answer struct {
		result Result
		err    error
	}
	meter := opts.Stage("searching", "queries", int64(len(queries)))
	return parallel.Ordered(ctx, opts.Workers(), len(queries),
		func(_, i int, a *answer) error {
			q := queries[i]
			q.Threads = max(1, opts.Workers()/len(queries))
			a.result, a.err = s.Search(ctx, q)
			if errors.Is(a.err, ErrQuery) {
				return nil
			}
			return a.err
		},
		func(i int, a *answer) error {
			meter.Add(1)
			return each(i, a.result, a.err)
		})
}

// Describe returns the top words that set a document apart from the rest, weightiest
// first. Documents count from 1, and a blank one has no words. A top of 0 means 10.
func (s *Searcher) Describe(document uint64, top int) (words []Word, err error) {
	top, err = topSize(top)
	if err := cmp.Or(err, s.checkDocument(document)); err != nil {
		return nil, err
	}
	err = s.space.UseWith(s.ix.Index, func() error {
		for _, d := range s.descriptors(s.spanOf(document-1), top) {
			words = append(words, Word{s.terms.bare(d.word.text), d.weight})
		}
		return nil
	})
	return words, err
}

func (s *Searcher) checkDocument(document uint64) error {
	if document < 1 || document > s.ix.Documents() {
		return fmt.Errorf("%w names document %d, but they are numbered from 1 to %d", ErrQuery, document, s.ix.Documents())
	}
	return nil
}

func topSize(top int) (int, error) {
	top, err := topk.Size(top)
	if err != nil {
		return 0, fmt.Errorf("%w is refused: %w", ErrQuery, err)
	}
	return top, nil
}

// A request is one query under way, inside the index's Use.
type request struct {
	*Searcher
	ctx     context.Context
	threads int
	own     []*word         // the query's words, with repeats
	vector  []float32       // of the query; nil if it has none
	without map[string]bool // the forms that may not be added
	like    uint64          // the document that is the query, and so no hit: from 1, or 0
}

func (r *request) answer(q Query) (result Result, err error) {
	top, err := topSize(q.Top)
	if err != nil {
		return result, err
	}
	r.without = make(map[string]bool, len(q.Without))
	for _, text := range q.Without {
		tokens, err := r.terms.queryWords(text)
		if err != nil {
			return result, err
		}
		for _, token := range tokens {
			r.without[r.terms.form(token)] = true
		}
	}
	var terms []weighted
	switch {
	case q.Like == 0:
		terms, result.Unknown, err = r.readText(q.Text)
	case q.Text == "":
		terms, err = r.readDocument(q.Like)
	default:
		err = fmt.Errorf("%w needs either a text or a document, not both", ErrQuery)
	}
	if err != nil {
		return result, err
	}
	var ranking []scored
	if q.Plain {
		ranking, err = r.rank(terms, top)
	} else {
		ranking, terms, err = r.rankWidely(terms, top)
	}
	if err != nil {
		return result, err
	}
	if len(terms) == 0 {
		return result, fmt.Errorf("%w: %.200q", ErrUnknown, result.Unknown)
	}
	for _, t := range terms {
		if t.added {
			result.Widened = append(result.Widened, Word{r.terms.bare(t.variants[0].text), t.weight})
		}
	}
	result.Hits, err = r.hits(ranking[:min(top, len(ranking))], terms, q.Detail)
	return result, err
}

// readText returns a text's terms, each weighted by its repeats, and its unknown words.
func (r *request) readText(text string) (terms []weighted, unknown []string, err error) {
	tokens, err := r.terms.queryWords(text[:min(len(text), maxQueryBytes)])
	if len(tokens) > maxQueryWords || len(text) > maxQueryBytes {
		return nil, nil, fmt.Errorf("%w is over the limit of %d words or %d bytes", ErrQuery, maxQueryWords, maxQueryBytes)
	}
	if err != nil {
		return nil, nil, err
	}
	if len(tokens) == 0 {
		return nil, nil, ErrEmpty
	}
	for _, token := range tokens {
		w := r.terms.word(token)
		if w.form == "" {
			continue
		}
		r.own = append(r.own, w)
		if t := r.terms.term(w.form); t.count > 0 {
			terms = append(terms, weighted{term: t, weight: 1})
		} else if !slices.Contains(unknown, token) {
			unknown = append(unknown, token)
		}
	}
	if len(r.own) == 0 {
		return nil, nil, fmt.Errorf("%w but stop words", ErrEmpty)
	}
	r.vector = r.vectorOf(byRarity(r.own))
	return combine(terms), unknown, nil
}

// readDocument returns a document's descriptive words as terms, all of them added.
func (r *request) readDocument(document uint64) (terms []weighted, err error) {
	if err := r.checkDocument(document); err != nil {
		return nil, err
	}
	p := r.profile(r.spanOf(document - 1))
	r.like = document
	r.vector = p.vector
	for _, d := range p.descriptors {
		if !r.without[d.word.form] {
			terms = append(terms, r.added(d))
		}
	}
	if len(terms) == 0 {
		return nil, fmt.Errorf("%w: document %d has none to search with", ErrEmpty, document)
	}
	return combine(scaled(terms, 1)), nil
}

// hits describes the documents of a ranking.
func (r *request) hits(ranking []scored, terms []weighted, detail Detail) (_ []Hit, err error) {
	var clues []clue
	if detail == Snippets {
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
	return hits, parallel.For(r.ctx, r.threads, len(hits), func(_, i int) (err error) {
		document := r.spanOf(ranking[i].document)
		position := document.lo
		if detail == Snippets {
			position, hits[i].Snippet, err = r.snippet(document, clues)
		}
		origin := r.ix.Origin(position)
		hits[i].Source, hits[i].Line, hits[i].ID = origin.Source, origin.Line, origin.Name
		return err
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
