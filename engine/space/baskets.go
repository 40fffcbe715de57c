package space

import (
	"cmp"
	"context"
	"slices"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/zeebo/xxh3"
)

// shuffleBaskets puts each document's distinct tokens in an order that hashes of them all decide. A window
// then holds all of a small basket, and a fair sample of a large one, whose pairs should count for less.
func shuffleBaskets(ctx context.Context, corpus *index.Corpus, opts job.Options) (*index.Corpus, error) {
	stream, err := corpus.Stream(opts)
	if err != nil {
		return nil, err
	}
	hashes := make([]uint64, len(stream.Words))
	for id, word := range stream.Words {
		hashes[id] = xxh3.HashString(word)
	}
	shuffle := func(_ int, dst, basket []uint32, _ uint64) ([]uint32, error) {
		start := len(dst)
		dst = append(dst, basket...)
		slices.Sort(dst[start:])
		items := slices.Compact(dst[start:])
		var seed uint64
		for _, id := range items {
			seed += hashes[id]
		}
		slices.SortFunc(items, func(a, b uint32) int { return cmp.Compare(hashes[a]*(seed|1), hashes[b]*(seed|1)) })
		return dst[:start+len(items)], nil
	}
	spell := func(id uint32) string { return stream.Words[id] }
	return stream.Rewrite(ctx, index.Rewriter{Stage: "shuffling baskets", Rules: corpus.Rules, Passage: shuffle, IDs: len(hashes), Spell: spell}, opts)
}
