//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// TryLock locks f until it is closed, and reports false if another holder has it.
// Where the file system has no locks it reports true.
func TryLock(f *os.File) bool { return lock(f) != unix.EWOULDBLOCK }

func lock(f *os.File) error { return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// removeUnlocked removes a file unless it is locked. Where there are no locks, it removes only a stale one.
func removeUnlocked(path string, stale bool) bool {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	err = lock(f)
	return (err == nil || stale && err != unix.EWOULDBLOCK) && os.Remove(path) == nil
}

func deviceOf(dir string) uint64 {
	var stat unix.Stat_t
	_ = unix.Stat(dir, &stat) // nothing can be written there either
	return uint64(stat.Dev)
}

func ownerOf(info os.FileInfo) (uid, gid int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

// freeSpace returns the bytes that may still be written to dir's file system.
func freeSpace(dir string) (uint64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil || stat.Blocks == 0 { // some file systems keep no account
		return 0, errors.ErrUnsupported
	}
	return uint64(stat.Bavail) * uint64(stat.Bsize), nil
}

func releaseForMove(*os.File) {}

// SyncDir puts a folder's entries on disk.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOTSUP) {
		return err
	}
	return nil // some network file systems cannot sync a folder
}

func evict(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) } // only advice
