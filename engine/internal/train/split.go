package train

// A split build saves what one stage hands to the next: the vocabulary, each shard's counts,
// each range's weights, the basis, the projected training rows, and the model.
// All lie in sections whose names start with a prefix.

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// SaveVocabulary stores the input's vocabulary, with the value of each id of each part, its families and its labels.
func SaveVocabulary(ctx context.Context, w *store.Writer, prefix string, in Input, opts job.Options) error {
	t := newTrainer(in, opts, true)
	vocab.New(in.Words, in.Counts).Write(w, prefix+"frame")
	w.PutJSON(prefix+"total", in.Total)
	store.Put(w, prefix+"families", t.families.heads)
	var positions []uint16
	if !in.ByDocument && !in.Plain {
		l, err := t.windowLayout(false)
		if err != nil {
			return err
		}
		labels, err := t.labelTable(ctx, l, max(1, tailSide*bit(in.Rounds > 0)))
		if err != nil {
			return err
		}
		positions = labels.Positions()
	}
	store.Put(w, prefix+"labels", positions)
	return writeLists(ctx, w, prefix+"values", len(in.values), func(part int) ([]uint32, error) { return in.values[part], nil })
}

// OpenVocabulary returns a saved vocabulary, for a corpus of the parts with these numbers. It
// serves only while the file is in use. Its words are empty until they are loaded: most steps need few or none.
func OpenVocabulary(f *store.File, prefix string, parts ...int) *Vocabulary {
	table := vocab.Open(f, prefix+"frame")
	v := &Vocabulary{Words: make([]string, table.Len()), Counts: table.Counts(), Common: table.Len(), savedWords: table}
	v.families = sync.OnceValue(func() families { return findFamilies(v.Words) })
	v.heads = store.Get[uint32](f, prefix+"families").All()
	v.savedLabels = store.Get[uint16](f, prefix+"labels")
	f.JSON(prefix+"total", &v.Total)
	for _, part := range parts {
		v.values = append(v.values, readLists(f, prefix+"values")[part].All())
	}
	return v
}

// LoadWords loads the words of the input's rows, from a saved vocabulary.
func (in Input) LoadWords() {
	if in.End-in.First == len(in.Words) {
		copy(in.Words, in.savedWords.Words())
		return
	}
	for row := in.First; row < in.End; row++ {
		in.Words[row] = in.savedWords.Word(uint32(row))
	}
}

func (t *trainer) loadLabels(l *layout) *asm.Labels {
	positions := t.savedLabels.All()
	if t.Rounds > 0 { // the tail changes them
		positions = slices.Clone(positions)
	}
	return asm.LabelsIn(positions, l.names*l.slots, t.Dims)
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

// Saved is where a step stored the rows [First, End), in a file that is in use.
type Saved struct {
	File       *store.File
	Prefix     string
	First, End int
}

// SaveBasis learns a basis from all the saved weights, and stores it as the start of a model.
func SaveBasis(ctx context.Context, w *store.Writer, prefix string, in Input, opts job.Options) error {
	in.LoadWords()
	return newTrainer(in, opts, false).withProjector(ctx, func(p *projector, arena *offheap.Arena) error {
		if err := p.learnBasis(ctx, arena, func() error { return nil }); err != nil {
			return err
		}
		p.model.heads = nil // they go with their kin
		p.model.Save(w, prefix, true)
		return nil
	})
}

// LoadBasis returns what [SaveBasis] stored for the input.
func (in Input) LoadBasis(f *store.File, prefix string) *Model {
	in.Families = 0
	m := OpenModel(f, prefix, in.Plan).Load()
	m.heads = in.heads
	return m
}

// SaveProjected stores what the input's basis makes of its rows' saved weights.
func SaveProjected(ctx context.Context, w *store.Writer, prefix string, in Input, opts job.Options) error {
	return newTrainer(in, opts, false).withProjector(ctx, func(p *projector, _ *offheap.Arena) error {
		type buffers struct {
			vectors matrix.Dense
			scratch []uint32
		}
		cuts := p.weights.all.Cuts
		rowsOf := func(b *buffers, block int) matrix.Dense { return b.vectors.Slice(0, cuts[block+1]-cuts[block]) }
		project := func(_, block int, b *buffers) error {
			if b.vectors.Rows == 0 {
				b.vectors = matrix.NewDense(nil, min(blockRows, p.End-p.First), p.Dims)
			}
			return p.project(rowsOf(b, block), block, &b.scratch)
		}
		write := func(block int, b *buffers) error {
			_, err := w.Write(offheap.Bytes(rowsOf(b, block).Data))
			return err
		}
		store.Put(w, prefix+"outside", p.weights.outside[p.First:p.End])
		w.Begin(prefix + "projected")
		return parallel.Ordered(ctx, p.workers(), len(cuts)-1, project, write)
	})
}

// loadProjected sets dst to the saved rows from first on.
func (p *projector) loadProjected(dst matrix.Dense, first int, scratch *[]uint32) {
	for _, saved := range p.Projected {
		if lo, hi := max(first, saved.First), min(first+dst.Rows, saved.End); lo < hi {
			values := store.Get[float32](saved.File, saved.Prefix+"projected").Part((lo-saved.First)*dst.Stride(), (hi-saved.First)*dst.Stride())
			copy(dst.Slice(lo-first, hi-first).Data, values.Load(scratch))
		}
	}
}

// SaveModel completes the input's basis from the projected rows, and stores the model.
func SaveModel(ctx context.Context, w *store.Writer, prefix string, in Input, opts job.Options) error {
	in.End = in.TrainingRows()
	in.LoadWords()
	t := &trainer{Input: in, opts: opts}
	if in.Families > 0 {
		t.families = in.families()
	}
	return t.withProjector(ctx, func(p *projector, arena *offheap.Arena) error {
		for _, saved := range p.Projected {
			copy(p.weights.outside[saved.First:], store.Get[float32](saved.File, saved.Prefix+"outside").All())
		}
		ngrams, err := p.sharedNgrams(ctx, p.weights)
		if err != nil {
			return err
		}
		if err := p.learnFromRows(ctx, arena, ngrams); err != nil {
			return err
		}
		p.model.Save(w, prefix, true)
		return nil
	})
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

// readLists finds the lists that writeLists stored.
func readLists(f *store.File, name string) []store.Array[uint32] {
	words, ends := store.Get[uint32](f, name), store.Get[uint64](f, name+".ends").All()
	lists := make([]store.Array[uint32], len(ends)-1)
	for i := range lists {
		lists[i] = words.Part(int(ends[i]), int(ends[i+1]))
	}
	return lists
}
