package expect

// The tallies of costly patterns are cached. Gaps whose costliest pattern is the
// same count it once, and no other gap waits. A batch makes nobody wait, since its
// counts come only at its end.

import (
	"cmp"
	"context"
	"slices"
)

const (
	costlyVisits = 4096      // positions; a rarer pattern is counted again in microseconds
	cacheBytes   = 256 << 20 // at most, and a quarter of the memory budget
)

func (m *Ngram) isCostly(p pattern) bool { return m.ix.Lexicon().Count(p.rarest().id) >= costlyVisits }

// findTallies puts the fillers of each pattern in found, counting those that are not at hand.
func (m *Ngram) findTallies(ctx context.Context, found map[pattern]*tally, patterns []pattern, threads int) error {
	var missing []pattern
	for _, p := range patterns {
		if _, seen := found[p]; seen {
			continue
		}
		t := m.ready[p]
		if t == nil {
			t, _ = m.cache.Peek(p)
		}
		if t == nil {
			missing = append(missing, p)
		}
		found[p] = t
	}
	slices.SortFunc(missing, func(a, b pattern) int { return cmp.Compare(a.rarest().id, b.rarest().id) }) // the costliest first
	countMissing := func() (*tally, int, error) {
		counted, err := m.count(ctx, missing, threads)
		if err != nil {
			return nil, 0, err
		}
		for i, p := range missing {
			found[p] = counted[i]
			if m.isCostly(p) {
				m.cache.Put(p, counted[i], counted[i].size())
			}
		}
		missing = nil
		return counted[0], counted[0].size(), nil
	}
	for len(missing) > 0 {
		p := missing[0]
		if len(patterns) > len(patternOffsets) || !m.isCostly(p) {
			_, _, err := countMissing()
			return err
		}
		t, err := m.cache.Try(ctx, p, countMissing)
		if err != nil {
			return err
		}
		found[p] = t
		missing = missing[min(1, len(missing)):]
	}
	return ctx.Err()
}
