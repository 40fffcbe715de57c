// Gocomments prints the comments of Go's standard library, one to a line and
// each only once. They are a corpus of real English that every Go user has.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		log.Fatal(err)
	}
	out := bufio.NewWriter(os.Stdout)
	seen := map[string]bool{}
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	err = fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.Contains(path, "testdata/") {
			return err
		}
		code, err := fs.ReadFile(source, path)
		if bytes.Contains(code, []byte("DO NOT EDIT")) {
			return err
		}
		var comment []string
		for line := range strings.Lines(string(code)) {
			if words, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok {
				comment = append(comment, words)
				continue
			}
			if text := strings.Join(comment, " "); comment != nil && !seen[text] {
				seen[text] = true
				fmt.Fprintln(out, text)
			}
			comment = nil
		}
		return err
	})
	if err := errors.Join(err, out.Flush()); err != nil {
		log.Fatal(err)
	}
}
