package space

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// Build builds a space from a corpus and saves it at path. Until it succeeds,
// the file that was there stays whole.
func Build(ctx context.Context, path string, corpus *index.Corpus, s Settings, opts job.Options) (Info, error) {
	return save(ctx, path, Kind, corpus, s, nil, opts, func(w *writer, b *builder) error {
		err := b.write(ctx, w, 0, len(b.words))
		b.saveModel(w)
		return err
	})
}

// save is what all builds share. It chooses the vocabulary, as by
// chooseVocabulary, has fill write the file, and publishes it.
func save(ctx context.Context, path string, kind store.Kind, corpus *index.Corpus, s Settings, alsoCount func(word string) bool, opts job.Options, fill func(*writer, *builder) error) (Info, error) {
	if err := s.Check(); err != nil {
		return Info{}, err
	}
	if corpus.Rules.Tokenizer == text.Whitespace && !s.SpellIDs {
		s.Spelling = 0
	}
	if opts.TempDir == "" {
		opts.TempDir = filepath.Dir(path)
	}
	w, err := newWriter(path, kind, header{Dims: s.Dims, Settings: &s})
	if err != nil {
		return Info{}, err
	}
	defer w.Discard()
	err = s.Forms.prepare(ctx, corpus, opts, func(corpus *index.Corpus, formOf former) error {
		v, err := chooseVocabulary(ctx, corpus, formOf, &s, alsoCount, opts.Workers())
		if err != nil {
			return err
		}
		w.header.CorpusWords, w.header.Rules = v.total, corpus.Rules
		b := &builder{Settings: &s, vocabulary: v, corpus: corpus, frame: frame{counts: v.counts, total: v.total}, opts: opts}
		defer b.arena.Free()
		return fill(w, b)
	})
	if err != nil {
		return Info{}, err
	}
	return w.commit(ctx)
}

// A builder makes the vectors of a vocabulary, inside its corpus's Use.
type builder struct {
	*Settings
	*vocabulary
	corpus *index.Corpus
	frame  frame
	model  *model // nil until it has been learned, unless it is given
	opts   job.Options

	arena  offheap.Arena // holds a learned model
	table  *count.Table
	spread []float32 // for entropy weights with a window: each row's factor as a context
}

// write stores the rows [first, end) and their words.
func (b *builder) write(ctx context.Context, w *writer, first, end int) error {
	emit := func(workers int, batches []int, produce producer) error {
		opts := b.opts
		opts.Threads = workers
		return w.writeRows(ctx, b.words[first:end], b.counts[first:end], batches, opts, func(worker, batch int, out *rowBatch) error {
			produce(worker, batch, out.add)
			return nil
		})
	}
	if first == end {
		return emit(1, []int{first}, nil)
	}
	return b.build(ctx, first, end, emit)
}

// saveModel stores what puts other words into the space's coordinates.
func (b *builder) saveModel(w *writer) {
	b.Forms.save(w.Writer)
	if b.Rounds > 0 && b.model != nil {
		b.model.save(w)
	}
}

// A producer gives add the vector of each row of a batch, in order.
// No two calls with one worker overlap.
type producer func(worker, batch int, add func(vector []float32))

// A sink takes the vectors of the batches of rows that are cut at batches, from so many workers.
type sink func(workers int, batches []int, produce producer) error

// build sends the vectors of the rows [first, end) to emit.
func (b *builder) build(ctx context.Context, first, end int, emit sink) (err error) {
	plan := count.Plan{Values: b.values, Counts: b.counts, Keep: b.frame.keep(newThinning(b.Thin, b.frame.total), len(b.words))}
	if b.Weights == Entropy && !b.ByDocument {
		if b.spread, err = b.measureSpread(ctx, plan); err != nil {
			return err
		}
	}
	var w *weigher
	if !b.ByDocument {
		if w, err = b.newWeigher(b.Rounds > 0); err != nil {
			return err
		}
		plan.Taps = w.taps
	}
	if plan.First, plan.End, plan.Spend = first, end, true; b.Rounds == 0 {
		plan.Only = b.wanted()
	}
	if b.table, err = count.New(ctx, b.corpus, plan, b.opts); err != nil {
		return err
	}
	defer b.table.Close()
	if b.ByDocument { // they are known only once they are counted
		if w, err = b.newWeigher(b.Rounds > 0); err != nil {
			return err
		}
	}
	if b.Rounds > 0 {
		return b.reflected(ctx, w, emit)
	}
	return b.linear(ctx, w, emit)
}

// wanted returns which rows get vectors.
func (b *builder) wanted() func(row int) bool {
	if b.Only == nil {
		return func(int) bool { return true }
	}
	only := map[string]bool{}
	for _, word := range b.Only {
		only[word] = true
	}
	return func(row int) bool { return only[b.words[row]] }
}

// names returns how many things have labels, and the name that each label is drawn from.
func (b *builder) names() (int, func(i int) string) {
	if b.ByDocument {
		return len(b.table.Lengths), strconv.Itoa
	}
	return len(b.words), func(row int) string { return b.words[row] }
}

// linear is plain Random Indexing: a row is the weighted sum of its contexts' labels.
func (b *builder) linear(ctx context.Context, w *weigher, emit sink) error {
	names, name := b.names()
	labels, err := drawLabels(ctx, b.opts.Workers(), b.Settings, names, w.slots, 1, name)
	if err != nil {
		return err
	}
	cursors, free := b.table.Cursors(b.table.Readers(2 * 4 * count.BatchRows * b.Dims))
	defer free()
	batches, rows := b.table.Batches, make([]weighted, len(cursors))
	return emit(len(cursors), batches, func(worker, batch int, add func([]float32)) {
		row, vector := rows[worker], make([]float32, b.Dims+1)
		cursors[worker].Seek(batch)
		for range batches[batch+1] - batches[batch] {
			contexts, counts := cursors[worker].Next()
			w.weigh(&row, contexts, counts)
			clear(vector)
			labels.AddTo(vector, row.columns, row.weights)
			add(vector[:b.Dims])
		}
		rows[worker] = row
	})
}
