package server

// Requests of one cost share a lane, which runs a few at a time and queues the
// rest in order. So a cheap request never waits for a dear one's place.
//
// Under overload, clients gather in the dearest lane, where they would wait past
// their time limit. So while that lane runs late, its requests get twice their
// threads, and the next dearest keeps to half its places.

import (
	"context"
	"sync/atomic"
	"time"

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
	running chan struct{}
	present atomic.Int64 // running or waiting
}

func newLane(threads int) *lane {
	return &lane{threads: threads, running: make(chan struct{}, max(2, threads))}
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
		return max(1, l.threads/int(l.present.Load())), nil
	case <-ctx.Done():
		l.present.Add(-1)
		return 0, ctx.Err()
	}
}

func (l *lane) leave() {
	l.present.Add(-1)
	<-l.running
}

// A road is all the lanes.
type road struct {
	lanes    [lanes]*lane
	narrowed *lane         // is entered from the Bounded lane, while any request is late
	patience time.Duration // an Unbounded request that has waited longer is late
	late     atomic.Int64  // such requests that are running
}

func newRoad(threads int, timeout time.Duration) *road {
	r := &road{narrowed: &lane{running: make(chan struct{}, max(1, threads/2))}, patience: timeout / 4}
	for cost := range r.lanes {
		r.lanes[cost] = newLane(threads)
	}
	return r
}

// travel waits for a turn, and calls run with the request's share of the threads.
func (r *road) travel(ctx context.Context, cost service.Cost, run func(threads int) error) error {
	arrived := time.Now()
	threads, err := r.lanes[cost].enter(ctx)
	if err != nil {
		return err
	}
	defer r.lanes[cost].leave()
	switch {
	case cost == service.Unbounded && time.Since(arrived) > r.patience:
		r.late.Add(1)
		defer r.late.Add(-1)
		threads *= 2
	case cost == service.Bounded && r.late.Load() > 0:
		if threads, err = r.narrowed.enter(ctx); err != nil {
			return err
		}
		defer r.narrowed.leave()
	}
	return run(threads)
}
