package vocab

import (
	"strings"
	"sync"
	"sync/atomic"
)

// pageWords spreads one allocation over several words, and still copies little that is never asked for.
const pageWords = 32

// Strings keeps heap copies of the words of one table, so that a result can
// name a word without allocating. Words are copied a page at a time, when one
// is first asked for. The zero value is ready, and goroutines may share it.
type Strings struct {
	once  sync.Once
	pages []atomic.Pointer[[pageWords]string]
}

// Word returns what t.Word would. Every call must pass the same table.
func (s *Strings) Word(t *Table, id uint32) string {
	s.once.Do(func() { s.pages = make([]atomic.Pointer[[pageWords]string], t.Len()/pageWords+1) })
	slot := &s.pages[id/pageWords]
	page := slot.Load()
	if page == nil {
		page = t.page(id - id%pageWords)
		slot.Store(page)
	}
	return page[id%pageWords]
}

// page copies the words from first on into one allocation.
func (t *Table) page(first uint32) *[pageWords]string {
	n, size := uint32(min(pageWords, t.Len()-int(first))), 0
	for i := range n {
		size += len(t.Bytes(first + i))
	}
	var words strings.Builder
	words.Grow(size)
	page := new([pageWords]string)
	for i := range n {
		start := words.Len()
		words.Write(t.Bytes(first + i))
		page[i] = words.String()[start:]
	}
	return page
}
