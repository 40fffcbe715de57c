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

// guard runs a call, and turns its error or its panic into a status and a message.
func guard(out *C.lexspace_error, call func() error) (status C.lexspace_status) {
	defer func() {
		if p := recover(); p != nil {
			status = report(out, refuse(C.LEXSPACE_INTERNAL, "lexspace failed unexpectedly: %v", p))
		}
	}()
	if err := fault.Guard(call); err != nil {
		return report(out, err)
	}
	return C.LEXSPACE_OK
}

func report(out *C.lexspace_error, err error) C.lexspace_status {
	if out != nil {
		room := unsafe.Slice((*byte)(unsafe.Pointer(&out.message)), len(out.message))
		message := strings.ReplaceAll(err.Error(), "\x00", `\0`)
		message = strings.ToValidUTF8(message[:min(len(message), len(room)-1)], "?")
		room[copy(room, message)] = 0
	}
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
