package drift

// A corpus is read once, in file order. One thread cuts it into blocks and picks the
// occurrences to look at. The others each own a share of the words, so a word's sums
// are made in corpus order however many threads there are.

import (
	"context"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	// blocks is how many a corpus is cut into. In a trial on two sets of novels, a million words each,
	// 256 listed 137 unchanged words and 32 listed 21. In ten million words of articles, both found 94 or more of 100 swapped words.
	blocks = 32
	// A block waits for a document to end, but for no more than longestBlock times its share.
	longestBlock = 4
	// A word is looked at no more than perBlock times in a block, evenly. That bounds
	// the work, and keeps one article's burst from outweighing the rest.
	perBlock = 128
	// batchWords are handed to the threads at once. No window reaches across two batches.
	batchWords = 1 << 18

	window = 5 // words on each side
)

// slopes are the weights of a window's places.
var slopes = [2*window + 1]float32{1, 2, 3, 4, 5, 0, 5, 4, 3, 2, 1}

// An observer gathers each word's use in one corpus.
type observer struct {
	*contexts
	uses   []use
	tracks []track
	open   []float32  // the sum of each word's contexts in the block that is being read
	batch  []uint32   // rows; tokens with none are stepped over
	picks  [][]uint32 // for each thread, the places in batch that it looks at
	picked []bool     // the words that have been, in this block
}

// A track is what is needed of a word at each occurrence. It is apart from the use, so that many stay in the cache.
type track struct {
	documents          int
	lastSeen, nextPick uint64 // positions, from 1
}

// observe returns each row's use in a corpus. Its documents are counted as if cut every longest tokens.
func (c *contexts) observe(ctx context.Context, arena *offheap.Arena, corpus *index.Corpus, longest uint64, opts job.Options) ([]use, error) {
	stream, err := corpus.Stream(opts)
	if err != nil {
		return nil, err
	}
	rows := make([]int32, len(stream.Words)) // 1 + the row of each id, or 0
	for id, token := range stream.Words {
		rows[id] = c.rows[corpus.Rules.Bare(token)]
	}
	n := len(c.words)
	o := &observer{
		contexts: c, uses: newUses(arena, n), tracks: make([]track, n), open: offheap.Alloc[float32](arena, n*dims),
		picks: make([][]uint32, opts.Workers()), picked: make([]bool, n),
	}
	meter := opts.Stage("comparing", "words", int64(corpus.Tokens+corpus.Documents))

	share := max(1, corpus.Tokens/blocks)
	overrun := (longestBlock - 1) * share
	if corpus.Documents < blocks/longestBlock { // waiting would only make the blocks few
		overrun = 0
	}
	gap := max(2*window, share/perBlock)
	var position, documentStart uint64 // tokens read, in all and before this document
	blockEnd := share
	err = stream.Scan(func(tokens []uint32) error {
		for _, id := range tokens {
			if id != index.Boundary {
				position++
			}
			if row := rows[id] - 1; row >= 0 {
				o.add(uint32(row), position, documentStart, gap)
			}
			if id == index.Boundary || position-documentStart == longest {
				documentStart = position
			}
			ended := position >= blockEnd+overrun || position >= blockEnd && id == index.Boundary
			if ended {
				blockEnd = (position/share + 1) * share
			}
			if ended || len(o.batch) == batchWords {
				if err := o.flush(ctx, ended); err != nil {
					return err
				}
			}
		}
		meter.Add(int64(len(tokens)))
		return nil
	})
	if err != nil {
		return nil, err
	}
	for row, t := range o.tracks {
		o.uses[row].documents = t.documents
	}
	return o.uses, o.flush(ctx, true)
}

// add puts a word in the batch, and picks it unless it was picked within the last gap tokens.
func (o *observer) add(row uint32, position, documentStart, gap uint64) {
	t := &o.tracks[row]
	if t.lastSeen <= documentStart {
		t.documents++
	}
	t.lastSeen = position
	if position >= t.nextPick {
		t.nextPick = position + gap
		o.picked[row] = true
		picks := &o.picks[row%uint32(len(o.picks))]
		*picks = append(*picks, uint32(len(o.batch)))
	}
	o.batch = append(o.batch, row)
}

// flush adds the contexts of the picked occurrences to their words, and empties the batch.
func (o *observer) flush(ctx context.Context, endsBlock bool) error {
	threads := len(o.picks)
	err := parallel.For(ctx, threads, threads, func(_, share int) error {
		o.addContexts(o.picks[share])
		o.picks[share] = o.picks[share][:0]
		for row := share; endsBlock && row < len(o.uses); row += threads {
			if o.picked[row] { // most words are not, and their vectors then stay out of the cache
				o.uses[row].addBlock(o.open[row*dims:][:dims])
			}
		}
		return nil
	})
	o.batch = o.batch[:0]
	if endsBlock {
		clear(o.picked)
	}
	return err
}

// addContexts adds the window at each of some places in the batch to the word that stands there.
func (o *observer) addContexts(picks []uint32) {
	rows := make([]uint32, 0, len(slopes))
	weights := make([]float32, 0, len(slopes))
	for n, pick := range picks {
		if n+ahead < len(picks) {
			next := o.batch[picks[n+ahead]]
			asm.Prefetch(o.open[next*dims:], cacheLines)
			asm.Prefetch(o.vectors[next*dims:], cacheLines)
		}
		at, row := int(pick), o.batch[pick]
		rows, weights = rows[:0], weights[:0]
		for i := max(at-window, 0); i < min(at+window+1, len(o.batch)); i++ {
			if o.batch[i] != row {
				rows = append(rows, o.batch[i])
				weights = append(weights, slopes[i-at+window])
			}
		}
		asm.AddRows(o.open[row*dims:][:dims], o.vectors, dims, rows, weights)
	}
}

// ahead is how many picks early a word's vectors are fetched. The rare words, which miss the cache, are nearly all picked.
const ahead = 6

// cacheLines are the first values of each of a vector's.
var cacheLines = []uint32{0, 16, 32, 48, 64, 80, 96, 112}
