package concordance

// A search starts from the pattern's rarest term, and checks the others in the
// token stream, so a common word in a phrase costs nothing. If even the rarest
// is common, reading the stream straight through beats merging its postings.

import (
	"context"
	"slices"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

const (
	denseShare    = 32      // a term that is one token in so many is found without postings
	taskPositions = 1 << 17 // of the stream in one task, which then fits a core's cache; or denseShare times the places
)

// A Search is a pattern, made ready for one index. Goroutines may share it.
type Search struct {
	ix     index.View
	terms  []term
	rarest int
	task   uint64 // positions in a task
}

// New prepares a search for a word or a phrase, which is cut into tokens as the
// index's text was. A * alone is any one token, and a * in a word is any
// characters, or none. \* is an asterisk. A word that the index lacks has no matches.
func New(ix *index.Index, pattern string) (*Search, error) {
	globs, err := parse(ix, pattern)
	if err != nil {
		return nil, err
	}
	s := &Search{task: taskPositions}
	err = ix.View(func(ix index.View) error {
		s.ix = ix
		for i, g := range globs {
			s.terms = append(s.terms, newTerm(ix.Lexicon(), g))
			if s.terms[i].count < s.terms[s.rarest].count {
				s.rarest = i
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Len returns the number of tokens in a match.
func (s *Search) Len() int { return len(s.terms) }

func (s *Search) length() uint64 { return uint64(len(s.terms)) }

// Visits returns the count of the pattern's rarest term, which bounds the number
// of matches, and with which the work of finding them all grows.
func (s *Search) Visits() uint64 { return s.terms[s.rarest].count }

// each finds the matches' first positions, a stretch of the corpus at a time,
// inside Use. It gives each stretch's to work on any thread, and then to commit
// in corpus order. Either may be nil. A reader belongs to one worker.
func (s *Search) each(ctx context.Context, threads int, work func(r *reader, starts []uint64), commit func(starts []uint64) error) error {
	rarest := &s.terms[s.rarest]
	dense := rarest.count*denseShare >= s.ix.Len()
	var places []uint64
	size := s.ix.Len() // of what tasks share out: the stream, or the places
	if !dense {
		places = make([]uint64, 0, rarest.count)
		size = rarest.count * denseShare
		ids := rarest.ids()
		for _, id := range ids {
			if err := ctx.Err(); err != nil {
				return err
			}
			places = slices.AppendSeq(places, Positions(s.ix, id))
		}
		if len(ids) > 1 {
			slices.Sort(places)
		}
	}
	readers := make([]*reader, threads)
	for worker := range readers {
		readers[worker] = newReader(s.ix, worker)
	}
	return parallel.Ordered(ctx, threads, int((size+s.task-1)/s.task),
		func(worker, i int, starts *[]uint64) error {
			r := readers[worker]
			lo := uint64(i) * s.task
			if dense {
				*starts = s.scan((*starts)[:0], r.read(lo, lo+s.task+s.length()-1), lo)
			} else {
				*starts = s.verify((*starts)[:0], r, places[lo/denseShare:min(size, lo+s.task)/denseShare])
			}
			if work != nil {
				work(r, *starts)
			}
			return nil
		},
		func(_ int, starts *[]uint64) error {
			if commit == nil {
				return nil
			}
			return commit(*starts)
		})
}

// verify appends the start of each match whose rarest term is at one of places.
func (s *Search) verify(starts []uint64, r *reader, places []uint64) []uint64 {
	starts = slices.Grow(starts, len(places))
	for i, place := range places {
		start := place - uint64(s.rarest)
		if len(s.terms) == 1 {
			starts = append(starts, start)
			continue
		}
		r.prefetch(places, i)
		if start <= place && s.fits(r.read(start, start+s.length())) {
			starts = append(starts, start)
		}
	}
	return starts
}

// scan appends the start of each match that lies within tokens, whose first position is lo.
func (s *Search) scan(starts []uint64, tokens []uint32, lo uint64) []uint64 {
	rarest := &s.terms[s.rarest]
	for i := range len(tokens) - len(s.terms) + 1 {
		if rarest.has(tokens[i+s.rarest]) && s.fits(tokens[i:]) {
			starts = append(starts, lo+uint64(i))
		}
	}
	return starts
}

// fits reports whether tokens start with a match. No term has Boundary, which also ends the index.
func (s *Search) fits(tokens []uint32) bool {
	for i := range s.terms {
		if !s.terms[i].has(tokens[i]) {
			return false
		}
	}
	return true
}

// A reader reads the token stream for one goroutine.
type reader struct {
	ix     index.View
	worker int
	only   *index.Segment // if the index has no other
	buffer []uint32
}

func newReader(ix index.View, worker int) *reader {
	r := &reader{ix: ix, worker: worker}
	if segments := ix.Segments(); len(segments) == 1 {
		r.only = segments[0]
	}
	return r
}

// read returns the lexicon ids at [lo, hi), up to the index's end. They live until the next read.
func (r *reader) read(lo, hi uint64) []uint32 {
	if r.only != nil {
		return r.only.Tokens.Slice(int(lo), min(int(hi), r.only.Tokens.Len()))
	}
	r.buffer = r.ix.AppendTokens(r.buffer[:0], lo, hi)
	return r.buffer
}

var firstOnly = []uint32{0}

// prefetch fetches the tokens that a loop over positions will soon need, when it is at the ith.
func (r *reader) prefetch(positions []uint64, i int) {
	const ahead = 8 // positions, whose cache misses overlap
	i += ahead
	if r.only != nil && i < len(positions) {
		asm.Prefetch(r.read(positions[i], positions[i]+1), firstOnly)
	}
}
