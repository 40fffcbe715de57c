package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/lexspace/lexspace/cmd/internal/option"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/store"
	"github.com/lexspace/lexspace/index/vocab"
)

// A Class says what kind of failure an error is.
type Class string

// The classes.
const (
	BadRequest       Class = "bad_request"
	UnknownOperation Class = "unknown_operation"
	UnknownWord      Class = "unknown_word"
	NotLoaded        Class = "not_loaded" // the operation needs a model that is not open
	Damaged          Class = "damaged"    // a file is corrupt, foreign, cut short or overwritten
	Closed           Class = "closed"
	Cancelled        Class = "cancelled" // by the caller, or by a time limit
	Internal         Class = "internal"  // the system failed, or lexspace has a bug
)

// An Error is a failure, as callers in other languages see it.
type Error struct {
	Class       Class    `json:"class"`
	Message     string   `json:"error"`
	Word        string   `json:"word,omitempty" doc:"The word that is unknown."`
	Suggestions []string `json:"suggestions,omitempty" doc:"Known words that are spelled much like it."`
	cause       error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.cause }

func failure(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// Classify gives a class to an error that is not nil. The libraries mark what
// files and the system cause, so any other error is the request's.
func Classify(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	is := func(targets ...error) bool {
		for _, target := range targets {
			if errors.Is(err, target) {
				return true
			}
		}
		return false
	}
	e := &Error{Class: BadRequest, Message: option.AsJSON(err.Error()), cause: err}
	var unknown *vocab.UnknownError
	switch {
	case errors.As(err, &unknown):
		e.Class = UnknownWord
		e.Word, e.Suggestions = unknown.Word, unknown.Suggestions
	case is(space.ErrNoVector, search.ErrUnknown):
		e.Class = UnknownWord
	case is(store.ErrDamaged, store.ErrForeign, store.ErrKind, store.ErrNewer, fault.ErrMapping):
		e.Class = Damaged
	case is(store.ErrClosed):
		e.Class = Closed
	case is(context.Canceled, context.DeadlineExceeded):
		e.Class = Cancelled
	case errors.As(err, new(syscall.Errno)) && !is(fs.ErrNotExist, fs.ErrPermission):
		e.Class = Internal
	}
	return e
}

// Classify is [Classify] for the error of a call on m. It also sees whether a
// file has changed under the call, which may have caused any error.
func (m *Models) Classify(err error) *Error { return m.classify(err, anIndex|aSpace) }

// classify is for a call that read only some of the models.
func (m *Models) classify(err error, used needs) *Error {
	broken := m.readable(used)
	if broken == nil {
		return Classify(err)
	} else if errors.Is(broken, store.ErrClosed) {
		return Classify(broken)
	}
	return &Error{Class: Damaged, Message: broken.Error(), cause: broken}
}
