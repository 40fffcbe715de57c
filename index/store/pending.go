package store

import (
	"cmp"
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

	flushed  int64      // bytes that had been written when the last early sync began
	flushing chan error // holds that sync's result, and is empty while it runs

	template     Template
	stopTouching func()

	opening sync.Once
	direct  *os.File // the file again, for I/O around the system's cache; nil if there is no such way
}

// CreatePending is [Template.CreatePending] with the zero template.
func CreatePending(path string) (*PendingFile, error) { return Template{}.CreatePending(path) }

// CreatePending starts a file for path, and clears the pending files that killed
// processes left in its folder. If path is a link, the file that it points to is
// written. The caller must Discard the pending file in the end.
func (t Template) CreatePending(path string) (*PendingFile, error) {
	switch old, err := os.Stat(path); {
	case err == nil && !old.Mode().IsRegular():
		return nil, fmt.Errorf("cannot write %s: it is a folder or a device, not a file", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, WriteError(path, err)
	}
	path = FollowLinks(path)
	t = t.Like(path)
	mode := fs.FileMode(0o666)
	if t.restricted {
		mode = 0o600 // whoever opened it now could read on after a chmod
	}
	dir := filepath.Dir(path)
	ClearAbandoned(dir)
	for {
		file, err := os.OpenFile(pendingPath(dir), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return nil, WriteError(path, err)
		}
		// Until it is locked, another process may take the file for a leftover.
		if TryLock(file) && exists(file.Name()) {
			d := &PendingFile{path: path, file: file, flushing: make(chan error, 1), template: t, stopTouching: keepFresh(file.Name())}
			d.flushing <- nil
			return d, nil
		}
		file.Close()
	}
}

// FollowLinks returns where a link at path leads, even if nothing is there yet.
func FollowLinks(path string) string {
	const longestChain = 40 // as in Linux
	for range longestChain {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target // not cleaned, for a ".." may follow a link
		}
		dir, name := filepath.Split(strings.TrimRight(target, "/"))
		if real, err := filepath.EvalSymlinks(dir); err == nil {
			dir = real
		}
		path = filepath.Join(dir, name)
	}
	return path
}

// Write appends p.
func (d *PendingFile) Write(p []byte) (int, error) {
	n, err := d.file.WriteAt(p, d.written)
	d.advance(n)
	return n, WriteError(d.path, err)
}

// advance counts n more bytes as written. It syncs a growing file in the background, so that
// the last sync is short: a virtual disk holds even direct writes in its cache until it is asked.
func (d *PendingFile) advance(n int) {
	d.written += int64(n)
	if d.written-d.flushed < writeSize || len(d.flushing) == 0 {
		return
	}
	d.flushed = d.written
	earlier := <-d.flushing
	go func() { d.flushing <- cmp.Or(earlier, d.file.Sync()) }()
}

// waitForFlush returns the first error of the early syncs. The system reports each only once.
func (d *PendingFile) waitForFlush() error {
	err := <-d.flushing
	d.flushing <- err
	return err
}

// Size returns how many bytes have been written.
func (d *PendingFile) Size() int64 { return d.written }

// Name returns the pending file's hidden path.
func (d *PendingFile) Name() string { return d.file.Name() }

// Publish moves the file to its path, replacing the file there.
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
	d.template.apply(d.file)
	lasting := !isScratchFolder(filepath.Dir(path))
	err := d.waitForFlush()
	if err == nil && lasting {
		err = d.file.Sync()
	}
	if err != nil {
		return WriteError(path, err)
	}
	releaseForMove(d.file)
	if err := move(d.file.Name(), path); err != nil || !lasting {
		return WriteError(path, err)
	}
	return WriteError(path, SyncDir(filepath.Dir(path)))
}

// Discard removes the pending file's hidden file, if it is still there.
func (d *PendingFile) Discard() {
	d.stopTouching()
	_ = d.waitForFlush() // some systems cannot remove a file that is in use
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

// WriteError words a failure to write path. It drops any hidden name that err has.
func WriteError(path string, err error) error {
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
