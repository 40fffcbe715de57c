// Package embedding gives texts vectors in a word space, and finds the nearest texts.
//
// A text's vector is the sum of its words' terms, scaled to length 1. A term is a word's
// vector plus the ternary labels of its first letters, weighted by its rarity (term.go).
// The vector finds paraphrases, and the labels keep exact matches, names and unseen words.
package embedding

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// ThreadBytes is about the most memory that an embedder keeps for each thread that has used it.
const ThreadBytes = 128 << 20

// An Embedder makes the vectors of texts. It remembers the words that it has met,
// so keep one beside an open space. Goroutines may share it.
type Embedder struct {
	space *space.Space

	mu       sync.Mutex
	language *language // nil until it is needed
	idle     []*worker
}

// New returns an embedder that serves while sp is open.
func New(sp *space.Space) *Embedder { return &Embedder{space: sp} }

// Dims returns the length of a text's vector, which is that of a word's.
func (e *Embedder) Dims() int { return e.space.Dims() }

// Embed writes the texts' vectors to dst, one after another. Each has length 1 and depends on
// no other text, except that a text with no word gets zeros. Bytes that are not UTF-8 part words.
//
// Unless it is nil, known gets the number of each text's words that have a vector in the space.
// A text that has words, but none of those, is placed by its spelling alone.
func (e *Embedder) Embed(ctx context.Context, dst []float32, known []int32, texts []string, opts job.Options) error {
	dims := e.Dims()
	if known == nil {
		known = make([]int32, len(texts))
	}
	if len(dst) != len(texts)*dims || len(known) != len(texts) {
		return fmt.Errorf("%d texts need %d values and as many counts as texts, not %d and %d", len(texts), len(texts)*dims, len(dst), len(known))
	}
	if _, _, err := e.space.Word(0); err != nil { // a closed space fails, whatever is remembered
		return err
	}
	cuts := batchCuts(texts, batchBytes(dims))
	workers := make([]*worker, min(opts.WorkersWith(ThreadBytes), len(cuts)-1))
	defer e.release(workers)
	textBytes := 0
	for _, text := range texts {
		textBytes += len(text)
	}
	meter := opts.Stage("embedding", "texts", int64(len(texts)))
	return parallel.For(ctx, len(workers), len(cuts)-1, func(thread, batch int) (err error) {
		// A worker that fails may be half updated, so only one that succeeds is put back.
		w := workers[thread]
		workers[thread] = nil
		if w == nil {
			if w, err = e.acquire(); err != nil {
				return err
			}
			w.reserve(textBytes / len(workers))
		}
		lo, hi := cuts[batch], cuts[batch+1]
		if err := w.embed(ctx, dst[lo*dims:hi*dims], known[lo:hi], texts[lo:hi]); err != nil {
			return err
		}
		workers[thread] = w
		meter.Add(int64(hi - lo))
		return nil
	})
}

// batchCuts cuts texts into batches of at most so many bytes. A longer text is a batch of its own.
func batchCuts(texts []string, limit int) []int {
	cuts := []int{0}
	for first := 0; first < len(texts); first = cuts[len(cuts)-1] {
		end := first + 1
		for size := len(texts[first]); end < min(len(texts), first+batchTexts); end++ {
			size += len(texts[end])
			if size > limit {
				break
			}
		}
		cuts = append(cuts, end)
	}
	return cuts
}

// acquire returns the worker that was used last, which knows the most words, or a new one.
func (e *Embedder) acquire() (w *worker, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if last := len(e.idle) - 1; last >= 0 {
		w = e.idle[last]
		e.idle = slices.Delete(e.idle, last, last+1)
		return w, nil
	}
	if e.language == nil {
		if e.language, err = newLanguage(e.space); err != nil {
			return nil, err
		}
	}
	return newWorker(e.language), nil
}

func (e *Embedder) release(workers []*worker) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, w := range slices.Backward(workers) {
		if w != nil {
			e.idle = append(e.idle, w)
		}
	}
}
