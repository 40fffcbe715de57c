package request

import (
	"context"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/store"
)

// MergesIndexes reports whether the inputs are for [Build.MergeIndexes], and not [Build.MergeSpaces].
func (b *Build) MergesIndexes() bool {
	kind, _ := store.KindOf(b.Inputs[0]) // an index is a folder, and index.Merge says what else is wrong
	return kind != space.Kind && kind != space.BasisKind && kind != space.PartKind
}

// MergeIndexes joins indexes. The output may be one of them.
func (b *Build) MergeIndexes(ctx context.Context) (index.Info, error) {
	if err := b.CheckNamed(); err != nil {
		return index.Info{}, err
	}
	report, err := index.Merge(ctx, b.Output, b.Inputs, index.MergeOptions{Force: b.Force, Distinct: b.Distinct}, b.Job)
	if err != nil {
		return index.Info{}, err
	}
	for _, path := range report.Repeats {
		b.Warn("left out " + path + ": the indexes before it hold all its sources")
	}
	return report.Info, nil
}

// MergeSpaces adds linear spaces, or joins a basis and its parts. The output may be one of the spaces.
func (b *Build) MergeSpaces(ctx context.Context) (space.Info, error) {
	if b.Distinct {
		return space.Info{}, usagef("Build.Distinct is only for indexes")
	}
	if err := b.Check(space.Kind); err != nil {
		return space.Info{}, err
	}
	switch kind, _ := store.KindOf(b.Inputs[0]); kind {
	case space.PartKind:
		return space.Info{}, usagef("name the basis before its parts")
	case space.BasisKind:
		return space.Join(ctx, b.Output, b.Inputs[0], b.Inputs[1:], b.Job)
	}
	var spaces []*space.Space
	for _, path := range b.Inputs {
		s, err := space.Open(path)
		if err != nil {
			return space.Info{}, err
		}
		defer s.Close()
		spaces = append(spaces, s)
	}
	return space.Add(ctx, b.Output, spaces, b.Job)
}
