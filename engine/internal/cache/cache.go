// Package cache remembers costly values within a number of bytes.
//
// A hit takes a read lock on one of many maps, sets a flag and allocates nothing.
// Eviction is "second chance": entries queue in the order in which they were made,
// and one that reaches the front goes to the back if it was hit meanwhile.
package cache

import (
	"context"
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// entryBytes is charged on top of each value, for its entry and its places in a map and the queue.
const entryBytes = 128

var seed = maphash.MakeSeed()

// A Cache holds read-only values by key. Goroutines may share it, and those that want one
// value at once make it once. A failure, be it an error or a panic, is not remembered.
// The zero Cache keeps nothing.
type Cache[K comparable, V any] struct {
	// Limit is the most bytes that are kept. Set it before the first use.
	Limit int64

	shards [32]shard[K, V] // enough that threads seldom meet at one lock

	mu    sync.Mutex
	queue []*entry[K, V] // those that are kept
	bytes int64
}

type shard[K comparable, V any] struct {
	sync.RWMutex
	entries map[K]*entry[K, V]
}

type entry[K comparable, V any] struct {
	key   K
	value V
	bytes int64
	ready atomic.Bool
	hit   atomic.Bool
	done  chan struct{} // closed when the maker has succeeded or failed
}

func (c *Cache[K, V]) shard(key K) *shard[K, V] {
	return &c.shards[maphash.Comparable(seed, key)%uint64(len(c.shards))]
}

// Peek returns a key's value if it is ready. It never waits for one that is being made.
func (c *Cache[K, V]) Peek(key K) (value V, ok bool) {
	s := c.shard(key)
	s.RLock()
	e := s.entries[key]
	s.RUnlock()
	if e == nil || !e.ready.Load() {
		return value, false
	}
	if !e.hit.Load() { // a store would take the cache line from other cores
		e.hit.Store(true)
	}
	return e.value, true
}

// Get returns a key's value. If there is none, compute makes it and says how many bytes it holds.
// compute may use the cache for other keys, unless those in turn need this one.
func (c *Cache[K, V]) Get(key K, compute func() (V, int)) V {
	value, _ := c.Try(context.Background(), key, func() (V, int, error) {
		value, bytes := compute()
		return value, bytes, nil
	})
	return value
}

// Try is [Cache.Get] for a value whose making may fail. ctx ends the wait for another goroutine.
func (c *Cache[K, V]) Try(ctx context.Context, key K, compute func() (V, int, error)) (V, error) {
	if value, ok := c.Peek(key); ok {
		return value, nil
	}
	for {
		e, mine := c.claim(key)
		if mine {
			err := c.fill(e, compute)
			return e.value, err
		}
		select {
		case <-e.done:
			if e.ready.Load() {
				return e.value, nil
			}
		case <-ctx.Done():
			return *new(V), ctx.Err()
		}
	}
}

// Put keeps a value that was made along with others, unless its key has one or is about to.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	if e, mine := c.claim(key); mine {
		c.fill(e, func() (V, int, error) { return value, bytes, nil })
	}
}

// claim returns a key's entry, and whether it is new, so that the caller must fill it.
func (c *Cache[K, V]) claim(key K) (e *entry[K, V], mine bool) {
	s := c.shard(key)
	s.Lock()
	defer s.Unlock()
	if e := s.entries[key]; e != nil {
		return e, false
	}
	if s.entries == nil {
		s.entries = map[K]*entry[K, V]{}
	}
	e = &entry[K, V]{key: key, done: make(chan struct{})}
	s.entries[key] = e
	return e, true
}

func (c *Cache[K, V]) fill(e *entry[K, V], compute func() (V, int, error)) error {
	defer func() {
		if e.ready.Load() && e.bytes <= c.Limit {
			c.admit(e)
		} else {
			c.forget(e)
		}
		close(e.done)
	}()
	value, bytes, err := compute()
	if err == nil {
		e.value = value
		e.bytes = int64(bytes) + entryBytes
		e.ready.Store(true)
	}
	return err
}

// admit evicts until an entry fits, and queues it.
func (c *Cache[K, V]) admit(e *entry[K, V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes += e.bytes
	for chances := len(c.queue); c.bytes > c.Limit; chances-- {
		oldest := c.queue[0]
		c.queue[0] = nil
		c.queue = c.queue[1:]
		if chances > 0 && oldest.hit.Swap(false) {
			c.queue = append(c.queue, oldest)
		} else {
			c.bytes -= oldest.bytes
			c.forget(oldest)
		}
	}
	c.queue = append(c.queue, e)
}

func (c *Cache[K, V]) forget(e *entry[K, V]) {
	s := c.shard(e.key)
	s.Lock()
	defer s.Unlock()
	delete(s.entries, e.key)
}

// A Lazy is one value that is made on first use and then kept. Unlike with
// [sync.OnceValue], a panic, such as a fault in mapped memory, is not remembered.
type Lazy[T any] struct {
	making sync.Mutex
	value  atomic.Pointer[T]
}

// Get returns the value, which compute makes if there is none yet.
func (l *Lazy[T]) Get(compute func() T) T {
	if l.value.Load() == nil {
		l.making.Lock()
		defer l.making.Unlock()
		if l.value.Load() == nil {
			l.value.Store(new(compute()))
		}
	}
	return *l.value.Load()
}
