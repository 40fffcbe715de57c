// Package why finds the contexts that make two words alike.
//
// A space does not keep its counts, so co-occurrences are counted again in an
// index: the words in the space's window around each occurrence, weighted by
// their slots. A context with weighted count n, which is r times what chance would
// give, has the association log(1 + n) × log(r), or none if r is 1 or less. The
// first factor keeps a rare word that was met once from winning. A shared context
// scores the product of its two associations.
package why

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Context is shared by two words, and has a corpus line for each.
type Context struct {
	Context  string
	Score    float64
	Excerpts [2]index.Excerpt
}

// Shared returns, for each of others, the top contexts that it shares with a form, strongest first.
func (e *Explainer) Shared(ctx context.Context, form string, others []string, top int) (all [][]Context, err error) {
	pair := rowPairs.Get().(*[2]row)
	defer rowPairs.Put(pair)
	mine, theirs := &pair[0], &pair[1]
	err = e.Index.Use(func() error {
		if err := e.count(ctx, mine, form); err != nil {
			return err
		}
		for _, other := range others {
			if err := e.count(ctx, theirs, other); err != nil {
				return err
			}
			shared, err := e.shared(mine, theirs, top)
			if err != nil {
				return err
			}
			all = append(all, shared)
		}
		return nil
	})
	return all, err
}

// Has reports whether a token of the index stands for a form. It must run inside the index's Use.
func (e *Explainer) Has(form string) bool {
	id, ok := e.forms.Find(form)
	return ok && e.isWord[id]
}

// A cooccurrence is a word's count with one context.
type cooccurrence struct {
	form        uint32
	count       float64
	first, last uint64 // the positions of the two where they are nearest
}

// A row is all of a word's co-occurrences.
type row struct {
	cells  []cooccurrence
	places []uint32 // of each form among the cells, from 1, or 0
	total  float64  // the weight of all the words in its windows
}

var rowPairs = sync.Pool{New: func() any { return new([2]row) }}

func (r *row) reset(forms int) {
	for _, c := range r.cells {
		r.places[c.form] = 0
	}
	if len(r.places) < forms {
		r.places = make([]uint32, forms)
	}
	*r = row{cells: r.cells[:0], places: r.places}
}

// add counts a form at the positions first and last, one of which is the word's.
func (r *row) add(form uint32, weight float64, first, last uint64) {
	if r.places[form] == 0 {
		r.cells = append(r.cells, cooccurrence{form: form, last: math.MaxUint64})
		r.places[form] = uint32(len(r.cells))
	}
	c := &r.cells[r.places[form]-1]
	c.count += weight
	if last-first < c.last-c.first {
		c.first, c.last = first, last
	}
}

// count makes r the row of a form, which is not its own context.
func (e *Explainer) count(ctx context.Context, r *row, name string) error {
	own, ok := e.forms.Find(name)
	if !ok || !e.isWord[own] {
		return fmt.Errorf("%s: %w: no token of the index stands for it", e.Index.Path(), &vocab.UnknownError{Word: name})
	}
	r.reset(len(e.isWord))
	reader := formReader{Explainer: e}
	for _, position := range e.occurrences(own) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for side, step := range [2]int64{-1, 1} {
			at := position
			for _, weight := range e.Window[side] {
				form, ok := reader.nextWord(&at, step)
				if !ok {
					break
				}
				r.total += weight
				if weight != 0 && form != own {
					r.add(form, weight, min(at, position), max(at, position))
				}
			}
		}
	}
	return nil
}

func (e *Explainer) association(r *row, c *cooccurrence) float64 {
	return math.Log1p(c.count) * math.Log(c.count/r.total*float64(e.Words)/float64(e.forms.Count(c.form)))
}

func (e *Explainer) shared(a, b *row, top int) (_ []Context, err error) {
	type candidate struct {
		cells [2]*cooccurrence
		score float64
	}
	var both []candidate
	for i := range a.cells {
		mine := &a.cells[i]
		place := b.places[mine.form]
		if place == 0 || e.forms.Count(mine.form) < e.MinCount || e.forms.Count(mine.form) > e.MaxCount {
			continue
		}
		theirs := &b.cells[place-1]
		if x, y := e.association(a, mine), e.association(b, theirs); x > 0 && y > 0 {
			both = append(both, candidate{[2]*cooccurrence{mine, theirs}, x * y})
		}
	}
	name := func(c candidate) string { return e.forms.Word(c.cells[0].form) }
	both = topk.Of(both, top, func(x, y candidate) int {
		if x.score != y.score {
			return cmp.Compare(y.score, x.score)
		}
		return cmp.Compare(name(x), name(y))
	})
	contexts := make([]Context, len(both))
	for i, c := range both {
		contexts[i] = Context{Context: name(c), Score: c.score}
		for side, cell := range c.cells {
			const reach = 5 // tokens on each side of the word and its context
			if contexts[i].Excerpts[side], err = e.Index.Excerpt(cell.first, int(cell.last-cell.first)+1, reach); err != nil {
				return nil, err
			}
		}
	}
	return contexts, nil
}
