package space

import (
	"cmp"
	"context"

	"github.com/lexspace/lexspace/engine/internal/sample"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/text"
	"github.com/lexspace/lexspace/index/vocab"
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

	community int                    // whose coordinates it takes
	also      func(word string) bool // if not nil, accepts rare words for rows
}

// A corpus is in use, and has been given one set of ids.
type corpus struct {
	*index.Corpus
	stream *index.Stream
	formOf func(word string) string // as for [train.GatherForms]
}

func newCorpus(c *index.Corpus, formOf func(string) string, opts job.Options) (corpus, error) {
	stream, err := c.Stream(opts)
	return corpus{c, stream, formOf}, err
}

func (b build) save(ctx context.Context, path string, given *index.Corpus, opts job.Options) (Info, error) {
	if err := b.settings.Check(); err != nil {
		return Info{}, err
	}
	s := b.settings.forTokens(given.Rules.Tokenizer).effective()
	h := header{Rules: untagged(given.Rules), Dims: s.Dims, Settings: &s, Split: b.split}
	return save(ctx, path, b.kind, h, opts, func(w *writer) error {
		prepared, formOf, release, err := s.Forms.prepare(ctx, given, s.Baskets, w.opts)
		if err != nil {
			return err
		}
		defer release()
		return prepared.Use(func() error {
			c, err := newCorpus(prepared, formOf, w.opts)
			if err != nil {
				return err
			}
			return b.write(ctx, w, c)
		})
	})
}

// write stores a corpus's rows, and all that puts other words into the space's coordinates.
func (b build) write(ctx context.Context, w *writer, c corpus) error {
	in, found, err := b.inputAndSurvey(ctx, w, c)
	if err != nil {
		return err
	}
	if found.repeats != nil {
		if c, err = w.dropRepeats(ctx, c, found.repeats, 0); err != nil {
			return err
		}
		defer c.Close()
		if in, err = b.input(ctx, c, *w.Settings, w.opts); err != nil {
			return err
		}
	}
	if b.like != nil {
		w.Like = b.like.origin()
		w.Hidden = in.End - in.Common
	}
	if err := w.acceptRows(in); err != nil {
		return err
	}
	if found.classifier != nil {
		return b.writeCommunities(ctx, w, c, in, found.classifier)
	}
	write := func(vectors spacefile.Source, model *train.Model) error {
		words, counts := b.rowsOf(in)
		if b.kind == PartKind {
			return w.writeRows(ctx, words, counts, vectors, nil)
		}
		return w.writeRows(ctx, words, counts, vectors, func() {
			if b.like != nil {
				reference, _ := b.like.reference(0)
				reference.Write(w.Writer, "frame")
			}
			w.Settings.Forms.save(w.Writer)
			if model != nil {
				model.Save(w.Writer, "", w.hasBasis())
			}
		})
	}
	if in.First == in.End || b.kind == BasisKind && in.Rounds == 0 {
		return write(spacefile.Source{}, nil)
	}
	return train.Run(ctx, in, w.opts, write)
}

// acceptRows notes a corpus's size. It refuses one with no rows, or with more than the disk has room for.
func (w *writer) acceptRows(in train.Input) error {
	w.CorpusWords = in.Total
	if err := in.Check(w.Settings.MinCount); err != nil {
		return err
	}
	return w.checkRoom(in.Counts[in.First:in.End])
}

// findings are what a sample shows of a corpus. Each is nil if there are none.
type findings struct {
	repeats    *sample.Repeats
	classifier *sample.Classifier
}

// inputAndSurvey does both at once, since much of each takes one thread.
func (b build) inputAndSurvey(ctx context.Context, w *writer, c corpus) (in train.Input, found findings, err error) {
	err = parallel.For(ctx, w.opts.Workers(), 2, func(_, task int) (err error) {
		if task == 1 {
			found, err = b.survey(ctx, w, c)
		} else if in, err = b.input(ctx, c, *w.Settings, w.opts); err == nil {
			in.Prepare()
		}
		return err
	})
	return in, found, err
}

// survey finds a corpus's repeats, and the communities of the rest.
func (b build) survey(ctx context.Context, w *writer, c corpus) (found findings, err error) {
	learned := cmp.Or(b.like, b.basis)
	if learned != nil {
		found.classifier = sample.OpenClassifier(learned.file)
	}
	findCommunities := w.Settings.Communities && learned == nil
	if !w.Settings.CapRepeats && !findCommunities {
		return found, nil
	}
	taken, err := sample.Take(ctx, c.Corpus, c.stream, w.opts)
	if err != nil {
		return found, err
	}
	if w.Settings.CapRepeats {
		found.repeats = taken.TakeRepeats()
	}
	if findCommunities {
		found.classifier = taken.Communities()
	}
	return found, nil
}

// dropRepeats returns what is left of a corpus without its repeats, which must be closed.
// So many tokens of the whole come before it.
func (w *writer) dropRepeats(ctx context.Context, c corpus, repeats *sample.Repeats, before uint64) (corpus, error) {
	rest, dropped, err := repeats.Drop(ctx, c.stream, c.Rules, before, w.opts)
	if err != nil {
		return c, err
	}
	c.Spend(w.opts)
	w.Repeated = dropped
	w.makeRoomForCorpus()
	if c, err = newCorpus(rest, c.formOf, w.opts); err != nil {
		rest.Close()
	}
	return c, err
}

// rowsOf returns the words and counts of the rows that the file holds.
func (b build) rowsOf(in train.Input) ([]string, []uint64) {
	if b.kind == BasisKind {
		return nil, nil
	}
	return in.Words[in.First:in.End], in.Counts[in.First:in.End]
}

// input chooses the vocabulary of a corpus, and the rows to make.
func (b build) input(ctx context.Context, c corpus, s Settings, opts job.Options) (in train.Input, err error) {
	var reference *vocab.Table
	var total uint64
	if b.like != nil {
		reference, total = b.like.reference(b.community)
	}
	additive := b.like != nil && s.additive() == nil
	limits := train.Limits{MinCount: s.MinCount, MaxWords: s.MaxWords, Also: b.also}
	if reference != nil { // rare words are counted if they are contexts, or if their rows may be added to others'
		limits.Also = func(word string) bool {
			_, known := reference.Find(word)
			return known || additive || b.also != nil && b.also(word)
		}
	}
	forms, err := train.GatherForms(ctx, c.stream, c.Rules, c.formOf, opts)
	if err != nil {
		return in, err
	}
	v, err := forms.Choose(ctx, limits, opts)
	if err != nil {
		return in, err
	}

	in = train.Input{Vocabulary: v, Corpus: c.Corpus, Reference: v.Own(), End: len(v.Words)}
	if learned := cmp.Or(b.like, b.basis); learned != nil {
		in.Model = learned.model(b.community).Load()
	}
	if reference != nil {
		in.Reference = v.Like(reference, total)
	}
	if b.like != nil && !additive {
		in.End = v.Common
	}
	if b.basis != nil {
		in.First, in.End = b.split.rows(v.Counts)
	}
	in.Plan = s.plan(in.Reference.Total)
	in.Wanted = s.wanted(v.Words)
	return in, nil
}

// wanted returns whether each of some words is to get a vector.
func (s *Settings) wanted(words []string) func(row int) bool {
	only := make(map[string]bool, len(s.Only))
	for _, word := range s.Only {
		only[word] = true
	}
	all := s.Only == nil
	return func(row int) bool { return all || only[words[row]] }
}

func untagged(rules text.Rules) text.Rules {
	rules.Tagged = false
	return rules
}

// makeRoomForCorpus takes from the budget what one more copy of the corpus may hold in memory.
func (w *writer) makeRoomForCorpus() { w.opts.Memory = w.opts.Budget() / 4 * 3 }
