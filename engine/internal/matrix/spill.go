package matrix

import (
	"slices"
	"sync"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
)

// A SpillBuffer keeps lists of 32-bit words in a quarter of the memory budget,
// and the rest in a temporary file. Goroutines may share it.
type SpillBuffer struct {
	mu    sync.Mutex
	opts  job.Options
	arena offheap.Arena
	held  int      // words allocated
	room  []uint32 // allocated, and not handed out
	file  *store.Scratch
}

// A Ref finds a list in its buffer, or in a file that is in use. The zero value is an empty list.
type Ref struct {
	words   []uint32
	spilled store.Extent
	saved   store.Array[uint32]
}

// Saved returns the reference to a list in a file, which any buffer can get.
func Saved(list store.Array[uint32]) Ref { return Ref{saved: list} }

// Len returns the number of words in the list.
func (r Ref) Len() int { return len(r.words) + r.spilled.Words + r.saved.Len() }

// room returns the words that loading the list takes.
func (r Ref) room() int {
	if r.saved.Len() > 0 {
		return r.saved.Room()
	}
	return store.Room(r.spilled.Words)
}

// NewSpillBuffer returns an empty buffer, which must be closed.
func NewSpillBuffer(opts job.Options) *SpillBuffer { return &SpillBuffer{opts: opts} }

// Close releases the buffer's memory and file.
func (s *SpillBuffer) Close() {
	s.arena.Recycle(s.opts)
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

// Put stores a copy of words.
func (s *SpillBuffer) Put(words []uint32) (Ref, error) {
	room := s.reserve(len(words))
	if copy(room, words) < len(words) {
		return s.spill(words)
	}
	return Ref{words: room}, nil
}

// reserve returns room for n words, or nil if they are to be spilled.
func (s *SpillBuffer) reserve(n int) []uint32 {
	const largestStep = 4 << 20 // words; allocations double up to here
	s.mu.Lock()
	defer s.mu.Unlock()
	if n > len(s.room) {
		size := max(n, min(s.held, largestStep))
		if 4*int64(s.held+size) > s.opts.Budget()/4 {
			return nil
		}
		s.room = offheap.Reuse[uint32](&s.arena, size)
		s.held += size
	}
	words := s.room[:n:n]
	s.room = s.room[n:]
	return words
}

func (s *SpillBuffer) spill(words []uint32) (ref Ref, err error) {
	if err := s.openFile(); err != nil {
		return ref, err
	}
	ref.spilled, err = s.file.Append(words)
	return ref, err
}

func (s *SpillBuffer) openFile() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		if s.file, err = store.NewScratch(s.opts.TempDir); err == nil {
			s.file.Cached = true
		}
	}
	return err
}

// Get returns some lists, read-only. They live until scratch, which is the
// calling goroutine's own, is used again.
func (s *SpillBuffer) Get(scratch *[]uint32, refs ...Ref) (lists [][]uint32, err error) {
	size := 0
	for _, ref := range refs {
		size += ref.room()
	}
	*scratch = slices.Grow((*scratch)[:0], size)
	room := (*scratch)[:size]
	lists = make([][]uint32, len(refs))
	for i, ref := range refs {
		own := room[:ref.room()]
		room = room[len(own):]
		switch {
		case ref.saved.Len() > 0:
			lists[i] = ref.saved.Load(&own)
		case ref.spilled.Words > 0:
			if lists[i], err = s.file.Load(own, ref.spilled); err != nil {
				return nil, err
			}
		default:
			lists[i] = ref.words
		}
	}
	return lists, nil
}
