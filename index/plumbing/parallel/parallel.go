// Package parallel is plumbing: loops that spread work over threads without
// changing its results. Each worker runs under a [fault.Guard].
package parallel

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lexspace/lexspace/index/plumbing/fault"
)

// Run calls f once for each of threads guarded workers and waits for them. The
// caller is worker 0. The first error cancels the context that the others were
// given, and is returned. A worker's panic is raised again in the caller.
func Run(ctx context.Context, threads int, f func(ctx context.Context, worker int) error) error {
	return run(ctx, threads, true, f)
}

// run is [Run]. Unless all are needed, the workers share one list of tasks, so
// those that have not begun when the caller runs out are left out.
func run(ctx context.Context, threads int, all bool, f func(ctx context.Context, worker int) error) error {
	if threads <= 1 {
		return fault.Guard(func() error { return f(ctx, 0) })
	}
	t := &team{f: f, gone: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancel(ctx)
	defer t.cancel()
	for worker := 1; worker < threads; worker++ {
		if all {
			t.join()
		}
		go func() {
			if all || t.join() {
				defer t.leave()
				t.work(worker)
			}
		}()
	}
	// Go keeps the newest goroutine for this thread, and others take it only after a sleep.
	go func() {}()
	func() {
		defer t.wait()
		t.work(0)
	}()
	if t.panicked != nil {
		panic(t.panicked)
	}
	return t.first
}

// A team is the workers of one loop.
type team struct {
	f      func(ctx context.Context, worker int) error
	ctx    context.Context
	cancel func()

	helpers atomic.Int64  // at work, plus callerDone
	gone    chan struct{} // closed by the last helper, if the caller was done first

	failing  sync.Once
	first    error
	panicked any
}

// callerDone is a flag above any count of helpers.
const callerDone = 1 << 62

// spinTime is how long the caller waits before it sleeps. A call from C is locked
// to its thread, and then a sleep costs two hand-overs between threads.
const spinTime = 100 * time.Microsecond

func (t *team) work(worker int) {
	var err error
	defer func() {
		if p := recover(); p != nil || err != nil {
			t.failing.Do(func() {
				t.first = err
				if p != nil { // the stack is lost once the panic leaves its goroutine
					t.panicked = fmt.Sprintf("%v\n%s", p, debug.Stack())
				}
				t.cancel()
			})
		}
	}()
	err = fault.Guard(func() error { return t.f(t.ctx, worker) })
}

// join counts a helper in, unless it is too late.
func (t *team) join() bool {
	for n := t.helpers.Load(); n < callerDone; n = t.helpers.Load() {
		if t.helpers.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (t *team) leave() {
	if t.helpers.Add(-1) == callerDone {
		close(t.gone)
	}
}

func (t *team) wait() {
	t.helpers.Add(callerDone)
	for start := time.Now(); t.helpers.Load() != callerDone; {
		if time.Since(start) > spinTime {
			<-t.gone
		}
	}
}

// For calls f for each i in [0, n), handing them out in rising order.
// worker is below threads, and no two calls with one worker overlap.
func For(ctx context.Context, threads, n int, f func(worker, i int) error) error {
	var next atomic.Int64
	return run(ctx, min(threads, n), false, func(ctx context.Context, worker int) error {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := f(worker, i); err != nil {
				return err
			}
		}
		return nil
	})
}

// Spans is [For] over the spans [lo, hi) that cut [0, n) at multiples of size.
func Spans(ctx context.Context, threads, n, size int, f func(worker, lo, hi int)) error {
	return For(ctx, threads, (n+size-1)/size, func(worker, i int) error {
		f(worker, i*size, min(n, (i+1)*size))
		return nil
	})
}

// Each is [Spans] for work that is soon done and cannot fail. It must run under a [fault.Guard] if f needs one.
func Each(threads, n, size int, f func(lo, hi int)) {
	if err := Spans(context.Background(), threads, n, size, func(_, lo, hi int) { f(lo, hi) }); err != nil {
		fault.Raise(err)
	}
}

// Ordered calls produce for each i in [0, n) in parallel, and commit for each
// in order, one at a time. Both get the same slot, which starts as a zero T
// and is reused, so buffers in it are allocated once. There are two slots for
// each thread.
func Ordered[T any](ctx context.Context, threads, n int, produce func(worker, i int, slot *T) error, commit func(i int, slot *T) error) error {
	threads = max(1, min(threads, n))
	var (
		free       = make(chan *T, 2*threads)
		mu         sync.Mutex
		ready      = make(map[int]*T)
		next, head int // the next to produce, and to commit
	)
	for range cap(free) {
		free <- new(T)
	}
	return run(ctx, threads, false, func(ctx context.Context, worker int) error {
		for ctx.Err() == nil {
			var slot *T
			select {
			case slot = <-free:
			case <-ctx.Done():
				continue
			}
			mu.Lock()
			i := next
			next++
			mu.Unlock()
			if i >= n {
				free <- slot
				return nil
			}
			if err := produce(worker, i, slot); err != nil {
				return err
			}
			// Whoever takes the head out of ready commits it, and what waits behind it.
			mu.Lock()
			ready[i] = slot
			for ; ready[head] != nil; head++ {
				i, slot = head, ready[head]
				delete(ready, i)
				mu.Unlock()
				if err := inOrder(commit, i, slot); err != nil {
					return err
				}
				free <- slot
				mu.Lock()
			}
			mu.Unlock()
		}
		return ctx.Err()
	})
}

// inOrder marks the serial part of [Ordered] in profiles.
func inOrder[T any](commit func(int, *T) error, i int, slot *T) error { return commit(i, slot) }
