//go:build !linux || race

package offheap

// The race detector sees only the heap: elsewhere it misses both races and the atomics that prevent them.
func mapMemory(size int) ([]byte, error) { return make([]byte, size), nil }

func unmapMemory([]byte) {}

// Keeping arrays would only stop the collector from reusing their pages.
const canMoveMemory = false

func moveMemory(to, from []byte) bool { return false }
