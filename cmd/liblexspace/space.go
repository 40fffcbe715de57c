//go:build cgo

package main

// The hot queries of a space.

// #include "lexspace.h"
import "C"

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

const wordBatch = 128 // words that are looked up together, from a list on the stack

func useSpace(handle C.lexspace_handle, e *C.lexspace_error, call func(*models, *space.Space) error) C.lexspace_status {
	return use(handle, e, func(m *models) error {
		if m.Space == nil {
			return refuse(C.LEXSPACE_NOT_LOADED, "this call needs a space, and none is open")
		}
		return call(m, m.Space)
	})
}

//export lexspace_go_vector
func lexspace_go_vector(handle C.lexspace_handle, word *C.char, out *C.lexspace_floats, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(_ *models, s *space.Space) error {
		dst, err := floats(out, s.Dims())
		if err := cmp.Or(need(word, "word"), err); err != nil {
			return err
		}
		_, err = s.Locate(dst, C.GoString(word), space.Guess{})
		return err
	})
}

//export lexspace_go_vectors
func lexspace_go_vectors(handle C.lexspace_handle, words *C.char, count C.size_t, out *C.lexspace_floats, known *C.uint8_t, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(_ *models, s *space.Space) error {
		if err := cmp.Or(need(words, "words"), checkCount(count, 0, "count")); err != nil {
			return err
		}
		list := C.GoString(words)
		n := int(count)
		if lines := strings.Count(list, "\n"); lines != n || list != "" && !strings.HasSuffix(list, "\n") {
			return refuse(C.LEXSPACE_BAD_REQUEST, "%d words must each be followed by one newline, but the list has %d or goes on after the last", n, lines)
		}
		dims := s.Dims()
		dst, err := floats(out, n*dims)
		if err != nil {
			return err
		}
		for first := 0; first < n; first += wordBatch {
			batch := make([]string, wordBatch)[:min(wordBatch, n-first)]
			for i := range batch {
				batch[i], list, _ = strings.Cut(list, "\n")
			}
			var flags []bool
			if known != nil {
				flags = unsafe.Slice((*bool)(unsafe.Pointer(known)), n)[first:][:len(batch)]
			}
			if err := s.Vectors(dst[first*dims:][:len(batch)*dims], flags, batch); err != nil {
				return err
			}
		}
		return nil
	})
}

//export lexspace_go_rows
func lexspace_go_rows(handle C.lexspace_handle, first, count C.size_t, out *C.lexspace_floats, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(_ *models, s *space.Space) error {
		if err := cmp.Or(checkCount(first, 0, "first"), checkCount(count, 0, "count")); err != nil {
			return err
		}
		lo, n := int(first), int(count)
		dims := s.Dims()
		if lo+n > s.Len() {
			return refuse(C.LEXSPACE_BAD_REQUEST, "a space of %d rows has no %d from row %d on", s.Len(), n, lo)
		}
		dst, err := floats(out, n*dims)
		if err != nil {
			return err
		}
		for i := range n {
			if err := s.RowVector(dst[i*dims:][:dims], lo+i); err != nil {
				return err
			}
		}
		return nil
	})
}

//export lexspace_go_words
func lexspace_go_words(handle C.lexspace_handle, out *C.lexspace_text, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(m *models, s *space.Space) error {
		_, err := m.deliver(out, question{function: "words"}, func(a *answer) error {
			for row := range s.Len() {
				word, _, err := s.Word(row)
				if err != nil {
					return err
				}
				a.addLine(word)
			}
			return nil
		})
		return err
	})
}

//export lexspace_go_cosine
func lexspace_go_cosine(handle C.lexspace_handle, a, b *C.char, out *C.float, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(_ *models, s *space.Space) error {
		if err := cmp.Or(need(out, "cosine"), need(a, "a"), need(b, "b")); err != nil {
			return err
		}
		cosine, _, err := s.Compare(C.GoString(a), C.GoString(b), space.Guess{})
		*out = C.float(cosine)
		return err
	})
}

func (a *answer) rankNeighbours(nearest []space.Neighbour, err error) error {
	for _, n := range nearest {
		a.rank(n.Word, n.Cosine)
	}
	return err
}

//export lexspace_go_similar
func lexspace_go_similar(handle C.lexspace_handle, word *C.char, out *C.lexspace_ranking, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(m *models, s *space.Space) error {
		if word == nil {
			return need(word, "word")
		}
		q := question{function: "similar", text: C.GoString(word)}
		return m.putRanking(out, q, func(a *answer, top int) error {
			return a.rankNeighbours(s.Similar(m.ctx, q.text, space.Query{Top: top, Threads: m.threads}))
		})
	})
}

//export lexspace_go_nearest
func lexspace_go_nearest(handle C.lexspace_handle, values *C.float, dims C.size_t, out *C.lexspace_ranking, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(m *models, s *space.Space) error {
		if dims != C.size_t(s.Dims()) {
			return refuse(C.LEXSPACE_BAD_REQUEST, "a vector needs %d values, not %d", s.Dims(), dims)
		}
		if values == nil {
			return need(values, "vector")
		}
		vector := unsafe.Slice((*float32)(values), dims)
		return m.putRanking(out, question{function: "nearest", text: string(offheap.Bytes(vector))}, func(a *answer, top int) error {
			return a.rankNeighbours(s.Nearest(m.ctx, vector, space.Query{Top: top, Threads: m.threads}))
		})
	})
}
