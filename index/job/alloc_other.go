//go:build !linux

package job

func mapMemory(size int) ([]byte, error) { return make([]byte, size), nil }

func unmapMemory([]byte) {}

// moveMemory has nothing to move: the collector reuses pages by itself.
func moveMemory(to, from []byte) bool { return true }
