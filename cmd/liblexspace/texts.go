//go:build cgo

package main

// Texts that the caller holds in memory, and their words.

/*
#include "lexspace.h"

int lexspace_go_read(lexspace_reader reader, lexspace_texts *next, uintptr_t context);
*/
import "C"

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"strconv"
	"sync"
	"unsafe"

	"github.com/lexspace/lexspace/index/text"
)

// viewTexts returns strings that share the caller's memory, and so must not outlive the call.
func viewTexts(in *C.lexspace_texts) ([]string, error) {
	if in == nil {
		return nil, need(in, "texts")
	}
	if in.count == 0 {
		return []string{}, nil
	}
	if err := cmp.Or(checkCount(in.count, 0, "count"), need(in.data, "the texts' data"), need(in.sizes, "sizes")); err != nil {
		return nil, err
	}
	texts := make([]string, in.count)
	start := 0
	for i, size := range unsafe.Slice(in.sizes, in.count) {
		if size > math.MaxInt32 {
			return nil, checkCount(size, 0, "a text's size")
		}
		if size > 0 {
			texts[i] = unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(in.data), start)), size)
		}
		start += int(size)
	}
	return texts, nil
}

// A textStream joins the texts of a lexspace_reader, one to a line.
type textStream struct {
	reader  C.lexspace_reader
	context C.uintptr_t

	mu      sync.Mutex
	pending []string // what is left of the latest batch
	err     error    // once it is set, the reader is not called again
}

func (s *textStream) Read(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) == 0 && s.err == nil {
		s.pending, s.err = s.nextBatch()
	}
	for n < len(p) && len(s.pending) > 0 {
		copied := copy(p[n:], s.pending[0])
		blankBreaks(p[n:][:copied])
		s.pending[0] = s.pending[0][copied:]
		n += copied
		if n < len(p) {
			p[n] = '\n'
			n++
			s.pending = s.pending[1:]
		}
	}
	return n, s.err
}

func (s *textStream) nextBatch() ([]string, error) {
	var next C.lexspace_texts
	if C.lexspace_go_read(s.reader, &next, s.context) != 0 {
		return nil, context.Canceled
	}
	if next.count == 0 {
		return nil, io.EOF
	}
	return viewTexts(&next)
}

// close waits for a call of the reader, and lets go of the caller's memory. A build that fails may leave a goroutine reading.
func (s *textStream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = nil
	s.err = io.ErrClosedPipe
}

// blankBreaks turns into spaces the bytes that would end a line, or make text look binary.
func blankBreaks(text []byte) {
	for _, c := range []byte("\n\r\x00") {
		rest := text
		for at := bytes.IndexByte(rest, c); at >= 0; at = bytes.IndexByte(rest, c) {
			rest[at] = ' '
			rest = rest[at+1:]
		}
	}
}

// A tokenizer is a space, an index or [defaultRules].
type tokenizer interface {
	text.Splitter
	Rules() text.Rules
}

type defaultRules struct{}

func (defaultRules) Rules() text.Rules                { return text.Rules{} }
func (defaultRules) Split(s string) ([]string, error) { return text.Rules{}.Split(s) }

// noModels keeps the unclaimed answers of calls that take no handle.
var noModels models

//export lexspace_go_split
func lexspace_go_split(handle C.lexspace_handle, input *C.char, punctuation C.int, out *C.lexspace_text, e *C.lexspace_error) C.lexspace_status {
	split := func(m *models, by tokenizer) error {
		if input == nil {
			return need(input, "text")
		}
		q := question{function: "split", name: strconv.FormatBool(punctuation != 0), text: C.GoString(input)}
		_, err := m.deliver(out, q, func(a *answer) error {
			tokens, err := by.Split(q.text)
			rules := by.Rules()
			for _, token := range tokens {
				if punctuation != 0 || rules.IsWord(token) {
					a.addLine(token)
				}
			}
			return err
		})
		return err
	}
	if handle == 0 {
		return guard(e, func() error { return split(&noModels, defaultRules{}) })
	}
	return use(handle, e, func(m *models) error {
		if m.Space != nil {
			return split(m, m.Space)
		}
		return split(m, m.Index)
	})
}
