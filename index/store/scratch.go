package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/lexspace/lexspace/index/job"
)

// A Scratch is a temporary file for work that does not fit in memory.
// It is named as a draft is, so what a killed process leaves is cleared.
//
// It is used either as a plain file, or through Append and Fetch. Those two are for
// what is written once and read about once, and take large pieces around the
// system's file cache, which would only hold memory that the job was told not to use.
type Scratch struct {
	*os.File
	draft  *Draft
	end    atomic.Int64
	direct func() *os.File // nil if the system has no such way
}

// An Extent is where [Scratch.Append] put some words.
type Extent struct {
	offset int64
	Words  int
}

// leastDirect is the fewest bytes that repay a wait for the disk.
const leastDirect = 16 << 10

// NewScratch creates a scratch file in dir, or in the system's temporary folder if dir is empty.
func NewScratch(dir string) (*Scratch, error) {
	if dir == "" {
		dir = os.TempDir()
	}
	draft, err := NewDraft(filepath.Join(dir, "(temporary file)"))
	if err != nil {
		return nil, err
	}
	return &Scratch{File: draft.file, draft: draft, direct: sync.OnceValue(func() *os.File { return openDirect(draft.Name()) })}, nil
}

// Append stores words. It copies them unless they have [Room].
// Goroutines may call it at once.
func (s *Scratch) Append(words []uint32) (Extent, error) {
	size := 4 * int64(Room(len(words)))
	e := Extent{s.end.Add(size) - size, len(words)}
	if err := s.transfer((*os.File).WriteAt, slices.Grow(words, Room(len(words))-len(words)), e.offset); err != nil {
		return e, fmt.Errorf("spilling to a temporary file: %w", err)
	}
	return e, nil
}

// Room returns n words rounded up to whole pages. Extents that share a buffer should lie that far apart.
func Room(n int) int { return (n + blockSize/4 - 1) &^ (blockSize/4 - 1) }

// Fetch returns an extent's words, in the memory of buffer if they fit. It must run under a [job.Guard].
func (s *Scratch) Fetch(buffer []uint32, e Extent) []uint32 {
	words := slices.Grow(buffer[:0], Room(e.Words))[:e.Words]
	if err := s.transfer((*os.File).ReadAt, words, e.offset); err != nil {
		job.Fail(fmt.Errorf("reading a temporary file: %w", err))
	}
	return words
}

// transfer moves whole pages: directly if they start at one in memory, as Go's
// large arrays do. What is small or refused goes the usual way.
func (s *Scratch) transfer(move func(*os.File, []byte, int64) (int, error), words []uint32, offset int64) error {
	data, done := job.Bytes(words[:Room(len(words))]), 0
	if len(data) >= leastDirect && uintptr(unsafe.Pointer(&data[0]))%blockSize == 0 && s.direct() != nil {
		done, _ = move(s.direct(), data, offset) // a real failure comes again below
	}
	_, err := move(s.File, data[done:], offset+int64(done))
	return err
}

// Close removes the file.
func (s *Scratch) Close() error {
	if s.end.Load() >= leastDirect && s.direct() != nil {
		s.direct().Close()
	}
	s.draft.Discard()
	return nil
}
