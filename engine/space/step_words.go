package space

// These steps settle the words: which get rows, and which text is counted for whom.
// Clean text needs only the first, and the others then save empty files.

import (
	"context"
	"fmt"

	"github.com/lexspace/lexspace/engine/internal/sample"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/vocab"
)

// mergeVocabulary saves the shards' vocabulary or, if they must be sifted first, what to sift them by.
func (in *stepInputs) mergeVocabulary(ctx context.Context, w *writer) error {
	shards := in.files[ReadStage]
	for _, shard := range shards {
		if shard.Rules != w.Rules || shard.Split.Index != shards[0].Split.Index {
			return shard.foreign(shards[0])
		}
		if s := shard.Settings; s.Baskets != w.Settings.Baskets || s.Forms.POS != w.Settings.Forms.POS || s.Forms.PhrasePasses != w.Settings.Forms.PhrasePasses {
			return fmt.Errorf("%s was read with other settings for baskets, parts of speech or phrases; give both steps the same", shard.Path())
		}
	}
	saveShardList(w, shards, 0)
	c, err := newCorpus(joinShards(shards, ""), nil, w.opts)
	if err != nil {
		return err
	}
	c.formOf = w.Settings.Forms.mapFor(c.stream, w.Rules)
	w.Settings.Forms.save(w.Writer)
	rows, found, err := build{}.inputAndSurvey(ctx, w, c)
	switch {
	case err != nil:
		return err
	case found.repeats == nil && found.classifier == nil:
		return w.saveVocabulary(ctx, rows)
	}
	w.Split.Sifts = true
	if found.repeats != nil {
		found.repeats.Save(w.Writer)
	}
	if found.classifier != nil {
		found.classifier.Save(w.Writer)
	}
	return nil
}

// saveVocabulary stores the vocabulary of a corpus that has no communities.
func (w *writer) saveVocabulary(ctx context.Context, rows train.Input) error {
	if err := w.acceptRows(rows); err != nil {
		return err
	}
	return train.SaveVocabulary(ctx, w.Writer, "", rows, w.opts)
}

// joinShards returns the corpus that some files hold under some prefixes.
func joinShards(files []*stepFile, prefixes ...string) *index.Corpus {
	var shards []index.Shard
	for _, f := range files {
		for _, prefix := range prefixes {
			shards = append(shards, index.OpenShard(f.File, prefix))
		}
	}
	return index.JoinShards(files[0].Rules, 0, shards...)
}

// saveShardList stores where each shard lies in each of so many communities.
func saveShardList(w *writer, shards []*stepFile, communities int) {
	entries := make([]shardEntry, len(shards))
	for _, prefix := range prefixes(communities) {
		var before uint64
		for i, shard := range shards {
			entries[i] = shardEntry{shard.ID(), append(entries[i].Before, before)}
			before += index.OpenShard(shard.File, prefix).Tokens()
		}
	}
	w.PutJSON("shards", entries)
}

// sift saves a shard without its repeats, and parted into its communities.
func (in *stepInputs) sift(ctx context.Context, w *writer) error {
	shard, entry, err := in.ownShard(in.vocabulary)
	if err != nil {
		return err
	}
	w.Split.Part, w.Split.Parts = shard.Split.Part, shard.Split.Parts
	if !in.vocabulary.Split.Sifts {
		return nil
	}
	c, err := newCorpus(joinShards([]*stepFile{shard}, ""), nil, w.opts)
	if err != nil {
		return err
	}
	if repeats := sample.OpenRepeats(in.vocabulary.File); repeats != nil {
		if c, err = w.dropRepeats(ctx, c, repeats, entry.Before[0]); err != nil {
			return err
		}
		defer c.Close()
	}
	classifier := sample.OpenClassifier(in.vocabulary.File)
	if classifier == nil {
		return c.SaveShard(ctx, w.Writer, "", w.opts)
	}
	for community, prefix := range prefixes(classifier.Len()) {
		part, err := classifier.Select(ctx, c.stream, c.Rules, community, w.opts)
		if err != nil {
			return err
		}
		err = part.SaveShard(ctx, w.Writer, prefix, w.opts)
		part.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// revise saves the vocabulary of the sifted shards, and of each of their communities.
func (in *stepInputs) revise(ctx context.Context, w *writer) error {
	shards, err := in.all(SiftStage)
	if err != nil || !in.vocabulary.Split.Sifts {
		return err
	}
	for _, shard := range shards {
		w.Repeated += shard.Repeated
	}
	communities := 0
	if classifier := sample.OpenClassifier(in.vocabulary.File); classifier != nil {
		communities = classifier.Len()
	}
	saveShardList(w, shards, communities)
	var formOf func(string) string
	if m, changes := w.Settings.Forms.wordMap(w.Rules, openFormTables(in.vocabulary.File)); changes {
		formOf = m.Form
	}
	choose := func(b build, prefixes ...string) (train.Input, error) {
		c, err := newCorpus(joinShards(shards, prefixes...), formOf, w.opts)
		if err != nil {
			return train.Input{}, err
		}
		return b.input(ctx, c, *w.Settings, w.opts)
	}
	whole, err := choose(build{}, prefixes(communities)...)
	if err != nil {
		return err
	}
	if communities == 0 {
		return w.saveVocabulary(ctx, whole)
	}
	if err := w.acceptRows(whole); err != nil {
		return err
	}
	table := vocab.New(whole.Words, whole.Counts)
	table.Write(w.Writer, "frame")
	b := build{also: barelyCommon(table, w.Settings.MinCount)}
	for _, prefix := range prefixes(communities) {
		rows, err := choose(b, prefix)
		if err == nil && canLearn(rows) {
			err = train.SaveVocabulary(ctx, w.Writer, prefix, rows, w.opts)
		}
		if err != nil {
			return err
		}
		w.Communities = append(w.Communities, rows.Total)
	}
	return nil
}
