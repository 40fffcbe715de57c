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
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/cmd/internal/request"
	"github.com/lexspace/lexspace/index/job"
)

// observeEvery is the pace that lexspace.h promises.
const observeEvery = 100 * time.Millisecond

//export lexspace_go_build
func lexspace_go_build(kind, json *C.char, data unsafe.Pointer, size C.size_t, observer C.lexspace_observer, observerContext C.uintptr_t, e *C.lexspace_error) C.lexspace_status {
	return guard(e, func() error {
		if err := cmp.Or(need(kind, "kind"), need(json, "request"), asm.EnvError()); err != nil {
			return err
		}
		var content io.Reader
		if data != nil {
			content = bytes.NewReader(unsafe.Slice((*byte)(data), size))
		} else if size > 0 {
			return need((*byte)(data), "data")
		}
		b, err := request.Parse(C.GoString(kind), C.GoString(json), content)
		if err != nil {
			return err
		}
		return build(b, func(p *job.Progress, m message) bool {
			return observer != nil && tell(observer, observerContext, p, m)
		})
	})
}

// A message is a note, a remark or neither, as lexspace_progress has them.
type message struct{ note, remark string }

// build runs a request, and calls observe on this thread. A true result cancels what is left.
func build(b *request.Parsed, observe func(*job.Progress, message) bool) error {
	var latest atomic.Pointer[job.Progress]
	latest.Store(&job.Progress{Stage: "starting"})
	if observe(latest.Load(), message{}) {
		return context.Canceled
	}
	var messages []message
	b.Job.Progress = func(p job.Progress) { latest.Store(&p) }
	b.Warn = func(note string) { messages = append(messages, message{note: option.AsJSON(note)}) }
	b.Inform = func(remark string) { messages = append(messages, message{remark: option.AsJSON(remark)}) }

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan error)
	go func() { done <- recovered(func() error { return b.Run(ctx) }) }()
	ticks := time.Tick(observeEvery)
	for {
		select {
		case <-ticks:
			if observe(latest.Load(), message{}) {
				cancel()
			}
		case err := <-done:
			for _, m := range messages {
				observe(latest.Load(), m)
			}
			return err
		}
	}
}

// tell calls the observer, and reports whether it wants to stop.
func tell(observer C.lexspace_observer, observerContext C.uintptr_t, p *job.Progress, m message) bool {
	progress := C.lexspace_progress{stage: C.CString(p.Stage), unit: C.CString(p.Unit), done: C.int64_t(p.Done), total: C.int64_t(p.Total)}
	if m.note != "" {
		progress.note = C.CString(m.note)
	}
	if m.remark != "" {
		progress.remark = C.CString(m.remark)
	}
	stop := C.lexspace_go_observe(observer, progress, observerContext) != 0
	for _, text := range []*C.char{progress.stage, progress.unit, progress.note, progress.remark} {
		C.free(unsafe.Pointer(text))
	}
	return stop
}
