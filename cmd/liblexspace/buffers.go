//go:build cgo

package main

// The caller's memory. These functions run under guard, and abandon the call
// with fault.Raise if a pointer is null or a buffer short.

// #include "lexspace.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/lexspace/lexspace/index/plumbing/fault"
)

func need[T any](p *T, name string) *T {
	if p == nil {
		fault.Raise(refuse(C.LEXSPACE_NULL, "%s is a null pointer", name))
	}
	return p
}

// goText copies a string, since caches may keep parts of it.
func goText(p *C.char, name string) string { return C.GoString(need(p, name)) }

// number converts a count, which must be so small that no product with it overflows.
func number(n C.size_t, least int, name string) int {
	if n < C.size_t(least) || n > math.MaxInt32 {
		fault.Raise(refuse(C.LEXSPACE_BAD_REQUEST, "%s must be from %d to %d, not %d", name, least, math.MaxInt32, n))
	}
	return int(n)
}

// room returns the first n elements of a buffer.
func room[T, Element any](data *Element, capacity C.size_t, size *C.size_t, n int) []T {
	if capacity > 0 {
		need(data, "the buffer's data")
	}
	if *size = C.size_t(n); *size > capacity {
		fault.Raise(refuse(C.LEXSPACE_SHORT, "the buffer has room for %d elements, and %d are needed", capacity, n))
	}
	return unsafe.Slice((*T)(unsafe.Pointer(data)), n)
}

func floats(out *C.lexspace_floats, n int) []float32 {
	need(out, "the buffer")
	return room[float32](out.data, out.capacity, &out.size, n)
}

func putText(out *C.lexspace_text, text []byte) {
	dst := room[byte](out.data, out.capacity, &out.size, len(text)+1)
	dst[copy(dst, text)] = 0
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
	q.top = number(need(out, "the ranking").top, 1, "top")
	scores := unsafe.Slice((*float32)(need(out.scores, "scores")), q.top)
	out.count = 0
	return m.deliver(&out.words, q, func(a *answer) error { return find(a, q.top) },
		func(a *answer) { out.count = C.size_t(copy(scores, a.scores)) })
}

// deliver puts the answer to a question in out, and then shows it to done. One
// that does not fit is kept, for when the question is asked again.
func (m *models) deliver(out *C.lexspace_text, q question, find func(*answer) error, done func(*answer)) error {
	need(out, "the buffer")
	a := m.unclaimed.take(q)
	if a == nil {
		a = &answer{make([]byte, 0, 256), make([]float32, 0, min(q.top, 256))}
		if err := find(a); err != nil {
			return err
		}
	}
	if C.size_t(len(a.text)) >= out.capacity {
		m.unclaimed.keep(q, a)
	}
	if putText(out, a.text); done != nil {
		done(a)
	}
	return nil
}
