package search_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func Example() {
	ctx, path := context.Background(), filepath.Join(os.TempDir(), fmt.Sprint("example-", os.Getpid(), ".index"))
	defer os.RemoveAll(path)
	notes := text.Stream("notes.txt", strings.NewReader("Violins have strings.\nBread needs flour.\nTune the cello's strings."))
	if _, err := index.Write(ctx, path, index.Input{Sources: []text.Source{notes}}, index.Rebuild, job.Options{}); err != nil {
		log.Fatal(err)
	}
	ix, err := index.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	defer ix.Close()

	searcher, err := search.New(ix, search.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := searcher.Search(ctx, search.Query{Text: "violin", Detail: search.Snippets})
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range result.Hits {
		fmt.Printf("%s:%d %s\n", hit.Source, hit.Line, hit.Snippet)
	}
	// Output:
	// notes.txt:1 Violins have strings.
	// notes.txt:3 Tune the cello's strings.
}
