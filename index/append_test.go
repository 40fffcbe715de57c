package index

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"
)

func gzipped(content string, level int) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, level)
	io.WriteString(w, content)
	w.Close()
	return out.String()
}

func TestCompressedCopiesAreNotCountedTwice(t *testing.T) {
	d := newDesk(t)
	d.write("x", Append, d.file("a", "one\n"), d.file("b.gz", gzipped("two\n", 9)), d.file("empty.gz", gzipped("", 9)))
	report := d.write("x", Append, d.file("a.gz", gzipped("one\n", 9)), d.file("b", "two\n"), d.file("loose.gz", gzipped("two\n", 0)), d.file("c.gz", gzipped("three\n", 9)))
	if len(report.Repeats) != 3 || report.Tokens != 1 {
		t.Errorf("got %+v", report)
	}
	d.write("y", Rebuild, d.file("c", "three\n"))
	if merged, err := d.merge("x", MergeOptions{}, "x", "y"); err != nil || len(merged.Repeats) != 1 {
		t.Errorf("got %+v (%v)", merged, err)
	}
	d.expectText("x", "one\ntwo\nthree\n")
}
