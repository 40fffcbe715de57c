// Package fault is plumbing: it turns faults in mapped memory into errors.
//
// Any read of a mapped file can find it truncated or damaged, and any request for
// pages can be refused. An error result on each access would slow every hot loop,
// so these faults, and only these, unwind the stack to the nearest [Guard].
package fault

import (
	"errors"
	"runtime/debug"
)

// ErrMapping is the error for a hardware fault while reading a mapped file.
var ErrMapping = errors.New("a file was truncated or became unreadable while it was open: open it again")

type raised struct{ err error }

// Raise abandons the innermost [Guard], which returns err.
func Raise(err error) { panic(raised{err}) }

// Guard calls f, and turns a [Raise] or a hardware fault into an error.
func Guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case raised:
			err = cause.err
		case interface{ Addr() uintptr }:
			err = ErrMapping
		default:
			panic(cause)
		}
	}()
	return f()
}
