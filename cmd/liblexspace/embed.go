//go:build cgo

package main

// The vectors of texts, and the nearest texts.

// #include "lexspace.h"
import "C"

import (
	"cmp"
	"context"
	"fmt"
	"unsafe"

	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/engine/embedding"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/job"
)

//export lexspace_go_embed
func lexspace_go_embed(handle C.lexspace_handle, in *C.lexspace_texts, out *C.lexspace_floats, known *C.int32_t, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(m *models, s *space.Space) error {
		texts, err := viewTexts(in)
		if err != nil {
			return err
		}
		dst, err := floats(out, len(texts)*s.Dims())
		if err != nil {
			return err
		}
		var counts []int32
		if known != nil {
			counts = unsafe.Slice((*int32)(known), len(texts))
		}
		return m.Embedder.Embed(m.ctx, dst, counts, texts, job.Options{Threads: m.threads})
	})
}

//export lexspace_go_nearest_texts
func lexspace_go_nearest_texts(handle C.lexspace_handle, in, others *C.lexspace_texts, out *C.lexspace_pairs, observe C.lexspace_observer, observerContext C.uintptr_t, e *C.lexspace_error) C.lexspace_status {
	return useSpace(handle, e, func(m *models, _ *space.Space) error {
		if out == nil {
			return need(out, "pairs")
		}
		out.count = 0
		texts, err := viewTexts(in)
		if err := cmp.Or(err, checkCount(out.top, 1, "top"), need(out.texts, "texts"), need(out.matches, "matches"), need(out.cosines, "cosines")); err != nil {
			return err
		}
		var among []string
		if others != nil {
			if among, err = viewTexts(others); err != nil {
				return err
			}
		}
		q := embedding.Query{Top: int(out.top), MinCosine: new(float32(out.min_cosine))}
		if out.exact != 0 {
			q.Method = space.Exact
		}
		caller := request.Caller{Job: job.Options{Threads: m.threads}}
		return observer{observe, observerContext}.watch(m.ctx, &caller, func(ctx context.Context) error {
			found, accuracy, err := m.Embedder.Nearest(ctx, texts, among, q, caller.Job)
			if accuracy.Approximate {
				caller.Warn(fmt.Sprintf(`the search was approximate, and found %.1f%% of a sample's true matches; "exact" finds all`, 100*accuracy.Recall))
			}
			putPairs(out, found)
			return err
		})
	})
}

func putPairs(out *C.lexspace_pairs, found [][]embedding.Match) {
	room := len(found) * int(out.top)
	texts := unsafe.Slice(out.texts, room)
	matches := unsafe.Slice(out.matches, room)
	cosines := unsafe.Slice(out.cosines, room)
	for text, nearest := range found {
		for _, match := range nearest {
			texts[out.count] = C.int64_t(text)
			matches[out.count] = C.int64_t(match.Text)
			cosines[out.count] = C.float(match.Cosine)
			out.count++
		}
	}
}
