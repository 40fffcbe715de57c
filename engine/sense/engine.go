// Package sense tells a word's senses apart. [Engine.Train] learns them from
// labelled instances, [Engine.Induce] finds them in a corpus with no labels, and
// [Engine.Tag] chooses among them in new text. [Read] and [Parse] make instances.
//
// The default classifier is kernel ridge regression over many views of a
// context: what a language model expects in the target's place, where its words
// lie in a word space, and the words themselves. The classifiers and baselines of
// Washtell's "Expectation Vectors" (2010) are here too.
package sense

import (
	"context"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/internal/cache"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// An Engine reads contexts through an index and a space, which need not come
// from one corpus. Goroutines may share it, for as long as both are open.
type Engine struct {
	index       index.View
	space       *space.Space
	ngram       *expect.Ngram
	sides       *expect.Ngram // counts what stands beside the neighbours of an induced word
	distance    func() (*expect.Distance, error)
	common      func() (*commonWords, error)
	background  func() (*background, error)
	entries     cache.Cache[string, *entry]
	induced     cache.Cache[modelKey, *Induction]
	dims        int // the space's, padded for asm.MulAdd
	maxExamples int
	threads     int // for what is loaded once
}

// New returns an engine. The options limit its language models' threads and caches.
func New(ix *index.Index, s *space.Space, opts job.Options) (*Engine, error) {
	ngram, err := expect.NewNgram(ix, opts)
	if err != nil {
		return nil, err
	}
	return FromNgram(ngram, s, opts), nil
}

// FromNgram is [New] for a caller that has the index's n-gram model, and shares its cache.
func FromNgram(ngram *expect.Ngram, s *space.Space, opts job.Options) *Engine {
	ix := ngram.Index()
	e := &Engine{index: index.View{Index: ix}, space: s, ngram: ngram, dims: padded(s.Dims()), maxExamples: maxExamples, threads: opts.Workers()}
	e.entries.Limit = min(128<<20, opts.Budget()/4) // 90,000 words of 300 dimensions
	e.induced.Limit = min(32<<20, opts.Budget()/16) // 16 common words
	e.sides = ngram.Sampling(sideSample)
	e.common = sync.OnceValues(e.loadCommon)
	e.background = sync.OnceValues(e.loadBackground)
	e.distance = sync.OnceValues(func() (*expect.Distance, error) {
		// With half the default reaches, CosMax gains one to two points on SemEval-2007's training part.
		return expect.NewDistance(ix, expect.DistanceOptions{QueryReach: 2, CorpusReach: 4, Threads: opts.Threads, Cache: min(512<<20, opts.Budget()/4)})
	})
	return e
}

func padded(n int) int { return (n + 15) &^ 15 }

// A reading is one call's work on some instances. It lives inside the index's Use.
type reading struct {
	*Engine
	fillers *expect.Ngram // prepared for the instances
}

// read calls use with a reading for the instances. Counting for all their gaps
// at once visits each position of the corpus at most once.
func (e *Engine) read(ctx context.Context, instances []Instance, opts job.Options, use func(*reading) error) error {
	gaps := make([]expect.Gap, len(instances))
	err := parallel.For(ctx, opts.Workers(), len(instances), func(_, i int) error {
		p, err := newPassage(instances[i], e.index.Index, ngramReach)
		gaps[i] = p.gap()
		return err
	})
	if err != nil {
		return err
	}
	return e.space.UseWith(e.index.Index, func() error {
		prepared, err := e.ngram.Prepare(ctx, gaps, opts)
		if err != nil {
			return err
		}
		return use(&reading{e, prepared.(*expect.Ngram)})
	})
}

// withBareHeads returns the instances with no tags on their heads, so that a target is one word however it is typed.
func (e *Engine) withBareHeads(instances []Instance) []Instance {
	if e.index.Rules().Tagged {
		instances = slices.Clone(instances)
		for i := range instances {
			instances[i].Head = e.index.Rules().Bare(instances[i].Head)
		}
	}
	return instances
}

// eachWord calls f for each of n words. Words of few instances run side by side
// on one thread each. The others take turns with all threads, to bound memory.
func eachWord(ctx context.Context, opts job.Options, n int, size func(i int) int, f func(i, threads int) error) error {
	const few = 256 // instances, whose kernel matrix is a quarter of a megabyte
	var small []int
	for i := range n {
		if size(i) <= few && n >= opts.Workers() {
			small = append(small, i)
		} else if err := f(i, opts.Workers()); err != nil {
			return err
		}
	}
	return parallel.For(ctx, opts.Workers(), len(small), func(_, i int) error { return f(small[i], 1) })
}

// spans is [parallel.Spans] for work that can fail.
func spans(ctx context.Context, threads, n, size int, f func(worker, lo, hi int) error) error {
	return parallel.For(ctx, threads, (n+size-1)/size, func(worker, i int) error { return f(worker, i*size, min(n, (i+1)*size)) })
}
