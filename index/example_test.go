package index_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func ExampleWrite() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for _, day := range [][2]string{{"monday", "It rains.\n"}, {"tuesday", "It snows.\nThe roads are shut.\n"}, {"resent", "It rains.\n"}} {
		in := index.Input{Sources: []text.Source{text.Stream(day[0], strings.NewReader(day[1]))}}
		report, err := index.Write(context.Background(), dir, in, index.Append, job.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(day[0], report.Tokens, report.Repeats)
	}
	ix, err := index.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer ix.Close()
	e, err := ix.Excerpt(9, 1, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v: %s\n", e.Origin, e.Marked("[", "]"))
	// Output:
	// monday 3 []
	// tuesday 8 []
	// resent 0 [{resent monday}]
	// tuesday:2: The [roads] are shut
}
