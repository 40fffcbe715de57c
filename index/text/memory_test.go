package text

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/lexspace/lexspace/index/job"
	"github.com/zeebo/xxh3"
)

func TestHashSetMatchesAMap(t *testing.T) {
	for _, room := range []int64{0, 100 << 10, 1 << 30} {
		dir := t.TempDir()
		set, want, random := hashSet{room: room, tempDir: dir}, map[int]bool{}, rand.New(rand.NewPCG(1, 2))
		for range 30_000 {
			n := random.IntN(30_000)
			if found, err := set.add(xxh3.HashString128(fmt.Sprint(n))); err != nil || found != want[n] {
				t.Fatalf("room %d: %d was found: %v (%v)", room, n, found, err)
			}
			want[n] = true
		}
		held := 0
		for _, table := range set.tables {
			held += len(table) * bucketBytes
		}
		if spilled := set.file != nil; int64(held) > room || spilled != (room < 1<<20) {
			t.Errorf("room %d: %d bytes held, spilled: %v", room, held, spilled)
		}
		set.close()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v was left", left)
		}
	}
}

func TestZstdWindowCountsAgainstTheBudget(t *testing.T) {
	var packed bytes.Buffer
	w, _ := zstd.NewWriter(&packed, zstd.WithWindowSize(2<<20))
	io.WriteString(w, zipf(1<<20))
	w.Close()
	inFolder(t, file{"a.zst", packed.String()})
	if _, _, err := Find(t.Context(), []string{"a.zst"}, Format{}, job.Options{Memory: 3 << 20}); err == nil || !strings.Contains(err.Error(), "a.zst: its zstd window takes 2.0 MiB") {
		t.Errorf("under a small budget: %v", err)
	}
	sources, _, err := Find(t.Context(), []string{"a.zst"}, Format{}, job.Options{Memory: 16 << 20})
	if err != nil {
		t.Fatal(err)
	}
	for dedup, want := range map[bool]int64{false: 14 << 20, true: 12 << 20} {
		reader, _ := NewReader(t.Context(), sources, Format{Dedup: dedup})
		if left := reader.Reserve(16 << 20); left != want {
			t.Errorf("%d bytes are left, want %d", left, want)
		}
	}

	huge := zstdMagic + "\x00\xb0\x01\x00\x00" // an empty frame with a window of 4 GiB
	for _, data := range []string{huge, packed.String() + huge} {
		if _, err := roomy.read(Format{}, streams([]file{{"a", data}})); err == nil || !strings.Contains(err.Error(), "zstd -d") {
			t.Errorf("a window over the limit: %v", err)
		}
	}
}

// Files are held or not, decoders are reused, and large files are unpacked in stages.
func TestFilesReadAsStreamsDo(t *testing.T) {
	defer func(size int64) { largeFile = size }(largeFile)
	largeFile = headSize
	long := pack("zstd", zipf(1<<20))
	files := []file{{"a", "one\n"}, {"b", pack("gzip", "two\n")}, {"c", pack("zstd", "three\n")}, {"d", long + long}, {"e", ""},
		{"f", long[:len(long)*9/10]}, {"g", pack("gzip", "four")[:22]}, {"h", pack("gzip", "five\n")}, {"i", pack("zstd", "six\n")}}
	inFolder(t, files...)
	want, err := roomy.read(Format{}, streams(files))
	if err != nil || len(want.notes) != 3 {
		t.Fatalf("notes %q (%v)", want.notes, err)
	}
	for _, room := range []bool{true, false} {
		sources, _, err := Find(t.Context(), []string{"."}, Format{}, job.Options{})
		if err != nil || sources[0].held == nil || sources[3].held != nil {
			t.Fatalf("only the small files should be held (%v)", err)
		}
		for i := 0; !room && i < len(sources); i++ {
			sources[i].held = nil
		}
		if got, err := roomy.read(Format{}, sources); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the files and the streams differ: notes %q, want %q (%v)", got.notes, want.notes, err)
		}
	}
}

func TestFailedChecksumIsAnError(t *testing.T) {
	for codec, fromEnd := range map[string]int{"gzip": 8, "zstd": 1} {
		data := []byte(pack(codec, zipf(300<<10)))
		data[len(data)-fromEnd] ^= 1
		if _, err := roomy.read(Format{}, streams([]file{{"a", string(data)}})); err == nil || !strings.Contains(err.Error(), "text before here is wrong") {
			t.Errorf("%s: %v", codec, err)
		}
	}
}
