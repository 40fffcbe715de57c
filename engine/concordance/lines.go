package concordance

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// Count returns the number of matches.
func (s *Search) Count(ctx context.Context, opts job.Options) (count uint64, err error) {
	err = s.ix.Use(func() error {
		if len(s.terms) == 1 {
			count = s.terms[0].count
			return nil
		}
		return s.each(ctx, opts.Workers(), nil, func(starts []uint64) error {
			count += uint64(len(starts))
			return nil
		})
	})
	return count, err
}

// Lines calls yield with each match in corpus order, until it returns false.
// A line has up to width tokens of its document on each side.
func (s *Search) Lines(ctx context.Context, width int, opts job.Options, yield func(index.Excerpt) bool) error {
	if width < 0 {
		return fmt.Errorf("a line's width cannot be %d", width)
	}
	enough := errors.New("enough")
	show := func(starts iter.Seq[uint64]) error {
		for start := range starts {
			line, err := s.ix.Excerpt(start, len(s.terms), width)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if !yield(line) {
				return enough
			}
		}
		return nil
	}
	err := s.ix.Use(func() error {
		if t := s.terms[0]; len(s.terms) == 1 && t.set == nil && t.count > 0 { // read only as many postings as are shown
			return show(Positions(s.ix, t.only))
		}
		return s.each(ctx, opts.Workers(), nil, func(starts []uint64) error { return show(slices.Values(starts)) })
	})
	if err == enough {
		return nil
	}
	return err
}

// A Form is one way in which a pattern's wildcards were filled.
type Form struct {
	Text  string `json:"form"` // tokens with a space between them
	Count uint64 `json:"count"`
}

// Forms returns the top distinct matches, by falling count and then by their bytes.
// A top of 0 means 10, and [math.MaxInt] all.
func (s *Search) Forms(ctx context.Context, top int, opts job.Options) ([]Form, error) {
	top, err := topk.Size(top)
	if err != nil {
		return nil, err
	}
	var best topk.Heap[Form]
	best.Reset(top, func(a, b Form) int { return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Text, b.Text)) })
	err = s.ix.Use(func() error {
		counts, err := s.countForms(ctx, opts.Workers())
		if err != nil {
			return err
		}
		lexicon := s.ix.Lexicon()
		words := make([]string, len(s.terms))
		for key, count := range counts {
			if worst, _ := best.Worst(); count < worst.Count { // it need not be spelled
				continue
			}
			for i := range words {
				words[i] = lexicon.Word(binary.NativeEndian.Uint32([]byte(key[4*i:][:4])))
			}
			best.Offer(Form{strings.Join(words, " "), count})
		}
		return nil
	})
	return best.Sorted(), err
}

// countForms returns the count of each form, under the bytes of its ids.
func (s *Search) countForms(ctx context.Context, threads int) (map[string]uint64, error) {
	counts := map[string]uint64{}
	if len(s.terms) == 1 {
		lexicon := s.ix.Lexicon()
		for _, id := range s.terms[0].ids() {
			counts[string(offheap.Bytes([]uint32{id}))] = lexicon.Count(id)
		}
		return counts, nil
	}
	// Counting through a pointer makes a key only for a new form.
	tallies := make([]map[string]*uint64, threads)
	err := s.each(ctx, threads, func(r *reader, starts []uint64) {
		if tallies[r.worker] == nil {
			tallies[r.worker] = map[string]*uint64{}
		}
		tally := tallies[r.worker]
		for _, start := range starts {
			key := offheap.Bytes(r.read(start, start+s.length()))
			if count := tally[string(key)]; count != nil {
				*count++
			} else {
				tally[string(key)] = new(uint64(1))
			}
		}
	}, nil)
	for _, tally := range tallies {
		for key, count := range tally {
			counts[key] += *count
		}
	}
	return counts, err
}
