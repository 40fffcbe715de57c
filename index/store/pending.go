package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A PendingFile is a file written under a hidden name beside its path, and moved
// there only when it is whole and on disk. Whatever happens to the process,
// the path holds the old file or the new one.
type PendingFile struct {
	path    string
	file    *os.File
	written int64
	started int64 // bytes that the disk has been asked to write

	opening sync.Once
	direct  *os.File // the file again, for I/O around the system's cache; nil if there is no such way
}

const (
	pendingPrefix = ".lexspace-"
	pendingSuffix = ".draft"
)

// IsPending reports whether name is that of a pending file's file.
func IsPending(name string) bool {
	return strings.HasPrefix(name, pendingPrefix) && strings.HasSuffix(name, pendingSuffix)
}

func pendingPath(dir string) string {
	return filepath.Join(dir, pendingPrefix+rand.Text()+pendingSuffix)
}

// CreatePending starts a file for path, and clears the pending files that killed processes
// left in its folder. If path is a link, the file that it points to is
// replaced. The caller must Discard the pending file in the end.
func CreatePending(path string) (*PendingFile, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot write %s: it is a folder or a device, not a file", path)
	}
	dir := filepath.Dir(path)
	ClearAbandoned(dir)
	for {
		file, err := os.OpenFile(pendingPath(dir), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, writeError(path, err)
		}
		// Until it is locked, another process may take the file for a leftover.
		if locked := TryLock(file); !locked || !exists(file.Name()) {
			file.Close()
			continue
		}
		if old != nil {
			_ = file.Chmod(old.Mode().Perm()) // a private file stays private, where modes exist
		}
		return &PendingFile{path: path, file: file}, nil
	}
}

// ClearAbandoned removes the pending files in dir that no living process holds.
func ClearAbandoned(dir string) {
	folder, err := os.Open(dir)
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1) // clearing is a courtesy
	for _, name := range names {
		if IsPending(name) {
			removeAbandoned(filepath.Join(dir, name))
		}
	}
}

// Write appends p. The disk starts on it at once, so that the last sync is short.
func (d *PendingFile) Write(p []byte) (int, error) {
	n, err := d.file.WriteAt(p, d.written)
	if d.written += int64(n); d.written-d.started >= 8<<20 {
		startWriting(d.file, d.started, d.written-d.started)
		d.started = d.written
	}
	return n, writeError(d.path, err)
}

// Size returns how many bytes have been written.
func (d *PendingFile) Size() int64 { return d.written }

// Name returns the pending file's hidden path.
func (d *PendingFile) Name() string { return d.file.Name() }

// Publish moves the pending file to its path, replacing the file there.
func (d *PendingFile) Publish() error { return d.PublishAs(d.path) }

// PublishAs is Publish under another name in the same folder.
func (d *PendingFile) PublishAs(path string) error { return d.publish(path, os.Rename) }

// PublishNew is Publish, but fails with [fs.ErrExist] if the path is taken.
// Linking is atomic even on file systems where locks do not work.
func (d *PendingFile) PublishNew() error { return d.publish(d.path, moveExclusively) }

func moveExclusively(from, to string) error {
	err := os.Link(from, to)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	if exists(to) { // FAT and some shares have no links, and leave it to the caller's lock
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

func (d *PendingFile) publish(path string, move func(from, to string) error) error {
	if err := d.file.Sync(); err != nil {
		return writeError(path, err)
	}
	releaseForMove(d.file)
	if err := move(d.file.Name(), path); err != nil {
		return writeError(path, err)
	}
	return writeError(path, SyncDir(filepath.Dir(path)))
}

// Discard removes the pending file's hidden file, if it is still there.
func (d *PendingFile) Discard() {
	if d.direct != nil {
		d.direct.Close()
	}
	d.file.Close()
	os.Remove(d.file.Name())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// writeError names the user's path in place of the pending file's.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: the folder %s does not exist", path, filepath.Dir(path))
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
