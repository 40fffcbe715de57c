package space

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/engine/internal/sample"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
)

// Like is what may differ from the space that a build is like.
type Like struct {
	MinCount uint64       // 0 keeps the old space's
	MaxWords int          // 0 keeps the old space's
	Tagger   forms.Tagger // needed if that space has parts of speech, and the corpus no tags
}

// An Origin names the space whose coordinates another was built in.
type Origin struct {
	ID          store.ID   `json:"id"`
	CorpusWords uint64     `json:"corpus_words"`
	Addends     []store.ID `json:"addends,omitempty"` // the spaces that this one is the sum of
}

// CanBuildLike reports why text that is read under rules cannot be put into
// the space's coordinates, or nil if it can.
func (s *Space) CanBuildLike(rules text.Rules) error {
	if s.header.Shrunk != nil {
		return fmt.Errorf("%s is shrunk, and has lost what a build needs; use the space that it was made from", s.file.Path())
	}
	return s.canPlace(rules)
}

// canPlace is [Space.CanBuildLike] for a few examples, which a shrunk space can serve.
func (s *Space) canPlace(rules text.Rules) error {
	rules, err := untagged(rules).Canonical()
	switch settings := s.header.Settings; {
	case err != nil:
		return err
	case settings == nil:
		return fmt.Errorf("%s holds imported vectors, which have no contexts to put other text among", s.file.Path())
	case settings.ByDocument:
		return fmt.Errorf("the contexts of %s are its own documents, so other text cannot be put among them", s.file.Path())
	case rules.Version != s.header.Rules.Version:
		return fmt.Errorf("%s follows version %d of the rules for words, but this corpus version %d; read its text under the space's rules, not from an index", s.file.Path(), s.header.Rules.Version, rules.Version)
	case rules != s.header.Rules:
		return fmt.Errorf("%s was tokenised as %q, but this text as %q", s.file.Path(), s.header.Rules, rules)
	}
	return nil
}

// BuildLike is [Build] in the coordinates of an old space. It takes that
// space's settings, context words, weights and basis, and only its rows from
// the corpus. So vectors from the two can be compared, and what was trained on
// one works on the other.
func BuildLike(ctx context.Context, path string, corpus *index.Corpus, old *Space, like Like, opts job.Options) (info Info, err error) {
	if err := old.CanBuildLike(corpus.Rules); err != nil {
		return Info{}, err
	}
	err = old.file.Use(func() error {
		s := old.settings(like.Tagger)
		s.MinCount = cmp.Or(like.MinCount, s.MinCount)
		s.MaxWords = cmp.Or(like.MaxWords, s.MaxWords)
		s.Only = nil
		info, err = build{kind: Kind, settings: s, like: old}.save(ctx, path, corpus, opts)
		return err
	})
	return info, err
}

// settings returns the settings that built the space, ready to build again.
func (s *Space) settings(tagger forms.Tagger) Settings {
	settings := *s.header.Settings
	settings.Forms.load(s.file)
	settings.Forms.Tagger = tagger
	return settings
}

// origin names the space that fixed s's coordinates.
func (s *Space) origin() *Origin {
	if like := s.header.Like; like != nil {
		return &Origin{ID: like.ID, CorpusWords: like.CorpusWords}
	}
	return &Origin{ID: s.ID(), CorpusWords: s.header.CorpusWords}
}

// reference returns the words of the corpus that fixed a community's coordinates, and that
// corpus's size. The table is nil if the space has communities, and this is none with a model.
func (s *Space) reference(community int) (*vocab.Table, uint64) {
	name := s.prefix(community) + "frame"
	switch h := &s.header; {
	case h.Communities != nil && (community >= len(h.Communities) || !s.file.Has(name)):
		return nil, 0
	case h.Communities != nil:
		return vocab.Open(s.file, name), h.Communities[community]
	case h.Like != nil:
		return vocab.Open(s.file, name), h.Like.CorpusWords
	case s.file.Has(name): // it was shrunk to fewer words than it has contexts
		return vocab.Open(s.file, name), h.CorpusWords
	}
	return s.words, s.header.CorpusWords
}

// fromExamples writes to dst the vector that word would get from its occurrences in texts.
func (s *Space) fromExamples(dst []float32, word string, texts []string) error {
	if err := cmp.Or(s.canGuess(), s.canPlace(s.header.Rules)); err != nil {
		return err
	}
	ctx, opts := context.Background(), job.Options{Threads: 1}
	examples := text.Stream("the examples", strings.NewReader(strings.Join(texts, "\n")))
	read, err := index.Read(ctx, index.Input{Sources: []text.Source{examples}, Format: text.Format{Rules: s.header.Rules, Docs: text.Lines, Layout: text.Plain}}, opts)
	if err != nil {
		return err
	}
	defer read.Close()
	corpus, err := newCorpus(read, s.formOf, opts)
	if err != nil {
		return err
	}
	b := build{like: s}
	if classifier := sample.OpenClassifier(s.file); classifier != nil {
		b.community = classifier.Of(corpus.stream)
	}
	settings := *s.header.Settings
	settings.MinCount, settings.MaxWords, settings.Only = 1, 0, nil
	settings.Thin = 0                           // a few examples can spare no word
	settings.Spelling, settings.Families = 0, 0 // an invented word's letters would mislead
	settings.Damping = 0
	in, err := b.input(ctx, corpus, settings, opts)
	if err != nil {
		return err
	}
	in.First = slices.Index(in.Words, s.form(word))
	if in.First < 0 {
		return fmt.Errorf("%q is not a word of any of the examples", word)
	}
	if in.Model == nil && settings.Rounds > 0 {
		return fmt.Errorf("%q %w", word, ErrNoVector)
	}
	in.End = in.First + 1
	return train.Run(ctx, in, opts, func(vectors spacefile.Source, _ *train.Model) error {
		return vectors.Fill(0, 0, func(vector []float32) { copy(dst, vector) })
	})
}

// additive reports why the rows of two corpora do not sum to those of both together, or nil.
func (s Settings) additive() error {
	switch {
	case s.Rounds > 0:
		return errors.New("it is reflected")
	case s.Weights != Raw:
		return fmt.Errorf("it has %s weights", s.Weights)
	case s.Thin > 0:
		return errors.New("its text was subsampled")
	case s.Forms.PhrasePasses > 0:
		return errors.New("its phrases depend on its own text")
	}
	return nil
}
