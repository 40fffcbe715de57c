package space

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/forms"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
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
	rules.Tagged = false
	rules, err := rules.Canonical()
	switch settings := s.header.Settings; {
	case err != nil:
		return err
	case settings == nil:
		return fmt.Errorf("%s holds imported vectors, which have no contexts to put other text among", s.file.Path())
	case settings.ByDocument:
		return fmt.Errorf("the contexts of %s are its own documents, so other text cannot be put among them", s.file.Path())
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
		s.MinCount, s.MaxWords, s.Only = cmp.Or(like.MinCount, s.MinCount), cmp.Or(like.MaxWords, s.MaxWords), nil
		words, total := old.frameWords()
		origin := &Origin{ID: old.ID(), CorpusWords: total}
		if old.header.Like != nil {
			origin.ID = old.header.Like.ID
		}
		// Rare words are counted if they are contexts, or if their rows may be added to others'.
		alsoCount := func(word string) bool { _, ok := words.Find(word); return ok || s.additive() == nil }
		info, err = save(ctx, path, Kind, corpus, s, alsoCount, opts, func(w *writer, b *builder) error {
			b.takeFrame(old)
			rows := b.shown
			if s.additive() == nil {
				rows = len(b.words)
			}
			w.header.Like, w.header.Hidden = origin, rows-b.shown
			if err := b.write(ctx, w, 0, rows); err != nil {
				return err
			}
			words.Write(w.Writer, "frame")
			b.saveModel(w)
			return nil
		})
		return err
	})
	return info, err
}

// settings returns the settings that built the space, ready to build again. It runs inside s.file.Use.
func (s *Space) settings(tagger forms.Tagger) Settings {
	settings := *s.header.Settings
	settings.Forms.load(s.file)
	settings.Forms.Tagger = tagger
	return settings
}

// takeFrame makes b build in old's coordinates. It runs inside old.file.Use.
func (b *builder) takeFrame(old *Space) {
	words, total := old.frameWords()
	b.frame, b.model = frame{words.Counts(), total, make([]int32, len(b.words))}, old.loadModel()
	for row, word := range b.words {
		if id, ok := words.Find(word); ok {
			b.frame.rows[row] = int32(id)
		} else {
			b.frame.rows[row] = -1
		}
	}
}

// fromExamples writes to dst the vector that word would get from its
// occurrences in texts. It runs inside s.file.Use.
func (s *Space) fromExamples(dst []float32, word string, texts []string) error {
	if err := s.CanBuildLike(s.header.Rules); err != nil {
		return err
	}
	ctx, opts := context.Background(), job.Options{Threads: 1}
	examples := text.Stream("the examples", strings.NewReader(strings.Join(texts, "\n")))
	corpus, err := index.Read(ctx, index.Input{Sources: []text.Source{examples}, Format: text.Format{Rules: s.header.Rules, Layout: text.Plain}}, opts)
	if err != nil {
		return err
	}
	defer corpus.Close()
	// A few examples can spare no word, and an invented word's letters would mislead.
	settings := *s.header.Settings
	settings.MinCount, settings.MaxWords, settings.Thin, settings.Spelling, settings.Only = 1, 0, 0, 0, nil
	v, err := chooseVocabulary(ctx, corpus, s.formOf, &settings, nil, 1)
	if err != nil {
		return err
	}
	row := slices.Index(v.words, s.form(word))
	if row < 0 {
		return fmt.Errorf("%q is not a word of any of the examples", word)
	}
	b := &builder{Settings: &settings, vocabulary: v, corpus: corpus, opts: opts}
	b.takeFrame(s)
	return b.build(ctx, row, row+1, func(_ int, _ []int, produce producer) error {
		produce(0, 0, func(vector []float32) { copy(dst, vector) })
		return nil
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
		return errors.New("its text was thinned")
	case s.Forms.PhrasePasses > 0:
		return errors.New("its phrases depend on its own text")
	}
	return nil
}
