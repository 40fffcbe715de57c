package train

import (
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// The ways to weigh a count. space.Weights defines them.
const (
	Raw      = "raw"
	Log      = "log"
	Entropy  = "entropy"
	PPMI     = "ppmi"
	SoftPPMI = "soft-ppmi"
)

// A weigher turns a row's counts into weights. Goroutines may share it.
type weigher struct {
	*layout
	scheme    string
	isContext []uint64  // for raw weights in one slot of a whole layout: a bit for each context
	entropy   []float32 // for entropy weights with a window: each column's factor
}

// newWeigher returns a layout's weigher. entropy is as in [counts].
func (t *trainer) newWeigher(l *layout, entropy []float32) *weigher {
	w := &weigher{layout: l, scheme: t.Weights}
	if t.Weights == Raw && !l.core && l.slots == 1 {
		w.isContext = make([]uint64, len(l.contexts)/64+1)
		for context, info := range l.contexts {
			w.isContext[context/64] |= uint64(bit(info.rarity > 0)) << (context % 64)
		}
	}
	if entropy != nil {
		w.entropy = make([]float32, l.columns)
		for _, g := range l.groups {
			l.eachColumn(g, func(row, column int) { w.entropy[column] = entropy[row] })
		}
	}
	return w
}

// A weightedRow is a word's weights, and their columns.
type weightedRow struct {
	columns []uint32
	weights []float32
	rising  bool    // the columns are known to be in order
	outside float32 // the share of its count that is of contexts with no column
}

// resize leaves room after the row, which a matrix pads to whole blocks.
func (r *weightedRow) resize(n int) {
	r.rising = false
	r.columns = slices.Grow(r.columns[:0], n+asm.ChooseBlock)[:n]
	r.weights = slices.Grow(r.weights[:0], n+asm.ChooseBlock)[:n]
}

// weigh fills out from the counts of a window, or of the sides.
func (w *weigher) weigh(out *weightedRow, contexts []uint32, counts []uint64) {
	if w.pool > 1 {
		contexts, counts = w.pooled(contexts, counts)
	}
	out.resize(len(contexts))
	if w.isContext != nil {
		w.weighRaw(out, contexts, counts)
		return
	}
	weights, columns, infos := out.weights[:len(contexts)], out.columns[:len(contexts)], w.contexts
	var n int
	var inside, beyond uint64
	for i, count := range counts[:len(contexts)] {
		info := infos[contexts[i]]
		if info.column == outside {
			beyond += count * uint64(bit(math.Float32bits(info.rarity) != 0))
			continue
		}
		weights[n], columns[n] = float32(int64(count))*info.rarity, info.column
		inside += count
		n++
	}
	w.transform(out, n, inside, beyond)
	if w.scheme == Entropy && w.entropy == nil {
		asm.Mix(out.weights, w.entropyFactor(contexts, counts), out.weights, 0)
	}
}

// weighScanned is weigh for a scanned row, and some groups of a layout with rarities.
func (w *weigher) weighScanned(out *weightedRow, tally *asm.Tally, groups []group) {
	var n int
	var inside, beyond uint64
	out.resize(w.columns + count.FirstRow)
	take := func(first, size int) (found int, sum uint64) {
		return tally.Weigh(out.weights[n:], out.columns[n:], first, w.rarities[first:][:size], w.contexts[first].column)
	}
	for _, g := range groups {
		take(g.base, count.FirstRow) // drains the values that are no words
		rest := g.base + count.FirstRow + g.names
		_, sum := take(rest, 1)
		if w.rarities[rest] > 0 {
			beyond += sum
		}
		found, sum := take(g.base+count.FirstRow, g.names)
		n += found
		inside += sum
	}
	w.transform(out, n, inside, beyond)
	out.rising = true
}

// transform turns a row's first n counts, each times its context's rarity, into weights.
// inside and beyond are the row's counts of contexts with a column and without.
func (w *weigher) transform(out *weightedRow, n int, inside, beyond uint64) {
	total := float32(max(inside+beyond, 1))
	out.weights, out.columns = out.weights[:n], out.columns[:n]
	out.outside = float32(beyond) / total
	switch weights := out.weights; w.scheme {
	case Raw:
		asm.Mix(weights, w.unit, weights, 0)
	case PPMI:
		asm.Log(weights, 1/total, 0)
	case SoftPPMI:
		asm.Log(weights, 0.5/total/w.inflation(out.outside), 1)
	case Log, Entropy:
		asm.Log(weights, w.unit, 1)
		for i := 0; i < n && w.entropy != nil; i++ {
			weights[i] *= w.entropy[out.columns[i]]
		}
	}
}

// inflation estimates how many times too high a row's ratios are. A word with far more of
// its window outside the core than is usual belongs to a small part of the corpus. There
// every neighbour beats chance, and their logarithms are all alike.
func (l *layout) inflation(outside float32) float32 {
	const from, full = 0.12, 0.28 // of the share that is usually inside: where it starts, and is greatest
	const most = 32               // suits a part of about 3%
	x := min(1, max(0, ((outside-l.usualOutside)/(1-l.usualOutside)-from)/(full-from)))
	return 1 + float32((most-1)*x*x)
}

// weighRaw needs only a bit of each context, which stays in the cache.
func (w *weigher) weighRaw(out *weightedRow, contexts []uint32, counts []uint64) {
	weights, columns := out.weights[:len(counts)], out.columns[:len(counts)]
	isContext, unit := w.isContext, w.unit
	n := 0
	for i, context := range contexts {
		columns[n], weights[n] = context-count.FirstRow, float32(int64(counts[i]))*unit
		n += int(isContext[context/64] >> (context % 64) & 1)
	}
	out.columns, out.weights = columns[:n], weights[:n]
}

// pooled adds up a row's counts by pool, in place. Its documents are in order.
func (l *layout) pooled(contexts []uint32, counts []uint64) ([]uint32, []uint64) {
	n := 0
	for i, document := range contexts {
		if pool := count.FirstRow + (document-count.FirstRow)/uint32(l.pool); n > 0 && contexts[n-1] == pool {
			counts[n-1] += counts[i]
		} else {
			contexts[n], counts[n] = pool, counts[i]
			n++
		}
	}
	return contexts[:n], counts[:n]
}

// entropyFactor is 1 less the entropy of a row's counts, as a share of the most that the contexts allow.
func (l *layout) entropyFactor(contexts []uint32, counts []uint64) float32 {
	var total, sum float64
	for i, n := range counts {
		if l.contexts[contexts[i]].rarity == 0 {
			continue
		}
		total += float64(n)
		if n > 1 {
			sum += float64(float64(n) * math.Log(float64(n)))
		}
	}
	possible := l.slots * l.groups[0].names
	if total == 0 || possible < 2 {
		return 1
	}
	return float32(max(0, 1-(math.Log(total)-sum/total)/math.Log(float64(possible))))
}

// entropyFactors counts every row's window, and returns its factor.
func (t *trainer) entropyFactors(ctx context.Context) ([]float32, error) {
	plan, l, err := t.countPlan(false)
	if err != nil {
		return nil, err
	}
	table, err := t.table(ctx, plan)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	cursors, free := table.Cursors(table.Readers(0))
	defer free()
	factors := make([]float32, len(t.Words))
	return factors, parallel.For(ctx, len(cursors), len(table.Batches)-1, func(worker, batch int) error {
		return cursors[worker].Read(ctx, table.Batches[batch], table.Batches[batch+1], func(row int, tally *asm.Tally) {
			factors[row] = l.entropyFactor(tally.Drain())
		})
	})
}

// bit compiles to a flag move, not a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
