package store

// What is read once, in large pieces, is better read around the system's file cache.
// Filling the cache took thirty times the processor time of a direct read.

import (
	"os"
	"unsafe"

	"github.com/lexspace/lexspace/index/plumbing/offheap"
	"github.com/zeebo/xxh3"
)

// Room returns the length of the buffer that [Array.Load] needs, which is whole pages.
func (a Array[T]) Room() int { return Room((a.byteAt(a.Len()) - a.offset&^(blockSize-1) + 3) / 4) }

// Load is [Array.All] for an array in a file, but puts it in buffer, which it grows
// as needed, and leaves nothing resident. The result lives until buffer is used again.
func (a Array[T]) Load(buffer *[]uint32) []T {
	if a.Len() == 0 {
		return nil
	}
	*buffer = offheap.Resize(*buffer, a.Room())
	room := offheap.Bytes(*buffer)
	values := offheap.Cast[T](room[a.offset%blockSize:])[:a.Len()]
	if !a.file.readDirectly(room, a.offset/blockSize) {
		copy(values, a.All())
		a.Evict()
	}
	return values
}

// readDirectly fills room with sound blocks from the first on, and reports whether it could.
// Any failure is left to the mapping, which reads what it can and words the rest.
func (f *File) readDirectly(room []byte, first int) bool {
	if len(f.body) < writeSize || uintptr(unsafe.Pointer(&room[0]))%blockSize != 0 {
		return false
	}
	f.opening.Do(func() { f.direct = openDirect(f.path, os.O_RDONLY) })
	if f.direct == nil {
		return false
	}
	n, _ := f.direct.ReadAt(room, int64(first)*blockSize) // it may pass the file's end
	size := min(len(room), len(f.body)-first*blockSize)
	for at := 0; at < size; at += blockSize {
		if n < size || xxh3.Hash(room[at:min(at+blockSize, size)]) != f.sums[first+at/blockSize] {
			return false
		}
	}
	return true
}
