package drift

// A corpus is read once, in file order, a stretch of documents at a time. Each
// thread owns a share of the words and visits every document of the stretch, so
// a word's sums are made in corpus order however many threads there are.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/text"
)

const (
	window      = 5    // words on each side
	occurrences = 8    // of a word in a document that are looked at
	damping     = 1e-3 // a context with this share of the text has half weight
	// Every observer reads every document, so more of them would mostly repeat that.
	maxObservers = 32
)

// contexts hold what each word adds to the words near it.
type contexts struct {
	words   []string
	rows    map[string]int32 // 1 + each word's
	vectors []float32        // of each row: damped by its frequency, and centred
}

func newContexts(arena *offheap.Arena, shared *space.Space) (*contexts, error) {
	c := &contexts{rows: make(map[string]int32, shared.Len()), vectors: offheap.Alloc[float32](arena, shared.Len()*dims)}
	weights := make([]float32, shared.Len())
	var mean [dims]float32
	mass := 0.0
	for row := range shared.Len() {
		word, count, err := shared.Word(row)
		if err == nil {
			err = shared.RowVector(c.vector(row)[:], row)
		}
		if err != nil {
			return nil, err
		}
		c.words = append(c.words, word)
		c.rows[word] = int32(row + 1)
		share := float64(count) / float64(shared.Info().CorpusWords)
		weight := damping / (damping + share)
		weights[row] = float32(weight)
		mass += share * weight
		vec.Normalise(c.vector(row)[:])
		asm.Mix(mean[:], 1, c.vector(row)[:], float32(share*weight))
	}
	for row, weight := range weights {
		asm.Mix(c.vector(row)[:], weight, mean[:], -weight/float32(mass))
	}
	return c, nil
}

func (c *contexts) vector(row int) *[dims]float32 { return (*[dims]float32)(c.vectors[row*dims:]) }

// observe returns each row's use in a corpus, whose documents are cut at longest words.
func (c *contexts) observe(ctx context.Context, arena *offheap.Arena, corpus *index.Corpus, longest int, opts job.Options) ([]use, error) {
	stream, err := corpus.Stream(opts)
	if err != nil {
		return nil, err
	}
	rows := make([]int32, len(stream.Words)) // 1 + the row of each id, or 0
	for id, token := range stream.Words {
		if corpus.Rules.Tagged {
			token, _ = text.SplitTag(token)
		}
		rows[id] = c.rows[token]
	}
	uses := newUses(arena, len(c.words))
	observers := make([]*observer, min(opts.Workers(), maxObservers))
	for share := range observers {
		observers[share] = newObserver(len(uses), share, len(observers))
	}
	var document []uint32
	meter := opts.Stage("comparing", "words", int64(corpus.Tokens+corpus.Documents))
	return uses, stream.Scan(func(tokens []uint32) error {
		var documents [][]uint32
		for _, id := range tokens {
			if row := rows[id]; row > 0 {
				document = append(document, uint32(row-1))
			}
			if len(document) == longest || len(document) > 0 && id == index.Boundary {
				documents = append(documents, document)
				document = document[len(document):]
			}
		}
		meter.Add(int64(len(tokens)))
		return parallel.For(ctx, len(observers), len(observers), func(_, share int) error {
			for _, document := range documents {
				observers[share].visit(c, uses, document)
			}
			return nil
		})
	})
}

// An observer is one thread's room. It chains the occurrences of each word in a document.
type observer struct {
	mine     []uint8  // for each row, 1 if it is this observer's
	first    []int32  // for each row, 1 + its first position; 0 between visits
	next     []int32  // for each position, 1 + the next of its row, or 0
	places   []uint32 // the positions of its rows
	contexts [occurrences * (2*window + 1)]uint32
	weights  [occurrences * (2*window + 1)]float32
	vector   []float32
}

// newObserver returns the observer of the rows that leave the remainder share.
func newObserver(rows, share, shares int) *observer {
	o := &observer{vector: make([]float32, dims), mine: make([]uint8, rows), first: make([]int32, rows), next: make([]int32, index.MaxPassage), places: make([]uint32, index.MaxPassage)}
	for row := share; row < rows; row += shares {
		o.mine[row] = 1
	}
	return o
}

// slopes are the weights of a window's places.
var slopes = [2*window + 1]float32{1, 2, 3, 4, 5, 0, 5, 4, 3, 2, 1}

// visit adds a document to the uses of the observer's rows.
func (o *observer) visit(c *contexts, uses []use, document []uint32) {
	const ahead = 8 // rows
	n := 0
	for at, row := range document { // without a branch, which could not be predicted
		o.places[n] = uint32(at)
		n += int(o.mine[row])
	}
	for _, at := range slices.Backward(o.places[:n]) {
		row := document[at]
		o.next[at] = o.first[row]
		o.first[row] = int32(at + 1)
	}
	rows := o.places[:0]
	for _, at := range o.places[:n] {
		if row := document[at]; o.first[row] == int32(at+1) {
			rows = append(rows, row)
		}
	}
	for i, row := range rows {
		if i%ahead == 0 {
			asm.Prefetch(uses, rows[i:min(i+2*ahead, len(rows))])
		}
		uses[rows[min(i+1, len(rows)-1)]].prefetch()
		found := 0
		for seen, at := 0, int(o.first[row])-1; seen < occurrences && at >= 0; seen, at = seen+1, int(o.next[at])-1 {
			lo := max(at-window, 0)
			near := document[lo:min(at+window+1, len(document))]
			for i, weight := range slopes[lo-at+window:][:len(near)] {
				o.contexts[found], o.weights[found] = near[i], weight
				if near[i] != row {
					found++
				}
			}
		}
		o.first[row] = 0
		clear(o.vector)
		asm.AddRows(o.vector, c.vectors, dims, o.contexts[:found], o.weights[:found])
		o.vector = uses[row].add(o.vector)
	}
}
