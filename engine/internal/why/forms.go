package why

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/lexspace/lexspace/engine/internal/train"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// An Explainer is an index as a space sees it: a stream of forms. Goroutines may share it.
type Explainer struct {
	Index              index.View
	Words              uint64       // tokens that have a form
	Window             [2][]float64 // the weights on the left and right
	MinCount, MaxCount uint64       // of a context

	forms   formTable
	isWord  []bool     // of each form; windows step over the others
	formIDs [][]uint32 // for each segment, the form of each of its ids; nil if they are the same
}

// A formTable numbers forms, and has their counts.
type formTable interface {
	Find(form string) (id uint32, ok bool)
	Word(id uint32) string
	Count(id uint32) uint64
}

// A formList is a formTable that costs nothing to make, for the few look-ups of a query.
type formList train.Forms

func (l formList) Word(id uint32) string  { return l.Words[id] }
func (l formList) Count(id uint32) uint64 { return l.Counts[id] }

func (l formList) Find(form string) (id uint32, ok bool) {
	i := slices.Index(l.Words, form)
	return uint32(i), i >= 0 && l.Counts[i] > 0
}

// New reads an index's vocabulary. formOf is as for [train.GatherForms].
// The window is five words on each side, and every word is a context.
func New(ctx context.Context, ix *index.Index, formOf func(word string) string) (*Explainer, error) {
	weights := []float64{1, 0.8, 0.6, 0.4, 0.2}
	e := &Explainer{Window: [2][]float64{weights, weights}, MaxCount: math.MaxUint64}
	return e, ix.View(func(ix index.View) error {
		e.Index = ix
		if formOf == nil && len(ix.Segments()) == 1 {
			return e.readWords(ctx)
		}
		return e.readForms(ctx, formOf)
	})
}

// readWords takes the table of the only segment as it is stored, since each word is its own form.
func (e *Explainer) readWords(ctx context.Context) error {
	words := e.Index.Segments()[0].Words
	rules := e.Index.Rules()
	e.forms = words
	e.isWord = make([]bool, words.Len())
	e.formIDs = [][]uint32{nil}
	var others atomic.Uint64
	err := parallel.Spans(ctx, job.Options{}.Workers(), words.Len(), 1<<15, func(_, lo, hi int) {
		for id := uint32(max(lo, index.Boundary+1)); id < uint32(hi); id++ {
			e.isWord[id] = rules.IsWord(string(words.Bytes(id)))
			if !e.isWord[id] {
				others.Add(words.Count(id))
			}
		}
	})
	e.Words = e.Index.Info().Tokens - others.Load()
	return err
}

// readForms maps every segment's words to their forms, and counts those.
func (e *Explainer) readForms(ctx context.Context, formOf func(string) string) error {
	corpus, err := e.Index.Corpus()
	if err != nil {
		return err
	}
	defer corpus.Close()
	stream, err := corpus.Stream(job.Options{})
	if err != nil {
		return err
	}
	forms, err := train.GatherForms(ctx, stream, corpus.Rules, formOf, job.Options{})
	e.forms = formList(forms)
	e.formIDs = forms.IDs
	for _, n := range forms.Counts {
		e.isWord = append(e.isWord, n > 0)
		e.Words += n
	}
	return err
}

// occurrences returns rising positions of the tokens that have a form. A common form is sampled evenly.
func (e *Explainer) occurrences(form uint32) []uint64 {
	const most = 100_000 // keeps the commonest word interactive
	every := int((e.forms.Count(form) + most - 1) / most)
	kept := make([]uint64, 0, e.forms.Count(form)/uint64(every))
	next := every - 1
	buffer := make([]uint32, 1024)
	for number, segment := range e.Index.Segments() {
		sample := func(positions []uint32) {
			for ; next < len(positions); next += every {
				kept = append(kept, segment.Start+uint64(positions[next]))
			}
			next -= len(positions)
		}
		var ids, merged []uint32
		if e.formIDs[number] == nil {
			ids = []uint32{form}
		}
		for id, f := range e.formIDs[number] {
			if f == form {
				ids = append(ids, uint32(id))
			}
		}
		for _, id := range ids {
			for batch := range segment.Postings(id).Batches(buffer) {
				if len(ids) == 1 {
					sample(batch)
				} else {
					merged = append(merged, batch...)
				}
			}
		}
		slices.Sort(merged)
		sample(merged)
	}
	return kept
}

// A formReader reads the stream a few tokens at a time, for one goroutine.
type formReader struct {
	*Explainer
	start         uint64   // the position of the tokens
	tokens, table []uint32 // their ids, and the form of each id
}

// nextWord steps at to the next word of its document, and returns its form.
func (r *formReader) nextWord(at *uint64, step int64) (form uint32, ok bool) {
	for {
		*at += uint64(step)
		if *at-r.start >= uint64(len(r.tokens)) && !r.load(*at) {
			return 0, false
		}
		form = r.tokens[*at-r.start]
		if form == index.Boundary {
			return 0, false
		}
		if r.table != nil {
			form = r.table[form]
		}
		if r.isWord[form] {
			return form, true
		}
	}
}

// load takes the tokens around a position, if the index has that. One before the start wraps past the end.
func (r *formReader) load(position uint64) bool {
	const reach = 32 // holds most windows, with their punctuation
	if position >= r.Index.Len() {
		return false
	}
	number := r.Index.SegmentAt(position)
	segment := r.Index.Segments()[number]
	local := int(position - segment.Start)
	lo, hi := max(0, local-reach), min(segment.Tokens.Len(), local+reach)
	*r = formReader{r.Explainer, segment.Start + uint64(lo), segment.Tokens.Slice(lo, hi), r.formIDs[number]}
	return true
}
