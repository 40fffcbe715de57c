package request

import (
	"context"
	"fmt"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/store"
)

// BuildSpace builds a word space, or one step of a split build.
func (b *Build) BuildSpace(ctx context.Context) (space.Info, error) {
	switch {
	case b.given("Build.Like"):
		return b.buildLike(ctx)
	case b.BasisOnly:
		return b.learnBasis(ctx)
	case b.given("Build.Basis"):
		return b.buildPart(ctx)
	}
	settings, err := b.SpaceSettings()
	if err != nil {
		return space.Info{}, err
	}
	return b.fromCorpus(ctx, settings, func(corpus *index.Corpus) (space.Info, error) {
		corpus.Disposable = true
		return space.Build(ctx, b.Output, corpus, settings, b.Job)
	})
}

// fromCorpus checks the output, and only then reads the corpus for build.
func (b *Build) fromCorpus(ctx context.Context, settings space.Settings, build func(*index.Corpus) (space.Info, error)) (space.Info, error) {
	source, err := b.Open(ctx, b.Inputs, settings)
	if err != nil {
		return space.Info{}, err
	}
	defer source.Close()
	if err := b.Check(space.Kind, append(source.Files(), b.Like, b.StopWords, b.Lemmas)...); err != nil {
		return space.Info{}, err
	}
	corpus, err := b.Read(ctx, source)
	if err != nil {
		return space.Info{}, err
	}
	defer corpus.Close()
	if err := b.RefuseUselessFor(corpus.Rules.Tokenizer); err != nil { // an index has a tokenizer of its own
		return space.Info{}, usageError{err}
	}
	return build(corpus)
}

func (b *Build) buildLike(ctx context.Context) (space.Info, error) {
	if err := b.refuseSettings("Build.Like", "Settings.MinCount", "Settings.MaxWords"); err != nil {
		return space.Info{}, err
	}
	old, err := space.Open(b.Like)
	if err != nil {
		return space.Info{}, err
	}
	defer old.Close()
	if b.Format.Tokenizer == "" && !b.Format.KeepCase {
		rules := old.Rules()
		rules.Tagged = b.Format.Tagged
		b.Format.Rules = rules
	}
	b.Format.Version = old.Rules().Version
	if err := old.CanBuildLike(b.Format.Rules); err != nil {
		return space.Info{}, err
	}
	like := space.Like{MinCount: b.Settings.MinCount, MaxWords: b.Settings.MaxWords, Tagger: b.Tagger}
	return b.fromCorpus(ctx, *old.Info().Settings, func(corpus *index.Corpus) (space.Info, error) {
		return space.BuildLike(ctx, b.Output, corpus, old, like, b.Job)
	})
}

func (b *Build) learnBasis(ctx context.Context) (space.Info, error) {
	settings, err := b.SpaceSettings()
	if err != nil {
		return space.Info{}, err
	}
	return b.fromIndex(space.BasisKind, func(ix *index.Index) (space.Info, error) {
		return space.LearnBasis(ctx, b.Output, ix, settings, b.Job)
	})
}

// ParsePart reads [Build.Part].
func (b *Build) ParsePart() (part, parts int, err error) {
	if _, err := fmt.Sscanf(b.Part+"\n", "%d/%d\n", &part, &parts); err != nil || part < 1 || part > parts {
		return 0, 0, usagef("Build.Part must be K/N with K from 1 to N, such as 2/8, not %q", b.Part)
	}
	return part, parts, nil
}

func (b *Build) buildPart(ctx context.Context) (space.Info, error) {
	part, parts, err := b.ParsePart()
	if err != nil {
		return space.Info{}, err
	}
	if err := b.refuseSettings("Build.Basis"); err != nil {
		return space.Info{}, err
	}
	return b.fromIndex(space.PartKind, func(ix *index.Index) (space.Info, error) {
		return space.BuildPart(ctx, b.Output, ix, b.Basis, part, parts, b.Tagger, b.Job)
	})
}

// fromIndex is [Build.fromCorpus] for a step of a split build, which writes a file of the given kind.
func (b *Build) fromIndex(kind store.Kind, build func(*index.Index) (space.Info, error)) (space.Info, error) {
	if len(b.Inputs) != 1 {
		return space.Info{}, usagef("a split build reads one index")
	}
	source, err := b.openIndex(b.Inputs[0])
	if err != nil {
		return space.Info{}, err
	}
	defer source.Close()
	if err := b.Check(kind); err != nil {
		return space.Info{}, err
	}
	return build(source.Index)
}

// Shrink writes a small copy of a space, and describes both.
func (b *Build) Shrink(ctx context.Context) (small, whole space.Info, err error) {
	if b.MaxWords < 0 {
		return small, whole, usagef("Shrinking.MaxWords cannot be negative")
	}
	if err := b.CheckNamed(); err != nil {
		return small, whole, err
	}
	s, err := space.Open(b.Space)
	if err != nil {
		return small, whole, err
	}
	defer s.Close()
	if err := b.Check(space.Kind, b.Space); err != nil {
		return small, whole, err
	}
	small, err = s.Shrink(ctx, b.Output, space.Shrinking{MaxWords: b.MaxWords, MinCount: b.MinCount, NoGuess: b.NoGuess}, b.Job)
	return small, s.Info(), err
}
