package store

import (
	"unsafe"

	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/offheap"
)

// An Array is a section read as numbers. It verifies what it hands out, and
// fails the enclosing [fault.Guard] on damage. Its slices are read-only, and live
// until the [File.Use] that they were taken in returns. Goroutines may share it.
type Array[T offheap.Number] struct {
	file   *File // nil for an array in memory
	offset int
	values []T
}

// Get returns the named section. It must run inside [File.Use].
func Get[T offheap.Number](f *File, name string) Array[T] {
	i := f.find(name)
	if i < 0 {
		fault.Raise(f.Damaged("it has no section %q", name))
	}
	s := f.sections[i]
	return Array[T]{f, int(s.Offset), offheap.Cast[T](f.body[s.Offset:][:s.Size])}
}

// InMemory returns values as an Array, so that one reader serves files and memory.
func InMemory[T offheap.Number](values []T) Array[T] { return Array[T]{values: values} }

// Len returns the number of elements.
func (a Array[T]) Len() int { return len(a.values) }

// At returns element i.
func (a Array[T]) At(i int) T {
	if a.file != nil && uint(i) < uint(len(a.values)) && a.file.isVerified(uint(a.byteAt(i))/blockSize) {
		return a.values[i]
	}
	return a.Slice(i, i+1)[0]
}

// All returns every element. The first call reads the whole section.
func (a Array[T]) All() []T { return a.Slice(0, len(a.values)) }

// Slice returns the elements [lo, hi).
func (a Array[T]) Slice(lo, hi int) []T {
	if a.file != nil {
		a.file.Require(0 <= lo && lo <= hi && hi <= len(a.values), "an offset points outside its section")
		a.file.verify(a.byteAt(lo), a.byteAt(hi))
	}
	return a.values[lo:hi:hi]
}

// Part returns the elements [lo, hi) as an array, without reading them.
func (a Array[T]) Part(lo, hi int) Array[T] { return Array[T]{a.file, a.byteAt(lo), a.values[lo:hi]} }

// Evict drops the array from the process's resident memory. It stays readable.
func (a Array[T]) Evict() {
	if a.file != nil && a.Len() > 0 {
		a.file.evict(a.offset, a.byteAt(a.Len()))
	}
}

func (a Array[T]) byteAt(i int) int { return a.offset + i*int(unsafe.Sizeof(T(0))) }
