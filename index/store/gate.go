package store

import (
	"sync"
	"sync/atomic"

	"github.com/lexspace/lexspace/index/plumbing/fault"
)

// A Gate keeps mapped memory alive while calls use it. Unlike a read lock, it
// may be entered again from inside. The zero value is open.
type Gate struct {
	state   atomic.Int64 // calls in flight, plus closedBit
	closing sync.Mutex
	drained atomic.Pointer[chan struct{}]
}

const closedBit = 1 << 62

// Do calls f under a [fault.Guard], or returns [ErrClosed].
func (g *Gate) Do(f func() error) error {
	defer g.leave()
	if g.state.Add(1)&closedBit != 0 {
		return ErrClosed
	}
	return fault.Guard(f)
}

func (g *Gate) leave() {
	if g.state.Add(-1) == closedBit {
		select {
		case *g.drained.Load() <- struct{}{}:
		default:
		}
	}
}

// Close refuses new calls, waits for those in flight, and calls release.
// A second Close returns [ErrClosed].
func (g *Gate) Close(release func() error) error {
	g.closing.Lock()
	defer g.closing.Unlock()
	drained := make(chan struct{}, 1)
	if !g.drained.CompareAndSwap(nil, &drained) {
		return ErrClosed
	}
	if g.state.Add(closedBit) != closedBit {
		<-drained
	}
	return release()
}
