// Gocomments prints the comments of Go's standard library, one to a line and
// each only once. They are a corpus of real English that every Go user has.
//
// With -topics, it prints those of some folders as a table of labelled texts:
//
//	go run ./bench/gocomments -topics net/http,go/types > comments.csv
package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	topics := flag.String("topics", "", "print CSV with the columns id, topic and text, from these `folders`, which have commas between them")
	flag.Parse()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		log.Fatal(err)
	}
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	out := bufio.NewWriter(os.Stdout)
	if *topics == "" {
		err = eachComment(source, ".", func(_, text string) { fmt.Fprintln(out, text) })
	} else {
		rows := [][]string{{"id", "topic", "text"}}
		for topic := range strings.SplitSeq(*topics, ",") {
			err = errors.Join(err, eachComment(source, topic, func(place, text string) { rows = append(rows, []string{place, topic, text}) }))
		}
		err = errors.Join(err, csv.NewWriter(out).WriteAll(rows))
	}
	if err := errors.Join(err, out.Flush()); err != nil {
		log.Fatal(err)
	}
}

// eachComment calls use with each distinct comment under a folder, and the file and line where it starts.
func eachComment(source fs.FS, folder string, use func(place, text string)) error {
	seen := map[string]bool{}
	return fs.WalkDir(source, folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.Contains(path, "testdata/") {
			return err
		}
		code, err := fs.ReadFile(source, path)
		if bytes.Contains(code, []byte("DO NOT EDIT")) {
			return err
		}
		var comment []string
		number := 0
		for line := range strings.Lines(string(code)) {
			number++
			if words, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok {
				comment = append(comment, words)
				continue
			}
			if text := strings.Join(comment, " "); comment != nil && !seen[text] {
				seen[text] = true
				use(fmt.Sprint(path, ":", number-len(comment)), text)
			}
			comment = nil
		}
		return err
	})
}
