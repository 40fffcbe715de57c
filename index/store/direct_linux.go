package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// openDirect opens a file again with O_DIRECT, or returns nil.
func openDirect(path string, flag int) *os.File {
	file, _ := os.OpenFile(path, flag|unix.O_DIRECT, 0) // not every file system has it
	return file
}
