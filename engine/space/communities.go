package space

// Each community of a corpus is trained as a space of its own, in a temporary file. Their
// bases start from different labels, so they are nearly unrelated, and share the dimensions
// as any two random labels do. A word that occurs in several gets the sum of its vectors,
// each with its share of the word's occurrences as its squared length.

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/engine/internal/sample"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/engine/internal/vec"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// communityPrefix starts the names of a community's sections.
func communityPrefix(community int) string { return fmt.Sprintf("c%d.", community) }

// writeCommunities is write for a corpus that the classifier parts. whole has the rows to make.
func (b build) writeCommunities(ctx context.Context, w *writer, c corpus, whole train.Input, classifier *sample.Classifier) error {
	rows := vocab.New(whole.Words, whole.Counts)
	w.makeRoomForCorpus()
	var files []*store.File
	var totals []uint64
	for community := range classifier.Len() {
		temporary, err := store.Private().Create(filepath.Join(w.opts.TempDir, "(temporary file)"), Kind)
		if err != nil {
			return err
		}
		defer temporary.Discard()
		part, err := classifier.Select(ctx, c.stream, c.Rules, community, w.opts)
		if err != nil {
			return err
		}
		total, err := b.trainCommunity(ctx, &writer{Writer: temporary, header: header{Dims: w.Dims, Settings: w.Settings, Split: new(Split)}, opts: w.opts}, part, c.formOf, community, whole, rows)
		if err != nil {
			return err
		}
		file, err := store.Open(temporary.Name(), Kind)
		if err != nil {
			return err
		}
		defer file.Close()
		files = append(files, file)
		totals = append(totals, total)
	}

	parts := make([]spacefile.Rows, len(files))
	for i, file := range files {
		parts[i] = spacefile.Open(file, w.Dims)
	}
	words, counts := b.rowsOf(whole)
	vectors := w.eachRow(len(words), func(sum, addend []float32, row int) error {
		for _, part := range parts {
			if row%(1<<13) == 0 { // the files would otherwise count against the budget
				part.Evict()
			}
			if id, ok := part.Words.Find(words[row]); ok && whole.Wanted(whole.First+row) {
				part.At(int(id)).Expand(addend)
				asm.Mix(sum, 1, addend, float32(math.Sqrt(float64(part.Words.Count(id))/float64(counts[row]))))
			}
		}
		vec.Normalise(sum)
		return nil
	})
	return w.writeRows(ctx, words, counts, vectors, func() {
		switch {
		case b.like != nil:
			w.Communities = b.like.header.Communities
			w.copyModel(b.like.file)
		case b.kind != PartKind:
			w.Communities = totals
			w.Settings.Forms.save(w.Writer)
			classifier.Save(w.Writer)
			for _, file := range files {
				w.copyModel(file)
			}
		}
	})
}

// trainCommunity writes a community's vectors for the rows that are wanted of the whole, and its
// model if that is learned. It returns the community's size, and closes its corpus.
func (b build) trainCommunity(ctx context.Context, w *writer, part *index.Corpus, formOf func(string) string, community int, whole train.Input, rows *vocab.Table) (total uint64, err error) {
	defer part.Close()
	s := *w.Settings
	s.Only = nil
	b.community = community
	// A word that is just common enough in the whole may be so in none of its parts.
	b.also = func(word string) bool {
		row, ok := rows.Find(word)
		return ok && rows.Count(row) < 3*s.MinCount
	}
	c, err := newCorpus(part, formOf, w.opts)
	if err != nil {
		return 0, err
	}
	in, err := b.input(ctx, c, s, w.opts)
	if err != nil {
		return 0, err
	}
	learning := b.like == nil && b.basis == nil
	if !learning { // only the rows from the first that is wanted to the last
		in.First, in.End = len(in.Words), 0
		for i, word := range in.Words {
			if row, ok := rows.Find(word); ok && whole.First <= int(row) && int(row) < whole.End {
				in.First, in.End = min(in.First, i), i+1
			}
		}
	}
	if in.First >= in.End || learning && in.Counts[0] < s.MinContext || !learning && in.Model == nil {
		err = w.writeRows(ctx, nil, nil, spacefile.Source{}, nil)
	} else {
		err = train.Run(ctx, in, w.opts, func(vectors spacefile.Source, model *train.Model) error {
			if learning {
				vocab.New(in.Words, in.Counts).Write(w.Writer, communityPrefix(community)+"frame")
				model.Save(w.Writer, communityPrefix(community), true)
			}
			return w.writeRows(ctx, in.Words[in.First:in.End], in.Counts[in.First:in.End], vectors, nil)
		})
	}
	if err == nil {
		_, err = w.Finish()
	}
	return in.Total, err
}
