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
			return b.write(ctx, w, c, s.CapRepeats)
		})
	})
}

// write stores a corpus's rows, and all that puts other words into the space's coordinates.
func (b build) write(ctx context.Context, w *writer, c corpus, capRepeats bool) (err error) {
	var (
		repeats    *sample.Repeats
		classifier *sample.Classifier
		in         train.Input
	)
	// Much of each task takes one thread.
	err = parallel.For(ctx, w.opts.Workers(), 2, func(_, task int) (err error) {
		if task == 1 {
			repeats, classifier, err = b.survey(ctx, w, c, capRepeats)
		} else if in, err = b.input(ctx, c, *w.Settings, w.opts); err == nil {
			in.Prepare()
		}
		return err
	})
	if err != nil {
		return err
	}
	if repeats != nil {
		return b.writeWithout(ctx, w, c, repeats)
	}
	if err := in.Check(w.Settings.MinCount); err != nil {
		return err
	}
	w.CorpusWords = in.Total
	if b.like != nil {
		w.Like = b.like.origin()
		w.Hidden = in.End - in.Common
	}
	if classifier != nil {
		return b.writeCommunities(ctx, w, c, in, classifier)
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

// survey returns a corpus's repeats, or else the classifier of its communities. Each is nil if there are none.
func (b build) survey(ctx context.Context, w *writer, c corpus, capRepeats bool) (repeats *sample.Repeats, classifier *sample.Classifier, err error) {
	learned := cmp.Or(b.like, b.basis)
	if learned != nil {
		classifier = sample.OpenClassifier(learned.file)
	}
	findCommunities := w.Settings.Communities && learned == nil
	if !capRepeats && !findCommunities {
		return nil, classifier, nil
	}
	taken, err := sample.Take(ctx, c.Corpus, c.stream, w.opts)
	if err != nil {
		return nil, nil, err
	}
	if capRepeats {
		repeats = taken.Repeats()
	}
	if findCommunities && repeats == nil {
		classifier = taken.Communities()
	}
	return repeats, classifier, nil
}

// writeWithout is write for what is left of a corpus without its repeats.
func (b build) writeWithout(ctx context.Context, w *writer, c corpus, repeats *sample.Repeats) error {
	rest, dropped, err := repeats.Drop(ctx, w.opts)
	if err != nil {
		return err
	}
	defer rest.Close()
	c.Spend(w.opts)
	w.Repeated = dropped
	w.makeRoomForCorpus()
	if c, err = newCorpus(rest, c.formOf, w.opts); err != nil {
		return err
	}
	return b.write(ctx, w, c, false)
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
	only := make(map[string]bool, len(s.Only))
	for _, word := range s.Only {
		only[word] = true
	}
	in.Wanted = func(row int) bool { return s.Only == nil || only[v.Words[row]] }
	return in, nil
}

func untagged(rules text.Rules) text.Rules {
	rules.Tagged = false
	return rules
}

// makeRoomForCorpus takes from the budget what one more copy of the corpus may hold in memory.
func (w *writer) makeRoomForCorpus() { w.opts.Memory = w.opts.Budget() / 4 * 3 }
