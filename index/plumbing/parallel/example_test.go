package parallel_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lexspace/lexspace/index/plumbing/parallel"
)

// Work is done in parallel, and its results are used in order.
func ExampleOrdered() {
	err := parallel.Ordered(context.Background(), 2, 4,
		func(_, i int, square *int) error { *square = i * i; return nil },
		func(_ int, square *int) error { fmt.Print(*square, " "); return nil })
	if err != nil {
		log.Fatal(err)
	}
	// Output: 0 1 4 9
}
