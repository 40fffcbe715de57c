package text

// A hash set that may outgrow memory is a series of ever larger tables of small
// buckets. A hash goes to the first table in which its bucket has room. Nothing
// is ever moved or removed, so a search ends at the first bucket that is not
// full. The early tables are in memory, and the rest in one sparse temporary file.

import (
	"io"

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
		if found, added := s.tables[level][hash.Hi%size].add(hash); found || added {
			return found, nil
		}
	}
	if s.file == nil {
		if s.file, err = store.NewScratch(s.tempDir); err != nil {
			return false, err
		}
	}
	data := offheap.Cast[byte](s.loaded[:])
	// Here each table costs a read, so they grow faster.
	for first := uint64(0); ; first, size = first+size, 4*size {
		offset := int64(first+hash.Hi%size) * bucketBytes
		n, err := s.file.ReadAt(data, offset)
		if err != nil && err != io.EOF {
			return false, err
		}
		clear(data[n:])
		if found, added := s.loaded[0].add(hash); found {
			return true, nil
		} else if added {
			_, err = s.file.WriteAt(data, offset)
			return false, err
		}
	}
}

// grow adds a table in memory, if there is room.
func (s *hashSet) grow(buckets uint64) bool {
	bytes := int64(buckets) * bucketBytes
	if bytes > s.room || s.file != nil {
		return false
	}
	s.tables = append(s.tables, make([]bucket, buckets))
	s.room -= bytes
	return true
}

// add finds a hash, or else adds it unless the bucket is full.
func (b *bucket) add(hash xxh3.Uint128) (found, added bool) {
	for i := range b {
		if b[i] == hash {
			return true, false
		}
		if b[i].Lo == 0 {
			b[i] = hash
			return false, true
		}
	}
	return false, false
}

func (s *hashSet) close() {
	if s.file != nil {
		s.file.Close()
	}
	*s = hashSet{}
}
