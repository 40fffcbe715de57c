package store

import (
	"os"

	"golang.org/x/sys/windows"
)

// TryLock locks f until it is closed, and reports false if another holder has it.
// Windows locks block reads and writes, so the locked byte lies far past the end.
func TryLock(f *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30}) != windows.ERROR_LOCK_VIOLATION
}

// Windows neither removes nor moves a file that is open.
func removeUnlocked(path string, _ bool) bool { return os.Remove(path) == nil }
func releaseForMove(f *os.File)               { f.Close() }

func deviceOf(string) uint64             { return 0 }
func ownerOf(os.FileInfo) (uid, gid int) { return -1, -1 }

func freeSpace(dir string) (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}

// SyncDir does nothing: Windows cannot sync a folder.
func SyncDir(string) error { return nil }

func evict([]byte) {}
