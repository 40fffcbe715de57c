// Package drift finds the words whose use differs most between two corpora.
//
// The cosine between a word's vectors in two spaces mostly measures how rare
// the word is. Nor are occurrences, lines or paragraphs independent evidence, since
// neighbours share their text's subject and habits. So drift cuts each corpus into a
// few long blocks. One space is learned from both corpora, and in its coordinates each
// block that has a word gives one unit vector for the word's contexts there. If the word
// is used alike, two blocks of one corpus agree no better than one from each, whatever
// the counts. A word's score is the shortfall across the corpora, less what a random
// split of its own blocks could give.
package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
)

const (
	// maxWords is how many of the commonest words are compared.
	maxWords = 1 << 16
	// FewDocuments is the number below which passages of PassageWords are counted as a corpus's documents.
	FewDocuments = 50
	PassageWords = 500
)

// A Query says which changes are wanted. Start from [Default].
type Query struct {
	Top          int `json:"top"`           // the most words to list; 0 means 10
	Neighbours   int `json:"neighbours"`    // to list for each word in each corpus
	MinDocuments int `json:"min_documents"` // that must have the word, in each corpus; 2 or more
}

// Default returns the usual query.
func Default() Query { return Query{Top: 20, Neighbours: 5, MinDocuments: 10} }

// Check reports what is out of range.
func (q Query) Check() error {
	switch _, err := topk.Size(q.Top); {
	case err != nil:
		return err
	case q.Neighbours < 0:
		return errors.New("the number of neighbours cannot be negative")
	case q.MinDocuments < 2:
		return fmt.Errorf("a word needs at least 2 documents in each corpus, not %d", q.MinDocuments)
	}
	return nil
}

func (q Query) tooSmall() error {
	return fmt.Errorf("the corpora are too small to compare: no word is in %d documents and in %d separate stretches of each; give more text, or a lower Query.MinDocuments",
		q.MinDocuments, minBlocks)
}

// A Change is a word whose use differs by more than chance. Its pairs are in the order of the corpora.
type Change struct {
	Word string `json:"word"`
	// Score is a cautious estimate of 1 minus the cosine of the word's two uses.
	Score      float64              `json:"score"`
	Documents  [2]int               `json:"documents"`
	Neighbours [2][]space.Neighbour `json:"neighbours"`
}

// A Result is what [Compare] found.
type Result struct {
	Changes  []Change `json:"changes"`  // content words and then function words, each by falling score and then by their bytes
	Compared int      `json:"compared"` // words that are widespread enough in both corpora
	Changed  int      `json:"changed"`  // of those, the ones that differ, listed or not
	Cut      [2]bool  `json:"cut"`      // the corpus had so few documents that passages were counted instead
}

// Compare lists the words whose use differs between two corpora. Swapping the
// corpora changes no score. It keeps temporary spaces in opts.TempDir, or else
// in the system's temporary folder.
func Compare(ctx context.Context, a, b *index.Corpus, q Query, opts job.Options) (result Result, err error) {
	if err := q.Check(); err != nil {
		return result, err
	}
	if a.Rules.Version != b.Rules.Version {
		return result, fmt.Errorf("the corpora follow different versions of the rules for words (%d, and %d); index the older one's text afresh", a.Rules.Version, b.Rules.Version)
	}
	if a.Rules != b.Rules {
		return result, fmt.Errorf("one corpus was tokenised as %q and the other as %q; read them with the same options", a.Rules, b.Rules)
	}
	if min(a.Tokens, b.Tokens) < minBlocks*2*window { // else the build might refuse, with a remedy that is not ours
		return result, q.tooSmall()
	}
	scratch, err := store.NewScratch(opts.TempDir)
	if err != nil {
		return result, err
	}
	defer scratch.Close()
	dir, err := scratch.Mkdir()
	if err != nil {
		return result, err
	}
	shared, err := learnShared(ctx, filepath.Join(dir, "shared"), a, b, opts)
	if err != nil {
		return result, err
	}
	defer shared.Close()
	corpora := [2]*index.Corpus{a, b}
	err = fault.Guard(func() error { return result.find(ctx, corpora, shared, q, opts) })
	for side, corpus := range corpora {
		if q.Neighbours > 0 && len(result.Changes) > 0 && err == nil {
			err = result.addNeighbours(ctx, filepath.Join(dir, "own"), side, corpus, shared, q.Neighbours, opts)
		}
	}
	return result, err
}

// find sets all but the neighbours, under a guard.
func (r *Result) find(ctx context.Context, corpora [2]*index.Corpus, shared *space.Space, q Query, opts job.Options) error {
	var arena offheap.Arena
	defer arena.Free()
	contexts, err := newContexts(&arena, shared)
	if err != nil {
		return err
	}
	var uses [2][]use
	for side, corpus := range corpora {
		r.Cut[side] = corpus.Documents < FewDocuments
		longest := uint64(index.MaxPassage)
		if r.Cut[side] {
			longest = PassageWords
		}
		if uses[side], err = contexts.observe(ctx, &arena, corpus, longest, opts); err != nil {
			return err
		}
	}
	dropCommonShift(uses)
	r.rank(contexts, uses, q)
	if r.Compared == 0 {
		return q.tooSmall()
	}
	return nil
}

func (r *Result) rank(contexts *contexts, uses [2][]use, q Query) {
	var functionWords []Change
	for row, word := range contexts.words {
		a, b := &uses[0][row], &uses[1][row]
		if min(a.documents, b.documents) < q.MinDocuments || min(a.blocks, b.blocks) < minBlocks {
			continue
		}
		r.Compared++
		change := Change{Word: word, Score: difference(a, b), Documents: [2]int{a.documents, b.documents}}
		switch {
		case change.Score <= 0:
		case contexts.isFunctionWord(row):
			functionWords = append(functionWords, change)
		default:
			r.Changes = append(r.Changes, change)
		}
	}
	byScore := func(a, b Change) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Word, b.Word)) }
	slices.SortFunc(r.Changes, byScore)
	slices.SortFunc(functionWords, byScore)
	r.Changes = append(r.Changes, functionWords...)
	r.Changed = len(r.Changes)
	top, _ := topk.Size(q.Top) // the query has been checked
	r.Changes = r.Changes[:min(top, r.Changed)]
}

// addNeighbours builds one corpus's own space on the shared basis, and asks it about each change.
func (r *Result) addNeighbours(ctx context.Context, path string, side int, corpus *index.Corpus, shared *space.Space, top int, opts job.Options) error {
	if _, err := space.BuildLike(ctx, path, corpus, shared, space.Like{}, opts); err != nil {
		return err
	}
	own, err := space.Open(path)
	if err != nil {
		return err
	}
	defer own.Close()
	words := make([]string, len(r.Changes))
	for i, change := range r.Changes {
		words[i] = change.Word
	}
	// A word in one passage of this corpus has too noisy a vector to explain another.
	const oneIn, least, most = 100_000, 3, 20
	query := space.Query{Top: top, MinCount: min(max(corpus.Tokens/oneIn, least), most), Threads: opts.Threads}
	answers, err := own.SimilarEach(ctx, words, query)
	for i, answer := range answers {
		r.Changes[i].Neighbours[side] = answer.Neighbours
	}
	return err
}
