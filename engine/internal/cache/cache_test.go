package cache

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
)

var errFailed = errors.New("failed")

// Whatever goroutines do, a value is its key's, one maker runs at a time, and the limit holds.
func TestRandomUse(t *testing.T) {
	const keys = 64
	size := func(key int) int { return key * key }
	for _, limit := range []int64{0, 1000, 20_000, 1 << 30} {
		c := Cache[int, int]{Limit: limit}
		var making, made [keys]atomic.Int32
		var group sync.WaitGroup
		for worker := range uint64(8) {
			group.Go(func() {
				random := rand.New(rand.NewPCG(worker, 1))
				for range 2000 {
					key := random.IntN(keys)
					fails := random.IntN(3) == 0
					value, err := c.Try(t.Context(), key, func() (int, int, error) {
						defer making[key].Add(-1)
						if making[key].Add(1) > 1 {
							t.Errorf("key %d has two makers", key)
						}
						if fails {
							return 0, 0, errFailed
						}
						made[key].Add(1)
						return -key, size(key), nil
					})
					if err != nil && !fails || err == nil && value != -key {
						t.Errorf("key %d: %d, %v", key, value, err)
					}
				}
			})
		}
		group.Wait()
		var held int64
		for key := range keys {
			if _, ok := c.Peek(key); ok {
				held += int64(size(key)) + entryBytes
			}
			if limit == 1<<30 && made[key].Load() != 1 {
				t.Errorf("key %d was made %d times, with room for all", key, made[key].Load())
			}
		}
		if held > limit || held != c.bytes {
			t.Errorf("limit %d: it holds %d bytes, and counts %d", limit, held, c.bytes)
		}
	}
}

func TestAValueInUseOutlivesAScan(t *testing.T) {
	c := Cache[int, int]{Limit: 10 * entryBytes}
	c.Put(0, 7, 0)
	for key := 1; key < 100; key++ {
		if value, _ := c.Peek(0); value != 7 {
			t.Fatalf("evicted after %d others", key)
		}
		c.Put(key, key, 0)
	}
}

func TestAPanicIsNotRemembered(t *testing.T) {
	c := Cache[int, int]{Limit: 1000}
	var l Lazy[int]
	for _, get := range []func(func() int) int{
		l.Get,
		func(f func() int) int { return c.Get(0, func() (int, int) { return f(), 0 }) },
	} {
		func() {
			defer func() { recover() }()
			get(func() int { panic(errFailed) })
		}()
		if get(func() int { return 1 }) != 1 || get(func() int { return 2 }) != 1 {
			t.Error("the first value made is not the one kept")
		}
	}
}

func TestAWaitCanBeCancelled(t *testing.T) {
	c := Cache[int, int]{Limit: 1000}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c.Get(0, func() (int, int) {
		if _, err := c.Try(ctx, 0, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		return 1, 0
	})
}

func TestAHitAllocatesNothing(t *testing.T) {
	c := Cache[string, int]{Limit: 1000}
	calls := 0
	hit := func() { c.Get("key", func() (int, int) { calls++; return calls, 0 }) }
	if n := testing.AllocsPerRun(100, hit); n != 0 || calls != 1 {
		t.Errorf("%v allocations a hit, and %d calls", n, calls)
	}
}
