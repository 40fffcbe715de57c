package zipf

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
)

// Item returns an item's id: its planted cluster of the given size, a hyphen, and its number.
func Item(item, clusterSize int) string { return fmt.Sprint("c", item/clusterSize, "-", item) }

// WriteBaskets writes shopping baskets of 3 to 12 items, one to a line. Most of
// a basket comes from one cluster, and one item in six from anywhere. Some
// clusters are far more popular than others.
func WriteBaskets(w io.Writer, items, clusterSize, baskets int, seed uint64) error {
	out := bufio.NewWriter(w)
	random := rand.New(rand.NewPCG(seed, 0))
	cluster := func() int { return int(math.Pow(random.Float64(), 1.5) * float64(items/clusterSize)) }
	for range baskets {
		own := cluster()
		for range 3 + random.IntN(10) {
			from := own
			if random.IntN(6) == 0 {
				from = cluster()
			}
			out.WriteString(Item(from*clusterSize+random.IntN(clusterSize), clusterSize) + " ") // Flush reports the error
		}
		out.WriteByte('\n')
	}
	return out.Flush()
}
