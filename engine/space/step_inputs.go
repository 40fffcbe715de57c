package space

// Every file of a step says what it is: its stage and part, the name that it was saved
// under, and the vocabulary that it follows. So a step takes its inputs in any order, and can tell a wrong one.

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index/store"
)

// A stepFile is an open file of an earlier step. It may be read only under a guard.
type stepFile struct {
	*store.File
	header
}

// stepInputs are the files that a step is given.
type stepInputs struct {
	files      map[Stage][]*stepFile
	vocabulary *stepFile // as it was first merged
	final      *stepFile // that, or its revision if the text was sifted
}

// open opens a step's inputs, and returns what they say of the space.
func (in *stepInputs) open(step Step) (h header, err error) {
	for _, path := range step.Inputs {
		if err := in.add(path); err != nil {
			return h, err
		}
	}
	if step.Stage == VocabularyStage {
		shards, err := in.all(ReadStage)
		if err != nil {
			return h, err
		}
		s := step.Settings.forTokens(shards[0].Rules.Tokenizer).effective()
		return header{Rules: shards[0].Rules, Dims: s.Dims, Settings: &s}, nil
	}
	if in.vocabulary, err = in.one(VocabularyStage); err != nil {
		return h, err
	}
	for stage, files := range in.files {
		for _, f := range files {
			if stage != ReadStage && stage != VocabularyStage && f.Split.Vocabulary != in.vocabulary.ID() {
				return h, f.foreign(in.vocabulary)
			}
		}
	}
	in.final = in.vocabulary
	if in.vocabulary.Split.Sifts && step.Stage != SiftStage && step.Stage != ReviseStage {
		if in.final, err = in.one(ReviseStage); err != nil {
			return h, err
		}
	}
	h = in.final.header
	h.Split = nil
	return h, nil
}

func (in *stepInputs) add(path string) error {
	file, err := store.Open(path, StepKind)
	if err != nil {
		return err
	}
	f := &stepFile{File: file}
	err = f.Use(func() (err error) {
		f.JSON("header", &f.header)
		f.Require(f.Split != nil && f.Settings != nil, "its header is inconsistent")
		if f.Split.Name != filepath.Base(path) {
			return fmt.Errorf("%s is the file of another step or build, which saved it as %s; remove it, and run its own step again", path, f.Split.Name)
		}
		f.Rules, err = f.Rules.Recorded()
		return err
	})
	if err != nil {
		file.Close()
		return err
	}
	in.files[f.Split.Stage] = append(in.files[f.Split.Stage], f)
	return nil
}

func (f *stepFile) foreign(to *stepFile) error {
	return fmt.Errorf("%s is of another build than %s; run its step again", f.Path(), to.Path())
}

func (in *stepInputs) close() {
	for _, files := range in.files {
		for _, f := range files {
			f.Close()
		}
	}
}

func (in *stepInputs) assertUnchanged() {
	for _, files := range in.files {
		for _, f := range files {
			f.AssertUnchanged()
		}
	}
}

func (in *stepInputs) vocabularyID() (id store.ID) {
	if in.vocabulary != nil {
		id = in.vocabulary.ID()
	}
	return id
}

// one returns the only input from a stage.
func (in *stepInputs) one(stage Stage) (*stepFile, error) {
	switch files := in.files[stage]; len(files) {
	case 0:
		return nil, fmt.Errorf("the file of the %s step is missing from the inputs", stage)
	case 1:
		return files[0], nil
	default:
		return nil, fmt.Errorf("%s and %s are both of the %s stage, where one is needed", files[0].Path(), files[1].Path(), stage)
	}
}

// all returns the inputs from a stage in order, if they are exactly all its parts.
func (in *stepInputs) all(stage Stage) ([]*stepFile, error) {
	return in.files[stage], orderFiles(in.files[stage], "the "+string(stage)+" stage")
}

// orderFiles sorts files, and makes sure that they are exactly the parts of what is named.
func orderFiles(files []*stepFile, of string) error {
	if len(files) == 0 {
		return fmt.Errorf("all the parts of %s are missing", of)
	}
	slices.SortStableFunc(files, func(a, b *stepFile) int { return cmp.Compare(a.Split.Part, b.Split.Part) })
	all := files[0].Split.Parts
	for i, f := range files {
		if f.Split.Parts != all {
			return fmt.Errorf("%s is one of %d parts, but %s is one of %d", f.Path(), f.Split.Parts, files[0].Path(), all)
		}
		if i > 0 && f.Split.Part == files[i-1].Split.Part {
			return fmt.Errorf("part %d of %d is repeated: %s", f.Split.Part, all, f.Path())
		}
	}
	for i := range all {
		if i == len(files) || files[i].Split.Part != i+1 {
			return fmt.Errorf("part %d of %d is missing from %s", i+1, all, of)
		}
	}
	return checkRanges(files)
}

// checkRanges makes sure that each file's rows follow the last one's. They are cut by the sizes
// of earlier files, which can change if their step runs again with other threads or memory.
func checkRanges(files []*stepFile) error {
	follows := func(before, after Range) bool { return before.End == after.First }
	for i, f := range files[1:] {
		if !slices.EqualFunc(files[i].Split.Ranges, f.Split.Ranges, follows) {
			return fmt.Errorf("the rows of %s do not follow those of %s, since an earlier step ran again between them; run all of the %s stage again",
				f.Path(), files[i].Path(), f.Split.Stage)
		}
	}
	return nil
}

// A shardEntry is what a vocabulary knows of one of the shards that it was merged from.
type shardEntry struct {
	ID     store.ID `json:"id"`
	Before []uint64 `json:"before"` // tokens, in each community
}

func (f *stepFile) shards() (entries []shardEntry) {
	f.JSON("shards", &entries)
	return entries
}

// ownShard returns the one shard among the inputs that a vocabulary was merged from.
func (in *stepInputs) ownShard(vocabulary *stepFile) (*stepFile, shardEntry, error) {
	stage := ReadStage
	if vocabulary != in.vocabulary {
		stage = SiftStage
	}
	shard, err := in.one(stage)
	if err != nil {
		return nil, shardEntry{}, err
	}
	entries := vocabulary.shards()
	if shard.Split.Parts != len(entries) || entries[shard.Split.Part-1].ID != shard.ID() {
		return nil, shardEntry{}, shard.foreign(vocabulary)
	}
	return shard, entries[shard.Split.Part-1], nil
}

// counts returns the files of the count stage in the corpus's order, if they are exactly all.
func (in *stepInputs) counts() (all []*stepFile, err error) {
	byShard := make([][]*stepFile, len(in.final.shards()))
	for _, f := range in.files[CountStage] {
		byShard[f.Split.Shard-1] = append(byShard[f.Split.Shard-1], f)
	}
	for i, files := range byShard {
		if err := orderFiles(files, fmt.Sprintf("the counts of shard %d", i+1)); err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

// prefixes returns what starts the sections of each of so many communities, where 0 means a corpus that has none.
func prefixes(communities int) []string {
	all := make([]string, max(communities, 1))
	for community := range communities {
		all[community] = communityPrefix(community)
	}
	return all
}

// eachCommunity calls f with all the rows of each community that is trained, or else of the
// whole corpus. Their vocabulary has the values of the shards with the given numbers, from 0.
func (in *stepInputs) eachCommunity(f func(community int, prefix string, rows train.Input) error, shards ...int) error {
	s := *in.final.Settings
	if in.final.Communities != nil {
		s.Only = nil
	}
	for community, prefix := range prefixes(len(in.final.Communities)) {
		if !in.final.Has(prefix + "frame") {
			continue
		}
		v := train.OpenVocabulary(in.final.File, prefix, shards...)
		rows := train.Input{Plan: s.plan(v.Total), Vocabulary: v, Reference: v.Own(), End: len(v.Words), Wanted: s.wanted(v.Words)}
		if err := f(community, prefix, rows); err != nil {
			return err
		}
	}
	return nil
}
