package index

// One task merges the words of all shards, and in one table nearly every look-up would miss the cache.
// So a shard lists its words in buckets, by their hash, and they are merged a bucket at a time.
// Its common words have buckets of their own, which come first, so that their ids lie close together.

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/lexspace/lexspace/index/store"
	"github.com/zeebo/xxh3"
)

const (
	bucketBits  = 10 // ten million words then make tables that fit a core's cache
	wordBuckets = 1 << bucketBits
	commonCount = 32 // words that reach it are nine tenths of a shard's tokens, or more
)

// writeShardWords stores the words that occur, each as its count, its length and its bytes.
// It returns their new ids, which depend on nothing but the words and counts.
func writeShardWords(w *store.Writer, prefix string, words []string, counts []uint64) []uint32 {
	type key struct {
		hash uint32
		id   uint32
	}
	buckets := make([][]key, 2*wordBuckets)
	for id := Boundary + 1; id < len(words); id++ {
		if counts[id] == 0 {
			continue
		}
		hash := xxh3.HashString(words[id])
		bucket := hash % wordBuckets
		if counts[id] < commonCount {
			bucket += wordBuckets
		}
		buckets[bucket] = append(buckets[bucket], key{uint32(hash >> 32), uint32(id)})
	}
	ids := make([]uint32, len(words))
	next := uint32(Boundary + 1)
	var entries []byte
	var starts []uint64 // of each bucket, and of the end: its first id and its first byte
	for _, bucket := range buckets {
		starts = append(starts, uint64(next), uint64(len(entries)))
		slices.SortFunc(bucket, func(a, b key) int {
			if a.hash != b.hash {
				return cmp.Compare(a.hash, b.hash)
			}
			return cmp.Compare(words[a.id], words[b.id])
		})
		for _, k := range bucket {
			ids[k.id] = next
			next++
			entries = binary.AppendUvarint(entries, counts[k.id])
			entries = binary.AppendUvarint(entries, uint64(len(words[k.id])))
			entries = append(entries, words[k.id]...)
		}
	}
	store.Put(w, prefix+"lexicon", entries)
	store.Put(w, prefix+"lexicon.starts", append(starts, uint64(next), uint64(len(entries))))
	return ids
}

// shardWords are a shard's words, in memory.
type shardWords struct {
	entries []byte
	starts  []uint64
}

func (s Shard) words() shardWords {
	return shardWords{
		store.Get[byte](s.file, s.prefix+"lexicon").Load(new([]uint32)),
		store.Get[uint64](s.file, s.prefix+"lexicon.starts").Load(new([]uint32)),
	}
}

func (s shardWords) len() int { return int(s.starts[len(s.starts)-2]) }

// in returns the number of words in a bucket.
func (s shardWords) in(bucket int) int { return int(s.starts[2*bucket+2] - s.starts[2*bucket]) }

// each calls f with the words of a bucket.
func (s shardWords) each(bucket int, f func(id uint64, word string, count uint64)) {
	entries := s.entries[s.starts[2*bucket+1]:]
	for id := s.starts[2*bucket]; id < s.starts[2*bucket+2]; id++ {
		count, n := binary.Uvarint(entries)
		size, m := binary.Uvarint(entries[n:])
		word := entries[n+m:][:size]
		f(id, unsafe.String(unsafe.SliceData(word), len(word)), count)
		entries = entries[n+m+len(word):]
	}
}

func (s Shard) vocabulary() ([]string, []uint64) {
	saved := s.words()
	words, counts := make([]string, saved.len()), make([]uint64, saved.len())
	counts[Boundary] = s.documents()
	for bucket := range 2 * wordBuckets {
		saved.each(bucket, func(id uint64, word string, count uint64) { words[id], counts[id] = word, count })
	}
	return words, counts
}

// mergeShardWords sets the words of a stream whose parts are all shards.
func (s *Stream) mergeShardWords() {
	var all []shardWords
	for _, part := range s.corpus.Parts {
		saved := part.shard.words()
		all = append(all, saved)
		s.IDs = append(s.IDs, make([]uint32, saved.len()))
	}
	s.Words, s.Counts = []string{Boundary: ""}, []uint64{Boundary: s.corpus.Documents}
	var slots []uint32 // an open-addressed table of the bucket's ids
	for bucket := range wordBuckets {
		if bucket == wordBuckets/16 { // hashes are even, so this shows how much room the rest will take
			s.Words, s.Counts = slices.Grow(s.Words, 16*len(s.Words)), slices.Grow(s.Counts, 16*len(s.Words))
		}
		entries := 0
		for _, saved := range all {
			entries += saved.in(bucket) + saved.in(wordBuckets+bucket)
		}
		slots = append(slots[:0], make([]uint32, 2<<bits.Len(uint(entries)))...)
		for i, saved := range all {
			add := func(own uint64, word string, count uint64) {
				id := s.enter(slots, word)
				s.Counts[id] += count
				s.IDs[i][own] = id
			}
			saved.each(bucket, add)
			saved.each(wordBuckets+bucket, add)
		}
	}
}

// enter returns a word's id in a table that has room, and adds it to the stream if it is new.
func (s *Stream) enter(slots []uint32, word string) uint32 {
	for at := xxh3.HashString(word) >> bucketBits; ; at++ {
		slot := &slots[at&uint64(len(slots)-1)]
		if *slot == 0 {
			*slot = uint32(len(s.Words))
			s.Words, s.Counts = append(s.Words, word), append(s.Counts, 0)
		}
		if s.Words[*slot] == word {
			return *slot
		}
	}
}
