package space

// A build can be split in three: one step learns the basis, each part then makes a share of
// the rows, and a last step joins them into the very file that one Build would have written.
// That needs no files of counts, but every step reads the whole index. steps.go is for speed.

import (
	"context"
	"fmt"
	"sort"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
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

	// These are for the file of a [Step].
	Stage      Stage    `json:"stage,omitempty"`
	Name       string   `json:"name,omitempty"`      // that it was saved under
	Vocabulary store.ID `json:"vocabulary,omitzero"` // the file of that stage, which it follows
	Sifts      bool     `json:"sifts,omitempty"`     // of that file: the shards must be rewritten
	Shard      int      `json:"shard,omitempty"`     // that was counted, from 1
	Ranges     []Range  `json:"ranges,omitempty"`    // its rows, in each community
}

// LearnBasis saves what the parts of a split build share: the settings, and the model if there is one.
func LearnBasis(ctx context.Context, path string, ix *index.Index, s Settings, opts job.Options) (Info, error) {
	corpus, err := ix.Corpus()
	if err != nil {
		return Info{}, err
	}
	return build{kind: BasisKind, settings: s, split: &Split{Index: ix.ID()}}.save(ctx, path, corpus, opts)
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
		split := &Split{Index: ix.ID(), Basis: basis.ID(), Part: part, Parts: parts}
		info, err = build{kind: PartKind, settings: basis.settings(tagger), basis: basis, split: split}.save(ctx, path, corpus, opts)
		return err
	})
	return info, err
}

// rows returns the part's rows, when those of words with these counts are shared out by their work.
func (s *Split) rows(counts []uint64) (first, end int) {
	work := make([]float64, len(counts)+1)
	for row, n := range counts {
		work[row+1] = work[row] + float64(n+spacefile.RowCost)
	}
	cut := func(parts int) int {
		return sort.SearchFloat64s(work, work[len(counts)]*(float64(parts)/float64(s.Parts)))
	}
	return cut(s.Part - 1), cut(s.Part)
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
	return save(ctx, path, Kind, h, opts, func(w *writer) error {
		return useAll(append(parts, basis), func() error {
			var words []string
			var counts []uint64
			var ends []int
			for _, part := range parts {
				words = append(words, part.words.Words()...)
				counts = append(counts, part.words.Counts()...)
				ends = append(ends, len(words))
			}
			vectors := w.eachRow(len(words), func(vector, _ []float32, row int) error {
				i := sort.SearchInts(ends, row+1)
				parts[i].rows.At(row - ends[i] + parts[i].Len()).Expand(vector)
				return nil
			})
			return w.writeRows(ctx, words, counts, vectors, func() { w.copyModel(basis.file) })
		})
	})
}

// orderParts sorts parts, and makes sure that they are exactly those of basis.
func orderParts(basis *Space, parts []*Space) error {
	files := make([]*stepFile, len(parts))
	for i, part := range parts {
		if part.header.Split.Basis != basis.ID() {
			return fmt.Errorf("%s is a part of another build: it was not made with %s", part.file.Path(), basis.file.Path())
		}
		files[i] = &stepFile{part.file, part.header}
	}
	sort.SliceStable(parts, func(i, j int) bool { return parts[i].header.Split.Part < parts[j].header.Split.Part })
	return orderFiles(files, basis.file.Path())
}

// Describe returns the settings and sizes of a space, a basis or a part.
func Describe(path string) (Info, error) {
	kind, _ := store.KindOf(path) // open gives any error
	if kind != BasisKind && kind != PartKind {
		kind = Kind
	}
	s, err := open(path, kind)
	if err != nil {
		return Info{}, err
	}
	defer s.Close()
	return s.Info(), nil
}
