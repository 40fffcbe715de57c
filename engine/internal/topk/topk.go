// Package topk finds the first K of many values without sorting them all.
// No two values may compare as equal, so the result is the same in any order of offers.
package topk

import (
	"cmp"
	"fmt"
	"slices"
)

// Size returns the number of results that a query's Top asks for: 0 means ten.
func Size(top int) (int, error) {
	if top < 0 {
		return 0, fmt.Errorf("the number of results cannot be negative, as %d is", top)
	}
	return cmp.Or(top, 10), nil
}

// A Heap keeps the first k of the values that it is offered. Hot loops should
// test a score against that of [Heap.Worst], and offer only what passes.
type Heap[T any] struct {
	k       int
	compare func(a, b T) int
	values  []T // once there are k, a binary heap with the worst first
}

// Reset empties the heap, and keeps its memory. That grows with the offers, so k may be huge.
func (h *Heap[T]) Reset(k int, compare func(a, b T) int) {
	*h = Heap[T]{k, compare, h.values[:0]}
}

// Offer keeps v if it is among the first k so far.
func (h *Heap[T]) Offer(v T) {
	switch {
	case len(h.values) < h.k:
		h.values = append(h.values, v)
		if len(h.values) == h.k {
			for at := h.k/2 - 1; at >= 0; at-- {
				h.sink(at, h.values[at])
			}
		}
	case h.k > 0 && h.compare(v, h.values[0]) < 0:
		h.sink(0, v)
	}
}

// sink puts v in the place at, or as far below it as the heap's order needs.
func (h *Heap[T]) sink(at int, v T) {
	for child := 2*at + 1; child < len(h.values); child = 2*at + 1 {
		if child+1 < len(h.values) && h.compare(h.values[child+1], h.values[child]) > 0 {
			child++
		}
		if h.compare(h.values[child], v) < 0 {
			break
		}
		h.values[at] = h.values[child]
		at = child
	}
	h.values[at] = v
}

// Worst returns the value that an offer must beat. There is none until the heap is full.
func (h *Heap[T]) Worst() (worst T, full bool) {
	if h.k == 0 || len(h.values) < h.k {
		return worst, false
	}
	return h.values[0], true
}

// Sorted returns the values in order, in the heap's memory. The heap then needs a Reset.
func (h *Heap[T]) Sorted() []T {
	slices.SortFunc(h.values, h.compare)
	return h.values
}

// Of returns the first k values in order. It overwrites the start of values with them.
func Of[T any](values []T, k int, compare func(a, b T) int) []T {
	h := Heap[T]{k, compare, values[:0]}
	for _, v := range values {
		h.Offer(v)
	}
	return h.Sorted()
}
