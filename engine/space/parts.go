package space

// A build can be split over machines. One step learns the basis. Each task then
// makes a share of the rows, and a last step joins them into the very file that
// one Build would have written.

import (
	"context"
	"fmt"
	"sort"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
)

// The kinds of the files of a split build. They have a space's sections.
const (
	BasisKind store.Kind = "basis"
	PartKind  store.Kind = "part"
)

// A Split says where a file belongs in a split build.
type Split struct {
	Index store.ID `json:"index"`
	Basis store.ID `json:"basis,omitzero"`
	Part  int      `json:"part,omitempty"` // from 1
	Parts int      `json:"parts,omitempty"`
}

// LearnBasis saves what the parts of a split build share: the settings, and the model if there is one.
func LearnBasis(ctx context.Context, path string, ix *index.Index, s Settings, opts job.Options) (Info, error) {
	corpus, err := ix.Corpus()
	if err != nil {
		return Info{}, err
	}
	return save(ctx, path, BasisKind, corpus, s, nil, opts, func(w *writer, b *builder) error {
		w.header.Split = &Split{Index: ix.ID()}
		if b.Rounds > 0 {
			if err := b.build(ctx, 0, len(b.words), func(int, []int, producer) error { return nil }); err != nil {
				return err
			}
		}
		err := b.write(ctx, w, 0, 0)
		b.saveModel(w)
		return err
	})
}

// BuildPart saves part number part, from 1, of the rows that the basis at
// basisPath gives the index. The tagger is as for [Like].
func BuildPart(ctx context.Context, path string, ix *index.Index, basisPath string, part, parts int, tagger forms.Tagger, opts job.Options) (info Info, err error) {
	if part < 1 || part > parts {
		return Info{}, fmt.Errorf("there is no part %d of %d", part, parts)
	}
	basis, err := open(basisPath, BasisKind)
	if err != nil {
		return Info{}, err
	}
	defer basis.Close()
	if basis.header.Split.Index != ix.ID() {
		return Info{}, fmt.Errorf("%s was learned from another index than %s", basisPath, ix.Path())
	}
	corpus, err := ix.Corpus()
	if err != nil {
		return Info{}, err
	}
	err = basis.file.Use(func() error {
		info, err = save(ctx, path, PartKind, corpus, basis.settings(tagger), nil, opts, func(w *writer, b *builder) error {
			w.header.Split, b.model = &Split{ix.ID(), basis.ID(), part, parts}, basis.loadModel()
			return b.write(ctx, w, firstRowOf(part-1, parts, b.counts), firstRowOf(part, parts, b.counts))
		})
		return err
	})
	return info, err
}

// firstRowOf returns where a share, from 0, starts if rows are shared out by their work.
func firstRowOf(share, shares int, counts []uint64) int {
	work := make([]float64, len(counts)+1)
	for row, n := range counts {
		work[row+1] = work[row] + float64(n+rowCost)
	}
	return sort.SearchFloat64s(work, work[len(counts)]*(float64(share)/float64(shares)))
}

// Join saves the space that a basis and all its parts make, in any order.
// It refuses a part that is missing, repeated or of another build.
func Join(ctx context.Context, path, basisPath string, partPaths []string, opts job.Options) (Info, error) {
	basis, err := open(basisPath, BasisKind)
	if err != nil {
		return Info{}, err
	}
	defer basis.Close()
	var parts []*Space
	for _, partPath := range partPaths {
		part, err := open(partPath, PartKind)
		if err != nil {
			return Info{}, err
		}
		defer part.Close()
		parts = append(parts, part)
	}
	if err := orderParts(basis, parts); err != nil {
		return Info{}, err
	}
	h := basis.header
	h.Split = nil
	w, err := newWriter(path, Kind, h)
	if err != nil {
		return Info{}, err
	}
	defer w.Discard()
	err = useAll(append(parts, basis), func() error {
		var (
			words  []string
			counts []uint64
			ends   []int
		)
		for _, part := range parts {
			words, counts = append(words, part.words.Words()...), append(counts, part.words.Counts()...)
			ends = append(ends, len(words))
		}
		return w.copyRows(ctx, words, counts, basis, opts, func(vector, _ []float32, row int) {
			i := sort.SearchInts(ends, row+1)
			parts[i].row(row - ends[i] + parts[i].Len()).expand(vector)
		})
	})
	if err != nil {
		return Info{}, err
	}
	return w.commit(ctx)
}

// orderParts sorts parts, and makes sure that they are exactly those of basis.
func orderParts(basis *Space, parts []*Space) error {
	if len(parts) == 0 {
		return fmt.Errorf("all the parts of %s are missing", basis.file.Path())
	}
	sort.SliceStable(parts, func(i, j int) bool { return parts[i].header.Split.Part < parts[j].header.Split.Part })
	all := parts[0].header.Split.Parts
	for _, part := range parts {
		if split := part.header.Split; split.Basis != basis.ID() {
			return fmt.Errorf("%s is a part of another build: it was not made with %s", part.file.Path(), basis.file.Path())
		} else if split.Parts != all {
			return fmt.Errorf("%s is one of %d parts, but %s is one of %d", part.file.Path(), split.Parts, parts[0].file.Path(), all)
		}
	}
	for i := range max(all, len(parts)) {
		if i < len(parts) && parts[i].header.Split.Part <= i {
			return fmt.Errorf("part %d of %d is repeated: %s", parts[i].header.Split.Part, all, parts[i].file.Path())
		} else if i == len(parts) || parts[i].header.Split.Part > i+1 {
			return fmt.Errorf("part %d of %d is missing", i+1, all)
		}
	}
	return nil
}

// Describe returns the settings and sizes of a space, a basis or a part.
func Describe(path string) (Info, error) {
	kind, err := store.KindOf(path)
	if kind != BasisKind && kind != PartKind {
		kind = Kind
	}
	var s *Space
	if err == nil {
		s, err = open(path, kind)
	}
	if err != nil {
		return Info{}, err
	}
	defer s.Close()
	return s.Info(), nil
}
