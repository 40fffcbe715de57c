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

	parts := make([]communityRows, len(files))
	for i, file := range files {
		rows := spacefile.Open(file, w.Dims)
		parts[i] = communityRows{rows.Words, rows.At, rows.Evict}
	}
	words, counts := b.rowsOf(whole)
	vectors := w.sums(words, counts, w.Settings.wanted(words), parts)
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

// communityRows are the vectors that one community gives its words.
type communityRows struct {
	words *vocab.Table
	at    func(row int) spacefile.Row
	evict func()
}

// sums returns the source of the vectors that some words have in all the communities together.
func (w *writer) sums(words []string, counts []uint64, wanted func(row int) bool, parts []communityRows) spacefile.Source {
	return w.eachRow(len(words), func(sum, addend []float32, row int) error {
		for _, part := range parts {
			if row%(1<<13) == 0 { // the files would otherwise count against the budget
				part.evict()
			}
			if id, ok := part.words.Find(words[row]); ok && wanted(row) {
				part.at(int(id)).Expand(addend)
				asm.Mix(sum, 1, addend, float32(math.Sqrt(float64(part.words.Count(id))/float64(counts[row]))))
			}
		}
		vec.Normalise(sum)
		return nil
	})
}

// barelyCommon accepts the words that are just common enough in the whole, since they may be so in none of its parts.
func barelyCommon(whole *vocab.Table, minCount uint64) func(word string) bool {
	return func(word string) bool {
		row, ok := whole.Find(word)
		return ok && whole.Count(row) < 3*minCount
	}
}

// canLearn reports whether a community has a word that can be a context.
func canLearn(in train.Input) bool { return in.End > 0 && in.Counts[0] >= in.MinContext }

// trainCommunity writes a community's vectors for the rows that are wanted of the whole, and its
// model if that is learned. It returns the community's size, and closes its corpus.
func (b build) trainCommunity(ctx context.Context, w *writer, part *index.Corpus, formOf func(string) string, community int, whole train.Input, rows *vocab.Table) (total uint64, err error) {
	defer part.Close()
	s := *w.Settings
	s.Only = nil
	b.community = community
	b.also = barelyCommon(rows, s.MinCount)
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
	if in.First >= in.End || learning && !canLearn(in) || !learning && in.Model == nil {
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
