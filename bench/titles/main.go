// Command titles makes a test of search from the PostgreSQL manual, as Debian's postgresql-doc installs it.
//
//	go run ./bench/titles /usr/share/doc/postgresql-doc-15/html
//
// It writes pages.jsonl, and titles.txt and titles-qrels.txt, which ask for each SQL command's page by its title.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var tag = regexp.MustCompile(`<[^>]*>`)

func plain(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(markup, " "))), " ")
}

func write(folder string) error {
	paths, err := filepath.Glob(filepath.Join(folder, "*.html"))
	if err != nil || len(paths) == 0 {
		return fmt.Errorf("%s holds no HTML files", folder)
	}
	var pages, titles, qrels []byte
	for _, path := range paths {
		markup, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		head, body, _ := strings.Cut(string(markup), "</head>")
		id := strings.TrimSuffix(filepath.Base(path), ".html")
		title := plain(head)
		page, _ := json.Marshal(map[string]string{"id": id, "title": title, "text": plain(body)}) // strings cannot fail
		pages = fmt.Appendf(pages, "%s\n", page)
		if strings.HasPrefix(id, "sql-") && title == strings.ToUpper(title) {
			titles = fmt.Appendf(titles, "%s\t%s\n", id, title)
			qrels = fmt.Appendf(qrels, "%s 0 %s 1\n", id, id)
		}
	}
	return errors.Join(os.WriteFile("pages.jsonl", pages, 0o666), os.WriteFile("titles.txt", titles, 0o666), os.WriteFile("titles-qrels.txt", qrels, 0o666))
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: titles HTML_FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
