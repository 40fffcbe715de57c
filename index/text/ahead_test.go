package text

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/index/job"
)

func TestReadingAheadChangesNothing(t *testing.T) {
	defer func(old int64) { leastRun = old }(leastRun)
	leastRun = 2000
	dir := t.TempDir()
	for i := range 24 {
		name, content := fmt.Sprintf("%02d.txt", i), []byte(strings.Repeat(fmt.Sprintf("line of file %d\n", i), i*i%200))
		if i%3 == 1 {
			name, content = name+".jsonl", []byte(strings.Repeat(`{"id":"a","text":"one two"}`+"\n", 10*i)+"{broken\n")
		}
		if i%4 == 1 {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			w.Write(content)
			w.Close()
			name, content = name+".gz", packed.Bytes()
		}
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	opts := job.Options{Memory: 1 << 30}
	sources, _, err := Find(t.Context(), []string{dir}, Format{}, opts)
	if err != nil {
		t.Fatal(err)
	}
	// read returns what was read, and how it was cut. If n is negative, there are no runs.
	read := func(n int) (whole, cuts string, err error) {
		r, _ := NewReader(t.Context(), sources, Format{}, opts)
		defer r.Close()
		r.BlockSize = 500
		if n >= 0 {
			r.ReadAhead(n)
		}
		if n > 1 && r.runs.atOnce != n {
			t.Fatalf("%d runs are read at once, want %d", r.runs.atOnce, n)
		}
		var b Block
		for err = r.Next(&b); err == nil; err = r.Next(&b) {
			whole += string(b.Text)
			cuts += fmt.Sprintln(len(b.Text), b.Marks, len(r.Digests), r.Done())
		}
		return whole + fmt.Sprint(r.Digests, r.Unpacked, r.Offset(), r.Notes.List()), cuts, err
	}
	want, _, _ := read(-1)
	_, wantCuts, _ := read(0)
	for _, n := range []int{0, 2, 5} {
		if got, cuts, err := read(n); got != want || cuts != wantCuts || err != io.EOF {
			t.Errorf("%d at once: %v; the same text %v, and the same cuts %v", n, err, got == want, cuts == wantCuts)
		}
	}

	// Of two failures, that of the earlier source is given.
	for _, i := range []int{14, 17} {
		sources[i].held = nil
		os.Remove(sources[i].Path)
	}
	if _, _, err := read(5); err == nil || !strings.Contains(err.Error(), sources[14].Path) {
		t.Errorf("got %v, want an error for %s", err, sources[14].Path)
	}
}
