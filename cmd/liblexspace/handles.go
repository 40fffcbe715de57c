//go:build cgo

package main

// #include "lexspace.h"
import "C"

import (
	"bytes"
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/asm"
	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/index/job"
)

// models are what a handle names.
type models struct {
	*service.Models
	threads   int
	ctx       context.Context // ends when the handle is closed
	cancel    func()
	unclaimed unclaimed
}

var (
	handles    sync.Map // of *models
	lastHandle atomic.Uint64
)

func errClosed(handle C.lexspace_handle) error {
	return refuse(C.LEXSPACE_CLOSED, "handle %d is closed, or was never open", handle)
}

// use guards a call on a handle's models.
func use(handle C.lexspace_handle, e *C.lexspace_error, call func(*models) error) C.lexspace_status {
	return guard(e, func() error {
		value, ok := handles.Load(handle)
		if !ok {
			return errClosed(handle)
		}
		m := value.(*models)
		err := call(m)
		if _, refused := err.(refusal); err == nil || refused {
			return err
		}
		if m.ctx.Err() != nil {
			return errClosed(handle)
		}
		return m.Classify(err)
	})
}

//export lexspace_go_open
func lexspace_go_open(index, space, senses *C.char, threads C.int, handle *C.lexspace_handle, e *C.lexspace_error) C.lexspace_status {
	return guard(e, func() error {
		if handle == nil {
			return need(handle, "handle")
		}
		*handle = 0
		if threads < 0 {
			return refuse(C.LEXSPACE_BAD_REQUEST, "threads cannot be negative")
		}
		if err := asm.EnvError(); err != nil {
			return err
		}
		opts := job.Options{Threads: int(threads)}
		opened, err := service.Open(service.Paths{Index: C.GoString(index), Space: C.GoString(space), Senses: C.GoString(senses)}, opts)
		if err != nil {
			return err
		}
		m := &models{Models: opened, threads: opts.Workers()}
		m.ctx, m.cancel = context.WithCancel(context.Background())
		*handle = C.lexspace_handle(lastHandle.Add(1))
		handles.Store(*handle, m)
		return nil
	})
}

//export lexspace_go_close
func lexspace_go_close(handle C.lexspace_handle, e *C.lexspace_error) C.lexspace_status {
	return guard(e, func() error {
		value, ok := handles.LoadAndDelete(handle)
		if !ok {
			return errClosed(handle)
		}
		m := value.(*models)
		m.cancel()
		return m.Close()
	})
}

//export lexspace_go_call
func lexspace_go_call(handle C.lexspace_handle, operation, request *C.char, out *C.lexspace_text, e *C.lexspace_error) C.lexspace_status {
	return use(handle, e, func(m *models) error {
		if err := cmp.Or(need(operation, "operation"), need(request, "request")); err != nil {
			return err
		}
		q := question{function: "call", name: C.GoString(operation), text: C.GoString(request)}
		_, err := m.deliver(out, q, func(a *answer) error {
			response, err := m.Call(m.ctx, q.name, []byte(q.text))
			if err != nil {
				return err
			}
			pieces, err := service.Encode(m.ctx, response)
			a.text = bytes.Join(pieces, nil)
			return err
		})
		return err
	})
}
