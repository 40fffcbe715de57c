package space

// A build can be spread over a cluster as steps, none of which reads the whole
// corpus. Each saves one file, from the files of earlier stages. The last gives the
// very file that one Build would have written. docs/cluster.md describes the stages.

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// StepKind is the kind of the files that steps hand on. They serve only the program that wrote them.
const StepKind store.Kind = "step"

// A Stage is some steps that may run at once.
type Stage string

// The stages, in order.
const (
	ReadStage       Stage = "read"       // a share of the text becomes a shard
	VocabularyStage Stage = "vocabulary" // merges the shards' words, and samples them for repeats and communities
	SiftStage       Stage = "sift"       // rewrites a shard, if the sample found any
	ReviseStage     Stage = "revise"     // merges the words of the rewritten shards
	CountStage      Stage = "count"      // counts a shard, or a slice of one
	WeighStage      Stage = "weigh"      // sums, weighs and prunes a range of rows
	BasisStage      Stage = "basis"      // learns the basis
	ProjectStage    Stage = "project"    // makes a share of the commonest words' vectors or, with no basis, a range's
	LearnStage      Stage = "learn"      // learns families and spelling from those
	FinishStage     Stage = "finish"     // makes a share of all the vectors
	JoinStage       Stage = "join"       // writes the space
)

// Stages returns the stages that a build with these settings has, for a tokenizer's text.
func (s Settings) Stages(tokenizer text.Tokenizer) []Stage {
	s = s.forTokens(tokenizer).effective()
	stages := []Stage{ReadStage, VocabularyStage}
	if s.CapRepeats || s.Communities {
		stages = append(stages, SiftStage, ReviseStage)
	}
	stages = append(stages, CountStage)
	if s.Rounds > 0 {
		return append(stages, WeighStage, BasisStage, ProjectStage, LearnStage, FinishStage, JoinStage)
	}
	return append(stages, ProjectStage, JoinStage)
}

// RewritesText reports whether a shard depends on the settings, and not only on its text.
func (s Settings) RewritesText() bool { return s.Forms.POS || s.Forms.PhrasePasses > 0 || s.Baskets }

// A Step is one task of a stage.
type Step struct {
	Stage Stage
	// Part, from 1, and Parts say which share of the text is read, which slice of
	// its shard is counted, or which range of rows is summed or finished. Other steps have no use for them.
	Part, Parts int
	Inputs      []string // the files of earlier steps, in any order
	Settings    Settings // for reading and for the vocabulary, which hands them on
	Index       store.ID // that a share was taken from, if any
}

// SaveShard runs a step that reads: it saves a share of the text, which must be whole documents.
func (s Step) SaveShard(ctx context.Context, path string, share *index.Corpus, opts job.Options) (Info, error) {
	if err := s.check(); err != nil {
		return Info{}, err
	}
	if s.Settings.Forms.PhrasePasses > 0 && s.Parts > 1 {
		return Info{}, fmt.Errorf("phrases are found in all the text at once, so it must be read as one part, not %d", s.Parts)
	}
	settings := s.Settings.forTokens(share.Rules.Tokenizer).effective()
	h := header{Rules: untagged(share.Rules), Dims: settings.Dims, Settings: &settings, Split: s.split(path)}
	return save(ctx, path, StepKind, h, opts, func(w *writer) error {
		prepared, _, release, err := settings.Forms.prepare(ctx, share, settings.Baskets, w.opts)
		if err != nil {
			return err
		}
		defer release()
		return prepared.Use(func() error { return prepared.SaveShard(ctx, w.Writer, "", w.opts) })
	})
}

// Run runs a step of any later stage, and saves its result at path.
// It refuses an input that is missing, repeated, damaged or of another build.
func (s Step) Run(ctx context.Context, path string, opts job.Options) (info Info, err error) {
	run := map[Stage]func(*stepInputs, context.Context, *writer) error{
		VocabularyStage: (*stepInputs).mergeVocabulary,
		SiftStage:       (*stepInputs).sift,
		ReviseStage:     (*stepInputs).revise,
		CountStage:      (*stepInputs).count,
		WeighStage:      (*stepInputs).weigh,
		LearnStage:      (*stepInputs).learn,
		ProjectStage:    (*stepInputs).project,
		BasisStage:      (*stepInputs).basis,
		FinishStage:     (*stepInputs).finish,
		JoinStage:       (*stepInputs).join,
	}[s.Stage]
	if run == nil {
		return Info{}, fmt.Errorf("there is no stage %q that follows reading", s.Stage)
	}
	if err := s.check(); err != nil {
		return Info{}, err
	}
	in := &stepInputs{files: map[Stage][]*stepFile{}}
	defer in.close()
	h, err := in.open(s)
	if err != nil {
		return Info{}, err
	}
	kind := Kind
	if s.Stage != JoinStage {
		kind = StepKind
		h.Split = s.split(path)
		h.Split.Vocabulary = in.vocabularyID()
		h.Split.Ranges = make([]Range, max(1, len(h.Communities)))
	}
	return save(ctx, path, kind, h, opts, func(w *writer) error {
		defer in.assertUnchanged()
		return run(in, ctx, w)
	})
}

func (s Step) check() error {
	if s.Part < 1 || s.Part > s.Parts {
		return fmt.Errorf("there is no part %d of %d", s.Part, s.Parts)
	}
	if slices.Contains([]Stage{ReadStage, VocabularyStage}, s.Stage) {
		return s.Settings.Check()
	}
	return nil
}

func (s Step) split(path string) *Split {
	return &Split{Index: s.Index, Stage: s.Stage, Name: filepath.Base(path), Part: s.Part, Parts: s.Parts}
}
