package text

// A hash set that may outgrow memory is a series of ever larger tables of small
// buckets. A hash goes to the first table in which its bucket has room. Nothing
// is ever moved or removed, so a search ends at the first bucket that is not
// full. The early tables are in memory, and the rest in one sparse temporary file.

import (
	"io"
	"slices"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
	"github.com/zeebo/xxh3"
)

const (
	hashBytes    = 16
	bucketBytes  = 16 * hashBytes
	firstBuckets = 256
)

// A bucket is filled from its start. A free place is zero.
type bucket [bucketBytes / hashBytes]xxh3.Uint128

// A hashSet must be closed.
type hashSet struct {
	room    int64 // bytes that more tables may take in memory
	tempDir string
	tables  [][]bucket
	file    *store.Scratch
	loaded  [1]bucket
}

// add puts a hash in the set, and reports whether it was there.
func (s *hashSet) add(hash xxh3.Uint128) (found bool, err error) {
	hash.Lo |= 1
	size := uint64(firstBuckets)
	for level := 0; level < len(s.tables) || s.grow(size); level, size = level+1, 2*size {
		b := &s.tables[level][hash.Hi%size]
		if i := b.placeOf(hash); i >= 0 {
			found, b[i] = b[i] == hash, hash
			return found, nil
		}
	}
	if s.file == nil {
		if s.file, err = store.NewScratch(s.tempDir); err != nil {
			return false, err
		}
	}
	// Here each table costs a read, so they grow faster.
	for first := uint64(0); ; first, size = first+size, 4*size {
		b, data, offset := &s.loaded[0], offheap.Cast[byte](s.loaded[:]), int64(first+hash.Hi%size)*bucketBytes
		n, err := s.file.ReadAt(data, offset)
		if clear(data[n:]); err != nil && err != io.EOF {
			return false, err
		}
		if i := b.placeOf(hash); i >= 0 {
			if found, b[i] = b[i] == hash, hash; !found {
				_, err = s.file.WriteAt(data, offset)
				return false, err
			}
			return true, nil
		}
	}
}

// grow adds a table in memory, if there is room.
func (s *hashSet) grow(buckets uint64) bool {
	bytes := int64(buckets) * bucketBytes
	if bytes > s.room || s.file != nil {
		return false
	}
	table := make([]bucket, buckets)
	s.tables, s.room = append(s.tables, table), s.room-bytes
	return true
}

// placeOf returns where a hash is or would go, or -1 if the bucket is full of others.
func (b *bucket) placeOf(hash xxh3.Uint128) int {
	return slices.IndexFunc(b[:], func(held xxh3.Uint128) bool { return held == hash || held.Lo == 0 })
}

func (s *hashSet) close() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}
