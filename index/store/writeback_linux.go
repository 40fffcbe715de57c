package store

import (
	"os"

	"golang.org/x/sys/unix"
)

func startWriting(f *os.File, offset, size int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, size, unix.SYNC_FILE_RANGE_WRITE) // the last sync reports errors
}

// openDirect opens a file again with O_DIRECT, or returns nil.
func openDirect(path string) *os.File {
	file, _ := os.OpenFile(path, os.O_RDWR|unix.O_DIRECT, 0) // not every file system has it
	return file
}
