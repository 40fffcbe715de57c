//go:build cgo

package main

// The hot queries of an index.

// #include "lexspace.h"
import "C"

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// useIndex guards a call, and holds the index open for it.
func useIndex(handle C.lexspace_handle, e *C.lexspace_error, call func(*models) error) C.lexspace_status {
	return use(handle, e, func(m *models) error {
		if m.Index == nil {
			return refuse(C.LEXSPACE_NOT_LOADED, "this call needs an index, and none is open")
		}
		return m.Index.Use(func() error { return call(m) })
	})
}

// lexicon is for calls inside [useIndex].
func (m *models) lexicon() *index.Lexicon { return index.View{Index: m.Index}.Lexicon() }

func (m *models) readGap(name, text string) (expect.Model, expect.Gap, error) {
	gap, err := expect.ParseGap(m.Index, text)
	if err != nil {
		return nil, gap, err
	}
	model, err := m.LanguageModel(name)
	return model, gap, err
}

//export lexspace_go_expect
func lexspace_go_expect(handle C.lexspace_handle, name, text *C.char, out *C.lexspace_ranking, e *C.lexspace_error) C.lexspace_status {
	return useIndex(handle, e, func(m *models) error {
		if err := cmp.Or(need(name, "model"), need(text, "text")); err != nil {
			return err
		}
		q := question{function: "expect", name: C.GoString(name), text: C.GoString(text)}
		return m.putRanking(out, q, func(a *answer, top int) error {
			model, gap, err := m.readGap(q.name, q.text)
			if err != nil {
				return err
			}
			fillers, err := expect.Top(m.ctx, model, gap, expect.Query{Top: top})
			for _, f := range fillers {
				a.rank(f.Word, f.Score)
			}
			return err
		})
	})
}

//export lexspace_go_expect_vector
func lexspace_go_expect_vector(handle C.lexspace_handle, name, text *C.char, out *C.lexspace_floats, e *C.lexspace_error) C.lexspace_status {
	return useIndex(handle, e, func(m *models) error {
		if err := cmp.Or(need(name, "model"), need(text, "text")); err != nil {
			return err
		}
		model, gap, err := m.readGap(C.GoString(name), C.GoString(text))
		if err != nil {
			return err
		}
		dst, err := floats(out, m.lexicon().Len())
		if err != nil {
			return err
		}
		v, err := model.Expect(m.ctx, gap)
		if err == nil {
			v.Fill(dst)
			dst[index.Boundary] = 0
		}
		return err
	})
}

//export lexspace_go_tokens
func lexspace_go_tokens(handle C.lexspace_handle, out *C.lexspace_text, e *C.lexspace_error) C.lexspace_status {
	return useIndex(handle, e, func(m *models) error {
		_, err := m.deliver(out, question{function: "tokens"}, func(a *answer) error {
			for _, token := range m.lexicon().Words() {
				a.addLine(token)
			}
			return nil
		})
		return err
	})
}

//export lexspace_go_search
func lexspace_go_search(handle C.lexspace_handle, text *C.char, out *C.lexspace_hits, e *C.lexspace_error) C.lexspace_status {
	return useIndex(handle, e, func(m *models) error {
		if out == nil {
			return need(out, "hits")
		}
		if err := cmp.Or(checkCount(out.top, 1, "top"), need(out.documents, "documents"), need(out.scores, "scores"), need(text, "text")); err != nil {
			return err
		}
		documents, scores := unsafe.Slice(out.documents, out.top), unsafe.Slice(out.scores, out.top)
		out.count = 0
		searcher, err := m.Searcher()
		if err != nil {
			return err
		}
		result, err := searcher.Search(m.ctx, search.Query{Text: C.GoString(text), Top: int(out.top), Threads: m.threads})
		for i, hit := range result.Hits {
			documents[i] = C.uint64_t(hit.Document)
			scores[i] = C.float(hit.Score)
		}
		out.count = C.size_t(len(result.Hits))
		return err
	})
}

//export lexspace_go_ids
func lexspace_go_ids(handle C.lexspace_handle, numbers *C.uint64_t, count C.size_t, out *C.lexspace_text, e *C.lexspace_error) C.lexspace_status {
	return useIndex(handle, e, func(m *models) error {
		if err := cmp.Or(need(numbers, "documents"), checkCount(count, 0, "count")); err != nil {
			return err
		}
		documents := unsafe.Slice((*uint64)(numbers), count)
		_, err := m.deliver(out, question{function: "ids", text: string(offheap.Bytes(documents))}, func(a *answer) error {
			view := index.View{Index: m.Index}
			for _, document := range documents {
				if document < 1 || document > view.Documents() {
					return refuse(C.LEXSPACE_BAD_REQUEST, "there is no document %d: they count from 1 to %d", document, view.Documents())
				}
				start, _ := view.DocumentSpan(document - 1)
				a.addLine(strings.ReplaceAll(view.Origin(start).Name, "\n", " "))
			}
			return nil
		})
		return err
	})
}
