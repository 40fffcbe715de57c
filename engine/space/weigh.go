package space

import (
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A weigher turns a row's counts into weights. Goroutines may share it.
type weigher struct {
	*layout
	weights   Weights
	isContext []uint64  // for raw weights in one slot of a whole layout: a bit for each context
	spread    []float32 // for entropy weights with a window: each column's factor
}

// newWeigher returns the weigher of a whole layout, or of a core.
func (b *builder) newWeigher(core bool) (*weigher, error) {
	w := &weigher{weights: b.Weights}
	var err error
	if b.ByDocument {
		w.layout = b.documentLayout(core)
	} else if w.layout, err = b.windowLayout(core); err != nil {
		return nil, err
	}
	if b.Weights == Raw && !core && w.slots == 1 {
		w.isContext = make([]uint64, len(w.contexts)/64+1)
		for context, info := range w.contexts {
			w.isContext[context/64] |= uint64(bit(info.rarity > 0)) << (context % 64)
		}
	}
	if b.spread != nil {
		w.spread = make([]float32, w.columns)
		for _, g := range w.groups {
			w.eachColumn(g, 0, g.names, func(row, column int) { w.spread[column] = b.spread[row] })
		}
	}
	return w, nil
}

// eachColumn calls f for each of a group's names in [lo, hi) that has a column.
func (l *layout) eachColumn(g group, lo, hi int, f func(name, column int)) {
	for i, info := range l.contexts[g.base+count.FirstRow:][lo:hi] {
		if info.column != outside {
			f(lo+i, int(info.column))
		}
	}
}

// A weighted row is a word's weights, and their columns.
type weighted struct {
	columns []uint32
	weights []float32
	rising  bool    // the columns are known to be in order
	outside float32 // the share of its count that is of contexts with no column
}

func (w *weighted) makeRoom(n int) {
	w.rising = false
	w.columns, w.weights = slices.Grow(w.columns[:0], n+asm.ChooseBlock)[:n], slices.Grow(w.weights[:0], n+asm.ChooseBlock)[:n]
}

// weigh fills out from the counts of a window, or of the sides.
func (w *weigher) weigh(out *weighted, contexts []uint32, counts []uint64) {
	if w.pool > 1 {
		contexts, counts = w.pooled(contexts, counts)
	}
	if out.makeRoom(len(contexts)); w.isContext != nil {
		w.weighRaw(out, contexts, counts)
		return
	}
	w.finish(out, out.gather(contexts, counts, w.contexts))
	if w.weights == Entropy && w.spread == nil {
		asm.Mix(out.weights, w.unevenness(contexts, counts), out.weights, 0)
	}
}

// weighScanned is weigh for a scanned row, and some groups of a layout with rarities.
func (w *weigher) weighScanned(out *weighted, tally *asm.Tally, groups []group) {
	var n int
	var inside, beyond uint64
	out.makeRoom(w.columns + count.FirstRow)
	for _, g := range groups {
		take := func(first, size int) (int, uint64) {
			return tally.Weigh(out.weights[n:], out.columns[n:], first, w.rarities[first:][:size], w.contexts[first].column)
		}
		take(g.base, count.FirstRow)
		if _, sum := take(g.base+count.FirstRow+g.names, 1); w.rarities[g.base+count.FirstRow+g.names] > 0 {
			beyond += sum
		}
		found, sum := take(g.base+count.FirstRow, g.names)
		n, inside = n+found, inside+sum
	}
	w.finish(out, out.settle(n, inside, beyond))
	out.rising = true
}

// finish turns counts times rarities into weights.
func (w *weigher) finish(out *weighted, total float32) {
	switch weights := out.weights; w.weights {
	case Raw:
		asm.Mix(weights, w.unit, weights, 0)
	case PPMI:
		asm.Log(weights, 1/total, 0)
	case SoftPPMI:
		asm.Log(weights, 0.5/total/w.inflation(out.outside), 1)
	case Log, Entropy:
		asm.Log(weights, w.unit, 1)
		if w.spread != nil {
			for i, column := range out.columns {
				weights[i] *= w.spread[column]
			}
		}
	}
}

// inflation estimates how many times too high a row's ratios are. A word with far more of
// its window outside the core than is usual belongs to a small part of the corpus, such as
// a second language. There every neighbour beats chance, and their logarithms are all alike.
func (l *layout) inflation(outside float32) float32 {
	const from, full, most = 0.12, 0.28, 32 // of the share that is usually inside
	x := min(1, max(0, ((outside-l.usualOutside)/(1-l.usualOutside)-from)/(full-from)))
	return 1 + float32((most-1)*x*x)
}

// gather lists the contexts that have columns, each with its count times its
// rarity, and returns what settle does.
func (w *weighted) gather(contexts []uint32, counts []uint64, infos []contextInfo) (total float32) {
	weights, columns, counts := w.weights[:len(contexts)], w.columns[:len(contexts)], counts[:len(contexts)]
	var kept int
	var beyond, all uint64
	for i, context := range contexts {
		info, n := infos[context], counts[i]
		if info.column == outside {
			beyond += n & uint64(-int64(math.Float32bits(info.rarity))>>63)
			continue
		}
		weights[kept], columns[kept] = float32(int64(n))*info.rarity, info.column
		kept, all = kept+1, all+n
	}
	return w.settle(kept, all, beyond)
}

// settle keeps n weights, given the counts inside the columns and beyond them. It returns their total, or 1 if that is 0.
func (w *weighted) settle(n int, inside, beyond uint64) (total float32) {
	total = float32(max(inside+beyond, 1))
	w.weights, w.columns, w.outside = w.weights[:n], w.columns[:n], float32(beyond)/total
	return total
}

// weighRaw needs only a bit of each context, which stays in the cache.
func (w *weigher) weighRaw(out *weighted, contexts []uint32, counts []uint64) {
	weights, columns, isContext, unit, n := out.weights[:len(counts)], out.columns[:len(counts)], w.isContext, w.unit, 0
	for i, context := range contexts {
		columns[n], weights[n] = context-count.FirstRow, float32(int64(counts[i]))*unit
		n += int(isContext[context/64] >> (context % 64) & 1)
	}
	out.columns, out.weights = columns[:n], weights[:n]
}

// unevenness is 1 less the entropy of a row's counts, as a share of the most that the contexts allow.
func (l *layout) unevenness(contexts []uint32, counts []uint64) float32 {
	var total, sum float64
	for i, n := range counts {
		if l.contexts[contexts[i]].rarity == 0 {
			continue
		}
		if total += float64(n); n > 1 {
			sum += float64(float64(n) * math.Log(float64(n)))
		}
	}
	possible := l.slots * l.groups[0].names
	if total == 0 || possible < 2 {
		return 1
	}
	return float32(max(0, 1-(math.Log(total)-sum/total)/math.Log(float64(possible))))
}

// measureSpread returns the unevenness of every row's window.
func (b *builder) measureSpread(ctx context.Context, plan count.Plan) ([]float32, error) {
	l, err := b.windowLayout(false)
	if err != nil {
		return nil, err
	}
	plan.Taps, plan.First, plan.End = l.taps, 0, len(plan.Counts)
	table, err := count.New(ctx, b.corpus, plan, b.opts)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	spread, threads := make([]float32, plan.End), table.Readers(0)
	cursors, free := table.Cursors(threads)
	defer free()
	return spread, parallel.For(ctx, threads, len(table.Batches)-1, func(worker, batch int) error {
		cursors[worker].Seek(batch)
		for row := table.Batches[batch]; row < table.Batches[batch+1]; row++ {
			spread[row] = l.unevenness(cursors[worker].Next())
		}
		return nil
	})
}

// bit compiles to a flag move, not a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
