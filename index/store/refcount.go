package store

import (
	"sync"

	"github.com/lexspace/lexspace/index/plumbing/fault"
)

// A RefCount keeps mapped memory alive while calls use it. Calls may nest, on one
// goroutine or across several. The zero value is open.
//
// A call that arrives during Close may be a part of one that is in flight, so it
// cannot be refused. It is counted apart, and only until the earlier calls have
// ended, or a steady stream of new ones could hold Close up for ever.
type RefCount struct {
	early, late sync.RWMutex // read-locked by the calls from before Close, and since
	closing     sync.Once
}

// Do calls f under a [fault.Guard], or returns [ErrClosed].
func (r *RefCount) Do(f func() error) error {
	switch {
	case r.early.TryRLock():
		defer r.early.RUnlock()
	case r.late.TryRLock():
		defer r.late.RUnlock()
	default:
		return ErrClosed
	}
	return fault.Guard(f)
}

// Close lets the calls in flight finish, and then calls release. A call that starts
// meanwhile may fail with [ErrClosed]. Every later one does, and so does a second Close.
func (r *RefCount) Close(release func() error) error {
	err := ErrClosed
	r.closing.Do(func() {
		r.early.Lock()
		r.late.Lock()
		err = release()
	})
	return err
}
