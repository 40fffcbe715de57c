package space

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// Add saves the sum of linear spaces that were built like one space. Up to
// rounding, it is what [BuildLike] gives for all their text together. Such
// spaces keep hidden rows for the words under the minimum count, so a word
// that is rare in each but not in all loses nothing.
func Add(ctx context.Context, path string, spaces []*Space, opts job.Options) (info Info, err error) {
	h, err := headerOfSum(spaces)
	if err != nil {
		return Info{}, err
	}
	w, err := newWriter(path, Kind, h)
	if err != nil {
		return Info{}, err
	}
	defer w.Discard()
	err = useAll(spaces, func() error {
		var union vocab.Union
		tables := make([]*vocab.Table, len(spaces))
		for i, s := range spaces {
			tables[i] = vocab.Open(s.file, "words")
			union.AddAll(tables[i].Words(), tables[i].Counts(), opts)
		}
		order := vocab.Sequence(len(union.Words))
		if err := vocab.Rank(ctx, order, union.Words, union.Counts, opts); err != nil {
			return err
		}
		words, counts := vocab.Pick(union.Words, order), vocab.Pick(union.Counts, order)
		w.header.Hidden = len(words) - h.Settings.rowsShown(counts)
		return w.copyRows(ctx, words, counts, spaces[0], opts, func(sum, addend []float32, row int) {
			clear(sum)
			for i, s := range spaces {
				if id, ok := tables[i].Find(words[row]); ok {
					s.row(int(id)).expand(addend)
					asm.Mix(sum, 1, addend, 1)
				}
			}
		})
	})
	if err != nil {
		return Info{}, err
	}
	return w.commit(ctx)
}

func headerOfSum(spaces []*Space) (header, error) {
	if len(spaces) == 0 {
		return header{}, errors.New("there are no spaces to add")
	}
	h, sum := spaces[0].header, Origin{}
	h.CorpusWords, h.Vectors = 0, 0
	for _, s := range spaces {
		path, settings, like := s.file.Path(), s.header.Settings, s.header.Like
		if settings == nil {
			return h, fmt.Errorf("%s cannot be added to other spaces: its vectors were imported", path)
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

// copyRows writes the rows that get gives, and then all that from holds beside
// its own rows. get is given a vector to fill, and a spare one.
func (w *writer) copyRows(ctx context.Context, words []string, counts []uint64, from *Space, opts job.Options, get func(vector, spare []float32, row int)) error {
	const batchRows = 256
	var batches []int
	for row := 0; row < len(words); row += batchRows {
		batches = append(batches, row)
	}
	batches = append(batches, len(words))
	err := w.writeRows(ctx, words, counts, batches, opts, func(_, batch int, out *rowBatch) error {
		vector, spare := make([]float32, from.Dims()), make([]float32, from.Dims())
		for row := batches[batch]; row < batches[batch+1]; row++ {
			get(vector, spare, row)
			out.add(vector)
		}
		return nil
	})
	for _, section := range from.file.Sections() {
		name, _, _ := strings.Cut(section.Name, ".")
		if !slices.Contains([]string{"header", "words", "rows", "norms", "narrow"}, name) && (name != "basis" || w.header.hasBasis()) {
			store.Put(w.Writer, section.Name, store.Get[byte](from.file, section.Name).All())
		}
	}
	return err
}
