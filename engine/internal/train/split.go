package train

// A split build saves what one stage hands to the next: the vocabulary, each
// shard's counts, and each range's weights. All lie in sections whose names start with a prefix.

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// Save stores the vocabulary, with the value of each id of each part, and with its families if the plan has any.
func (v *Vocabulary) Save(ctx context.Context, w *store.Writer, prefix string, plan Plan) error {
	vocab.New(v.Words, v.Counts).Write(w, prefix+"frame")
	w.PutJSON(prefix+"total", v.Total)
	if plan.Families > 0 {
		store.Put(w, prefix+"families", v.families().heads)
	}
	return writeLists(ctx, w, prefix+"values", len(v.values), func(part int) ([]uint32, error) { return v.values[part], nil })
}

// OpenVocabulary returns a saved vocabulary, for a corpus of the parts with these numbers.
// It serves only while the file is in use.
func OpenVocabulary(f *store.File, prefix string, parts ...int) *Vocabulary {
	table := vocab.Open(f, prefix+"frame")
	v := &Vocabulary{Words: table.Words(), Counts: table.Counts(), Common: table.Len()}
	v.families = sync.OnceValue(func() families { return findFamilies(v.Words) })
	f.JSON(prefix+"total", &v.Total)
	if f.Has(prefix + "families") {
		v.heads = store.Get[uint32](f, prefix+"families").All()
	}
	for _, part := range parts {
		v.values = append(v.values, listAt(f, prefix+"values", part).All())
	}
	return v
}

// SaveCounts stores the counts of one of so many slices, from 0, of the input's corpus. [count.OpenRun] finds them.
func SaveCounts(ctx context.Context, w *store.Writer, prefix string, in Input, slice, slices int, opts job.Options) error {
	plan, _, err := newTrainer(in, opts, false).countPlan(in.Rounds > 0)
	if err != nil {
		return err
	}
	plan.Slice, plan.Slices = slice, slices
	return count.Save(ctx, w, prefix, in.Corpus, plan, opts)
}

// Weights are where [SaveWeights] stored some rows, in a file that is in use.
type Weights struct {
	File   *store.File
	Prefix string
}

type weightsHeader struct {
	Columns int   `json:"columns"`
	Cuts    []int `json:"cuts"`
	Tail    bool  `json:"tail"`
}

// SaveWeights stores the weighted and pruned rows of the input's range, a block at a time.
func SaveWeights(ctx context.Context, w *store.Writer, prefix string, in Input, opts job.Options) error {
	spill := matrix.NewSpillBuffer(opts)
	defer spill.Close()
	weights, tail, err := newTrainer(in, opts, false).weigh(ctx, spill)
	if err != nil {
		return err
	}
	w.PutJSON(prefix+"weights.header", weightsHeader{weights.all.Cols, weights.all.Cuts, tail.layout != nil})
	store.Put(w, prefix+"outside", weights.outside[in.First:in.End])
	if in.First == 0 {
		store.Put(w, prefix+"lengths", weights.lengths)
	}
	var block, scratch []uint32
	err = writeLists(ctx, w, prefix+"weights", len(tail.lists), func(i int) (_ []uint32, err error) {
		block, err = weights.all.AppendBlock(block[:0], i, &scratch)
		return block, err
	})
	if err != nil {
		return err
	}
	return writeLists(ctx, w, prefix+"tail", len(tail.lists), func(i int) ([]uint32, error) {
		lists, err := spill.Get(&scratch, tail.lists[i])
		return slices.Concat(lists...), err
	})
}

// loadWeights is weigh for saved rows. Learning loads only those that it needs, and the tail.
func (t *trainer) loadWeights(ctx context.Context, spill *matrix.SpillBuffer) (_ *weighted, _ *tail, err error) {
	type savedBlock struct {
		Weights
		number int
	}
	var (
		h       weightsHeader
		blocks  []savedBlock
		outside []float32
		hasTail bool
		cuts    = []int{t.First}
	)
	for _, saved := range t.Weighed {
		saved.File.JSON(saved.Prefix+"weights.header", &h)
		cuts = append(cuts, h.Cuts[1:]...)
		outside = append(outside, store.Get[float32](saved.File, saved.Prefix+"outside").All()...)
		hasTail = hasTail || h.Tail
		for number := range len(h.Cuts) - 1 {
			blocks = append(blocks, savedBlock{saved, number})
		}
	}
	w := t.newWeighted(spill, cuts, h.Columns)
	copy(w.outside[t.First:], outside)
	tail := &tail{trainer: t, spill: spill, lists: make([]matrix.Ref, len(blocks))}
	if hasTail {
		if tail.layout, err = t.windowLayout(false); err != nil {
			return nil, nil, err
		}
	}
	needed := t.End
	if t.Model == nil {
		needed = max(t.coreRows(), trainingRows)
		if w.layout, err = t.savedLayout(); err != nil {
			return nil, nil, err
		}
	}

	buffers := make([][]uint32, t.opts.DiskWorkers(16<<20))
	return w, tail, parallel.For(ctx, len(buffers), len(blocks), func(worker, i int) (err error) {
		load := func(name string) []uint32 {
			return listAt(blocks[i].File, blocks[i].Prefix+name, blocks[i].number).Load(&buffers[worker])
		}
		if tail.lists[i], err = spill.Put(load("tail")); err != nil || cuts[i] >= needed {
			return err
		}
		return w.all.RestoreBlock(i, load("weights"))
	})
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

// writeLists stores n lists, one after another, and where each ends.
func writeLists(ctx context.Context, w *store.Writer, name string, n int, list func(i int) ([]uint32, error)) error {
	ends := make([]uint64, n+1)
	w.Begin(name)
	for i := range n {
		words, err := list(i)
		if err == nil {
			_, err = w.Write(offheap.Bytes(words))
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		ends[i+1] = ends[i] + uint64(len(words))
	}
	store.Put(w, name+".ends", ends)
	return nil
}

func listAt(f *store.File, name string, i int) store.Array[uint32] {
	ends := store.Get[uint64](f, name+".ends").Slice(i, i+2)
	return store.Get[uint32](f, name).Part(int(ends[0]), int(ends[1]))
}
