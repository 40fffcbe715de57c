package interop_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/lexspace/lexspace/engine/interop"
	"github.com/lexspace/lexspace/index/job"
)

func ExampleRead() {
	format, r, err := interop.GuessFormat(strings.NewReader("2 3\noak 1 0 0.5\nelm 0.75 0 1\n"), "trees.vec")
	if err != nil {
		log.Fatal(err)
	}
	table, err := interop.Read(context.Background(), r, "trees.vec", interop.ReadOptions{Format: format}, job.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(format, table.Words, table.Values[table.Dims:])
	// Output: word2vec [oak elm] [0.75 0 1]
}
