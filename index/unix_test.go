//go:build unix

package index

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func (d *desk) chmod(name string, mode fs.FileMode) {
	for _, path := range filesOf(d.path(name)) {
		must(d.t, os.Chmod(path, mode))
	}
}

func (d *desk) expectMode(name string, want fs.FileMode) {
	d.t.Helper()
	for file := range d.files(name) {
		info, err := os.Stat(filepath.Join(d.path(name), file))
		must(d.t, err)
		if file != lockName && info.Mode().Perm() != want {
			d.t.Fatalf("%s/%s has the mode %v, want %v", name, file, info.Mode(), want)
		}
	}
}

func TestPrivateTextStaysPrivate(t *testing.T) {
	d := newDesk(t)
	d.segmentTokens = 3000
	a, b := d.file("a", "one\n"), d.file("b", prose(1, 2000))
	d.write("x", Rebuild, a)
	d.chmod("x", 0o600)
	d.interrupt("x", Append, 0.5, b)
	d.expectMode("x", 0o600)
	d.write("x", Append, b)
	d.expectMode("x", 0o600)
	d.write("x", Rebuild, b, a)
	d.expectMode("x", 0o600)

	d.write("public", Rebuild, piped("two\n"))
	d.chmod("public", 0o644)
	for _, output := range []string{"new", "x"} {
		_, err := d.merge(output, MergeOptions{}, "public", "x")
		must(t, err)
		d.expectMode(output, 0o600)
	}
	d.expectMode("public", 0o644)

	must(t, os.Chmod(a.Path, 0o640))
	d.write("a", Force, b)
	d.expectMode("a", 0o640)
}

func TestAnIndexIsWrittenThroughALink(t *testing.T) {
	d := newDesk(t)
	d.file("file", "mine")
	for _, target := range []string{"missing", "file"} {
		must(t, os.Symlink(target, d.path("to-"+target)))
		d.write("to-"+target, Force, piped("one\n"))
		d.expectText(target, "one\n")
	}
}
