package formats_test

import (
	"bytes"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/lexspace/lexspace/index/formats"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func TestZstdWindowCountsAgainstTheBudget(t *testing.T) {
	var packed bytes.Buffer
	w, _ := zstd.NewWriter(&packed, zstd.WithWindowSize(2<<20))
	io.WriteString(w, zipf(1<<20))
	w.Close()
	inFolder(t, file{"a.zst", packed.String()})
	if _, _, err := text.Find(t.Context(), []string{"a.zst"}, text.Format{}, job.Options{Memory: 3 << 20}); err == nil || !strings.Contains(err.Error(), "a.zst: its zstd window takes 2.0 MiB") {
		t.Errorf("under a small budget: %v", err)
	}
	sources, _, err := text.Find(t.Context(), []string{"a.zst"}, text.Format{}, job.Options{Memory: 16 << 20})
	if err != nil {
		t.Fatal(err)
	}
	for dedup, want := range map[bool]int64{false: 14 << 20, true: 12 << 20} {
		reader, _ := text.NewReader(t.Context(), sources, text.Format{Dedup: dedup}, job.Options{Memory: 16 << 20})
		if left := reader.Budget; left != want {
			t.Errorf("%d bytes are left, want %d", left, want)
		}
	}

	huge := "\x28\xb5\x2f\xfd\x00\xb0\x01\x00\x00" // an empty frame with a window of 4 GiB
	for _, data := range []string{huge, packed.String() + huge} {
		if _, err := read(text.Format{}, streams([]file{{"a", data}})); err == nil || !strings.Contains(err.Error(), "zstd -d") {
			t.Errorf("a window over the limit: %v", err)
		}
	}
}

// Decoders are reused, and large files are unpacked in stages.
func TestFilesReadAsStreamsDo(t *testing.T) {
	defer func(size int64) { *formats.LargeFile = size }(*formats.LargeFile)
	*formats.LargeFile = 64 << 10
	long := pack("zstd", zipf(1<<20))
	files := []file{{"a", "one\n"}, {"b", pack("gzip", "two\n")}, {"c", pack("zstd", "three\n")}, {"d", long + long}, {"e", ""},
		{"f", long[:len(long)*9/10]}, {"g", pack("gzip", "four")[:22]}, {"h", pack("gzip", "five\n")}, {"i", pack("zstd", "six\n")}}
	inFolder(t, files...)
	want, err := read(text.Format{}, streams(files))
	if err != nil || len(want.notes) != 3 {
		t.Fatalf("notes %q (%v)", want.notes, err)
	}
	sources, _, err := text.Find(t.Context(), []string{"."}, text.Format{}, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := read(text.Format{}, sources); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the files and the streams differ: notes %q, want %q (%v)", got.notes, want.notes, err)
	}
}

func TestFailedChecksumIsAnError(t *testing.T) {
	for codec, fromEnd := range map[string]int{"gzip": 8, "zstd": 1} {
		data := []byte(pack(codec, zipf(300<<10)))
		data[len(data)-fromEnd] ^= 1
		if _, err := read(text.Format{}, streams([]file{{"a", string(data)}})); err == nil || !strings.Contains(err.Error(), "text before here is wrong") {
			t.Errorf("%s: %v", codec, err)
		}
	}
}

func TestFindRefusesEarly(t *testing.T) {
	inFolder(t, file{"own", "LEXSPACE\x01\x00\x00\x00"}, file{"binary", "\x7fELF\x00\x00"}, file{"empty/.keep", ""},
		file{"a.csv", "q,a\nb,c\n"}, file{"a.conllu", "a\nb\nc\n"}, file{"cut.parquet", parquetOf([]article{{}}, 1)[:50]})
	for path, want := range map[string]string{
		"own": "lexspace's own files", "binary": "binary file", "empty": "no text files", "missing": "no such file",
		"a.csv": "Format.TextFields", "a.conllu": "records are broken", "cut.parquet": "cut off",
	} {
		if _, _, err := text.Find(t.Context(), []string{path}, text.Format{}, job.Options{}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: the error is %v, want %q", path, err, want)
		}
	}
}

func TestATableIsNotTakenForPlainText(t *testing.T) {
	inFolder(t, file{"header.txt", "\"id\";\"Text\"\n1\n"}, file{"tags.txt", "a\tDT\n"}, file{"prose.txt", "a text, b, c\n"})
	for path, format := range map[string]text.Format{"header.txt": {TextFields: "text"}, "tags.txt": {Columns: "word,tag"}} {
		if _, _, err := text.Find(t.Context(), []string{path}, format, job.Options{}); err == nil || !strings.Contains(err.Error(), "give Format.Layout") {
			t.Errorf("%s: the error is %v", path, err)
		}
		if _, _, err := text.Find(t.Context(), []string{"prose.txt"}, format, job.Options{}); err != nil {
			t.Errorf("prose that lies among tables: %v", err)
		}
	}
}

func TestFilesOnDisk(t *testing.T) {
	table := parquetOf([]article{{ID: 1, Text: "a"}, {ID: 2, Text: "b"}}, 1)
	files := []file{{"a.gz", pack("gzip", strings.Repeat(" ", 9000)+"c")}, {"b.parquet", table}, {"c.parquet.gz", pack("gzip", table)}}
	inFolder(t, files...)
	sources, _, err := text.Find(t.Context(), []string{"."}, text.Format{}, job.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := read(text.Format{}, sources)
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
