package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/interop"
)

func TestWhatMayBeReplaced(t *testing.T) {
	for _, c := range []struct {
		name, old              string
		input, sameKind, force bool
		failure                error
		refusal                string
	}{
		{name: "empty"},
		{name: "same kind", old: "old", sameKind: true},
		{name: "another kind", old: "old", refusal: "another kind"},
		{name: "an input under another name", old: "old", input: true, sameKind: true, refusal: "an input"},
		{name: "an empty input", input: true, refusal: "an input"},
		{name: "forced", old: "old", input: true, force: true},
		{name: "half written", old: "old", force: true, failure: io.ErrShortWrite, refusal: "short write"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.WriteFile("file", []byte(c.old), 0o666); err != nil {
				t.Fatal(err)
			}
			var inputs []string
			if c.input {
				inputs = []string{"absent", "./file"}
			}
			err := Target{"file", c.force}.Write(inputs, func(string) bool { return c.sameKind }, func(w io.Writer) error {
				_, err := io.WriteString(w, "new")
				return errors.Join(err, c.failure)
			})
			want := "new"
			if c.refusal != "" {
				want = c.old
			}
			if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("got %v, want %q", err, c.refusal)
			}
			if got, _ := os.ReadFile("file"); string(got) != want {
				t.Errorf("the file holds %q, want %q", got, want)
			}
			if entries, _ := os.ReadDir("."); len(entries) != 1 {
				t.Errorf("the folder holds %v", entries)
			}
		})
	}
}

func TestUsersListsAreNoExport(t *testing.T) {
	for content, want := range map[string]bool{
		"the 0.25 -0.5\nof 1 0.125\n":      true,
		"the 1061396\nof 593677\n":         false,
		"the 1061396 871\nof 593677 80\n":  false,
		"the 1061396 0.06\nof 5936 0.03\n": false,
		"the -2.8\nof -3.4\n":              false,
		"scores of -1 -2\nare low\n":       false,
	} {
		path := filepath.Join(t.TempDir(), "list")
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := IsExport(path, "", interop.GloVe); got != want {
			t.Errorf("%q: got %v", content, got)
		}
	}
}
