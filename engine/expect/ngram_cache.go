package expect

// The tallies of costly patterns are kept. A gap claims those that it is about
// to count, so that a gap that needs the same one waits for it, and no other gap
// waits at all. A batch claims nothing, since its counts come only at its end.

import (
	"context"
	"sync"
)

const (
	costlyVisits = 4096      // a pattern is cached if counting it visits this many positions
	cacheBytes   = 256 << 20 // at most, and a quarter of the memory budget
)

// findTallies puts the fillers of each pattern in found, counting those that are not at hand.
func (m *Ngram) findTallies(ctx context.Context, found map[pattern]*tally, patterns []pattern, threads int) error {
	lexicon := m.ix.Lexicon()
	var cheap, costly []pattern
	for _, p := range patterns {
		if _, seen := found[p]; seen {
			continue
		}
		if found[p] = m.ready[p]; found[p] != nil {
			continue
		}
		if lexicon.Count(p.rarest().id) < costlyVisits {
			cheap = append(cheap, p)
		} else if found[p] = m.cache.get(p); found[p] == nil {
			costly = append(costly, p)
		}
	}
	for len(cheap)+len(costly) > 0 {
		mine, theirs, release := m.cache.claim(costly, len(patterns) <= maxPatterns)
		missing := append(cheap, mine...)
		counted, err := func() ([]*tally, error) {
			defer release() // even if the index is damaged
			counted, err := m.count(ctx, missing, threads)
			for i := len(cheap); i < len(missing) && err == nil; i++ {
				m.cache.put(missing[i], counted[i])
			}
			return counted, err
		}()
		if err != nil {
			return err
		}
		for i, p := range missing {
			found[p] = counted[i]
		}
		cheap, costly = nil, nil
		for p, released := range theirs {
			select {
			case <-released:
			case <-ctx.Done():
				return ctx.Err()
			}
			if found[p] = m.cache.get(p); found[p] == nil { // its count failed, or it was evicted
				costly = append(costly, p)
			}
		}
	}
	return ctx.Err()
}

// A tallyCache keeps tallies within a number of bytes. It evicts at random,
// which needs no bookkeeping on a hit.
type tallyCache struct {
	mu      sync.RWMutex
	tallies map[pattern]*tally
	claims  map[pattern]chan struct{} // closed on release
	room    int                       // bytes
}

func (c *tallyCache) get(p pattern) *tally {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.tallies[p]
}

// claim parts patterns into those that the caller must count, and those that
// others have counted once their channel closes. If exclusive is set, others
// wait for the caller's until it calls release.
func (c *tallyCache) claim(patterns []pattern, exclusive bool) (mine []pattern, theirs map[pattern]chan struct{}, release func()) {
	if len(patterns) == 0 || !exclusive {
		return patterns, nil, func() {}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	theirs, released := map[pattern]chan struct{}{}, make(chan struct{})
	for _, p := range patterns {
		if other := c.claims[p]; other != nil {
			theirs[p] = other
		} else if c.tallies[p] != nil { // it has come since the caller looked
			theirs[p] = released
		} else {
			mine, c.claims[p] = append(mine, p), released
		}
	}
	return mine, theirs, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, p := range mine {
			delete(c.claims, p)
		}
		close(released)
	}
}

func (c *tallyCache) put(p pattern, t *tally) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tallies[p] != nil {
		return
	}
	c.tallies[p] = t
	c.room -= t.size()
	for p, t := range c.tallies {
		if c.room >= 0 {
			return
		}
		delete(c.tallies, p)
		c.room += t.size()
	}
}
