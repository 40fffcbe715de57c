//go:build unix

package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func expectMode(t *testing.T, path string, want fs.FileMode) fs.FileInfo {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != want {
		t.Errorf("%s has the mode %v, want %v", path, info.Mode(), want)
	}
	return info
}

func TestUnfinishedFilesArePrivate(t *testing.T) {
	path := tempPath(t)
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, os.Chmod(path, 0o440))
	pending := pendingOf(t, path, "secret")
	expectMode(t, pending.Name(), 0o600)
	must(t, pending.Publish())
	expectMode(t, path, 0o440)

	scratch, err := NewScratch(t.TempDir())
	must(t, err)
	defer scratch.Close()
	expectMode(t, scratch.Name(), 0o600)
	dir, err := scratch.Mkdir()
	must(t, err)
	expectMode(t, dir, 0o700)
}

func TestAReplacedFileKeepsItsGroup(t *testing.T) {
	groups, err := os.Getgroups()
	must(t, err)
	path := tempPath(t)
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, os.Chmod(path, 0o640))
	for _, group := range append(groups, 54321) { // root may give any
		if group == os.Getegid() || os.Chown(path, -1, group) != nil {
			continue
		}
		must(t, pendingOf(t, path, "new").Publish())
		if _, got := ownerOf(expectMode(t, path, 0o640)); got != group {
			t.Errorf("the group %d became %d", group, got)
		}

		// What another group may read is no right of this one's.
		mixed := filepath.Join(t.TempDir(), "mixed")
		must(t, os.WriteFile(mixed, nil, 0o600))
		must(t, os.Chmod(mixed, 0o640))
		pending, err := Template{}.Like(path).CreatePending(mixed)
		must(t, err)
		defer pending.Discard()
		must(t, pending.Publish())
		expectMode(t, mixed, 0o600)
		return
	}
	t.Skip("the user is in one group only")
}

func TestALinkIsWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("far/away", 0o777))
	must(t, os.Symlink("far/away", "near"))
	must(t, os.Symlink("near/second", "first"))
	must(t, os.Symlink("loop", "loop"))
	must(t, os.Symlink("../target", "near/second"))
	for _, content := range []string{"there was no target", "there was one"} {
		must(t, pendingOf(t, "first", content).Publish())
		expectContent(t, "far/target", content)
	}
	if _, err := CreatePending("loop"); err == nil {
		t.Error("a link to itself was replaced")
	}
}
