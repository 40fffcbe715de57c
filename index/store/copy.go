package store

import (
	"context"
	"os"
	"path/filepath"
)

// CopyTo puts the file at path, atomically and on disk: as a hard link where it
// can and t allows, and else as a copy, every byte of which is verified on the way.
func (f *File) CopyTo(ctx context.Context, path string, t Template) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if t.allows(f.info) && f.linkTo(path) {
		return WriteError(path, SyncDir(filepath.Dir(path)))
	}
	pending, err := t.Like(f.path).CreatePending(path)
	if err != nil {
		return err
	}
	defer pending.Discard()
	err = f.Use(func() error {
		f.verifySums()
		for lo := 0; lo < len(f.body); lo += checkSpan {
			hi := min(lo+checkSpan, len(f.body))
			if err := ctx.Err(); err != nil {
				return err
			}
			f.verifyAnew(lo, hi)
			if _, err := pending.Write(f.body[lo:hi]); err != nil {
				return err
			}
			f.evict(lo, hi)
		}
		_, err := pending.Write(f.data[len(f.body):])
		return err
	})
	if err != nil {
		return err
	}
	return pending.Publish()
}

// linkTo reports whether it could make path a name of the file that is open.
func (f *File) linkTo(path string) bool {
	if f.isAt(path) {
		return true
	}
	link := pendingPath(filepath.Dir(path))
	defer os.Remove(link)
	return os.Link(f.path, link) == nil && f.isAt(link) && os.Rename(link, path) == nil
}

func (f *File) isAt(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && os.SameFile(info, f.info)
}
