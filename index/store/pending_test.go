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
	"testing/synctest"
	"time"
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

func pendingOf(t *testing.T, path, content string) *PendingFile {
	d, err := CreatePending(path)
	must(t, err)
	t.Cleanup(d.Discard)
	_, err = d.Write([]byte(content))
	must(t, err)
	return d
}

func TestPendingFileAppearsOnlyWhenPublished(t *testing.T) {
	path := tempPath(t)
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	pendingOf(t, path, "discarded").Discard()
	d := pendingOf(t, path, "new")
	expectContent(t, path, "old")
	must(t, d.Publish())
	expectContent(t, path, "new")
	expectFiles(t, filepath.Dir(path), "file")
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
}

func TestOnlyOnePendingFileIsPublishedAsNew(t *testing.T) {
	path := tempPath(t)
	first, second := pendingOf(t, path, "first"), pendingOf(t, path, "second")
	must(t, first.PublishNew())
	if err := second.PublishNew(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	expectContent(t, path, "first")
}

func TestOnlyAbandonedFilesAreCleared(t *testing.T) {
	dir := t.TempDir()
	leave := func(path string, age time.Duration) string {
		must(t, os.WriteFile(path, nil, 0o666))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		return filepath.Base(path)
	}
	living := pendingOf(t, filepath.Join(dir, "a"), "")
	must(t, os.Chtimes(living.Name(), time.Time{}, time.Now().Add(-2*staleAfter)))
	killed := pendingPath(dir)
	leave(killed, 0)
	must(t, os.MkdirAll(filepath.Join(killed+folderSuffix, "work"), 0o777))
	// Another node's file looks unlocked from here.
	elsewhere := leave(filepath.Join(dir, ".lexspace-0123456789abcdef-A.draft"), touchEvery)
	leave(filepath.Join(dir, ".lexspace-0123456789abcdef-B.draft"), 2*staleAfter)
	users := leave(filepath.Join(dir, "novel.draft"), 2*staleAfter)

	scratch, err := NewScratch(dir)
	must(t, err)
	_, err = scratch.Mkdir()
	must(t, errors.Join(err, scratch.Close()))
	expectFiles(t, dir, filepath.Base(living.Name()), elsewhere, users)
}

func TestALivingFileIsKeptFresh(t *testing.T) {
	path := tempPath(t)
	synctest.Test(t, func(t *testing.T) {
		pending := pendingOf(t, path, "")
		time.Sleep(3 * staleAfter)
		synctest.Wait()
		info, err := os.Stat(pending.Name())
		must(t, err)
		if age := time.Since(info.ModTime()); age < 0 || age > touchEvery {
			t.Errorf("it is %v old", age)
		}
	})
}

func TestPendingFileErrorsNameTheUsersPath(t *testing.T) {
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
	must(t, errors.Join(f.CopyTo(t.Context(), path("link"), Template{}), f.CopyTo(t.Context(), path("a"), Template{})))
	if !f.isAt(path("link")) {
		t.Error("no link was made")
	}

	f.path = path("out of reach")
	must(t, f.CopyTo(t.Context(), path("copy"), Template{}))
	expectContent(t, path("copy"), string(data))

	damaged := bytes.Clone(data)
	damaged[checkSpan+70]++
	must(t, os.WriteFile(path("damaged"), damaged, 0o666))
	f = openForTest(t, path("damaged"))
	f.path = path("a") // another file has taken its name
	if err := f.CopyTo(t.Context(), path("never"), Template{}); !errors.Is(err, ErrDamaged) {
		t.Errorf("copying a damaged file: got %v", err)
	}
	expectFiles(t, dir, "a", "link", "copy", "damaged")
}
