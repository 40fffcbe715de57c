package expect

// The ngram model counts the fillers of seven patterns: the one to three tokens
// on the left of the gap, those on its right, and the two nearest together
// (ngram_count.go). It keeps what was costly (ngram_cache.go), and mixes the
// counts (ngram_mix.go).

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/vocab"
)

const (
	maxOrder    = 3              // tokens of context on one side
	maxPatterns = 2*maxOrder + 1 // of one gap
)

// An Ngram is a model of the three tokens on each side of a gap. Its scores are probabilities: those of all
// tokens, punctuation included, sum to 1. It is a [Ranker], a [Batcher]
// and an [Explainer], and lives as long as its index is open.
type Ngram struct {
	*ngramShared
	ready map[pattern]*tally // from Prepare
}

// ngramShared is what a model has in common with those prepared from it.
type ngramShared struct {
	ix      index.View
	threads int
	unigram *background
	cache   cache.Cache[pattern, *tally]
	named   vocab.Strings // the words that have been ranked
	words   *dictionary
	visited atomic.Uint64 // positions, over the model's life
	sampled uint64        // the most occurrences of a token that are read, roughly

	counters, mixes sync.Pool
}

// NewNgram returns the n-gram model of an index. The options limit the threads
// that count for a single gap, and the cache of frequent patterns.
func NewNgram(ix *index.Index, opts job.Options) (*Ngram, error) {
	view := index.View{Index: ix}
	m := &ngramShared{ix: view, threads: opts.Workers(), words: &dictionary{ix: view}, sampled: math.MaxUint64}
	m.cache.Limit = cacheBytes
	if opts.Memory > 0 {
		m.cache.Limit = min(cacheBytes, opts.Memory/4)
	}
	err := ix.Use(func() error {
		m.unigram = newUnigram(view)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Ngram{ngramShared: m}, nil
}

// Sampling returns a model that reads an even sample of about n occurrences of a commoner token, or down to half
// as many. So the time of a gap hardly grows with the corpus. Its cache is its own, and a quarter of the size.
func (m *Ngram) Sampling(n uint64) *Ngram {
	shared := &ngramShared{ix: m.ix, threads: m.threads, unigram: m.unigram, words: m.words, sampled: max(1, n)}
	shared.cache.Limit = m.cache.Limit / 4
	return &Ngram{ngramShared: shared}
}

// Index returns the model's index.
func (m *Ngram) Index() *index.Index { return m.ix.Index }

// Unigram returns each token's share of the corpus, by id. The slice is read-only.
func (m *Ngram) Unigram() []float32 { return m.unigram.values }

// Lookup returns the lexicon ids that a token stands for, the commonest first.
// In a tagged index, a word with no tag stands for that word with any.
func (m *Ngram) Lookup(token string) (ids []uint32, err error) {
	err = m.ix.Use(func() error {
		ids = m.words.appendIDs(nil, token)
		return nil
	})
	return ids, err
}

// Expect returns the probability of each token in the gap. The vector lists
// the tokens that were ever seen beside either nearest neighbour.
func (m *Ngram) Expect(ctx context.Context, gap Gap) (v Vector, err error) {
	err = m.withMix(ctx, gap, func(x *mix) { v = x.vector() })
	return v, err
}

// Top returns the likeliest words in the gap, without making the whole vector.
func (m *Ngram) Top(ctx context.Context, gap Gap, q Query) ([]Filler, error) {
	return m.AppendTop(ctx, nil, gap, q)
}

// AppendTop is [Ngram.Top], appending to dst. It allocates only to count
// patterns, so once warm it allocates nothing for a prepared gap, or one of frequent words.
func (m *Ngram) AppendTop(ctx context.Context, dst []Filler, gap Gap, q Query) ([]Filler, error) {
	if err := q.resolve(); err != nil {
		return dst, err
	}
	err := m.withMix(ctx, gap, func(x *mix) {
		best := x.top.reset(m.ix, q)
		x.scan(&best.floor, best.offer)
		fillers := best.heap.Sorted()
		dst = slices.Grow(dst, len(fillers))
		for _, f := range fillers {
			dst = append(dst, Filler{f.ID, m.named.Word(best.lexicon.Table, f.ID), f.Score})
		}
	})
	return dst, err
}

// Prepare counts for all the gaps at once, visiting no position of the corpus
// twice. The counts are held until the returned model is dropped.
func (m *Ngram) Prepare(ctx context.Context, gaps []Gap, opts job.Options) (Model, error) {
	prepared, err := m.prepare(ctx, opts, func() []pattern {
		patterns := make([]pattern, 0, len(gaps)*maxPatterns)
		for _, gap := range gaps {
			patterns = appendPatterns(patterns, m.words, gap)
		}
		return patterns
	})
	if err != nil {
		return nil, err
	}
	return prepared, nil
}

// prepare returns a model that holds the tallies of the patterns that list gives, inside Use.
func (m *Ngram) prepare(ctx context.Context, opts job.Options, list func() []pattern) (*Ngram, error) {
	prepared := &Ngram{ngramShared: m.ngramShared}
	return prepared, m.ix.Use(func() error {
		patterns := list()
		prepared.ready = make(map[pattern]*tally, len(patterns))
		return m.findTallies(ctx, prepared.ready, patterns, opts.Workers())
	})
}

// withChains calls use inside Use, with the gap's counts.
func (m *Ngram) withChains(ctx context.Context, gap Gap, use func(left, right, joint chain)) error {
	return m.ix.Use(func() error {
		patterns := appendPatterns(make([]pattern, 0, maxPatterns), m.words, gap)
		tallies := map[pattern]*tally{}
		err := m.findTallies(ctx, tallies, patterns, m.threads)
		if err == nil {
			use(chains(patterns, tallies))
		}
		return err
	})
}

func (m *Ngram) withMix(ctx context.Context, gap Gap, use func(*mix)) error {
	return m.withChains(ctx, gap, func(left, right, joint chain) {
		x := pooled[mix](&m.mixes)
		x.reset(m.unigram, left, right, joint)
		use(x)
		m.mixes.Put(x)
	})
}

func pooled[T any](pool *sync.Pool) *T {
	if old, ok := pool.Get().(*T); ok {
		return old
	}
	return new(T)
}
