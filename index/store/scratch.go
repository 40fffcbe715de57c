package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/zeebo/xxh3"
)

// A Scratch is a temporary file for work that does not fit in memory.
// It is named as a pending file is, so what a killed process leaves is cleared.
//
// It is used either as a plain file, or through Append and Load. Those two check
// what they read, and take large pieces around the system's file cache, which
// would only hold memory that the job was told not to use.
type Scratch struct {
	*os.File
	// Cached lets the file cache serve Append and Load, for what is read many times.
	Cached bool

	pending *PendingFile
	end     atomic.Int64
}

// An Extent is where [Scratch.Append] put some words.
type Extent struct {
	offset int64
	sum    uint64
	Words  int
}

// NewScratch creates a private file in dir, or in the system's temporary folder if dir is empty.
func NewScratch(dir string) (*Scratch, error) {
	if dir == "" {
		dir = os.TempDir()
	}
	pending, err := Private().CreatePending(filepath.Join(dir, "(temporary file)"))
	if err != nil {
		return nil, err
	}
	return &Scratch{File: pending.file, pending: pending}, nil
}

// Append stores words. It copies them unless they have [Room].
// Goroutines may call it at once.
func (s *Scratch) Append(words []uint32) (Extent, error) {
	// Extents share no page of the system's, which may be larger than ours: one that is
	// cached for a small extent would hide or undo a direct write to its neighbour.
	room := Room(len(words))
	page := int64(os.Getpagesize())
	size := (4*int64(room) + page - 1) / page * page
	e := Extent{s.end.Add(size) - size, xxh3.Hash(offheap.Bytes(words)), len(words)}
	if err := s.transfer((*os.File).WriteAt, offheap.Bytes(slices.Grow(words, room-len(words))[:room]), e.offset); err != nil {
		return e, fmt.Errorf("spilling to a temporary file: %w", err)
	}
	return e, nil
}

func (s *Scratch) transfer(move func(*os.File, []byte, int64) (int, error), data []byte, offset int64) error {
	if s.Cached {
		_, err := move(s.File, data, offset)
		return err
	}
	return s.pending.transfer(move, data, offset)
}

// Room returns n words rounded up to whole pages. Extents that share a buffer should lie that far apart.
func Room(n int) int { return (n + blockSize/4 - 1) &^ (blockSize/4 - 1) }

// Load returns an extent's words, in the memory of buffer if they fit.
func (s *Scratch) Load(buffer []uint32, e Extent) ([]uint32, error) {
	room := offheap.Resize(buffer, Room(e.Words))
	words := room[:e.Words]
	err := s.transfer((*os.File).ReadAt, offheap.Bytes(room), e.offset)
	if err == nil && xxh3.Hash(offheap.Bytes(words)) != e.sum {
		err = errLostWrite
	}
	if err != nil {
		return nil, fmt.Errorf("reading a temporary file in %s: %w", filepath.Dir(s.Name()), err)
	}
	return words, nil
}

// A network file system may take a write, and find only later that it has no room.
var errLostWrite = errors.New("it does not hold what was written; the disk may be full or over quota")

// Mkdir makes a private folder that lasts as long as s does, and returns its path.
// Files that are published in it do not wait for the disk.
func (s *Scratch) Mkdir() (string, error) {
	dir := s.Name() + folderSuffix
	return dir, os.Mkdir(dir, 0o700)
}

func isScratchFolder(dir string) bool {
	name, ok := strings.CutSuffix(filepath.Base(dir), folderSuffix)
	return ok && IsPending(name)
}

// Close removes the file, and its folder if it has one.
func (s *Scratch) Close() error {
	os.RemoveAll(s.Name() + folderSuffix)
	s.pending.Discard()
	return nil
}
