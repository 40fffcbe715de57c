// Package vocab holds lists of words with their counts, stored so that a word
// can be looked up straight from a mapped file.
// docs/format.md gives a table's bytes.
package vocab

import (
	"math/bits"

	"github.com/lexspace/lexspace/index/store"
	"github.com/zeebo/xxh3"
)

// A Table maps between words and ids from 0. Goroutines may share it.
// One that was opened from a file may be used only while that file is in use.
type Table struct {
	bytes  store.Array[byte]
	ends   store.Array[uint64]
	counts store.Array[uint64]
	slots  store.Array[uint32]
}

// New returns a table of distinct words. It keeps counts.
func New(words []string, counts []uint64) *Table {
	ends := make([]uint64, len(words)+1)
	for id, word := range words {
		ends[id+1] = ends[id] + uint64(len(word))
	}
	bytes := make([]byte, 0, ends[len(words)])
	slots := newSlots(len(words))
	for id, word := range words {
		bytes = append(bytes, word...)
		insert(slots, xxh3.HashString(word), uint32(id))
	}
	return &Table{store.InMemory(bytes), store.InMemory(ends), store.InMemory(counts), store.InMemory(slots)}
}

// newSlots returns a hash table that so many words fill to two thirds at most.
func newSlots(words int) []uint32 { return make([]uint32, 1<<bits.Len(uint(words*3/2))) }

func insert(slots []uint32, hash uint64, id uint32) {
	mask := uint64(len(slots) - 1)
	for slots[hash&mask] != 0 {
		hash++
	}
	slots[hash&mask] = id + 1
}

// Write stores the table in sections whose names start with name.
func (t *Table) Write(w *store.Writer, name string) {
	store.Put(w, name, t.bytes.All())
	store.Put(w, name+".ends", t.ends.All())
	store.Put(w, name+".counts", t.counts.All())
	store.Put(w, name+".slots", t.slots.All())
}

// Open returns the table that was written under name. It must run inside [store.File.Use].
func Open(f *store.File, name string) *Table {
	t := &Table{
		store.Get[byte](f, name), store.Get[uint64](f, name+".ends"),
		store.Get[uint64](f, name+".counts"), store.Get[uint32](f, name+".slots"),
	}
	f.Require(t.ends.Len() == t.Len()+1 && bits.OnesCount(uint(t.slots.Len())) == 1, "its word list is inconsistent")
	return t
}

// Len returns the number of words.
func (t *Table) Len() int { return t.counts.Len() }

// First returns the table of the first n words.
func (t *Table) First(n int) *Table {
	return &Table{t.bytes, t.ends.Part(0, n+1), t.counts.Part(0, n), t.slots}
}

// Word returns a copy of the word with the given id.
func (t *Table) Word(id uint32) string { return string(t.Bytes(id)) }

// Bytes returns the word with the given id, without copying it.
func (t *Table) Bytes(id uint32) []byte {
	ends := t.ends.Slice(int(id), int(id)+2)
	return t.bytes.Slice(int(ends[0]), int(ends[1]))
}

// Verified returns [Table.Bytes] for a pass over many words. It verifies the whole table once, and not each word.
func (t *Table) Verified() func(id uint32) []byte {
	all, ends := t.bytes.All(), t.ends.All()
	return func(id uint32) []byte {
		if lo, hi := ends[id], ends[id+1]; lo <= hi && hi <= uint64(len(all)) {
			return all[lo:hi:hi]
		}
		return t.Bytes(id) // which reports the damage
	}
}

// Count returns how often the word with the given id occurs.
func (t *Table) Count(id uint32) uint64 { return t.counts.At(int(id)) }

// Counts returns every count, by id, without copying them.
func (t *Table) Counts() []uint64 { return t.counts.All() }

// Words returns a copy of every word, by id.
func (t *Table) Words() []string {
	all := string(t.bytes.All())
	ends := t.ends.All()
	words := make([]string, t.Len())
	for id := range words {
		size := len(t.bytes.Slice(int(ends[id]), int(ends[id+1])))
		words[id] = all[ends[id]:][:size]
	}
	return words
}

// Find returns the id of word.
func (t *Table) Find(word string) (id uint32, ok bool) {
	hash := xxh3.HashString(word)
	mask := uint64(t.slots.Len() - 1)
	for probe := range mask + 1 {
		id := t.slots.At(int((hash + probe) & mask))
		if id == 0 {
			break
		}
		if int(id) <= t.Len() && string(t.Bytes(id-1)) == word {
			return id - 1, true
		}
	}
	return 0, false
}

// Evict drops the table from the process's resident memory. It stays readable.
func (t *Table) Evict() {
	t.bytes.Evict()
	t.ends.Evict()
	t.counts.Evict()
	t.slots.Evict()
}
