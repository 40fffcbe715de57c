//go:build cgo

// Liblexspace is lexspace as a C library. Build it with make lib; lexspace.h describes it.
//
// The public functions are in lexspace.c, and each enters Go through the one
// here that is named lexspace_go_*. All of those run under [guard].
package main

// #include "lexspace.h"
import "C"

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/index/plumbing/fault"
)

func main() {}

// A refusal is an error that has its status.
type refusal struct {
	status  C.lexspace_status
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(status C.lexspace_status, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

// recovered runs a call, and turns a panic into an error, which must not reach the host.
func recovered(call func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = refuse(C.LEXSPACE_INTERNAL, "lexspace failed unexpectedly: %v", p)
		}
	}()
	return fault.Guard(call)
}

// guard runs a call, and turns its failure into a status and a message.
func guard(out *C.lexspace_error, call func() error) C.lexspace_status {
	err := recovered(call)
	if err == nil {
		return C.LEXSPACE_OK
	}
	if out != nil {
		room := unsafe.Slice((*byte)(unsafe.Pointer(&out.message)), len(out.message))
		message := strings.ReplaceAll(option.AsJSON(err.Error()), "\x00", `\0`)
		message = strings.ToValidUTF8(message[:min(len(message), len(room)-1)], "?")
		room[copy(room, message)] = 0
	}
	return statusOf(err)
}

func statusOf(err error) C.lexspace_status {
	if r, ok := err.(refusal); ok {
		return r.status
	}
	switch service.Classify(err).Class {
	case service.BadRequest, service.UnknownOperation:
		return C.LEXSPACE_BAD_REQUEST
	case service.UnknownWord:
		return C.LEXSPACE_UNKNOWN_WORD
	case service.NotLoaded:
		return C.LEXSPACE_NOT_LOADED
	case service.Damaged:
		return C.LEXSPACE_DAMAGED
	case service.Closed:
		return C.LEXSPACE_CLOSED
	case service.Cancelled:
		return C.LEXSPACE_CANCELLED
	}
	return C.LEXSPACE_INTERNAL
}
