//go:build !race

package offheap

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func mapMemory(size int) ([]byte, error) {
	start, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	memory := unsafe.Slice((*byte)(start), size)
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only advice
	return memory, nil
}

// unmapMemory takes any whole pages of a mapping.
func unmapMemory(memory []byte) {
	_ = unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(memory)), uintptr(len(memory))) // fails only for memory that is not mapped
}

const canMoveMemory = true

// moveMemory puts the pages of from, a part of one mapping, in place of those of to. If it fails, to may be lost.
func moveMemory(to, from []byte) bool {
	size := uintptr(len(from))
	_, err := unix.MremapPtr(unsafe.Pointer(unsafe.SliceData(from)), size, unsafe.Pointer(unsafe.SliceData(to)), size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	return err == nil
}
