package space

// These steps turn shards into rows. Each does for every community what it would for a whole corpus.

import (
	"context"
	"sort"

	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/sample"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Range is the rows [First, End) of a corpus, or of one of its communities.
type Range struct {
	First int `json:"first"`
	End   int `json:"end"`
}

// count saves the counts of a slice of one shard.
func (in *stepInputs) count(ctx context.Context, w *writer) error {
	shard, entry, err := in.ownShard(in.final)
	if err != nil {
		return err
	}
	w.Split.Shard = shard.Split.Part
	return in.eachCommunity(func(community int, prefix string, rows train.Input) error {
		rows.Corpus = index.JoinShards(w.Rules, entry.Before[community], index.OpenShard(shard.File, prefix))
		return train.SaveCounts(ctx, w.Writer, prefix, rows, w.Split.Part-1, w.Split.Parts, w.opts)
	}, w.Split.Shard-1)
}

// eachRange is [stepInputs.eachCommunity] for the step's own range of the counted rows, where that is not empty.
func (in *stepInputs) eachRange(w *writer, f func(prefix string, rows train.Input) error) error {
	files, err := in.counts()
	if err != nil {
		return err
	}
	w.Split.Ranges = make([]Range, max(1, len(w.Communities)))
	return in.eachCommunity(func(community int, prefix string, rows train.Input) error {
		for _, f := range files {
			rows.Counted = append(rows.Counted, count.OpenRun(f.File, prefix))
		}
		rows.First, rows.End = count.Range(rows.Counted, rows.Counts, w.Split.Part-1, w.Split.Parts)
		w.Split.Ranges[community] = Range{rows.First, rows.End}
		if rows.First == rows.End {
			return nil
		}
		return f(prefix, rows)
	})
}

// weigh saves a range's weighted rows.
func (in *stepInputs) weigh(ctx context.Context, w *writer) error {
	return in.eachRange(w, func(prefix string, rows train.Input) error {
		return train.SaveWeights(ctx, w.Writer, prefix, rows, w.opts)
	})
}

// learn saves the models, as the space will hold them.
func (in *stepInputs) learn(ctx context.Context, w *writer) error {
	files, err := in.all(WeighStage)
	if err != nil {
		return err
	}
	return in.eachCommunity(func(community int, prefix string, rows train.Input) error {
		for _, f := range files {
			if r := f.Split.Ranges[community]; r.First < r.End {
				rows.Weighed = append(rows.Weighed, train.Weights{File: f.File, Prefix: prefix})
			}
		}
		return train.Run(ctx, rows, w.opts, func(_ spacefile.Source, model *train.Model) error {
			if w.Communities != nil {
				vocab.Open(in.final.File, prefix+"frame").Write(w.Writer, prefix+"frame")
			}
			model.Save(w.Writer, prefix, true)
			return nil
		})
	})
}

// project saves a range's vectors: as a piece of the space or, if there are communities, as rows yet to be summed.
func (in *stepInputs) project(ctx context.Context, w *writer) error {
	var ranges []train.Input
	var err error
	if w.Settings.Rounds == 0 {
		err = in.eachRange(w, func(_ string, rows train.Input) error {
			ranges = append(ranges, rows)
			return nil
		})
	} else {
		ranges, err = in.weighedRanges(w)
	}
	if err != nil {
		return err
	}
	if w.Communities != nil {
		return w.writeRanges(ctx, ranges, spacefile.Table{Source: spacefile.Source{Cuts: []int{0}}})
	}
	if len(ranges) == 0 {
		return spacefile.WritePiece(ctx, w.Writer, spacefile.Table{})
	}
	return train.Run(ctx, ranges[0], w.opts, func(vectors spacefile.Source, _ *train.Model) error {
		return spacefile.WritePiece(ctx, w.Writer, in.final.spaceTable(ranges[0].Words, ranges[0].Counts, vectors))
	})
}

// spaceTable returns the table that the finished space stores, where f holds its vocabulary.
func (f *stepFile) spaceTable(words []string, counts []uint64, vectors spacefile.Source) spacefile.Table {
	h := f.header
	h.Split = nil
	return h.table(words, counts, vectors)
}

// weighedRanges returns the rows of the one file of weights among the inputs, each with its model.
func (in *stepInputs) weighedRanges(w *writer) (ranges []train.Input, err error) {
	weights, err := in.one(WeighStage)
	if err != nil {
		return nil, err
	}
	models, err := in.one(LearnStage)
	if err != nil {
		return nil, err
	}
	w.Split.Part, w.Split.Parts, w.Split.Ranges = weights.Split.Part, weights.Split.Parts, weights.Split.Ranges
	w.Split.Basis = models.ID()
	err = in.eachCommunity(func(community int, prefix string, rows train.Input) error {
		if r := w.Split.Ranges[community]; r.First < r.End {
			rows.First, rows.End = r.First, r.End
			rows.Weighed = []train.Weights{{File: weights.File, Prefix: prefix}}
			rows.Model = train.OpenModel(models.File, prefix, rows.Plan).Load()
			ranges = append(ranges, rows)
		}
		return nil
	})
	return ranges, err
}

// writeRanges stores the rows of a table, and after them those of some ranges.
// It calls itself, since a source lives only inside the call that makes it.
func (w *writer) writeRanges(ctx context.Context, ranges []train.Input, t spacefile.Table) error {
	if len(ranges) == 0 {
		return w.writeRows(ctx, t.Words, t.Counts, t.Source, nil)
	}
	rows := ranges[0]
	return train.Run(ctx, rows, w.opts, func(vectors spacefile.Source, _ *train.Model) error {
		t.Words = append(t.Words, rows.Words[rows.First:rows.End]...)
		t.Counts = append(t.Counts, rows.Counts[rows.First:rows.End]...)
		t.Source = t.Source.Then(vectors)
		return w.writeRanges(ctx, ranges[1:], t)
	})
}

// join writes the space.
func (in *stepInputs) join(ctx context.Context, w *writer) error {
	parts, err := in.all(ProjectStage)
	if err != nil {
		return err
	}
	var models *stepFile
	if w.Settings.Rounds > 0 {
		if models, err = in.one(LearnStage); err != nil {
			return err
		}
	}
	var files []*store.File
	for _, part := range parts {
		if models != nil && part.Split.Basis != models.ID() {
			return part.foreign(models)
		}
		files = append(files, part.File)
	}
	saveModels := func() {
		Forms{tables: openFormTables(in.vocabulary.File)}.save(w.Writer)
		if classifier := sample.OpenClassifier(in.vocabulary.File); classifier != nil {
			classifier.Save(w.Writer)
		}
		if models != nil {
			w.copyModel(models.File)
		}
	}
	table := vocab.Open(in.final.File, "frame")
	words, counts := table.Words(), table.Counts()
	if w.Communities == nil {
		return w.writeRows(ctx, words, counts, spacefile.JoinPieces(files, w.opts.DiskWorkers(4<<20)), saveModels)
	}
	return w.writeRows(ctx, words, counts, w.sums(words, counts, w.Settings.wanted(words), in.communityRows(parts)), saveModels)
}

// communityRows finds each community's vectors in the files of the project stage.
func (in *stepInputs) communityRows(parts []*stepFile) (all []communityRows) {
	held := make([]spacefile.Rows, len(parts))
	for i, part := range parts {
		held[i] = spacefile.Open(part.File, part.Dims)
	}
	for community, prefix := range prefixes(len(in.final.Communities)) {
		if !in.final.Has(prefix + "frame") {
			continue
		}
		at := func(row int) spacefile.Row {
			i := sort.Search(len(parts), func(i int) bool { return parts[i].Split.Ranges[community].End > row })
			ranges := parts[i].Split.Ranges
			for _, earlier := range ranges[:community] {
				row += earlier.End - earlier.First
			}
			return held[i].At(row - ranges[community].First)
		}
		evict := func() {
			for i := range held {
				held[i].Evict()
			}
		}
		all = append(all, communityRows{vocab.Open(in.final.File, prefix+"frame"), at, evict})
	}
	return all
}
