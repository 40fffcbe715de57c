package train

// Spelling is one more reflection, through letters. Each character n-gram that
// common words share gets the mean vector of those words, and a word adds the sum
// of its n-grams. An n-gram counts only as far as its words agree with each
// other, so "violin" in violinist and violins weighs much, and "atio" in ration
// and nation next to nothing.

import (
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A spelling is the n-grams that say most about words, and their unit vectors.
type spelling struct {
	table   ngramTable
	vectors matrix.Packed
}

func tallShape(rows, dims int) matrix.Shape {
	return matrix.Shape{Rows: rows, Cols: dims, Stripe: matrix.TallStripe, Digits: 1}
}

// unitBound is the most that a packed value of a unit vector can be: six times the typical one.
func unitBound(dims int) float32 { return float32(min(1, 6/math.Sqrt(float64(dims)))) }

// learnSpelling learns from the unit vectors of the n-grams' words. The result lives in arena.
func learnSpelling(ctx context.Context, threads int, ngrams []sharedNgram, words matrix.Dense, arena *offheap.Arena) (s spelling, err error) {
	var scratch offheap.Arena
	defer scratch.Free()
	packed := matrix.NewPacked(&scratch, tallShape(words.Rows, words.Cols))
	if err := packed.Set(ctx, threads, words, nil); err != nil {
		return s, err
	}
	// eachSum gives f the sum of the vectors of each n-gram's words.
	eachSum := func(f func(i int, sum []float32)) error {
		const span = 128 // n-grams of one task, whose sums stay in the cache
		blocks := make([]matrix.Block, threads)
		room := matrix.NewDense(&scratch, threads*span, words.Cols)
		return parallel.Spans(ctx, threads, len(ngrams), span, func(worker, lo, hi int) {
			block := &blocks[worker]
			sums := room.Slice(worker*span, worker*span+hi-lo)
			block.Reset(hi-lo, 1, packed.Shape)
			for _, ngram := range ngrams[lo:hi] {
				block.AddOnes(ngram.rows)
			}
			block.Mul(sums, 0, packed)
			for i := range sums.Rows {
				f(lo+i, sums.Wide(i))
			}
		})
	}
	err = eachSum(func(i int, sum []float32) {
		const chance = 0.005 // a mean cosine that unrelated words can have
		n := float32(len(ngrams[i].rows))
		ngrams[i].score = asm.Dot(sum, sum)/n - 1 - float32(chance*(n-1))
	})
	if err != nil {
		return s, err
	}

	// Weights fade to zero at the cut, so that where it falls matters little.
	cut := scoreCut(ngrams)
	ngrams = slices.DeleteFunc(ngrams, func(ngram sharedNgram) bool { return ngram.score <= cut })
	s = spelling{newNgramTable(len(ngrams)), matrix.NewPacked(arena, tallShape(len(ngrams), words.Cols))}
	s.vectors.Bound(unitBound(words.Cols))
	weights := make([]float32, len(ngrams))
	err = eachSum(func(i int, sum []float32) {
		const doubt = 0.2 // makes the root of the agreement less steep at 0, most for few words
		n := float64(len(ngrams[i].rows))
		agreement := float64(ngrams[i].score-cut) / (n - 1)
		root := agreement / math.Sqrt(agreement+doubt/(n-1))
		weights[i] = float32(root*math.Sqrt(math.Sqrt(n))/n) * length(sum)
		toUnit(sum)
		s.vectors.SetRow(i, sum)
	})
	for i, ngram := range ngrams {
		s.table.set(ngram.hash, i, weights[i])
	}
	return s, err
}

// scoreCut returns a low score, not negative, that at most maxNgrams pass.
func scoreCut(ngrams []sharedNgram) float32 {
	const coarseBits = 18 // of a float32: scores within 3% of each other go together
	var counts [1 << (31 - coarseBits)]int
	for _, ngram := range ngrams {
		if ngram.score > 0 {
			counts[math.Float32bits(ngram.score)>>coarseBits]++
		}
	}
	passed := 0
	for level, n := range slices.Backward(counts[:]) {
		passed += n
		if passed > maxNgrams {
			return math.Float32frombits(uint32(level+1) << coarseBits)
		}
	}
	return 0
}

// A speller is one goroutine's buffers for spelling.
type speller struct {
	block  matrix.Block
	hashes []uint64
	row    weightedRow
}

// spell sets each row of dst to the weighted sum of a word's n-grams.
func (s *speller) spell(dst matrix.Dense, from spelling, words []string) {
	if len(from.table) == 0 {
		clear(dst.Data)
		return
	}
	s.block.Reset(len(words), 1, from.vectors.Shape)
	for _, word := range words {
		s.hashes = appendNgrams(s.hashes[:0], word)
		s.row.resize(len(s.hashes))
		for i, hash := range s.hashes {
			s.row.columns[i] = from.table.home(hash)
		}
		asm.Prefetch(from.table, s.row.columns)
		for i, hash := range s.hashes { // an n-gram that is not there has weight 0
			s.row.columns[i], s.row.weights[i] = unpackEntry(*from.table.entry(hash))
		}
		s.block.AddRow(matrix.Part{Columns: s.row.columns, Weights: s.row.weights, Hi: from.vectors.Rows, Scale: 1, Floors: []float32{0}})
	}
	s.block.Mul(dst, 0, from.vectors)
}

// addSpelling moves a word's unit vector towards the sum of its n-grams, as far
// as its contexts bear that out. So ration is not drawn to the words in -ation.
func (p *projector) addSpelling(vector, spelled []float32, row int) {
	const fullAgreement = 0.55 // a cosine
	const halfSize = 0.5       // a sum of this length says little, and gets half the weight
	size := length(spelled)
	trust := min(1, max(0, asm.Dot(vector, spelled))/(float32(fullAgreement*size)+tiny))
	weight := float32(p.Spelling)
	if p.Families > 0 { // letters count for little beside a word's own contexts, unless those are in doubt
		doubt := p.doubt(row)
		weight *= 0.2 + float32(1.8*doubt)
		trust += float32((1 - trust) * doubt * doubt)
	}
	asm.Mix(vector, 1, spelled, weight*trust/(size+halfSize))
	toUnit(vector)
}
