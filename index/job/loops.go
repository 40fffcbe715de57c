package job

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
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
		return Guard(func() error { return f(ctx, 0) })
	}
	c := &crew{f: f, gone: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(ctx)
	defer c.cancel()
	for worker := 1; worker < threads; worker++ {
		if all {
			c.join()
		}
		go func() {
			if all || c.join() {
				defer c.leave()
				c.work(worker)
			}
		}()
	}
	// Go keeps the newest goroutine for this thread, and others take it only after a sleep.
	go func() {}()
	func() {
		defer c.wait()
		c.work(0)
	}()
	if c.panicked != nil {
		panic(c.panicked)
	}
	return c.first
}

// A crew is the workers of one loop.
type crew struct {
	f      func(ctx context.Context, worker int) error
	ctx    context.Context
	cancel func()

	helpers atomic.Int64  // at work, plus callerDone
	gone    chan struct{} // closed by the last helper, if the caller was done first

	failing  sync.Once
	first    error
	panicked any
}

const callerDone = 1 << 62

// spinTime is how long the caller waits before it sleeps. A call from C is locked
// to its thread, and then a sleep costs two hand-overs between threads.
const spinTime = 100 * time.Microsecond

func (c *crew) work(worker int) {
	var err error
	defer func() {
		if p := recover(); p != nil || err != nil {
			c.failing.Do(func() { c.first, c.panicked = err, withStack(p); c.cancel() })
		}
	}()
	err = Guard(func() error { return c.f(c.ctx, worker) })
}

// join counts a helper in, unless it is too late.
func (c *crew) join() bool {
	for n := c.helpers.Load(); n < callerDone; n = c.helpers.Load() {
		if c.helpers.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (c *crew) leave() {
	if c.helpers.Add(-1) == callerDone {
		close(c.gone)
	}
}

func (c *crew) wait() {
	c.helpers.Add(callerDone)
	for start := time.Now(); c.helpers.Load() != callerDone; {
		if time.Since(start) > spinTime {
			<-c.gone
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

// Each is [Spans] for work that is soon done and cannot fail. It must run under a [Guard] if f needs one.
func Each(threads, n, size int, f func(lo, hi int)) {
	if err := Spans(context.Background(), threads, n, size, func(_, lo, hi int) { f(lo, hi) }); err != nil {
		Fail(err)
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
			for ready[i] = slot; ready[head] != nil; head++ {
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
