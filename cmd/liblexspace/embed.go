//go:build cgo

package main

// The vectors of texts.

// #include "lexspace.h"
import "C"

import (
	"unsafe"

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
