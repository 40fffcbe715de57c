package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// weighted is every row's weights on the core's columns.
type weighted struct {
	all     *matrix.Sparse
	core    *matrix.Sparse // its first rows, which reflection learns from
	layout  *layout
	outside []float32 // the share of each row's window that has no column, or noContext
	lengths []uint64  // of the documents, if those are the contexts
}

// noContext marks a word that has no neighbours at all.
const noContext = -1

// blockRows is the most rows in a block. Its share of a product then stays in the cache.
const blockRows = 1024

// A row's weights are sorted into layers, down to these multiples of its typical
// weight. Learning takes the first layer, and the second too for its last product.
// Projection takes all. Learning from the first layer alone loses 0.7 of Spearman, and
// from every layer gains nothing. A first round on its strongest quarter loses 0.3.
var (
	windowFloors = [layers]float32{1.3, 0.85, 0.5}
	sideFloors   = [layers]float32{0.9, 0.4, 0.4}
)

const (
	layers    = 3
	rareFloor = 0.7 // of the one layer of a row outside the core
)

func (t *trainer) coreRows() int {
	return min(len(t.Words), (t.Core+count.BatchRows-1)/count.BatchRows*count.BatchRows)
}

// newWeighted returns rows whose blocks and layout are yet to be set.
func (t *trainer) newWeighted(spill *matrix.SpillBuffer, cuts []int, columns int) *weighted {
	all := matrix.NewSparse(spill, cuts, columns, layers)
	return &weighted{all: all, core: all.Head(blocksFor(cuts, t.coreRows())), outside: make([]float32, len(t.Words))}
}

// weighRows reads the counts, and keeps their weights in spill.
func (t *trainer) weighRows(ctx context.Context, c counts, spill *matrix.SpillBuffer) (*weighted, error) {
	w := c.weigher
	coreRows := t.coreRows()
	if err := t.checkRoom(w.columns); err != nil {
		return nil, err
	}
	const bytesPerEntry = 8 // a column and a weight
	maxEntries := int(min(max(t.opts.Budget()/16/bytesPerEntry/int64(t.opts.Workers()), 1<<20), 4<<20))
	cuts := t.cutBlocks(c, coreRows, maxEntries)
	out := t.newWeighted(spill, cuts, w.columns)
	out.layout, out.lengths = w.layout, c.Lengths

	cursors, free := c.Cursors(c.Readers(bytesPerEntry * maxEntries))
	defer free()
	buffers := make([]rowBuffers, len(cursors))
	meter := t.opts.Stage("weighing", "", int64(len(cuts)-1))
	return out, parallel.For(ctx, len(cursors), len(cuts)-1, func(worker, block int) error {
		b := &buffers[worker]
		inCore := cuts[block] < coreRows
		b.block.Reset(cuts[block+1]-cuts[block], max(1, layers*bit(inCore)), matrix.Shape{Rows: w.columns, Stripe: matrix.ShortStripe})
		err := cursors[worker].Read(ctx, cuts[block], cuts[block+1], func(row int, tally *asm.Tally) {
			b.weigh(w, tally)
			out.outside[row] = b.window.outside
			if b.window.outside == 0 && len(b.sides.weights)+len(b.window.weights) == 0 {
				out.outside[row] = noContext
			}
			t.addRow(b, w.layout, inCore)
		})
		if err != nil {
			return err
		}
		meter.Add(1)
		return out.all.SetBlock(block, &b.block)
	})
}

// checkRoom refuses a basis that cannot be learned within the budget. Its dense matrices are never spilled.
func (t *trainer) checkRoom(columns int) error {
	rows := t.coreRows()
	const allowed = 256 << 20 // under any budget, so that the default always builds
	shape := t.basisShape(rows+columns, t.Dims)
	levels, _ := shape.Sizes()
	need := int64(levels + 4*shape.Rows*matrix.Padded(t.Dims))
	if t.Model == nil && t.Counted == nil && need > max(allowed, t.opts.Budget()/2) {
		return fmt.Errorf("learning %d dimensions from %d words and %d contexts needs a budget of %d MiB: raise Options.Memory, or lower Settings.Core or Settings.Dims",
			t.Dims, rows, columns, 2*need>>20+1)
	}
	return nil
}

// cutBlocks groups the batches of counts into row blocks, which must be large to
// repay loading the basis. It returns the first row of each, and the end.
func (t *trainer) cutBlocks(c counts, coreRows, maxEntries int) []int {
	sub := t.subsampler()
	maxTokens := max(float64(t.Total)/float64(8*t.opts.Workers()), 1<<17) // eight tasks or more for a thread
	cuts := []int{c.Batches[0]}
	var tokens, entries float64
	for batch, end := range c.Batches[1:] {
		for _, n := range t.Counts[c.Batches[batch]:end] {
			kept := sub.kept(float64(n))
			tokens += kept
			entries += min(kept*float64(max(1, len(c.weigher.taps))), float64(c.weigher.columns))
		}
		if end%blockRows == 0 || end == coreRows || end == t.End || tokens >= maxTokens || entries >= float64(maxEntries) {
			cuts = append(cuts, end)
			tokens, entries = 0, 0
		}
	}
	return cuts
}

// blocksFor returns the fewest of the blocks cut at cuts that hold so many rows, or all.
func blocksFor(cuts []int, rows int) int {
	blocks, _ := slices.BinarySearch(cuts, min(rows, cuts[len(cuts)-1]))
	return blocks
}

// rowBuffers are one goroutine's row, and the block that it is filling.
type rowBuffers struct {
	sides, window weightedRow
	sideContexts  []uint32
	sideCounts    []uint64
	block         matrix.Block
}

// weigh drains a tally into the sides and the window.
func (b *rowBuffers) weigh(w *weigher, tally *asm.Tally) {
	if w.rarities != nil && tally.Scanned() {
		last := len(w.groups) - 1
		w.weighScanned(&b.sides, tally, w.groups[:last])
		w.weighScanned(&b.window, tally, w.groups[last:])
		return
	}
	contexts, counts := tally.Drain()
	all := len(contexts)
	sideContexts := offheap.Resize(b.sideContexts, all)
	sideCounts := offheap.Resize(b.sideCounts, all)
	b.sideContexts, b.sideCounts = sideContexts, sideCounts
	// Each context is written to both lists, and one of them moves on: a branch would be mispredicted.
	n, limit := 0, w.sideContexts
	for i, count := range counts[:all] {
		context := contexts[i]
		sideContexts[n], sideCounts[n] = context, count
		contexts[i-n], counts[i-n] = context, count
		n += bit(context < limit)
	}
	w.weigh(&b.sides, sideContexts[:n], sideCounts[:n])
	w.weigh(&b.window, contexts[:all-n], counts[:all-n])
}

// addRow gives the window length 1 and the sides another, and sorts their weights into layers.
func (t *trainer) addRow(b *rowBuffers, l *layout, inCore bool) {
	var floors [2][layers]float32
	sides := matrix.Part{Columns: b.sides.columns, Weights: b.sides.weights, Rising: b.sides.rising, Hi: l.sideColumns, Scale: 1, Floors: floors[0][:1]}
	window := matrix.Part{Columns: b.window.columns, Weights: b.window.weights, Rising: b.window.rising, Lo: l.sideColumns, Hi: l.columns, Scale: 1, Floors: floors[1][:1]}
	if !t.Plain {
		sides.Scale = float32(t.Sides) / max(length(sides.Weights), tiny)
		window.Scale = 1 / max(length(window.Weights), tiny)
		typical := 1 / float32(math.Sqrt(float64(len(sides.Weights)+len(window.Weights)+1)))
		floors[1][0] = rareFloor * typical
		if inCore {
			for i := range layers {
				floors[0][i], floors[1][i] = sideFloors[i]*typical, windowFloors[i]*typical
			}
			sides.Floors, window.Floors = floors[0][:], floors[1][:]
		}
	}
	b.block.AddRow(sides, window)
}
