package expect

// The sentence model, in the order of its files:
//
//	sentence_head.go        what it keeps of the lexicon
//	sentence_forms.go       the other forms of a word
//	sentence_clues.go       the gap's context becomes clues, each with a row
//	sentence_rows.go        a row is sparse counts, read from the postings
//	sentence_neighbours.go  what stands near one context word, in a sample of its occurrences
//	sentence_passages.go    what stands in the few passages that hold several of them
//	sentence_features.go    what the clues say of each token
//	sentence_score.go       a log-linear model scores every word from the clues, and a small
//	                        network, which weighs each clue by the others, corrects the best
//	sentence_weights.go     their weights, which are fixed, and know nothing of any word or language
//	sentence_why.go         which clues put a word above the next
//
// Products are rounded explicitly, so that no CPU fuses them and a score has the same bits everywhere.

import (
	"context"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

// sentenceCacheBytes holds the rows of some thousands of context words. It is also at most an eighth of the memory budget.
const sentenceCacheBytes = 512 << 20

// A Sentence is the default model. It uses every word around a gap, at its distance,
// and needs no training. Its scores are probabilities: those of all tokens, punctuation
// included, sum to 1. It is a [Ranker], a [Batcher] and an [Explainer], and lives as
// long as its index is open.
type Sentence struct {
	*sentenceShared
	ngram *Ngram // counts the patterns, and may be prepared
}

// sentenceShared is what a model has in common with those prepared from it.
type sentenceShared struct {
	ix    index.View
	words *dictionary
	head  *head
	cache cache.Cache[any, any] // of rows and samples
	calls inFlight

	scorers, rowCounters sync.Pool
}

// NewSentence returns the default model of an index. The options limit the threads
// that count for a single gap, and the counts that are cached: to a quarter of the memory budget.
func NewSentence(ix *index.Index, opts job.Options) (*Sentence, error) {
	// The weights take a millisecond to parse, which the counting of the first gap hides.
	go weights()
	opts.Memory = opts.Budget() / 2 // for the patterns, and as much for the rows
	ngram, err := NewNgram(ix, opts)
	if err != nil {
		return nil, err
	}
	m := &sentenceShared{ix: ngram.ix, words: ngram.words}
	m.cache.Limit = min(sentenceCacheBytes, opts.Memory/4)
	err = ix.Use(func() error {
		m.head = newHead(m.ix, ngram.unigram, headTokens)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Sentence{m, ngram}, nil
}

// Index returns the model's index.
func (m *Sentence) Index() *index.Index { return m.ix.Index }

// Ngram returns the n-gram model whose counts this one shares.
func (m *Sentence) Ngram() *Ngram { return m.ngram }

// Expect returns the probability of each token in the gap. The vector lists the
// commonest 65,535 tokens, and the rarer ones that the context points to.
func (m *Sentence) Expect(ctx context.Context, gap Gap) (v Vector, err error) {
	err = m.withScores(ctx, gap, func(s *scorer) error {
		s.orderRunnersUp()
		v = s.vector()
		v.IDs = slices.Clone(v.IDs)
		v.Scores = slices.Clone(v.Scores)
		return nil
	})
	return v, err
}

// Top returns the likeliest words in the gap.
func (m *Sentence) Top(ctx context.Context, gap Gap, q Query) (top []Filler, err error) {
	if err := q.resolve(); err != nil {
		return nil, err
	}
	err = m.withScores(ctx, gap, func(s *scorer) error {
		top = s.vector().top(m.ix, q)
		if len(top) > 0 && top[len(top)-1].Score <= s.ceiling {
			s.orderRunnersUp()
			top = s.vector().top(m.ix, q)
		}
		return nil
	})
	return top, err
}

// Prepare counts the patterns of all the gaps at once, as [Ngram.Prepare] does.
func (m *Sentence) Prepare(ctx context.Context, gaps []Gap, opts job.Options) (Model, error) {
	ngram, err := m.ngram.prepare(ctx, opts, func() (patterns []pattern) {
		for _, gap := range gaps {
			for _, c := range m.read(gap, patternReach).appendPatternClues(nil) {
				patterns = append(patterns, c.pattern)
			}
		}
		return patterns
	})
	if err != nil {
		return nil, err
	}
	return &Sentence{m.sentenceShared, ngram}, nil
}

// withScores lends use a scorer that has scored the gap, inside Use.
func (m *Sentence) withScores(ctx context.Context, gap Gap, use func(*scorer) error) error {
	threads := m.calls.enter(m.ngram.threads)
	defer m.calls.leave()
	return m.ix.Use(func() error {
		s := pooled[scorer](&m.scorers)
		s.Sentence = m
		if err := s.findClues(ctx, gap, threads); err != nil {
			return err
		}
		s.score()
		err := use(s)
		s.release()
		m.scorers.Put(s) // only a scorer that finished is clean
		return err
	})
}
