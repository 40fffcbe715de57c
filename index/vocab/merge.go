package vocab

// An index that has grown has one large table and a few small ones, and they are merged
// whenever it is opened. Most words of the large one are in no other, so they keep their
// order and their slots. Only the rest are hashed and sorted, and then merged in.

import (
	"cmp"
	"context"
	"slices"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
	"github.com/lexspace/lexspace/index/store"
	"github.com/zeebo/xxh3"
)

// Merge sums tables that all start with the same word, and are in the order of [Rank]
// after it. So is the result. It also returns the new id of each id of each table.
func Merge(tables []*Table, opts job.Options) (*Table, [][]uint32, error) {
	base := slices.MaxFunc(tables, func(a, b *Table) int { return cmp.Compare(a.Len(), b.Len()) })
	baseAt := slices.Index(tables, base)
	var rest Union
	ids := make([][]uint32, len(tables))
	for i, t := range tables {
		if i != baseAt {
			ids[i] = rest.AddAll(t.Words(), t.Counts(), opts)
		}
	}
	inBase := make([]uint32, len(rest.Words)) // 1 + each one's id there, or 0
	parallel.Each(opts.Workers(), len(inBase), unionSpan, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if id, ok := base.Find(rest.Words[i]); ok {
				inBase[i] = id + 1
				rest.Counts[i] += base.Count(id)
			}
		}
	})
	order := Sequence(len(inBase))
	if err := Rank(context.Background(), order[1:], rest.Words, rest.Counts, opts); err != nil {
		return nil, nil, err
	}
	merged, fromBase, fromRest := interleave(base, &rest, order, inBase)
	for i := range ids {
		ids[i] = Pick(fromRest, ids[i])
	}
	ids[baseAt] = fromBase
	return merged, ids, nil
}

// interleave merges the words of rest, in the given order, with those that only base has.
func interleave(base *Table, rest *Union, order, inBase []uint32) (_ *Table, fromBase, fromRest []uint32) {
	const moved = 1 // in fromBase, until the word has its id
	oldBytes, oldEnds, oldCounts := base.bytes.All(), base.ends.All(), base.counts.All()
	fromBase = make([]uint32, base.Len())
	fromRest = make([]uint32, len(order))
	words := base.Len()
	size := len(oldBytes)
	for i, id := range inBase {
		if id > 0 {
			fromBase[id-1] = moved
		} else {
			words++
			size += len(rest.Words[i])
		}
	}
	bytes := make([]byte, 0, size)
	ends := make([]uint64, 1, words+1)
	counts := make([]uint64, 0, words)
	added := func(count uint64) uint32 {
		ends = append(ends, uint64(len(bytes)))
		counts = append(counts, count)
		return uint32(len(counts) - 1)
	}
	next := 0
	// keepUntil adds the base's own words, up to one that ranks after word.
	keepUntil := func(word string, count uint64) {
		for ; next < len(oldCounts); next++ {
			if fromBase[next] == moved {
				continue
			}
			old := oldBytes[oldEnds[next]:oldEnds[next+1]]
			if oldCounts[next] < count || oldCounts[next] == count && string(old) > word {
				return
			}
			bytes = append(bytes, old...)
			fromBase[next] = added(oldCounts[next])
		}
	}
	for place, i := range order {
		if place > 0 {
			keepUntil(rest.Words[i], rest.Counts[i])
		}
		bytes = append(bytes, rest.Words[i]...)
		fromRest[i] = added(rest.Counts[i])
	}
	keepUntil("", 0)
	for i, id := range inBase {
		if id > 0 {
			fromBase[id-1] = fromRest[i]
		}
	}

	// The base's slots are at most two thirds full. They serve until probes would grow long.
	slots := slices.Clone(base.slots.All())
	if words > len(slots)*7/8 {
		slots = newSlots(words)
		for id := range uint32(words) {
			insert(slots, xxh3.Hash(bytes[ends[id]:ends[id+1]]), id)
		}
	} else {
		for at, id := range slots {
			if id > 0 {
				slots[at] = fromBase[id-1] + 1
			}
		}
		for i, id := range inBase {
			if id == 0 {
				insert(slots, xxh3.HashString(rest.Words[i]), fromRest[i])
			}
		}
	}
	return &Table{store.InMemory(bytes), store.InMemory(ends), store.InMemory(counts), store.InMemory(slots)}, fromBase, fromRest
}
