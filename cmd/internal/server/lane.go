package server

// Requests of one cost share a lane, which runs a few at a time and queues the
// rest in order. So a cheap request never waits for a dear one's place.

import (
	"context"
	"sync/atomic"

	"github.com/lexspace/lexspace/cmd/internal/service"
)

const (
	lanes = int(service.Unbounded) + 1
	// maxInLane is the most requests that may run or wait in a lane.
	maxInLane = 1024
)

const busy service.Class = "busy"

type lane struct {
	threads int
	weight  int // a full lane runs so many times the threads
	running chan struct{}
	present atomic.Int64 // running or waiting
}

// Under overload, clients gather in the dearest lane. With an equal share of the
// cores, 64 of them waited there past the time limit, so it gets a double one.
func newLane(cost service.Cost, threads int) *lane {
	l := &lane{threads: threads, weight: 1, running: make(chan struct{}, max(2, threads))}
	if cost == service.Unbounded {
		l.weight = 2
	}
	return l
}

// Processors is the GOMAXPROCS at which full lanes still leave some idle. When
// none is, Go looks for new requests only every 10 ms, and a cheap one also
// waits out the time slices of dear ones. The system's scheduler wakes it sooner.
func Processors(threads int) int { return (lanes + 2) * max(2, threads) }

// enter waits for a turn, and returns the request's share of the threads.
func (l *lane) enter(ctx context.Context) (threads int, err error) {
	if l.present.Add(1) > maxInLane {
		l.present.Add(-1)
		return 0, &service.Error{Class: busy, Message: "too many requests are waiting: try again shortly"}
	}
	select {
	case l.running <- struct{}{}:
		return max(1, l.weight*l.threads/min(cap(l.running), int(l.present.Load()))), nil
	case <-ctx.Done():
		l.present.Add(-1)
		return 0, ctx.Err()
	}
}

func (l *lane) leave() {
	l.present.Add(-1)
	<-l.running
}
