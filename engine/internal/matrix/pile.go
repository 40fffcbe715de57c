package matrix

import (
	"slices"
	"sync"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/lexspace/lexspace/index/store"
)

// A Pile keeps lists of words in memory up to a limit, and the rest in a
// temporary file. Goroutines may share it, under a [fault.Guard].
type Pile struct {
	mu    sync.Mutex
	limit int64 // bytes that may yet be allocated
	opts  job.Options
	arena offheap.Arena
	held  int      // words
	room  []uint32 // allocated, and not handed out
	file  *store.Scratch
}

// A Ref finds a list in its pile. The zero value is an empty list.
type Ref struct {
	words   []uint32
	spilled store.Extent
}

// NewPile returns a pile that keeps a quarter of the budget in memory. It must be closed.
func NewPile(opts job.Options) *Pile { return &Pile{limit: opts.Budget() / 4, opts: opts} }

// Close releases the pile's memory and file.
func (p *Pile) Close() {
	p.arena.Recycle(p.opts)
	if p.file != nil {
		p.file.Close()
		p.file = nil
	}
}

// Put stores a copy of words.
func (p *Pile) Put(words []uint32) Ref {
	room := p.reserve(len(words))
	if copy(room, words) < len(words) {
		return p.spill(words)
	}
	return Ref{words: room}
}

// Fill stores the lists that lie between cuts, from 0, all of whose words fill
// must write. buffer is the calling goroutine's own.
func (p *Pile) Fill(cuts []int, buffer *[]uint32, fill func(words []uint32)) []Ref {
	n, refs := cuts[len(cuts)-1], make([]Ref, len(cuts)-1)
	words := p.reserve(n)
	held := len(words) == n
	if !held {
		*buffer = slices.Grow((*buffer)[:0], n)[:n]
		words = *buffer
	}
	fill(words)
	for i := range refs {
		if refs[i].words = words[cuts[i]:cuts[i+1]]; !held {
			refs[i] = p.spill(refs[i].words)
		}
	}
	return refs
}

// reserve returns room for n words, or nil if they are to be spilled.
func (p *Pile) reserve(n int) []uint32 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size := max(n, min(p.held, 4<<20)); n > len(p.room) && 4*int64(size) <= p.limit {
		p.room = offheap.Reuse[uint32](&p.arena, size)
		p.held, p.limit = p.held+size, p.limit-4*int64(size)
	}
	if n <= len(p.room) {
		words := p.room[:n:n]
		p.room = p.room[n:]
		return words
	}
	if p.file == nil {
		file, err := store.NewScratch(p.opts.TempDir)
		if err != nil {
			fault.Raise(err)
		}
		p.file, file.Cached = file, true
	}
	return nil
}

func (p *Pile) spill(words []uint32) Ref {
	extent, err := p.file.Append(words)
	if err != nil {
		fault.Raise(err)
	}
	return Ref{spilled: extent}
}

// Get returns a list, read-only. It lives until buffer is used again.
func (p *Pile) Get(ref Ref, buffer *[]uint32) []uint32 { return p.GetAll([]Ref{ref}, buffer)[0] }

// GetAll is Get for several lists at once.
func (p *Pile) GetAll(refs []Ref, buffer *[]uint32) [][]uint32 {
	size := 0
	for _, ref := range refs {
		size += store.Room(ref.spilled.Words)
	}
	*buffer = slices.Grow((*buffer)[:0], size)
	lists, room := make([][]uint32, len(refs)), (*buffer)[:size]
	for i, ref := range refs {
		if lists[i] = ref.words; ref.spilled.Words > 0 {
			lists[i], room = p.file.Fetch(room, ref.spilled), room[store.Room(ref.spilled.Words):]
		}
	}
	return lists
}
