// Package train turns a corpus into word vectors, as a straight line of stages:
//
//	vocabulary.go   choose the words that get rows
//	family.go       find the forms of each word, which are one context
//	contexts.go     choose the contexts, and give them columns
//	package count   count each word's contexts
//	weigh.go        turn a row's counts into weights
//	labels.go       plain Random Indexing ends here: add up the contexts' labels
//	weighted.go     or else keep the weights as a sparse matrix
//	tail.go         weigh apart the words whose contexts are all rare
//	basis.go        learn a basis by reflection
//	project.go      put each row through it
//	kin.go          move it towards its other forms
//	spelling.go     and add what its character n-grams say
//
// [Run] calls them in that order. A split build stops between them, as in split.go.
package train

import (
	"context"

	"github.com/lexspace/lexspace/engine/internal/count"
	"github.com/lexspace/lexspace/engine/internal/matrix"
	"github.com/lexspace/lexspace/engine/internal/spacefile"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// A Plan is the part of a space's settings that training needs. space.Settings documents its fields.
type Plan struct {
	Labels
	Left, Right                 []float64
	ByDocument, Baskets, Plain  bool
	Order, Weights              string
	MinContext, MaxContext      uint64
	Subsample                   float64
	Rounds, Core                int
	Power, Sides                float64
	Spelling, Families, Damping float64
}

// An Input is all that training starts from.
type Input struct {
	Plan
	*Vocabulary
	Corpus     *index.Corpus
	Reference  Reference
	Model      *Model             // nil if it is to be learned
	First, End int                // the rows to make, one or more; learning needs them all
	Wanted     func(row int) bool // the other rows are zero

	// In a split build, one of these stands in for the corpus.
	Counted   []count.Run // what [SaveCounts] stored, for all of it
	Weighed   []Saved     // what [SaveWeights] stored, for all rows
	Projected []Saved     // what [SaveProjected] stored, for the training rows
}

// Prepare does now what [Run] would do first on one thread, so that a caller can give the others work meanwhile.
func (in Input) Prepare() {
	if in.Model == nil && in.Families > 0 {
		in.families()
	}
}

// A trainer is what every stage reads, and none changes.
type trainer struct {
	Input
	opts     job.Options
	families families
}

// newTrainer finds the input's families. Unless it learns, their heads are enough.
func newTrainer(in Input, opts job.Options, learns bool) *trainer {
	t := &trainer{Input: in, opts: opts}
	switch {
	case in.Model != nil:
		t.families.heads = in.Model.heads
	case in.Families > 0 && learns:
		t.families = in.Vocabulary.families()
	default:
		t.families.heads = in.heads
	}
	return t
}

// Run makes the input's vectors, while its corpus is in use. It gives write their
// source, and the model if there is one. Both live until write returns.
func Run(ctx context.Context, in Input, opts job.Options, write func(spacefile.Source, *Model) error) error {
	t := newTrainer(in, opts, true)
	if t.Rounds == 0 {
		return t.runLinear(ctx, write)
	}
	return t.withProjector(ctx, func(p *projector, arena *offheap.Arena) error {
		if p.model == nil {
			if err := p.learn(ctx, arena); err != nil {
				return err
			}
		}
		return write(p.vectors(arena), p.model)
	})
}

// withProjector weighs the rows, or finds them saved, and calls use. Its arena lives until it returns.
func (t *trainer) withProjector(ctx context.Context, use func(*projector, *offheap.Arena) error) error {
	var arena offheap.Arena
	defer arena.Recycle(t.opts)
	if t.Projected != nil {
		return use(&projector{trainer: t, weights: t.newWeighted(nil, matrix.Cuts(t.End, blockRows), 0), model: t.Model}, &arena)
	}
	spill := matrix.NewSpillBuffer(t.opts)
	defer spill.Close()
	weigh := t.weigh
	if t.Weighed != nil {
		weigh = t.openWeights
	}
	weights, tail, err := weigh(ctx, spill)
	if err != nil {
		return err
	}
	if err := tail.drawLabels(ctx); err != nil {
		return err
	}
	if t.Model != nil {
		if err := tail.relabel(ctx, t.Model.tailLabels); err != nil {
			return err
		}
	}
	return use(&projector{trainer: t, weights: weights, tail: tail, model: t.Model}, &arena)
}

// runLinear is [Run] for plain Random Indexing.
func (t *trainer) runLinear(ctx context.Context, write func(spacefile.Source, *Model) error) error {
	counts, err := t.count(ctx)
	if err != nil {
		return err
	}
	defer counts.Close()
	cursors, free := counts.Cursors(counts.Readers(2 * 4 * count.BatchRows * t.Dims))
	defer free()
	vectors, err := t.sumLabels(ctx, counts, cursors)
	if err != nil {
		return err
	}
	return write(vectors, nil)
}

// weigh counts the rows, and keeps their weights in spill.
func (t *trainer) weigh(ctx context.Context, spill *matrix.SpillBuffer) (*weighted, *tail, error) {
	counts, err := t.count(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer counts.Close()
	weights, err := t.weighRows(ctx, counts, spill)
	if err != nil {
		return nil, nil, err
	}
	tail, err := t.weighTail(ctx, counts, weights, spill)
	return weights, tail, err
}

// counts are each word's contexts, and the means to weigh them.
type counts struct {
	*count.Table
	weigher *weigher
	entropy []float32 // for entropy weights with a window: each row's factor as a context
}

// count counts the contexts of the rows that are wanted: all of them, or for reflection the core's.
func (t *trainer) count(ctx context.Context) (c counts, err error) {
	if t.Weights == Entropy && !t.ByDocument {
		if c.entropy, err = t.entropyFactors(ctx); err != nil {
			return c, err
		}
	}
	plan, l, err := t.countPlan(t.Rounds > 0)
	if err != nil {
		return c, err
	}
	plan.First, plan.End = t.First, t.End
	plan.Spend = true
	if t.Rounds == 0 {
		plan.Only = t.Wanted
	}
	if c.Table, err = t.table(ctx, plan); err != nil {
		return c, err
	}
	if t.ByDocument { // they are known only once they are counted
		if err := checkDocuments(c.Lengths); err != nil {
			c.Close()
			return c, err
		}
		l = t.documentLayout(c.Lengths, t.Rounds > 0)
	}
	c.weigher = t.newWeigher(l, c.entropy)
	return c, nil
}

// countPlan returns the plan that counts all rows, and its window's whole layout or core, if it has a window.
func (t *trainer) countPlan(core bool) (count.Plan, *layout, error) {
	plan := count.Plan{Values: t.values, Counts: t.Counts, End: len(t.Words)}
	plan.Keep = t.Reference.keepChances(t.subsampler(), len(t.Words))
	if t.ByDocument {
		return plan, nil, nil
	}
	l, err := t.windowLayout(core)
	if err != nil {
		return plan, nil, err
	}
	window := l.groups[len(l.groups)-1]
	plan.Taps = l.taps
	plan.Sides = len(l.groups) - l.slots
	plan.IsContext = func(row int) bool { return l.contexts[window.base+count.FirstRow+min(row, window.names)].rarity > 0 }
	plan.Contexts = t.pooledContexts()
	return plan, l, nil
}

// table counts the corpus, or merges its saved counts.
func (t *trainer) table(ctx context.Context, plan count.Plan) (*count.Table, error) {
	if t.Counted != nil {
		return count.Merge(ctx, t.Counted, plan, t.opts)
	}
	return count.New(ctx, t.Corpus, plan, t.opts)
}

// learn gives the projector a model, which lives in arena.
func (p *projector) learn(ctx context.Context, arena *offheap.Arena) error {
	var ngrams []sharedNgram
	err := p.learnBasis(ctx, arena, func() (err error) {
		ngrams, err = p.sharedNgrams(ctx, p.weights)
		return err
	})
	if err != nil {
		return err
	}
	return p.learnFromRows(ctx, arena, ngrams)
}

// learnBasis starts the model with all that projects a row. It calls meanwhile when threads are idle.
func (p *projector) learnBasis(ctx context.Context, arena *offheap.Arena, meanwhile func() error) error {
	var scratch offheap.Arena
	defer scratch.Recycle(p.opts)
	contexts, err := p.reflect(ctx, p.weights, &scratch)
	if err != nil {
		return err
	}
	gram, err := contexts.Gram(ctx, p.opts.Workers())
	if err != nil {
		return err
	}

	// The eigenvectors take one thread, so the others do what needs no basis.
	m := &Model{heads: p.families.heads}
	p.model = m
	err = parallel.For(ctx, p.opts.Workers(), 2, func(_, task int) (err error) {
		if task == 0 {
			err = p.level(ctx, contexts, gram, p.weights.core.Rows())
		} else if err = meanwhile(); err == nil {
			m.tailLabels, err = p.tail.reflect(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	m.basis, err = p.finishBasis(ctx, p.weights.layout, contexts, arena)
	return err
}

// learnFromRows completes the model with what the commonest words' vectors show.
func (p *projector) learnFromRows(ctx context.Context, arena *offheap.Arena, ngrams []sharedNgram) (err error) {
	if p.Plain {
		return nil
	}
	m := p.model
	if err := p.projectTrainingRows(ctx, arena); err != nil || p.Spelling == 0 {
		return err
	}
	if p.Families > 0 {
		if m.kin, err = p.learnKin(ctx, arena); err != nil {
			return err
		}
		if err := p.addKinToTrainingRows(ctx); err != nil {
			return err
		}
	}
	m.spelling, err = learnSpelling(ctx, p.opts.Workers(), ngrams, p.training, arena)
	return err
}
