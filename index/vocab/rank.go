package vocab

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// Rank sorts ids into the order of every stored vocabulary: by falling count,
// then by the word's bytes.
//
// It is a sample sort, so that no step but a cheap scatter is serial, on keys
// that carry each word's first bytes, so that few comparisons follow a pointer.
func Rank(ctx context.Context, ids []uint32, words []string, counts []uint64, opts job.Options) error {
	type key struct {
		count, prefix uint64
		id            uint32
	}
	keyOf := func(id uint32) key {
		var prefix [8]byte
		copy(prefix[:], words[id])
		return key{counts[id], binary.BigEndian.Uint64(prefix[:]), id}
	}
	compare := func(a, b key) int {
		if a.count != b.count {
			return cmp.Compare(b.count, a.count)
		}
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return strings.Compare(words[a.id], words[b.id])
	}

	splitters := make([]key, min(255, len(ids)/1024)) // a bucket's number fits a byte
	for i := range splitters {
		splitters[i] = keyOf(ids[i*(len(ids)/len(splitters))])
	}
	slices.SortFunc(splitters, compare)
	buckets := make([]uint8, len(ids))
	err := parallel.Spans(ctx, opts.Workers(), len(ids), 4096, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			bucket, _ := slices.BinarySearchFunc(splitters, keyOf(ids[i]), compare)
			buckets[i] = uint8(bucket)
		}
	})
	if err != nil {
		return err
	}
	var starts [258]int
	for _, bucket := range buckets {
		starts[int(bucket)+2]++
	}
	for b := 2; b < len(starts); b++ {
		starts[b] += starts[b-1]
	}
	for i, id := range slices.Clone(ids) {
		next := &starts[int(buckets[i])+1]
		ids[*next] = id
		*next++
	}
	buffers := make([][]key, opts.Workers())
	return parallel.For(ctx, len(buffers), len(splitters)+1, func(worker, b int) error {
		bucket := ids[starts[b]:starts[b+1]]
		keys := slices.Grow(buffers[worker][:0], len(bucket))[:len(bucket)]
		buffers[worker] = keys
		for i, id := range bucket {
			keys[i] = keyOf(id)
		}
		slices.SortFunc(keys, compare)
		for i := range keys {
			bucket[i] = keys[i].id
		}
		return nil
	})
}

// Pick returns values[id] for each of ids.
func Pick[T any](values []T, ids []uint32) []T {
	picked := make([]T, len(ids))
	for i, id := range ids {
		picked[i] = values[id]
	}
	return picked
}
