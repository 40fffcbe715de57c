package store

import (
	"io/fs"
	"os"
)

// A Template says how a new file is made: in which version, and who may use it, so that
// what comes of private text stays private. The zero value leaves that to the umask.
// The permissions of a file that is replaced count too.
type Template struct {
	// Version is for what extends an older file. The caller must write only what that version has. 0 means [Version].
	Version int

	restricted bool
	mode       fs.FileMode
	uid, gid   int
}

// Private returns the template of a file that only its owner may use.
func Private() Template { return Template{restricted: true} }

// Like returns t, less the permissions that any file at paths lacks.
// The first such file gives the owner and the group.
func (t Template) Like(paths ...string) Template {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		mode := info.Mode().Perm()
		uid, gid := ownerOf(info)
		if !t.restricted {
			t.restricted = true
			t.mode, t.uid, t.gid = mode, uid, gid
		} else if gid != t.gid {
			mode = forOtherGroup(mode)
		}
		t.mode &= mode
	}
	return t
}

// forOtherGroup lets a group do no more than everyone may.
func forOtherGroup(mode fs.FileMode) fs.FileMode { return mode &^ (0o070 &^ (mode << 3)) }

// allows reports whether a file is as private as t asks.
func (t Template) allows(info fs.FileInfo) bool {
	mode := t.mode
	if _, gid := ownerOf(info); gid != t.gid {
		mode = forOtherGroup(mode)
	}
	return !t.restricted || info.Mode().Perm()&^mode&0o077 == 0
}

// apply gives t's permissions to a file that only its owner could use so far.
func (t Template) apply(file *os.File) {
	if !t.restricted {
		return
	}
	// Only root may give a file away, and only a group's member may give it to the group.
	if file.Chown(t.uid, t.gid) != nil && file.Chown(-1, t.gid) != nil {
		t.mode = forOtherGroup(t.mode)
	}
	_ = file.Chmod(t.mode) // some file systems have no modes
}
