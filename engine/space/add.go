package space

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
	"github.com/viterin/vek/vek32"
)

// Add saves the sum of linear spaces that were built like one space. Up to
// rounding, it is what [BuildLike] gives for all their text together. Such
// spaces keep hidden rows for the words under the minimum count, so a word
// that is rare in each but not in all loses nothing.
func Add(ctx context.Context, path string, spaces []*Space, opts job.Options) (Info, error) {
	h, err := headerOfSum(spaces)
	if err != nil {
		return Info{}, err
	}
	return save(ctx, path, Kind, h, opts, func(w *writer) error {
		return useAll(spaces, func() error { return w.writeSum(ctx, spaces) })
	})
}

func (w *writer) writeSum(ctx context.Context, spaces []*Space) error {
	var union vocab.Union
	for _, s := range spaces {
		union.AddAll(s.rows.Words.Words(), s.rows.Words.Counts(), w.opts)
	}
	order := vocab.Sequence(len(union.Words))
	if err := vocab.Rank(ctx, order, union.Words, union.Counts, w.opts); err != nil {
		return err
	}
	words, counts := vocab.Pick(union.Words, order), vocab.Pick(union.Counts, order)
	w.Hidden = len(words) - train.Limits{MinCount: w.Settings.MinCount, MaxWords: w.Settings.MaxWords}.Common(counts)
	sums := w.eachRow(len(words), func(sum, addend []float32, row int) error {
		for _, s := range spaces {
			if id, ok := s.rows.Words.Find(words[row]); ok {
				s.rows.At(int(id)).Expand(addend)
				vek32.Add_Inplace(sum, addend)
			}
		}
		return nil
	})
	return w.writeRows(ctx, words, counts, sums, func() { w.copyModel(spaces[0].file) })
}

func headerOfSum(spaces []*Space) (header, error) {
	if len(spaces) == 0 {
		return header{}, errors.New("there are no spaces to add")
	}
	var sum Origin
	h := spaces[0].header
	h.CorpusWords, h.Vectors = 0, 0
	for _, s := range spaces {
		path := s.file.Path()
		settings := s.header.Settings
		like := s.header.Like
		if settings == nil {
			return h, fmt.Errorf("%s cannot be added to other spaces: its vectors were imported", path)
		} else if s.header.Shrunk != nil {
			return h, fmt.Errorf("%s cannot be added to other spaces: it is shrunk", path)
		} else if err := settings.additive(); err != nil {
			return h, fmt.Errorf("%s cannot be added to other spaces: %w; for the exact result, merge the indexes and build from the merged index", path, err)
		} else if like == nil {
			return h, fmt.Errorf("%s has its own choice of context words, so a sum would not be exact; build each part with space.BuildLike and one space, or merge the indexes", path)
		} else if like.ID != h.Like.ID {
			return h, fmt.Errorf("%s and %s were built like different spaces", spaces[0].file.Path(), path)
		} else if settings.MinCount != h.Settings.MinCount || settings.MaxWords != h.Settings.MaxWords {
			return h, fmt.Errorf("%s and %s differ in their minimum count or their cap on words", spaces[0].file.Path(), path)
		}
		addends := like.Addends
		if addends == nil {
			addends = []store.ID{s.ID()}
		}
		if slices.ContainsFunc(addends, func(id store.ID) bool { return slices.Contains(sum.Addends, id) }) {
			return h, fmt.Errorf("%s holds text that an earlier space holds too, and it would be counted twice", path)
		}
		sum = Origin{like.ID, like.CorpusWords, append(sum.Addends, addends...)}
		h.CorpusWords += s.header.CorpusWords
	}
	h.Like = &sum
	return h, nil
}

// useAll calls read with every space held open.
func useAll(spaces []*Space, read func() error) error {
	if len(spaces) == 0 {
		return read()
	}
	return spaces[0].file.Use(func() error { return useAll(spaces[1:], read) })
}
