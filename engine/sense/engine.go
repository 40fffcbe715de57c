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
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
	"github.com/zeebo/xxh3"
)

// An Engine reads contexts through an index and a space, which need not come
// from one corpus. Goroutines may share it, for as long as both are open.
type Engine struct {
	index       *index.Index
	space       *space.Space
	ngram       *expect.Ngram
	distance    func() (*expect.Distance, error)
	common      func() (*commonWords, error)
	kept        []atomic.Pointer[entry] // of the commonest tokens, by id
	dims        int                     // the space's, padded for asm.MulAdd
	maxExamples int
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
	e := &Engine{index: ix, space: s, ngram: ngram, dims: padded(s.Dims()), maxExamples: maxExamples}
	e.kept = make([]atomic.Pointer[entry], min(maxCandidates, len(ngram.Unigram())))
	e.common = sync.OnceValues(e.loadCommon)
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
	lexicon *index.Lexicon
	entries sync.Map // of the tokens that are not kept
}

// read calls use with a reading for the instances. Counting for all their gaps
// at once visits each position of the corpus at most once.
func (e *Engine) read(ctx context.Context, instances []Instance, opts job.Options, use func(*reading) error) error {
	const reach = 6                               // more than the n-gram model reads
	if _, _, err := e.space.Row(""); err != nil { // a closed space is an error, even if all its vectors are kept
		return err
	}
	gaps := make([]expect.Gap, len(instances))
	err := parallel.Spans(ctx, opts.Workers(), len(instances), 256, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			gaps[i] = newPassage(instances[i], e.index.Rules(), reach).gap()
		}
	})
	if err != nil {
		return err
	}
	prepared, err := e.ngram.Prepare(ctx, gaps, opts)
	if err != nil {
		return err
	}
	return e.index.Use(func() error {
		return use(&reading{Engine: e, fillers: prepared.(*expect.Ngram), lexicon: e.index.Lexicon()})
	})
}

// An entry is what the index and the space know of a token.
type entry struct {
	vector               []float32 // of length 1, or nil
	hash, stem           uint64
	share                float32 // of the corpus
	logShare             float32
	isWord, endsSentence bool
}

// weight falls from 1 for rare words to a half for those with the given share, and is 0 for punctuation.
func (t *entry) weight(half float32) float32 {
	if !t.isWord {
		return 0
	}
	return half / (half + t.share)
}

func (r *reading) lookUp(token string) *entry {
	if id, ok := r.lexicon.Find(token); ok && int(id) < len(r.kept) {
		return r.entryOf(id)
	}
	found, ok := r.entries.Load(token)
	if !ok {
		found, _ = r.entries.LoadOrStore(token, r.newEntry(token))
	}
	return found.(*entry)
}

// entryOf returns the entry of an id below len(e.kept), inside the index's Use.
func (e *Engine) entryOf(id uint32) *entry {
	t := e.kept[id].Load()
	if t == nil {
		t = e.newEntry(e.index.Lexicon().Word(id))
		e.kept[id].Store(t)
	}
	return t
}

// bare returns a token without its tag, if the index has tags.
func (e *Engine) bare(token string) string {
	if e.index.Rules().Tagged {
		token, _ = text.SplitTag(token)
	}
	return token
}

// withBareHeads returns the instances with no tags on their heads, so that a target is one word however it is typed.
func (e *Engine) withBareHeads(instances []Instance) []Instance {
	if e.index.Rules().Tagged {
		instances = slices.Clone(instances)
		for i := range instances {
			instances[i].Head = e.bare(instances[i].Head)
		}
	}
	return instances
}

// newEntry runs inside the index's Use, which it fails if the space cannot be read.
func (e *Engine) newEntry(token string) *entry {
	rules, word := e.index.Rules(), e.bare(token)
	t := &entry{hash: xxh3.HashString(word), isWord: rules.IsWord(token), endsSentence: word == "." || word == "?" || word == "!"}
	if t.stem = t.hash; rules.Tokenizer != text.Whitespace {
		t.stem = xxh3.HashString(stem(word))
	}
	if ids := e.ngram.Lookup(token); len(ids) > 0 {
		t.share = e.ngram.Unigram()[ids[0]]
	}
	t.logShare = float32(math.Log(float64(t.share) + 1e-7))
	row, known, err := e.space.Row(token)
	if err == nil && !known && word != token {
		row, known, err = e.space.Row(word)
	}
	if owner, possessive := strings.CutSuffix(word, "'s"); err == nil && !known && possessive {
		row, known, err = e.space.Row(owner)
	}
	if err == nil && known {
		t.vector = make([]float32, e.dims)
		err = e.space.RowVector(t.vector[:e.space.Dims()], row)
		vec.Normalise(t.vector)
	}
	if err != nil {
		fault.Raise(err)
	}
	return t
}

// cosine returns the cosine of a token's vector with one of length 1, or 0 if it has none.
func (t *entry) cosine(unit []float32) float32 {
	if t.vector == nil {
		return 0
	}
	return asm.Dot(t.vector, unit)
}

// addTo adds a multiple of a token's vector to dst.
func (t *entry) addTo(dst []float32, weight float32) {
	if t.vector != nil && weight != 0 {
		asm.AddRows(dst, t.vector, len(t.vector), []uint32{0}, []float32{weight})
	}
}

// eachWord calls f for each of n words. Words of few instances run side by side
// on one thread each. The others take turns with all threads, to bound memory.
func eachWord(ctx context.Context, opts job.Options, n int, size func(i int) int, f func(i, threads int) error) error {
	const few = 256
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
