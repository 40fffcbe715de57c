package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func expectFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func expectContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %.20q (%v), want %.20q", path, got, err, want)
	}
}

func draftOf(t *testing.T, path, content string) *PendingFile {
	d, err := CreatePending(path)
	must(t, err)
	t.Cleanup(d.Discard)
	_, err = d.Write([]byte(content))
	must(t, err)
	return d
}

func TestDraftAppearsOnlyWhenPublished(t *testing.T) {
	path := tempPath(t)
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	draftOf(t, path, "discarded").Discard()
	d := draftOf(t, path, "new")
	expectContent(t, path, "old")
	must(t, d.Publish())
	expectContent(t, path, "new")
	expectFiles(t, filepath.Dir(path), "file")
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
}

func TestOnlyOneDraftIsPublishedAsNew(t *testing.T) {
	path := tempPath(t)
	first, second := draftOf(t, path, "first"), draftOf(t, path, "second")
	must(t, first.PublishNew())
	if err := second.PublishNew(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	expectContent(t, path, "first")
}

func TestOnlyAbandonedDraftsAreCleared(t *testing.T) {
	dir := t.TempDir()
	living := draftOf(t, filepath.Join(dir, "a"), "")
	must(t, os.WriteFile(pendingPath(dir), nil, 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "novel.pending"), nil, 0o666))
	scratch, err := NewScratch(dir)
	must(t, errors.Join(err, scratch.Close()))
	expectFiles(t, dir, filepath.Base(living.Name()), "novel.pending")
}

func TestDraftErrorsNameTheUsersPath(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{dir: "it is a folder", filepath.Join(dir, "no", "file"): "does not exist"} {
		if _, err := CreatePending(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCopyToLinksOrVerifies(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	data := save(t, path("a"), pattern(checkSpan+100, 0))
	f := openForTest(t, path("a"))
	must(t, errors.Join(f.CopyTo(t.Context(), path("link")), f.CopyTo(t.Context(), path("a"))))
	if !f.isAt(path("link")) {
		t.Error("no link was made")
	}

	f.path = path("out of reach")
	must(t, f.CopyTo(t.Context(), path("copy")))
	expectContent(t, path("copy"), string(data))

	damaged := bytes.Clone(data)
	damaged[checkSpan+70]++
	must(t, os.WriteFile(path("damaged"), damaged, 0o666))
	f = openForTest(t, path("damaged"))
	f.path = path("a") // another file has taken its name
	if err := f.CopyTo(t.Context(), path("never")); !errors.Is(err, ErrDamaged) {
		t.Errorf("copying a damaged file: got %v", err)
	}
	expectFiles(t, dir, "a", "link", "copy", "damaged")
}
