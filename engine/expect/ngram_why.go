package expect

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
)

// evidenceReach is how many tokens an excerpt shows on each side of the word.
const evidenceReach = 8

// Why returns places where the word fills one of the gap's patterns: first
// between both nearest tokens, then beside three, two and one of a side. A word
// that owes its score to its frequency alone has none.
func (m *Ngram) Why(ctx context.Context, gap Gap, id uint32, limit int) (evidence []Evidence, err error) {
	err = m.ix.Use(func() error {
		if err := m.words.checkID(id); err != nil {
			return err
		}
		patterns := appendPatterns(nil, m.words, gap)
		tallies := map[pattern]*tally{}
		err := m.findTallies(ctx, tallies, patterns, m.threads)
		if err != nil {
			return err
		}
		slices.SortStableFunc(patterns, func(a, b pattern) int { return b.weight() - a.weight() })
		shown := map[uint64]bool{}
		for _, p := range patterns {
			count := (&cursor{tally: tallies[p]}).seek(id)
			if count == 0 || len(evidence) >= limit {
				continue
			}
			left, right := p.reach()
			reason := fmt.Sprintf("%d× %s", count, Gap{gap.Left[len(gap.Left)-left:], gap.Right[:right]})
			for position := range m.places(p, id) {
				if !shown[position] {
					excerpt, err := m.ix.Excerpt(position, 1, evidenceReach)
					if err != nil {
						return err
					}
					shown[position] = true
					evidence = append(evidence, Evidence{reason, excerpt})
				}
				count--
				if count == 0 || len(evidence) == limit {
					break
				}
			}
		}
		return ctx.Err()
	})
	return evidence, err
}

// weight ranks patterns as evidence.
func (p pattern) weight() int {
	if left, right := p.reach(); left > 0 && right > 0 {
		return maxOrder + 1
	}
	return int(p.length)
}

// places yields the positions at which a word fills a pattern, in corpus order.
func (m *Ngram) places(p pattern, id uint32) iter.Seq[uint64] {
	slots := append(slices.Clone(p.slots[:p.length]), slot{id: id})
	rarestFirst(slots)
	driver := slots[0]
	return func(yield func(uint64) bool) {
		var reader windowReader
		for _, st := range stretches(m.ix, driver.id, math.MaxUint64) {
			start := m.ix.Segments()[st.segment].Start
			for positions, windows := range reader.read(m.ix, st, nil) {
				for i := range windows {
					differs := func(s slot) bool { return windows[i][centre+s.offset-driver.offset] != s.id }
					if !slices.ContainsFunc(slots, differs) && !yield(start+uint64(int64(positions[i])-int64(driver.offset))) {
						return
					}
				}
			}
		}
	}
}
