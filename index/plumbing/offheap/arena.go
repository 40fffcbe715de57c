// Package offheap is plumbing: large arrays that live outside Go's heap, and views of their bytes.
package offheap

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/lexspace/lexspace/index/plumbing/fault"
	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// Number is an element type that may live outside Go's heap.
type Number interface {
	~int8 | ~uint8 | ~uint16 | ~int32 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Bytes returns the memory of s.
func Bytes[T Number](s []T) []byte { return Cast[byte](s) }

// Cast returns the memory of s as elements of another type, which it must be aligned for.
func Cast[To, From any](s []From) []To {
	var from *From
	var to *To
	n := uintptr(len(s)) * unsafe.Sizeof(*from) / unsafe.Sizeof(*to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// An Arena owns large arrays. They come straight from the system, on huge
// pages where it has them, which makes random access much cheaper. They cost
// nothing until touched, and go back at once on Free, which keeps a job within
// its budget whatever the collector does. The zero value is ready for use by
// one goroutine at a time.
type Arena struct{ mapped [][]byte }

// heapLimit is the size below which a system call costs more than it saves.
const heapLimit = 1 << 20

// hugePage is the size of a transparent huge page on Linux, with the usual 4 KiB pages.
const hugePage = 2 << 20

// wholePages rounds a size up, since Linux aligns only such a mapping to huge pages.
func wholePages(size int) int { return (size + hugePage - 1) &^ (hugePage - 1) }

// Alloc returns n zeroed elements that live until the arena is freed, or on the
// heap if it is nil.
// It must run under a [fault.Guard], which returns an error if memory runs out.
func Alloc[T Number](a *Arena, n int) []T { return alloc[T](a, n, false) }

// Reuse is [Alloc] for an array that is written before it is read. It may hold any values.
func Reuse[T Number](a *Arena, n int) []T { return alloc[T](a, n, true) }

func alloc[T Number](a *Arena, n int, reuse bool) []T {
	size := n * int(unsafe.Sizeof(T(0)))
	if size < heapLimit || a == nil {
		return make([]T, n)
	}
	size = wholePages(size)
	memory, err := mapMemory(size)
	if err != nil {
		fault.Raise(fmt.Errorf("allocating %d MiB: %w", size>>20, err))
	}
	// Spare pages are moved in, or else freed, so that keeping them never raises the peak.
	old := Arena{takeSpare(size)}
	defer old.Free()
	rest, whole := memory, true
	for ; reuse && len(old.mapped) > 0; old.mapped = old.mapped[1:] {
		piece := rest[:len(old.mapped[0])]
		rest = rest[len(piece):]
		if !moveMemory(piece, old.mapped[0]) {
			whole = false
			break
		}
		a.mapped = append(a.mapped, piece)
	}
	if len(rest) > 0 {
		a.mapped = append(a.mapped, rest)
	}
	if !whole {
		return Alloc[T](a, n)
	}
	return Cast[T](memory)[:n:n]
}

// Trim frees all but the first size bytes of an arena that holds one array, so
// that pages which were never touched are not recycled in place of others.
func (a *Arena) Trim(size int) {
	size = wholePages(size)
	for i, memory := range a.mapped {
		kept := min(size, len(memory))
		a.mapped[i] = memory[:kept]
		size -= kept
		if kept < len(memory) {
			unmapMemory(memory[kept:])
		}
	}
	a.mapped = slices.DeleteFunc(a.mapped, func(memory []byte) bool { return len(memory) == 0 })
}

// Take makes other's arrays a's own.
func (a *Arena) Take(other *Arena) {
	a.mapped = append(a.mapped, other.mapped...)
	other.mapped = nil
}

// Free releases all the arena's arrays. The arena can be used again.
func (a *Arena) Free() {
	for _, memory := range a.mapped {
		unmapMemory(memory)
	}
	a.mapped = nil
}

// Touch has the system provide the pages of an array from [Reuse] now, on so many threads.
func Touch[T Number](s []T, threads int) {
	memory := Bytes(s)
	parallel.Each(threads, len(memory), hugePage, func(lo, _ int) { memory[lo] = 0 })
}

// Grow is [slices.Grow], but at least doubles s when it must move. Growing by a quarter, as
// append does, leaves four times the final size as garbage, and all of that takes fresh pages.
func Grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return slices.Grow(s, len(s)+n)
}

// Resize returns n elements that may hold any values, in the memory of s if that has room.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
