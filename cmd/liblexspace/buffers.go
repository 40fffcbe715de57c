//go:build cgo

package main

// The caller's memory, checked before it is used.

// #include "lexspace.h"
import "C"

import (
	"cmp"
	"math"
	"unsafe"
)

// need refuses a null pointer.
func need[T any](p *T, name string) error {
	if p == nil {
		return refuse(C.LEXSPACE_NULL, "%s is a null pointer", name)
	}
	return nil
}

// checkCount refuses a count below least, or so large that a product with it could overflow.
func checkCount(n, least C.size_t, name string) error {
	if n < least || n > math.MaxInt32 {
		return refuse(C.LEXSPACE_BAD_REQUEST, "%s must be from %d to %d, not %d", name, least, math.MaxInt32, n)
	}
	return nil
}

// room returns the first n elements of a buffer, and sets its size even if it is too short.
func room[T, Element any](data *Element, capacity C.size_t, size *C.size_t, n int) ([]T, error) {
	if capacity > 0 && data == nil {
		return nil, need(data, "the buffer's data")
	}
	*size = C.size_t(n)
	if *size > capacity {
		return nil, refuse(C.LEXSPACE_SHORT, "the buffer has room for %d elements, and %d are needed", capacity, n)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(data)), n), nil
}

func floats(out *C.lexspace_floats, n int) ([]float32, error) {
	if out == nil {
		return nil, need(out, "the buffer")
	}
	return room[float32](out.data, out.capacity, &out.size, n)
}

// An answer is text, with a score for each line if it is a ranking.
type answer struct {
	text   []byte
	scores []float32
}

func (a *answer) addLine(word string) { a.text = append(append(a.text, word...), '\n') }

func (a *answer) rank(word string, score float32) {
	a.addLine(word)
	a.scores = append(a.scores, score)
}

// putRanking fills in a ranking with what find gives for its top.
func (m *models) putRanking(out *C.lexspace_ranking, q question, find func(a *answer, top int) error) error {
	if out == nil {
		return need(out, "the ranking")
	}
	if err := cmp.Or(checkCount(out.top, 1, "top"), need(out.scores, "scores")); err != nil {
		return err
	}
	q.top = int(out.top)
	out.count = 0
	a, err := m.deliver(&out.words, q, func(a *answer) error { return find(a, q.top) })
	if err == nil {
		out.count = C.size_t(copy(unsafe.Slice((*float32)(out.scores), q.top), a.scores))
	}
	return err
}

// usualAnswer is the bytes, and the most scores, that an answer has room for at first: ten words fit.
const usualAnswer = 256

// deliver puts the text of the answer to a question in out. An answer that does
// not fit is kept, for when the question is asked again.
func (m *models) deliver(out *C.lexspace_text, q question, find func(*answer) error) (*answer, error) {
	if out == nil {
		return nil, need(out, "the buffer")
	}
	a := m.unclaimed.take(q)
	if a == nil {
		a = &answer{make([]byte, 0, usualAnswer), make([]float32, 0, min(q.top, usualAnswer))}
		if err := find(a); err != nil {
			return nil, err
		}
	}
	dst, err := room[byte](out.data, out.capacity, &out.size, len(a.text)+1)
	if err != nil {
		m.unclaimed.keep(q, a)
		return nil, err
	}
	dst[copy(dst, a.text)] = 0
	return a, nil
}
