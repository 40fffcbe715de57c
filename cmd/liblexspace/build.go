//go:build cgo

package main

// A build runs on other threads, while the caller's own tells the observer how
// it goes. So an observer needs no lock, and can cancel a stage that is silent.

/*
#include <stdlib.h>
#include "lexspace.h"

int lexspace_go_observe(lexspace_observer observer, lexspace_progress progress, uintptr_t context);
*/
import "C"

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

// observeEvery is the pace that lexspace.h promises.
const observeEvery = 100 * time.Millisecond

//export lexspace_go_build
func lexspace_go_build(kind, json *C.char, data unsafe.Pointer, size C.size_t, observe C.lexspace_observer, context C.uintptr_t, e *C.lexspace_error) C.lexspace_status {
	return guard(e, func() error {
		var content io.Reader
		if data != nil {
			content = bytes.NewReader(unsafe.Slice((*byte)(data), size))
		} else if size > 0 {
			return need((*byte)(data), "data")
		}
		b, err := parse(kind, json, content)
		if err != nil {
			return err
		}
		return observer{observe, context}.build(b)
	})
}

//export lexspace_go_build_texts
func lexspace_go_build_texts(kind, json *C.char, reader C.lexspace_reader, observe C.lexspace_observer, context C.uintptr_t, e *C.lexspace_error) C.lexspace_status {
	return guard(e, func() error {
		if reader == nil {
			return refuse(C.LEXSPACE_NULL, "reader is a null pointer")
		}
		stream := &textStream{reader: reader, context: context}
		defer stream.close()
		// After a byte-order mark, no text can pass for the start of an archive, or name an encoding.
		b, err := parse(kind, json, io.MultiReader(strings.NewReader("\ufeff"), stream))
		if err != nil {
			return err
		}
		b.Format.Docs = cmp.Or(b.Format.Docs, text.Lines)
		b.Format.Layout = cmp.Or(b.Format.Layout, text.Plain)
		return observer{observe, context}.build(b)
	})
}

func parse(kind, json *C.char, content io.Reader) (*request.Parsed, error) {
	if err := cmp.Or(need(kind, "kind"), need(json, "request"), asm.EnvError()); err != nil {
		return nil, err
	}
	return request.Parse(C.GoString(kind), C.GoString(json), content)
}

// An observer is the caller's function, which may be null, with its context.
type observer struct {
	call    C.lexspace_observer
	context C.uintptr_t
}

// A message is a note, a remark or neither, as lexspace_progress has them.
type message struct{ note, remark string }

func (o observer) build(b *request.Parsed) error {
	return o.watch(context.Background(), &b.Caller, b.Run)
}

// watch runs work, which reports to caller, and passes that on from this thread.
func (o observer) watch(ctx context.Context, caller *request.Caller, work func(context.Context) error) error {
	var latest atomic.Pointer[job.Progress]
	latest.Store(&job.Progress{Stage: "starting"})
	if o.tell(latest.Load(), message{}) {
		return context.Canceled
	}
	var messages []message
	caller.Job.Progress = func(p job.Progress) { latest.Store(&p) }
	caller.Warn = func(note string) { messages = append(messages, message{note: option.AsJSON(note)}) }
	caller.Inform = func(remark string) { messages = append(messages, message{remark: option.AsJSON(remark)}) }

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error)
	go func() { done <- recovered(func() error { return work(ctx) }) }()
	ticks := time.Tick(observeEvery)
	for {
		select {
		case <-ticks:
			if o.tell(latest.Load(), message{}) {
				cancel()
			}
		case err := <-done:
			for _, m := range messages {
				o.tell(latest.Load(), m)
			}
			return err
		}
	}
}

// tell calls the observer, and reports whether it wants to stop.
func (o observer) tell(p *job.Progress, m message) bool {
	if o.call == nil {
		return false
	}
	progress := C.lexspace_progress{stage: C.CString(p.Stage), unit: C.CString(p.Unit), done: C.int64_t(p.Done), total: C.int64_t(p.Total)}
	if m.note != "" {
		progress.note = C.CString(m.note)
	}
	if m.remark != "" {
		progress.remark = C.CString(m.remark)
	}
	stop := C.lexspace_go_observe(o.call, progress, o.context) != 0
	for _, copied := range []*C.char{progress.stage, progress.unit, progress.note, progress.remark} {
		C.free(unsafe.Pointer(copied))
	}
	return stop
}
