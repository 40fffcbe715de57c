package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func startWriting(f *os.File, offset, size int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, size, unix.SYNC_FILE_RANGE_WRITE) // the last sync reports errors
}

// writeDirectly appends p with O_DIRECT. What the file system will not take in that way, it is given as usual.
func (d *Draft) writeDirectly(p []byte) error {
	fd := d.file.Fd()
	if flags, err := unix.FcntlInt(fd, unix.F_GETFL, 0); err == nil {
		if _, err := unix.FcntlInt(fd, unix.F_SETFL, flags|unix.O_DIRECT); err == nil {
			n, err := d.file.Write(p)
			if d.written, p = d.written+int64(n), p[n:]; err != nil && !errors.Is(err, unix.EINVAL) {
				return writeError(d.path, err)
			}
			if _, err := unix.FcntlInt(fd, unix.F_SETFL, flags); err != nil || len(p) == 0 {
				return writeError(d.path, err)
			}
		}
	}
	_, err := d.Write(p)
	return err
}

// openDirect opens a file again with O_DIRECT, or returns nil.
func openDirect(path string) *os.File {
	file, _ := os.OpenFile(path, os.O_RDWR|unix.O_DIRECT, 0) // not every file system has it
	return file
}
