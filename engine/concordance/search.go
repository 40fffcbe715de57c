package concordance

// A search starts from the pattern's rarest term, and checks the others in the
// token stream, so a common word in a phrase costs nothing. If even the rarest
// is common, reading the stream straight through beats merging its postings.

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/vocab"
)

const (
	denseShare    = 32      // a term that is one token in so many is found without postings
	taskPositions = 1 << 17 // of the stream in one task, which then fits a core's cache; or denseShare times the places
	prefetchAhead = 8       // positions, whose cache misses overlap
)

// A Search is a pattern, made ready for one index. Goroutines may share it.
type Search struct {
	ix     index.View
	terms  []*term
	part   *index.Selection // nil for the whole index
	visits uint64
	task   int // positions in a task
	kept   *keptPlans

	// The ids of one call's own, if [Search.reading] gave it any, and how many there can be.
	own *vocab.Union
	ids int
}

type keptPlans struct {
	plans []atomic.Pointer[plan] // for each segment
	bytes atomic.Int64           // of all that were made
}

// New prepares a search for a word or a phrase, which is cut into tokens as the index's text was.
// A * alone is any one token, a * in a word is any characters or none, and a | parts alternatives
// for one token. \* and \| are those characters. In a tagged index, a word without a tag may have any.
// A word that the index lacks has no matches.
func New(ix *index.Index, pattern string) (*Search, error) {
	terms, err := parse(ix, pattern)
	if err != nil {
		return nil, err
	}
	s := &Search{terms: terms, visits: ix.Len(), task: taskPositions}
	err = ix.View(func(ix index.View) error {
		s.ix = ix
		s.kept = &keptPlans{plans: make([]atomic.Pointer[plan], len(ix.Segments()))}
		for _, t := range terms {
			var count uint64
			for _, word := range t.words {
				count += ix.Count(word)
			}
			if t.isLiteral() {
				s.visits = min(s.visits, count)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Within returns the search, confined to a part of its index. Nil stands for all of it.
func (s *Search) Within(part *index.Selection) *Search {
	confined := *s
	confined.part = part
	return &confined
}

// Len returns the number of tokens in a match.
func (s *Search) Len() int { return len(s.terms) }

func (s *Search) length() uint64 { return uint64(len(s.terms)) }

// Visits returns the count of the pattern's rarest term that has no wildcard, or else the
// index's length. That bounds the number of matches, and the work of finding them all.
func (s *Search) Visits() uint64 { return s.visits }

// Count returns the number of matches.
func (s *Search) Count(ctx context.Context, opts job.Options) (count uint64, err error) {
	err = s.ix.Use(func() error {
		if len(s.terms) > 1 || s.part != nil {
			return s.each(ctx, opts.Workers(), nil, func(starts []uint64) error {
				count += uint64(len(starts))
				return nil
			})
		}
		for segment := range s.ix.Segments() {
			p, err := s.plan(ctx, segment)
			if err != nil {
				return err
			}
			count += uint64(p.visits())
		}
		return nil
	})
	return count, err
}

// each finds the matches' first positions, a stretch of the corpus at a time,
// inside Use. It gives each stretch's to work on any thread, and then to commit
// in corpus order. Either may be nil. A reader belongs to one worker.
func (s *Search) each(ctx context.Context, threads int, work func(r *reader, starts []uint64), commit func(starts []uint64) error) error {
	if s.own != nil {
		threads = 1
	}
	readers := make([]*reader, threads)
	for worker := range readers {
		readers[worker] = s.newReader(worker)
	}
	for segment := range s.ix.Segments() {
		p, err := s.plan(ctx, segment)
		if err != nil {
			return err
		}
		dense := p.visits()*denseShare >= p.Tokens.Len()
		size := p.Tokens.Len() // of what tasks share out: the stream, or the places
		var places []uint32
		if !dense {
			if places, err = p.places(ctx); err != nil {
				return err
			}
			size = len(places) * denseShare
		}
		tasks := max(1, (size+s.task-1)/s.task)
		err = parallel.Ordered(ctx, threads, tasks,
			func(worker, i int, slot *[]uint64) error {
				starts := (*slot)[:0]
				lo, hi := i*s.task, min(size, (i+1)*s.task)
				if dense {
					starts = p.scan(starts, lo, hi)
				} else {
					starts = p.verify(starts, places[lo/denseShare:hi/denseShare])
				}
				if i == tasks-1 {
					starts = s.appendCrossing(starts, p.Segment)
				}
				*slot = s.confine(starts)
				if work != nil {
					work(readers[worker], *slot)
				}
				return nil
			},
			func(_ int, starts *[]uint64) error {
				if commit == nil {
					return nil
				}
				return commit(*starts)
			})
		if err != nil {
			return err
		}
	}
	return nil
}

// appendCrossing appends the start of each match that runs from a segment into the next. A boundary ends the index.
func (s *Search) appendCrossing(starts []uint64, segment *index.Segment) []uint64 {
	for at := max(0, segment.Tokens.Len()-len(s.terms)+1); at < segment.Tokens.Len(); at++ {
		start := segment.Start + uint64(at)
		fitting := 0
		for fitting < len(s.terms) && s.terms[fitting].matches(s.ix.TokenAt(start+uint64(fitting))) {
			fitting++
		}
		if fitting == len(s.terms) {
			starts = append(starts, start)
		}
	}
	return starts
}

// confine drops those of some rising positions that lie outside the search's part.
func (s *Search) confine(starts []uint64) []uint64 {
	if s.part == nil {
		return starts
	}
	var end uint64 // of the last document that was looked up
	selected := false
	return slices.DeleteFunc(starts, func(start uint64) bool {
		if start >= end {
			document := s.ix.DocumentAt(start)
			_, end = s.ix.DocumentSpan(document)
			selected = s.part.Has(document)
		}
		return !selected
	})
}
