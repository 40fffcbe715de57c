// Package search finds the documents of an index that answer a query, even
// those that use other words for it.
//
// A query is ranked by BM25 over the stems of its words, widened with the descriptive
// words of its best hits, and ranked again. The head of that ranking is then put in
// order by where the words stand, by what the documents mean in a word space, and by
// how their look-alikes scored. A document whose title is the query comes first.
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

	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// ErrQuery is wrapped by every error that a query is to blame for, rather than
// the index or the space.
var ErrQuery = errors.New("the query")

// Queries with nothing to look for.
var (
	ErrEmpty   = fmt.Errorf("%w has no words", ErrQuery)
	ErrUnknown = fmt.Errorf("%w has no word that the index knows", ErrQuery)
)

// Settings say what a [Searcher] uses beside its index. The zero value
// matches words by their stems, in the language that the index is written in.
type Settings struct {
	// Space may be built from any text. Its word forms, such as stems, become the search's.
	Space *space.Space
	// Stem names the language of a stemmer, to use in place of the space's forms. [NoStems] matches words as they are.
	Stem string
	// Threads fill the tables that all queries share, when one first needs them. 0 means one for each core.
	Threads int
}

// NoStems is the [Settings.Stem] that turns stemming off.
const NoStems = "none"

// A Searcher answers queries. Goroutines may share it, and then share its
// caches, which hold about 180 MB at most. It needs no closing, and gives
// errors once its index or its space is closed.
type Searcher struct {
	ix       index.View
	space    *space.Space                        // may be nil
	given    *dictionary                         // with the forms that the settings ask for, as plain queries use
	stemmed  cache.Lazy[*dictionary]             // with the index's own stems, if the settings leave that open
	scores   cache.Cache[keyed[string], []match] // by form, as are probes and sampled
	probes   cache.Cache[keyed[string], probe]
	sampled  cache.Cache[keyed[string], float64] // document frequencies
	profiles cache.Cache[keyed[span], *profile]
	// walkBudget is the number of positions that one ranking reads in full: on a large
	// index a fixed share, so that a word of the same frequency is treated alike.
	walkBudget uint64
}

// keyed is a cache's key. Plain queries have forms and scores of their own.
type keyed[T comparable] struct {
	key   T
	plain bool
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
	given, err := givenDictionary(view, settings)
	if err != nil {
		return nil, err
	}
	s := &Searcher{ix: view, space: settings.Space, given: given, walkBudget: max(1<<19, ix.Len()/128)}
	s.scores.Limit = 96 << 20
	s.probes.Limit = 16 << 20
	s.sampled.Limit = 1 << 20
	s.profiles.Limit = 32 << 20
	return s, nil
}

// A Query asks for the documents about a text, or for those like a document.
type Query struct {
	// Text may have operators: a hit must have each "quoted phrase", and no -word or -"phrase".
	Text    string `json:"text,omitempty"`
	Literal bool   `json:"literal,omitempty"` // quotes and dashes in Text are only punctuation
	Like    uint64 `json:"like,omitempty"`    // a document's number from 1, in place of Text
	Top     int    `json:"top,omitempty"`     // how many hits; 0 means 10, and [math.MaxInt] all
	Skip    int    `json:"skip,omitempty"`    // how many better hits to pass over, for a later page
	// Where keeps to the documents that meet its conditions, as for [index.Index.Select].
	Where []string `json:"where,omitempty"`
	// Plain ranks by BM25 alone, with only the word forms that the [Settings] give.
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
	Sources                // also its source, line, title and own id
	Snippets               // also the stretch of it that fits the query best
)

// A Result is the answer to a query.
type Result struct {
	Hits    []Hit    `json:"hits"`              // by falling score, then by document
	Widened []Word   `json:"widened,omitempty"` // added to the query, whose weights sum to 1 with these
	Unknown []string `json:"unknown,omitempty"` // the query's words that no document has
	More    bool     `json:"more,omitempty"`    // there are further hits
	// Suggestion is the text with its unknown words respelled, unless the query is literal.
	Suggestion string `json:"suggestion,omitempty"`
}

// A Hit is a document that was found. Scores compare only within a query.
type Hit struct {
	Document uint64  `json:"document"` // from 1, in input order
	Score    float32 `json:"score"`
	Source   string  `json:"source,omitempty"`
	Line     uint64  `json:"line,omitempty"` // of the snippet, or else of the document's start
	ID       string  `json:"id,omitempty"`
	Title    string  `json:"title,omitempty"`
	Snippet  string  `json:"snippet,omitempty"`
	Parts    []Part  `json:"parts,omitempty"` // the snippet, cut where its marks change
}

// A Word is a word with a weight. Where several words share a form, the commonest stands for them.
type Word struct {
	Word   string  `json:"word"`
	Weight float32 `json:"weight"`
}

// Search answers a query. If none of its words is known but some can be
// respelled, the error also wraps a [*vocab.UnknownError] that suggests a whole query.
func (s *Searcher) Search(ctx context.Context, q Query) (result Result, err error) {
	err = s.space.UseWith(s.ix.Index, func() error {
		result, err = s.newRequest(ctx, q).answer(q)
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
		r := s.newRequest(context.Background(), Query{})
		for _, d := range r.descriptors(r.described(document-1), top) {
			words = append(words, Word{r.ix.Rules().Bare(d.word.text), d.weight})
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
