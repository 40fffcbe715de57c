package text

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
)

// inFolder makes a folder of files the working one.
func inFolder(t *testing.T, files ...file) {
	t.Chdir(t.TempDir())
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(f.name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(f.name, []byte(f.data), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// ownFile starts as every file of the store does.
const ownFile = "LEXSPACE\x01\x00\x00\x00"

func TestFindInFolders(t *testing.T) {
	inFolder(t, file{"z", "z"}, file{"c/a/x", "x"}, file{"c/a.txt", "a"}, file{"c/B", ""}, file{"c/a0", "0"},
		file{"c/.git/y", "y"}, file{"c/.hidden", "h"}, file{"c/own", ownFile})
	for link, target := range map[string]string{"c/a/up": "..", "c/gone": "nowhere", "c/z": "../z"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	sources, skipped, err := Find(t.Context(), []string{"z", "c"}, Format{}, job.Options{})
	var names []string
	for _, s := range sources {
		names = append(names, filepath.ToSlash(s.Name))
	}
	if want := []string{"z", "c/B", "c/a.txt", "c/a/x", "c/a0"}; err != nil || !slices.Equal(names, want) {
		t.Fatalf("found %q (%v), want %q", names, err, want)
	}
	if want := (Skipped{Hidden: 2, Cycles: 1, Own: 1, Special: 1, Repeats: 1}); skipped != want {
		t.Errorf("skipped %+v, want %+v", skipped, want)
	}
	got, err := roomy.read(Format{}, sources)
	if err != nil || got.String() != "1 z | 1 a | 1 x | 1 0 |" || !slices.Equal(got.notes, []string{sources[1].Name + ": the file is empty"}) {
		t.Errorf("read %v, %q, %v", got, got.notes, err)
	}
}

func TestSmallFilesAreHeldWhileThereIsRoom(t *testing.T) {
	inFolder(t, file{"a", "one\n"}, file{"b", strings.Repeat("two ", smallFile)}, file{"c", strings.Repeat("three ", 100)})
	sources, _, err := Find(t.Context(), []string{"."}, Format{}, job.Options{Threads: 1, Memory: 100 * heldShare})
	if err != nil || string(sources[0].held) != "one\n" || sources[1].held != nil || sources[2].held != nil {
		t.Fatalf("only the first file should be held (%v)", err)
	}
}

func TestSideFilesAreSkipped(t *testing.T) {
	const record, binary = `{"text":"a record that is longer than the rest"}`, "\x00\x00\x01"
	inFolder(t,
		file{"spark/part-0.json", record}, file{"spark/_SUCCESS", ""}, file{"spark/_temporary/0/part-1.json", "{"}, file{"spark/part-2.json.part", "{"},
		file{"spark/README.md", "# About"}, file{"spark/plot.png", binary},
		file{"hub/train.txt", "a"}, file{"hub/README.md", "---\nlicense: mit\n---\n"}, file{"hub/load.py", "x"}, file{"hub/dataset_infos.json", "{}"},
		file{"notes/README.md", "# Mine"}, file{"notes/_index.md", "a"}, file{"notes/first.part", "a"}, file{"notes/Thumbs.db", binary})
	sources, skipped, err := Find(t.Context(), []string{"spark", "hub", "notes", "spark/_SUCCESS"}, Format{}, job.Options{})
	var names []string
	for _, s := range sources {
		names = append(names, filepath.ToSlash(s.Name))
	}
	want := []string{"spark/part-0.json", "hub/train.txt", "notes/README.md", "notes/_index.md", "notes/first.part", "spark/_SUCCESS"}
	if err != nil || !slices.Equal(names, want) || skipped != (Skipped{Side: 7, Unfinished: 2}) {
		t.Errorf("found %q and skipped %+v (%v)", names, skipped, err)
	}
}
