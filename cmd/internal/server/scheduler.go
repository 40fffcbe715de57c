package server

// Requests of one cost share a queue, which runs a few at a time, in order of
// arrival. So a cheap request never waits behind an expensive one.
//
// Under overload, clients gather in the Unbounded queue, where they would wait
// past their time limit. So while that queue runs late, its requests get twice
// their threads, and the Bounded queue runs half as many requests at once.

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/lexspace/lexspace/cmd/internal/service"
)

const (
	queues = int(service.Unbounded) + 1 // one for each cost
	// maxQueued is the most requests that may run or wait in a queue.
	maxQueued = 1024
	// minSlots lets a queue go on beside one slow request, even on one thread.
	minSlots = 2
)

const busy service.Class = "busy"

var errBusy = &service.Error{Class: busy, Message: "too many requests are waiting: try again shortly"}

type queue struct {
	threads int
	running chan struct{} // has a slot for each request that may run
	present atomic.Int64  // running or waiting
}

// Processors is the GOMAXPROCS at which full queues still leave some idle. When
// none is, Go looks for new requests only every 10 ms, and a cheap one also waits
// out the time slices of expensive ones. The system's scheduler wakes it sooner.
func Processors(threads int) int { return (queues + 2) * max(minSlots, threads) }

// enter waits for a turn, and returns the request's share of the threads.
func (q *queue) enter(ctx context.Context) (threads int, err error) {
	if q.present.Add(1) > maxQueued {
		q.present.Add(-1)
		return 0, errBusy
	}
	select {
	case q.running <- struct{}{}:
		if ctx.Err() != nil { // its turn came as it ended
			q.leave()
			return 0, ctx.Err()
		}
		return max(1, q.threads/int(q.present.Load())), nil
	case <-ctx.Done():
		q.present.Add(-1)
		return 0, ctx.Err()
	}
}

func (q *queue) leave() {
	q.present.Add(-1)
	<-q.running
}

// A scheduler gives each request its turn and its threads.
type scheduler struct {
	queues    [queues]*queue
	throttle  *queue        // Bounded requests pass this too, while any request is late
	parsing   *queue        // large requests pass this first, since their cost is not known until they are read
	lateAfter time.Duration // an Unbounded request that has waited longer is late
	late      atomic.Int64  // such requests that are running
}

func newScheduler(threads int, timeout time.Duration) *scheduler {
	s := &scheduler{throttle: &queue{running: make(chan struct{}, max(1, threads/2))}, lateAfter: timeout / 4}
	s.parsing = &queue{running: make(chan struct{}, threads)}
	for cost := range s.queues {
		s.queues[cost] = &queue{threads: threads, running: make(chan struct{}, max(minSlots, threads))}
	}
	return s
}

// parse reads a request. A large one waits for a turn, since reading cannot be cancelled.
func (s *scheduler) parse(ctx context.Context, name string, body []byte) (service.Request, error) {
	if len(body) > smallBody {
		if _, err := s.parsing.enter(ctx); err != nil {
			return service.Request{}, err
		}
		defer s.parsing.leave()
	}
	return service.Parse(name, body)
}

// schedule waits for a turn, and calls run with the request's share of the threads.
func (s *scheduler) schedule(ctx context.Context, cost service.Cost, run func(threads int) error) error {
	arrived := time.Now()
	threads, err := s.queues[cost].enter(ctx)
	if err != nil {
		return err
	}
	defer s.queues[cost].leave()
	switch {
	case cost == service.Unbounded && time.Since(arrived) > s.lateAfter:
		s.late.Add(1)
		defer s.late.Add(-1)
		threads *= 2
	case cost == service.Bounded && s.late.Load() > 0:
		if threads, err = s.throttle.enter(ctx); err != nil {
			return err
		}
		defer s.throttle.leave()
	}
	return run(threads)
}
