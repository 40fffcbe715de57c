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

// note records the rows that a file holds of a community, and reports whether there are any.
func (s *Split) note(community int, rows train.Input) bool {
	s.Ranges[community] = Range{rows.First, rows.End}
	return rows.First < rows.End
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
	return in.eachCommunity(func(community int, prefix string, rows train.Input) error {
		for _, f := range files {
			rows.Counted = append(rows.Counted, count.OpenRun(f.File, prefix))
		}
		rows.First, rows.End = count.Range(rows.Counted, rows.Counts, w.Split.Part-1, w.Split.Parts)
		if !w.Split.note(community, rows) {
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

// savedRows returns where some files hold a community's rows.
func savedRows(files []*stepFile, community int, prefix string) (all []train.Saved) {
	for _, f := range files {
		if r := f.Split.Ranges[community]; r.First < r.End {
			all = append(all, train.Saved{File: f.File, Prefix: prefix, First: r.First, End: r.End})
		}
	}
	return all
}

// basis saves the bases.
func (in *stepInputs) basis(ctx context.Context, w *writer) error {
	files, err := in.all(WeighStage)
	if err != nil {
		return err
	}
	return in.eachCommunity(func(community int, prefix string, rows train.Input) error {
		rows.Weighed = savedRows(files, community, prefix)
		return train.SaveBasis(ctx, w.Writer, prefix, rows, w.opts)
	})
}

// eachShare is [stepInputs.eachCommunity] for the step's own share of the weighed rows before end, where that is not empty.
func (in *stepInputs) eachShare(w *writer, end func(train.Input) int, f func(prefix string, rows train.Input) error) error {
	files, err := in.all(WeighStage)
	if err != nil {
		return err
	}
	return in.eachCommunity(func(community int, prefix string, rows train.Input) error {
		rows.Weighed = savedRows(files, community, prefix)
		rows.End = end(rows)
		rows.Share(w.Split.Part-1, w.Split.Parts)
		if !w.Split.note(community, rows) {
			return nil
		}
		return f(prefix, rows)
	})
}

// project saves what the bases make of a share of the training rows. With no reflection, it makes a range's rows from their counts.
func (in *stepInputs) project(ctx context.Context, w *writer) error {
	if w.Settings.Rounds == 0 {
		var ranges []train.Input
		err := in.eachRange(w, func(_ string, rows train.Input) error {
			ranges = append(ranges, rows)
			return nil
		})
		if err != nil {
			return err
		}
		return w.writePiece(ctx, ranges)
	}
	bases, err := in.one(BasisStage)
	if err != nil {
		return err
	}
	w.Split.Basis = bases.ID()
	return in.eachShare(w, train.Input.TrainingRows, func(prefix string, rows train.Input) error {
		rows.Model = rows.LoadBasis(bases.File, prefix)
		return train.SaveProjected(ctx, w.Writer, prefix, rows, w.opts)
	})
}

// withBasis returns the file of a stage that learns, and all those of another, which must have the same basis.
// One that was learned again on another kind of CPU may differ.
func (in *stepInputs) withBasis(learning, stage Stage) (learned *stepFile, files []*stepFile, err error) {
	if learned, err = in.one(learning); err != nil {
		return nil, nil, err
	}
	for _, f := range in.files[stage] {
		if f.Split.Basis != learned.ID() && f.Split.Basis != learned.Split.Basis {
			return nil, nil, f.foreign(learned)
		}
	}
	files, err = in.all(stage)
	return learned, files, err
}

// learn saves the models, as the space will hold them.
func (in *stepInputs) learn(ctx context.Context, w *writer) error {
	bases, files, err := in.withBasis(BasisStage, ProjectStage)
	if err != nil {
		return err
	}
	w.Split.Basis = bases.ID()
	return in.eachCommunity(func(community int, prefix string, rows train.Input) error {
		if w.Communities != nil {
			vocab.Open(in.final.File, prefix+"frame").Write(w.Writer, prefix+"frame")
		}
		rows.Projected = savedRows(files, community, prefix)
		rows.Model = rows.LoadBasis(bases.File, prefix)
		return train.SaveModel(ctx, w.Writer, prefix, rows, w.opts)
	})
}

// finish saves a share of the finished rows.
func (in *stepInputs) finish(ctx context.Context, w *writer) error {
	models, err := in.one(LearnStage)
	if err != nil {
		return err
	}
	w.Split.Basis = models.ID()
	var ranges []train.Input
	err = in.eachShare(w, func(all train.Input) int { return all.End }, func(prefix string, rows train.Input) error {
		rows.Model = train.OpenModel(models.File, prefix, rows.Plan).Load()
		ranges = append(ranges, rows)
		return nil
	})
	if err != nil {
		return err
	}
	return w.writePiece(ctx, ranges)
}

// writePiece stores a range's vectors as a piece of the space or, if there are communities, those of each as rows yet to be summed.
func (w *writer) writePiece(ctx context.Context, ranges []train.Input) error {
	for _, rows := range ranges {
		rows.LoadWords()
	}
	if w.Communities != nil {
		return w.writeRanges(ctx, ranges, spacefile.Table{Source: spacefile.Source{Cuts: []int{0}}})
	}
	if len(ranges) == 0 {
		return spacefile.WritePiece(ctx, w.Writer, spacefile.Table{})
	}
	space := w.header
	space.Split = nil
	return train.Run(ctx, ranges[0], w.opts, func(vectors spacefile.Source, _ *train.Model) error {
		return spacefile.WritePiece(ctx, w.Writer, space.table(ranges[0].Words, ranges[0].Counts, vectors))
	})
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
func (in *stepInputs) join(ctx context.Context, w *writer) (err error) {
	var models *stepFile
	var parts []*stepFile
	if w.Settings.Rounds > 0 {
		models, parts, err = in.withBasis(LearnStage, FinishStage)
	} else {
		parts, err = in.all(ProjectStage)
	}
	if err != nil {
		return err
	}
	var files []*store.File
	for _, part := range parts {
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

// communityRows finds each community's vectors in the files of the finish stage.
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
