package text

// A hash set that may outgrow memory is a map and then, in a sparse temporary
// file, a series of ever larger tables of small buckets. A hash goes to the first
// table in which its bucket has room. Nothing is ever moved or removed, so a
// search ends at the first bucket that is not full.

import (
	"io"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
	"github.com/zeebo/xxh3"
)

// heldHashBytes is what a hash takes in a map that has just doubled.
const heldHashBytes = 40

// A hashSet must be closed.
type hashSet struct {
	room    int64 // bytes that the map may take
	tempDir string
	held    map[xxh3.Uint128]struct{}
	file    *store.Scratch
	bucket  [16]xxh3.Uint128 // the last one read; it is filled from its start, and a free place is zero
}

// add puts a hash in the set, and reports whether it was there.
func (s *hashSet) add(hash xxh3.Uint128) (found bool, err error) {
	if _, found := s.held[hash]; found {
		return true, nil
	}
	if int64(len(s.held)) < s.room/heldHashBytes {
		s.held[hash] = struct{}{}
		return false, nil
	}
	if s.file == nil {
		if s.file, err = store.NewScratch(s.tempDir); err != nil {
			return false, err
		}
	}
	hash.Lo |= 1
	data := offheap.Cast[byte](s.bucket[:])
	// Each table costs a read, so the first holds more than the map, and they grow fast.
	for first, size := uint64(0), uint64(len(s.held)/4+256); ; first, size = first+size, 4*size {
		offset := int64(first+hash.Hi%size) * int64(len(data))
		clear(data)
		if _, err := s.file.ReadAt(data, offset); err != nil && err != io.EOF {
			return false, err
		}
		for i, held := range s.bucket {
			if held == hash {
				return true, nil
			}
			if held.Lo == 0 {
				s.bucket[i] = hash
				_, err = s.file.WriteAt(data, offset)
				return false, err
			}
		}
	}
}

func (s *hashSet) close() {
	if s.file != nil {
		s.file.Close()
	}
	*s = hashSet{}
}
