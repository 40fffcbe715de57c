package matrix

import (
	"fmt"
	"slices"
	"sync"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/store"
)

// A Pile keeps lists of words in memory up to a limit, and the rest in a
// temporary file. Goroutines may share it, under a [job.Guard].
type Pile struct {
	mu      sync.Mutex
	limit   int64 // bytes that may yet be allocated
	opts    job.Options
	arena   job.Arena
	held    int      // words
	room    []uint32 // allocated, and not handed out
	file    *store.Scratch
	spilled int64 // bytes
}

// A Ref finds a list in its pile. The zero value is an empty list.
type Ref struct {
	words   []uint32
	offset  int64
	spilled int // words
}

func (r Ref) slice(lo, hi int) Ref {
	if r.spilled == 0 {
		return Ref{words: r.words[lo:hi]}
	}
	return Ref{offset: r.offset + 4*int64(lo), spilled: hi - lo}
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
	ref := p.reserve(len(words))
	copy(ref.words, words)
	p.write(ref, words)
	return ref
}

// Fill stores a list of n words, all of which fill must write. buffer is the calling goroutine's own.
func (p *Pile) Fill(n int, buffer *[]uint32, fill func(ref Ref, words []uint32)) {
	ref := p.reserve(n)
	words := ref.words
	if ref.spilled > 0 {
		*buffer = slices.Grow((*buffer)[:0], n)[:n]
		words = *buffer
	}
	fill(ref, words)
	p.write(ref, words)
}

func (p *Pile) write(ref Ref, words []uint32) {
	if ref.spilled > 0 {
		if _, err := p.file.WriteAt(job.Bytes(words), ref.offset); err != nil {
			job.Fail(fmt.Errorf("spilling to a temporary file: %w", err))
		}
	}
}

func (p *Pile) reserve(n int) Ref {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size := max(n, min(p.held, 4<<20)); n > len(p.room) && 4*int64(size) <= p.limit {
		p.room = job.Reuse[uint32](&p.arena, size)
		p.held, p.limit = p.held+size, p.limit-4*int64(size)
	}
	if n <= len(p.room) {
		words := p.room[:n:n]
		p.room = p.room[n:]
		return Ref{words: words}
	}
	if p.file == nil {
		file, err := store.NewScratch(p.opts.TempDir)
		if err != nil {
			job.Fail(err)
		}
		p.file = file
	}
	p.spilled += 4 * int64(n)
	return Ref{offset: p.spilled - 4*int64(n), spilled: n}
}

// Get returns a list, read-only. It lives until buffer is used again.
func (p *Pile) Get(ref Ref, buffer *[]uint32) []uint32 {
	*buffer = slices.Grow((*buffer)[:0], ref.spilled)
	return p.read(ref, (*buffer)[:ref.spilled])
}

// GetAll is Get for several lists at once.
func (p *Pile) GetAll(refs []Ref, buffer *[]uint32) [][]uint32 {
	size := 0
	for _, ref := range refs {
		size += ref.spilled
	}
	*buffer = slices.Grow((*buffer)[:0], size)
	lists, room := make([][]uint32, len(refs)), (*buffer)[:size]
	for i, ref := range refs {
		lists[i], room = p.read(ref, room[:ref.spilled]), room[ref.spilled:]
	}
	return lists
}

func (p *Pile) read(ref Ref, room []uint32) []uint32 {
	if ref.spilled == 0 {
		return ref.words
	}
	if _, err := p.file.ReadAt(job.Bytes(room), ref.offset); err != nil {
		job.Fail(fmt.Errorf("reading a temporary file: %w", err))
	}
	return room
}
