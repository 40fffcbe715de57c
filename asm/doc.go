// Package asm holds the hot loops of lexspace. They work on plain slices and
// know nothing of words.
//
// Each kernel is an exported wrapper, a Go reference, and assembly for AVX2,
// AVX-512 and NEON. The wrapper checks every size that the assembly relies on,
// panics on a bad argument, allocates nothing, and splits long jobs, because
// the runtime cannot preempt assembly. Outputs must not overlap inputs.
//
// The best set that the CPU supports is chosen at start-up. The environment
// variable LEXSPACE_ISA forces a set, and the build tag purego removes all
// assembly.
package asm

// callElements is about the most array elements that one assembly call
// handles: some tens of microseconds of work.
const callElements = 1 << 16

// fits reports whether a slice of the given length holds so many rows of width
// elements, which start stride apart. Its arithmetic cannot overflow.
func fits(length, rows, stride, width int) bool {
	if rows < 0 || stride < 0 || width < 0 {
		return false
	}
	if rows == 0 || width == 0 {
		return true
	}
	return width <= length && (stride == 0 || rows-1 <= (length-width)/stride)
}
