package concordance_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/lexspace/lexspace/engine/concordance"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func ExampleSearch_Lines() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	source := text.Stream("walks.txt", strings.NewReader("She walked to the mill.\nThey ran.\nWalking past the mill, he sang.\n"))
	_, err = index.Write(ctx, dir, index.Input{Sources: []text.Source{source}}, index.Rebuild, job.Options{})
	check(err)
	ix, err := index.Open(dir)
	check(err)
	defer ix.Close()

	search, err := concordance.New(ix, "walk* * the")
	check(err)
	check(search.Lines(ctx, 2, job.Options{}, func(line index.Excerpt) bool {
		fmt.Printf("%v: %s\n", line.Origin, line.Marked("[", "]"))
		return true
	}))
	// Output:
	// walks.txt:1: She [walked to the] mill.
	// walks.txt:3: [Walking past the] mill,
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
