//go:build cgo

package main

// The hot queries of a space.

// #include "lexspace.h"
import "C"

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"github.com/lexspace/lexspace/cmd/internal/request"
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

//export lexspace_go_row
func lexspace_go_row(handle C.lexspace_handle, word *C.char, out *C.int64_t, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(_ *models, s *space.Space) error {
		if err := cmp.Or(need(word, "word"), need(out, "row")); err != nil {
			return err
		}
		row, known, err := s.Row(C.GoString(word))
		*out = -1
		if known {
			*out = C.int64_t(row)
		}
		return err
	})
}

func checkRows(s *space.Space, first, count C.size_t) error {
	if rows := C.size_t(s.Len()); first > rows || count > rows-first {
		return refuse(C.LEXSPACE_BAD_REQUEST, "a space of %d rows has no %d from row %d on", rows, count, first)
	}
	return nil
}

//export lexspace_go_counts
func lexspace_go_counts(handle C.lexspace_handle, first, count C.size_t, out *C.uint64_t, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(_ *models, s *space.Space) error {
		if err := cmp.Or(checkRows(s, first, count), need(out, "counts")); err != nil {
			return err
		}
		counts := unsafe.Slice(out, count)
		for i := range counts {
			_, n, err := s.Word(int(first) + i)
			if err != nil {
				return err
			}
			counts[i] = C.uint64_t(n)
		}
		return nil
	})
}

//export lexspace_go_rows
func lexspace_go_rows(handle C.lexspace_handle, first, count C.size_t, out *C.lexspace_floats, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(_ *models, s *space.Space) error {
		if err := checkRows(s, first, count); err != nil {
			return err
		}
		lo, n := int(first), int(count)
		dims := s.Dims()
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

func viewVector(s *space.Space, values *C.float, dims C.size_t) ([]float32, error) {
	if dims != C.size_t(s.Dims()) {
		return nil, refuse(C.LEXSPACE_BAD_REQUEST, "a vector needs %d values, not %d", s.Dims(), dims)
	}
	if values == nil {
		return nil, need(values, "vector")
	}
	return unsafe.Slice((*float32)(values), dims), nil
}

//export lexspace_go_nearest
func lexspace_go_nearest(handle C.lexspace_handle, values *C.float, dims C.size_t, out *C.lexspace_ranking, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(m *models, s *space.Space) error {
		vector, err := viewVector(s, values, dims)
		if err != nil {
			return err
		}
		return m.putRanking(out, question{function: "nearest", text: string(offheap.Bytes(vector))}, func(a *answer, top int) error {
			return a.rankNeighbours(s.Nearest(m.ctx, vector, space.Query{Top: top, Threads: m.threads}))
		})
	})
}

//export lexspace_go_similar_sum
func lexspace_go_similar_sum(handle C.lexspace_handle, in *C.lexspace_term, count C.size_t, filters *C.char, out *C.lexspace_ranking, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(m *models, s *space.Space) (err error) {
		if err := cmp.Or(need(in, "terms"), checkCount(count, 0, "count")); err != nil {
			return err
		}
		q := question{function: "similar_sum", name: cmp.Or(C.GoString(filters), "{}")}
		query := space.Query{Threads: m.threads}
		if err := request.Decode([]byte(q.name), &query); err != nil {
			return err
		}
		terms := make([]space.Term, count)
		var key []byte
		for i, term := range unsafe.Slice(in, count) {
			terms[i] = space.Term{Text: C.GoString(term.text), Weight: float32(term.weight)}
			if term.text == nil {
				if terms[i].Vector, err = viewVector(s, term.vector, term.dims); err != nil {
					return err
				}
			}
			key = fmt.Appendf(key, "%g %q %x\n", terms[i].Weight, terms[i].Text, offheap.Bytes(terms[i].Vector))
		}
		q.text = string(key)
		return m.putRanking(out, q, func(a *answer, top int) error {
			query.Top = top
			nearest, _, err := s.SimilarSum(m.ctx, terms, query)
			return a.rankNeighbours(nearest, err)
		})
	})
}
