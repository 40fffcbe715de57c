package concordance

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/engine/internal/topk"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/zeebo/xxh3"
)

// An Order says how lines are sorted. Tokens are compared by their bytes, and equal lines keep the corpus's order.
type Order string

// The orders.
const (
	ByPosition Order = "corpus"
	ByLeft     Order = "left"  // the tokens before the match, the nearest first
	ByRight    Order = "right" // the tokens after it
	ByMatch    Order = "match" // the match, and then the tokens after it
)

// sortTokens is how many tokens of context decide an order, as far as a concordancer's user looks.
const sortTokens = 5

// LineOptions say which lines to list.
type LineOptions struct {
	Width  int // tokens of the document on each side
	Top    int // 0 means 10, and [math.MaxInt] all
	Offset int // lines to pass over first
	Order  Order
	// Sample draws the lines at random from all the matches, and then puts those in order.
	// An offset passes over the first that are drawn, so no two pages share a line.
	Sample bool
	Seed   uint64
}

// Check reports options that [Search.List] would refuse.
func (o LineOptions) Check() error {
	if !slices.Contains([]Order{"", ByPosition, ByLeft, ByRight, ByMatch}, o.Order) {
		return fmt.Errorf("unknown order %q: use %s, %s, %s or %s", o.Order, ByPosition, ByLeft, ByRight, ByMatch)
	}
	if o.Width < 0 {
		return fmt.Errorf("a line's width cannot be %d", o.Width)
	}
	if o.Offset < 0 {
		return fmt.Errorf("an offset cannot be %d", o.Offset)
	}
	_, err := topk.Size(o.Top)
	return err
}

// Lines calls yield with each match in corpus order, until it returns false.
// A line has up to width tokens of its document on each side.
func (s *Search) Lines(ctx context.Context, width int, opts job.Options, yield func(index.Excerpt) bool) error {
	return s.List(ctx, LineOptions{Width: width, Top: math.MaxInt}, opts, yield)
}

var errEnough = errors.New("enough lines were listed")

// List calls yield with each of the lines that the options ask for, until it returns false.
// Its memory grows with their number and the offset, and not with the matches.
func (s *Search) List(ctx context.Context, o LineOptions, opts job.Options, yield func(index.Excerpt) bool) error {
	if err := o.Check(); err != nil {
		return err
	}
	top, _ := topk.Size(o.Top)
	skip, left := o.Offset, top
	show := func(starts []uint64) error {
		skipped := min(skip, len(starts))
		skip -= skipped
		for _, start := range starts[skipped:] {
			line, err := s.ix.Excerpt(start, len(s.terms), o.Width)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			left--
			if !yield(line) || left == 0 {
				return errEnough
			}
		}
		return nil
	}
	err := s.ix.Use(func() error {
		if !o.Sample && cmp.Or(o.Order, ByPosition) == ByPosition {
			return s.inOrder(ctx, opts.Workers(), show)
		}
		starts, err := s.choose(ctx, o, o.Offset+min(top, math.MaxInt-o.Offset), opts.Workers())
		if err != nil {
			return err
		}
		return show(starts)
	})
	if err == errEnough {
		return nil
	}
	return err
}

// inOrder is [Search.each] for a caller that may soon stop. Of one word, it reads only as many postings as are taken.
func (s *Search) inOrder(ctx context.Context, threads int, take func(starts []uint64) error) error {
	t := s.terms[0]
	if len(s.terms) > 1 || !t.isLiteral() || len(t.words) > 1 || s.part != nil {
		return s.each(ctx, threads, nil, take)
	}
	for position := range positionsOf(s.ix, t.words[0]) {
		if err := cmp.Or(take([]uint64{position}), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// A rankedLine is a match with the key that it is sorted by.
type rankedLine struct {
	key   string
	start uint64
}

func compareLines(a, b rankedLine) int {
	return cmp.Or(strings.Compare(a.key, b.key), cmp.Compare(a.start, b.start))
}

// choose returns the starts of the first n lines, those before the offset included.
func (s *Search) choose(ctx context.Context, o LineOptions, n, threads int) (starts []uint64, err error) {
	var best topk.Heap[rankedLine]
	best.Reset(n, compareLines)
	var key []byte
	err = s.each(ctx, threads, nil, func(starts []uint64) error {
		for _, start := range starts {
			worst, full := best.Worst()
			if o.Sample {
				key = binary.BigEndian.AppendUint64(key[:0], start)
				key = binary.BigEndian.AppendUint64(key[:0], xxh3.HashSeed(key, o.Seed))
			} else {
				key = s.appendKey(key[:0], start, o.Order, worst.key)
			}
			if !full || string(key) < worst.key {
				best.Offer(rankedLine{string(key), start})
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	lines := best.Sorted()
	if o.Sample {
		page := lines[min(o.Offset, len(lines)):]
		for i := range page {
			page[i].key = string(s.appendKey(key[:0], page[i].start, o.Order, ""))
		}
		slices.SortFunc(page, compareLines)
	}
	for _, line := range lines {
		starts = append(starts, line.start)
	}
	return starts, nil
}

// appendKey appends the tokens that a line is sorted by, each ended by a byte below any letter.
// It stops early once the key is above bound, unless that is empty.
func (s *Search) appendKey(key []byte, start uint64, order Order, bound string) []byte {
	const longestKey = 512 // bytes, far more than sortTokens words take, so that a key's memory is bounded
	position, step, tokens := int64(start), int64(1), 0
	switch order {
	case ByLeft:
		position, step, tokens = position-1, -1, sortTokens
	case ByRight:
		position, tokens = position+int64(len(s.terms)), sortTokens
	case ByMatch:
		tokens = len(s.terms) + sortTokens
	}
	for ; tokens > 0 && position >= 0 && len(key) < longestKey && (bound == "" || string(key) <= bound); tokens-- {
		token := s.ix.TokenAt(uint64(position))
		if len(token) == 0 { // the document's edge
			break
		}
		key = append(append(key, token[:min(len(token), longestKey-len(key))]...), 0)
		position += step
	}
	return key
}
