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

func TestFindRefusesEarly(t *testing.T) {
	inFolder(t, file{"own", ownFile}, file{"binary", "\x7fELF\x00\x00"}, file{"empty/.keep", ""},
		file{"a.csv", "q,a\nb,c\n"}, file{"a.conllu", "a\nb\nc\n"}, file{"cut.parquet", parquetOf([]article{{}}, 1)[:50]})
	for path, want := range map[string]string{
		"own": "lexspace's own files", "binary": "binary file", "empty": "no text files", "missing": "no such file",
		"a.csv": "Format.TextFields", "a.conllu": "records are broken", "cut.parquet": "cut off",
	} {
		if _, _, err := Find(t.Context(), []string{path}, Format{}, job.Options{}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: the error is %v, want %q", path, err, want)
		}
	}
}

func TestATableIsNotTakenForPlainText(t *testing.T) {
	inFolder(t, file{"header.txt", "\"id\";\"Text\"\n1;a\n"}, file{"tags.txt", "<s>\na\tDT\n"}, file{"prose.txt", "a text, b, c\n"})
	for path, format := range map[string]Format{"header.txt": {TextFields: "text"}, "tags.txt": {Columns: "word,tag"}} {
		if _, _, err := Find(t.Context(), []string{path}, format, job.Options{}); err == nil || !strings.Contains(err.Error(), "give Format.Layout") {
			t.Errorf("%s: the error is %v", path, err)
		}
		if _, _, err := Find(t.Context(), []string{"prose.txt"}, format, job.Options{}); err != nil {
			t.Errorf("prose that lies among tables: %v", err)
		}
	}
}

func TestFilesOnDisk(t *testing.T) {
	table := parquetOf([]article{{ID: 1, Text: "a"}, {ID: 2, Text: "b"}}, 1)
	files := []file{{"a.gz", pack("gzip", strings.Repeat(" ", 9000)+"c")}, {"b.parquet", table}, {"c.parquet.gz", pack("gzip", table)}}
	inFolder(t, files...)
	sources, _, err := Find(t.Context(), []string{"."}, Format{}, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := roomy.read(Format{}, sources)
	if err != nil || got.String() != "1 c | 1(1) a | 2(2) b | 1(1) a | 2(2) b |" {
		t.Fatalf("read %v (%v)", got, err)
	}
	for i, source := range sources {
		alone, err := source.Digest(t.Context())
		if want := digestOf(files[i].data); err != nil || alone != want || got.digests[i] != want || source.TextSize() <= source.Size {
			t.Errorf("%s: digests %v and %v, want %v; text size %d (%v)", source.Name, alone, got.digests[i], want, source.TextSize(), err)
		}
	}
}
