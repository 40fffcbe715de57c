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

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// maxQueryWords is the most words that a query may have.
const maxQueryWords = 10000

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
	ix       *index.Index
	space    *space.Space // may be nil
	terms    *dictionary
	postings cache[string, []scored]
	profiles cache[span, *profile]
	probes   cache[string, probe]
	holders  cache[string, float64]
	// walkBudget is the number of positions that one ranking reads in full.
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
	terms, err := newDictionary(ix, settings)
	if err != nil {
		return nil, err
	}
	s := &Searcher{ix: ix, space: settings.Space, terms: terms, walkBudget: max(1<<19, ix.Len()/128)}
	s.postings.limit, s.profiles.limit, s.probes.limit, s.holders.limit = 96<<20, 32<<20, 16<<20, 1<<20
	return s, nil
}

// A Query asks for the documents about a text, or for those like a document.
type Query struct {
	Text string `json:"text,omitempty"`
	Like uint64 `json:"like,omitempty"` // a document's number from 1, in place of Text
	Top  int    `json:"top,omitempty"`  // how many hits; 0 means 10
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
	err = s.ix.Use(func() error {
		r := &request{Searcher: s, ctx: ctx, threads: job.Options{Threads: q.Threads}.Workers()}
		result = r.answer(q)
		return ctx.Err()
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
			if a.result, a.err = s.Search(ctx, q); errors.Is(a.err, ErrQuery) {
				return nil
			}
			return a.err
		},
		func(i int, a *answer) error {
			meter.Add(1)
			return each(i, a.result, a.err)
		})
}

// Describe returns up to top words that set a document apart from the rest,
// weightiest first. Documents count from 1, and a blank one has no words.
func (s *Searcher) Describe(document uint64, top int) (words []Word, err error) {
	err = s.ix.Use(func() error {
		for _, d := range s.descriptors(s.whole(document), max(top, 0)) {
			words = append(words, Word{s.terms.bare(d.word.text), d.weight})
		}
		return nil
	})
	return words, err
}

// whole returns the span of a document that a user named.
func (s *Searcher) whole(document uint64) span {
	if document < 1 || document > s.ix.Documents() {
		fault.Raise(fmt.Errorf("%w names document %d, but they are numbered from 1 to %d", ErrQuery, document, s.ix.Documents()))
	}
	return s.spanOf(document - 1)
}

// A request is one query under way, inside the index's Use. Its methods fail with [fault.Raise].
type request struct {
	*Searcher
	ctx     context.Context
	threads int
	own     []*word         // the query's words, with repeats
	vector  []float32       // of the query; nil if it has none
	struck  map[string]bool // the forms that may not be added
	hidden  uint64          // the document that is no hit, from 1, or 0
}

func (r *request) answer(q Query) (result Result) {
	if q.Top < 0 || q.Like > 0 && q.Text != "" {
		fault.Raise(fmt.Errorf("%w needs either a text or a document, and a top that is not negative", ErrQuery))
	}
	top := int(min(uint64(cmp.Or(q.Top, 10)), r.ix.Documents()))
	r.struck = make(map[string]bool, len(q.Without))
	for _, text := range q.Without {
		for _, token := range r.terms.rules.Words(text) {
			r.struck[r.terms.form(token)] = true
		}
	}
	var terms []weighted
	if q.Like > 0 {
		terms = r.readDocument(q.Like)
	} else {
		terms, result.Unknown = r.readText(q.Text)
	}
	var ranking []scored
	if q.Plain {
		ranking = r.rank(terms, top)
	} else {
		ranking, terms = r.rankWidely(terms, top)
	}
	if len(terms) == 0 {
		fault.Raise(fmt.Errorf("%w: %.200q", ErrUnknown, result.Unknown))
	}
	for _, t := range terms {
		if t.added {
			result.Widened = append(result.Widened, Word{r.terms.bare(t.variants[0].text), t.weight})
		}
	}
	result.Hits = r.hits(ranking[:min(top, len(ranking))], terms, q.Detail)
	return result
}

// readText returns a text's terms, each weighted by its repeats, and its unknown words.
func (r *request) readText(text string) (terms []weighted, unknown []string) {
	const maxBytes = 256 * maxQueryWords
	tokens := r.terms.rules.Words(text[:min(len(text), maxBytes)])
	if len(tokens) > maxQueryWords || len(text) > maxBytes {
		fault.Raise(fmt.Errorf("%w is over the limit of %d words or %d bytes", ErrQuery, maxQueryWords, maxBytes))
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
	if len(tokens) == 0 {
		fault.Raise(ErrEmpty)
	} else if len(r.own) == 0 {
		fault.Raise(fmt.Errorf("%w but stop words", ErrEmpty))
	}
	r.vector = r.vectorOf(byRarity(r.own))
	return combine(terms), unknown
}

// readDocument returns a document's descriptive words as terms, all of them added.
func (r *request) readDocument(document uint64) (terms []weighted) {
	p := r.profile(r.whole(document))
	r.hidden, r.vector = document, p.vector
	for _, d := range p.descriptors {
		if !r.struck[d.word.form] {
			terms = append(terms, r.added(d))
		}
	}
	if len(terms) == 0 {
		fault.Raise(fmt.Errorf("%w: document %d has none to search with", ErrEmpty, document))
	}
	return combine(scaled(terms, 1))
}

func (r *request) hits(ranking []scored, terms []weighted, detail Detail) []Hit {
	hits := make([]Hit, len(ranking))
	for i, s := range ranking {
		hits[i] = Hit{Document: s.document + 1, Score: s.score}
	}
	if detail == Numbers {
		return hits
	}
	clues := r.clues(terms)
	r.each(len(hits), func(i int) {
		whole := r.spanOf(ranking[i].document)
		origin := r.ix.Origin(whole.lo)
		if detail == Snippets {
			origin, hits[i].Snippet = r.snippet(whole, clues)
		}
		hits[i].Source, hits[i].Line, hits[i].ID = origin.Source, origin.Line, origin.Name
	})
	return hits
}

// each calls f for each i in [0, n), in parallel.
func (r *request) each(n int, f func(i int)) {
	check(parallel.For(r.ctx, r.threads, n, func(_, i int) error { f(i); return nil }))
}

func check(err error) {
	if err != nil {
		fault.Raise(err)
	}
}
