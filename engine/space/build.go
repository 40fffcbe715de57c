package space

import (
	"context"

	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
)

// Build builds a space from a corpus and saves it at path. Until it succeeds,
// the file that was there stays whole. engine/internal/train does the work.
func Build(ctx context.Context, path string, corpus *index.Corpus, s Settings, opts job.Options) (Info, error) {
	return build{kind: Kind, settings: s}.save(ctx, path, corpus, opts)
}

// A build is one way to make a file from a corpus: a space, or a step of a split build.
type build struct {
	kind     store.Kind
	settings Settings
	like     *Space // whose coordinates it takes, in use; or nil
	basis    *Space // whose model a part takes, in use; or nil
	split    *Split
}

func (b build) save(ctx context.Context, path string, corpus *index.Corpus, opts job.Options) (Info, error) {
	s := b.settings.effective()
	if err := s.Check(); err != nil {
		return Info{}, err
	}
	if corpus.Rules.Tokenizer == text.Whitespace && !s.SpellIDs {
		s.Spelling = 0
	}
	h := header{Rules: untagged(corpus.Rules), Dims: s.Dims, Settings: &s, Split: b.split}
	return save(ctx, path, b.kind, h, opts, func(w *writer) error {
		corpus, formOf, release, err := s.Forms.prepare(ctx, corpus, w.opts)
		if err != nil {
			return err
		}
		defer release()
		return corpus.Use(func() error {
			in, err := b.input(ctx, corpus, formOf, s, w.opts)
			if err != nil {
				return err
			}
			return b.write(ctx, w, in)
		})
	})
}

// input chooses the vocabulary of a corpus that is in use, and the rows to make.
func (b build) input(ctx context.Context, corpus *index.Corpus, formOf func(string) string, s Settings, opts job.Options) (in train.Input, err error) {
	limits := train.Limits{MinCount: s.MinCount, MaxWords: s.MaxWords}
	additive := s.additive() == nil
	if b.like != nil { // rare words are counted if they are contexts, or if their rows may be added to others'
		words, _ := b.like.reference()
		limits.Also = func(word string) bool {
			_, known := words.Find(word)
			return known || additive
		}
	}
	forms, err := train.GatherForms(ctx, corpus, formOf, opts)
	if err != nil {
		return in, err
	}
	v, err := forms.Choose(ctx, limits, opts)
	if err != nil {
		return in, err
	}

	in = train.Input{Vocabulary: v, Corpus: corpus, Reference: v.Own(), End: len(v.Words)}
	switch {
	case b.like != nil:
		in.Reference = v.Like(b.like.reference())
		in.Model = b.like.model().Load()
		if !additive {
			in.End = v.Common
		}
	case b.basis != nil:
		in.Model = b.basis.model().Load()
		in.First, in.End = b.split.rows(v.Counts)
	}
	in.Plan = s.plan(in.Reference.Total)
	only := make(map[string]bool, len(s.Only))
	for _, word := range s.Only {
		only[word] = true
	}
	in.Wanted = func(row int) bool { return s.Only == nil || only[v.Words[row]] }
	return in, nil
}

// write trains, and stores the rows and all that puts other words into the space's coordinates.
func (b build) write(ctx context.Context, w *writer, in train.Input) error {
	w.CorpusWords = in.Total
	if b.like != nil {
		w.Like = b.like.origin()
		w.Hidden = in.End - in.Common
	}
	write := func(vectors spacefile.Source, model *train.Model) error {
		words, counts := in.Words[in.First:in.End], in.Counts[in.First:in.End]
		if b.kind == BasisKind {
			words = nil
			counts = nil
			vectors = spacefile.Source{}
		}
		if err := w.writeRows(ctx, words, counts, vectors); err != nil || b.kind == PartKind {
			return err
		}
		if b.like != nil {
			reference, _ := b.like.reference()
			reference.Write(w.Writer, "frame")
		}
		w.Settings.Forms.save(w.Writer)
		if model != nil {
			model.Save(w.Writer, w.hasBasis())
		}
		return nil
	}
	if in.First == in.End || b.kind == BasisKind && in.Rounds == 0 {
		return write(spacefile.Source{}, nil)
	}
	return train.Run(ctx, in, w.opts, write)
}

func untagged(rules text.Rules) text.Rules {
	rules.Tagged = false
	return rules
}
