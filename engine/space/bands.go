package space

// For reflection, the weighted rows are kept as a sparse matrix, in bands.

import (
	"context"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// bandsFor returns the fewest of the bands cut at cuts that hold so many rows, or all.
func bandsFor(cuts []int, rows int) int {
	bands, _ := slices.BinarySearch(cuts, min(rows, cuts[len(cuts)-1]))
	return bands
}

// bandRows is the most rows in a band. Its share of a product then stays in the cache.
const bandRows = 1024

// bands groups the table's batches into bands, which must be large to repay
// loading the basis. It returns the first row of each, and the end.
func (b *builder) bands(l *layout, coreRows, maxEntries int) []int {
	batches, thin := b.table.Batches, newThinning(b.Thin, b.total)
	maxTokens := max(float64(b.total)/float64(8*b.opts.Workers()), 1<<17)
	cuts, tokens, entries := []int{batches[0]}, 0.0, 0.0
	for batch, end := range batches[1:] {
		for _, n := range b.counts[batches[batch]:end] {
			kept := thin.kept(float64(n))
			tokens, entries = tokens+kept, entries+min(kept*float64(max(1, len(l.taps))), float64(l.columns))
		}
		if end%bandRows == 0 || end == coreRows || batch+2 == len(batches) || tokens >= maxTokens || entries >= float64(maxEntries) {
			cuts, tokens, entries = append(cuts, end), 0, 0
		}
	}
	return cuts
}

// A row's weights are sorted into layers, down to these multiples of its typical
// weight. Learning takes the first layer, and the second too for its last product.
// Projection takes all. Rows outside the core have one layer. Learning from the
// first layer alone loses 0.7 of Spearman, and taking every layer gains nothing.
var (
	windowFloors = [layers]float32{1.3, 0.85, 0.5}
	sideFloors   = [layers]float32{0.9, 0.4, 0.4}
)

const (
	layers    = 3
	rareFloor = 0.7
)

// eachRow reads the rows [lo, hi) of the table, which are whole batches.
func (b *builder) eachRow(ctx context.Context, cursor *count.Cursor, lo, hi int, f func(row int, tally *asm.Tally)) {
	batches := b.table.Batches
	for batch := bandsFor(batches, lo); batches[batch] < hi && ctx.Err() == nil; batch++ {
		cursor.Seek(batch)
		for row := batches[batch]; row < batches[batch+1]; row++ {
			f(row, cursor.NextTally())
		}
	}
}

// noContext is the share outside the core of a word that has no neighbours.
const noContext = -1

// weighRows returns every row's weights on the core's columns, and the share of each row's window that lies outside them.
func (b *builder) weighRows(ctx context.Context, w *weigher, pile *matrix.Pile, coreRows int) (m *matrix.Sparse, outside []float32, err error) {
	const bytesPerEntry = 8
	maxEntries := int(min(max(b.opts.Budget()/16/bytesPerEntry/int64(b.opts.Workers()), 1<<20), 4<<20))
	cuts := b.bands(w.layout, coreRows, maxEntries)
	m, outside = matrix.NewSparse(pile, cuts, w.columns, layers), make([]float32, len(b.words))
	cursors, free := b.table.Cursors(b.table.Readers(bytesPerEntry * maxEntries))
	defer free()
	scratches := make([]struct {
		sides, window weighted
		parted        counted
		band          matrix.Band
	}, len(cursors))
	meter := b.opts.Stage("weighing", "", int64(len(cuts)-1))
	return m, outside, parallel.For(ctx, len(cursors), len(cuts)-1, func(worker, band int) error {
		s := &scratches[worker]
		s.band.Reset(cuts[band+1]-cuts[band], layers, matrix.Shape{Rows: w.columns, Panel: matrix.ShortPanel})
		b.eachRow(ctx, cursors[worker], cuts[band], cuts[band+1], func(row int, tally *asm.Tally) {
			if last := len(w.groups) - 1; w.rarities != nil && tally.Scanned() {
				w.weighScanned(&s.sides, tally, w.groups[:last])
				w.weighScanned(&s.window, tally, w.groups[last:])
			} else {
				var window counted
				window.contexts, window.counts = tally.Drain()
				s.parted.take(&window, w.firstWindow)
				w.weigh(&s.sides, s.parted.contexts, s.parted.counts)
				w.weigh(&s.window, window.contexts, window.counts)
			}
			if outside[row] = s.window.outside; outside[row] == 0 && len(s.sides.weights)+len(s.window.weights) == 0 {
				outside[row] = noContext
			}
			b.addRow(&s.band, w.layout, &s.sides, &s.window, row < coreRows)
		})
		m.SetBand(band, &s.band)
		meter.Add(1)
		return ctx.Err()
	})
}

// addRow gives the window length 1 and the sides another, and sorts their weights into layers.
func (b *builder) addRow(band *matrix.Band, l *layout, sides, window *weighted, inCore bool) {
	var floors [2][layers]float32
	parts := [...]matrix.Part{
		{Columns: sides.columns, Weights: sides.weights, Rising: sides.rising, Hi: l.sideColumns, Scale: 1, Floors: floors[0][:1]},
		{Columns: window.columns, Weights: window.weights, Rising: window.rising, Lo: l.sideColumns, Hi: l.columns, Scale: 1, Floors: floors[1][:1]},
	}
	if !b.Plain {
		parts[0].Scale, parts[1].Scale = float32(b.Sides)/max(length(sides.weights), 1e-9), 1/max(length(window.weights), 1e-9)
		typical := 1 / float32(math.Sqrt(float64(len(sides.weights)+len(window.weights)+1)))
		if floors[1][0] = rareFloor * typical; inCore {
			for i := range layers {
				floors[0][i], floors[1][i] = sideFloors[i]*typical, windowFloors[i]*typical
			}
			parts[0].Floors, parts[1].Floors = floors[0][:], floors[1][:]
		}
	}
	band.AddRow(parts[:]...)
}

// A counted row is a word's contexts and their counts.
type counted struct {
	contexts []uint32
	counts   []uint64
}

// take moves the contexts below a limit from row to c.
func (c *counted) take(row *counted, limit uint32) {
	all, n := len(row.contexts), 0
	contexts, counts := slices.Grow(c.contexts[:0], all)[:all], slices.Grow(c.counts[:0], all)[:all]
	restContexts, restCounts := row.contexts, row.counts[:all]
	for i, count := range restCounts {
		context := restContexts[i]
		contexts[n], counts[n], restContexts[i-n], restCounts[i-n] = context, count, context, count
		n += bit(context < limit)
	}
	*c, *row = counted{contexts[:n], counts[:n]}, counted{restContexts[:all-n], restCounts[:all-n]}
}
