// Command thesaurus times the ten neighbours of every word of a space, and measures their recall.
//
//	go run ./bench/thesaurus X.space
//	go run ./bench/thesaurus -baskets 1000000 > baskets.txt
//
// Recall is measured against exact queries, which are not timed: for words spread evenly through the
// vocabulary, and for the commonest. bench/peers/faiss_thesaurus.py does the same work with FAISS.
// With -baskets, it writes shopping baskets that hold about so many distinct items.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index/indextest/zipf"
	"github.com/lexspace/lexspace/index/job"
)

const sampleSize = 1000

func main() {
	log.SetFlags(0)
	baskets := flag.Int("baskets", 0, "write baskets of `N` items, and measure nothing")
	threads := flag.Int("threads", 2, "use `N` threads")
	profile := flag.String("cpuprofile", "", "write a profile to this `FILE`")
	flag.Parse()
	switch {
	case *baskets > 0:
		must(zipf.WriteBaskets(os.Stdout, *baskets, 50, 2**baskets, 1))
		return
	case flag.NArg() != 1:
		log.Fatal("usage: thesaurus [-threads N] X.space")
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		must(err)
		must(pprof.StartCPUProfile(file))
	}

	ctx, start := context.Background(), time.Now()
	s, err := space.Open(flag.Arg(0))
	must(err)
	var spread, commonest []space.Answer
	row, stride := 0, max(1, s.Info().Vectors/sampleSize)
	accuracy, err := s.ThesaurusBy(ctx, space.Approximate, space.Query{}, job.Options{Threads: *threads}, func(word string, nearest []space.Neighbour) error {
		if row%stride == stride/2 {
			spread = append(spread, space.Answer{Text: word, Neighbours: slices.Clone(nearest)})
		}
		if row < sampleSize {
			commonest = append(commonest, space.Answer{Text: word, Neighbours: slices.Clone(nearest)})
		}
		row++
		return nil
	})
	must(err)
	seconds := time.Since(start).Seconds()
	pprof.StopCPUProfile()
	fmt.Printf("words\t%d\nseconds\t%.1f\nrecall, by its own sample\t%.3f\n", row, seconds, accuracy.Recall)
	fmt.Printf("recall\t%.3f\nrecall of the commonest\t%.3f\n", recall(ctx, s, spread), recall(ctx, s, commonest))
}

// recall returns the share of the true neighbours that some answers have. A word that ties with one is as good.
func recall(ctx context.Context, s *space.Space, answers []space.Answer) float64 {
	var words []string
	for _, answer := range answers {
		words = append(words, answer.Text)
	}
	exact, err := s.SimilarEach(ctx, words, space.Query{})
	must(err)
	var found, all int
	for i, truth := range exact {
		must(truth.Err)
		all += len(truth.Neighbours)
		for _, n := range answers[i].Neighbours {
			if n.Cosine >= truth.Neighbours[len(truth.Neighbours)-1].Cosine-1e-6 {
				found++
			}
		}
	}
	return float64(found) / float64(all)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
