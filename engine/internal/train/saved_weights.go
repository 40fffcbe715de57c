package train

// A range's weights are saved as lists: for each block its tiles, and then its share of the tail.
// Later steps read a list when they use it, so none holds more than a few blocks.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
)

type weightsHeader struct {
	Columns int   `json:"columns"`
	Cuts    []int `json:"cuts"`
}

// SaveWeights stores the weighted and pruned rows of the input's range.
func SaveWeights(ctx context.Context, w *store.Writer, prefix string, in Input, opts job.Options) error {
	spill := matrix.NewSpillBuffer(opts)
	defer spill.Close()
	weights, tail, err := newTrainer(in, opts, false).weigh(ctx, spill)
	if err != nil {
		return err
	}
	w.PutJSON(prefix+"weights.header", weightsHeader{weights.all.Cols, weights.all.Cuts})
	store.Put(w, prefix+"scales", weights.all.Scales[in.First:])
	store.Put(w, prefix+"outside", weights.outside[in.First:in.End])
	if in.First == 0 {
		store.Put(w, prefix+"lengths", weights.lengths)
	}
	var refs []matrix.Ref
	for block, list := range tail.lists {
		refs = append(append(refs, weights.all.Tiles(block)...), list)
	}
	var scratch []uint32
	return writeLists(ctx, w, prefix+"weights", len(refs), func(i int) ([]uint32, error) {
		lists, err := spill.Get(&scratch, refs[i])
		if err != nil {
			return nil, err
		}
		return lists[0], nil
	})
}

// A savedBlock is where a block of weights lies.
type savedBlock struct {
	first, end int
	in         *Saved
	tiles      []matrix.Ref
	tail       matrix.Ref
}

// savedBlocks returns the blocks of the input's rows, and their number of columns.
func (in *Input) savedBlocks() (blocks []savedBlock, columns int) {
	for i := range in.Weighed {
		saved := &in.Weighed[i]
		if saved.End <= in.First || saved.First >= in.End {
			continue
		}
		var h weightsHeader
		saved.File.JSON(saved.Prefix+"weights.header", &h)
		columns = h.Columns
		var refs []matrix.Ref
		for _, list := range readLists(saved.File, saved.Prefix+"weights") {
			refs = append(refs, matrix.Saved(list))
		}
		each := len(refs) / (len(h.Cuts) - 1)
		for block, first := range h.Cuts[:len(h.Cuts)-1] {
			if own := refs[block*each:][:each]; in.First <= first && first < in.End {
				blocks = append(blocks, savedBlock{first, h.Cuts[block+1], saved, own[:each-1], own[each-1]})
			}
		}
	}
	return blocks, columns
}

// Share narrows the input's rows to one of so many shares, from 0, whose saved weights take about equal work.
func (in *Input) Share(share, shares int) {
	const rowCost = 250 // of making a vector, in the time of one weight
	blocks, _ := in.savedBlocks()
	cuts, work := []int{in.First}, []int{0}
	for i, b := range blocks {
		cost := rowCost*(b.end-b.first) + b.tail.Len()
		for _, tile := range b.tiles {
			cost += tile.Len()
		}
		cuts = append(cuts, b.end)
		work = append(work, work[i]+cost)
	}
	cut := func(share int) int {
		block, _ := slices.BinarySearch(work, work[len(blocks)]*share/shares)
		return cuts[block]
	}
	in.First, in.End = cut(share), cut(share+1)
}

// openWeights is weigh for saved rows.
func (t *trainer) openWeights(_ context.Context, spill *matrix.SpillBuffer) (_ *weighted, _ *tail, err error) {
	blocks, columns := t.savedBlocks()
	cuts := []int{t.First}
	for _, b := range blocks {
		cuts = append(cuts, b.end)
	}
	w := t.newWeighted(spill, cuts, columns)
	tail := &tail{trainer: t, spill: spill}
	for i, b := range blocks {
		ofRows := func(name string) []float32 {
			return store.Get[float32](b.in.File, b.in.Prefix+name).Slice(b.first-b.in.First, b.end-b.in.First)
		}
		copy(w.all.Tiles(i), b.tiles)
		copy(w.all.Scales[b.first:], ofRows("scales"))
		copy(w.outside[b.first:], ofRows("outside"))
		tail.lists = append(tail.lists, b.tail)
	}
	if slices.ContainsFunc(tail.lists, func(list matrix.Ref) bool { return list.Len() > 0 }) {
		_, slots, _ := t.window()
		tail.layout = &layout{names: len(t.Words), slots: slots} // all that saved labels need
	}
	if t.Model == nil {
		w.layout, err = t.savedLayout()
	}
	return w, tail, err
}

// savedLayout returns the core layout of the saved rows, if a basis can be learned for it.
func (t *trainer) savedLayout() (l *layout, err error) {
	if first := t.Weighed[0]; t.ByDocument {
		l = t.documentLayout(store.Get[uint64](first.File, first.Prefix+"lengths").All(), true)
	} else if l, err = t.windowLayout(true); err != nil {
		return nil, err
	}
	return l, t.checkRoom(l.columns)
}
