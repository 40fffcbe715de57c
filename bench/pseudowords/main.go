// Pseudowords scores sense induction on words whose senses are known. It draws pairs of
// nouns that have one sense in WordNet, and merges each pair into one word of two senses:
//
//	go run ./bench/pseudowords -index corpus.index -space english.space -wordnet /usr/share/wordnet
//
// The corpus is indexed and its default space built twice more, with all the pairs merged at 50:50 and at 95:5.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lexspace/lexspace/bench/internal/timing"
	"github.com/lexspace/lexspace/engine/sense"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

type experiment struct {
	index, space, wordnet string
	keep                  string // the folder of the merged corpora
	pairs                 int
	seed                  uint64
	least, most           uint64 // occurrences of a noun
	verbose               bool
	opts                  job.Options
}

func main() {
	var x experiment
	flag.StringVar(&x.index, "index", "", "the corpus's `X.index`")
	flag.StringVar(&x.space, "space", "", "its default `X.space`")
	flag.StringVar(&x.wordnet, "wordnet", "/usr/share/wordnet", "the `FOLDER` of WordNet's index and data files")
	flag.StringVar(&x.keep, "keep", "", "keep the merged corpora in `FOLDER`, and use those that an earlier run with these options left")
	flag.IntVar(&x.pairs, "pairs", 30, "the number of pairs")
	flag.Uint64Var(&x.seed, "seed", 1, "draws the pairs")
	flag.Uint64Var(&x.least, "min", 300, "the fewest occurrences of a noun")
	flag.Uint64Var(&x.most, "max", 6000, "the most occurrences of a noun")
	flag.BoolVar(&x.verbose, "v", false, "print a row for each word")
	flag.IntVar(&x.opts.Threads, "threads", 0, "use `N` threads (default: one for each core)")
	timing.Main(func(ctx context.Context, dir string) error {
		if flag.NArg() != 0 || x.index == "" || x.space == "" || x.pairs < 1 {
			return errors.New("usage: pseudowords -index X.index -space X.space [options], with 1 or more pairs")
		}
		x.keep = cmp.Or(x.keep, dir)
		return x.run(ctx, os.Stdout)
	})
}

func (x experiment) run(ctx context.Context, out io.Writer) error {
	ix, err := index.Open(x.index)
	if err != nil {
		return err
	}
	defer ix.Close()
	nouns, err := x.drawNouns(ix)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "| words | median senses | with 1 | with 2 or 3 | the second noun's sense: median share | median purity | median recall |")
	fmt.Fprintln(out, "| --- | --- | --- | --- | --- | --- | --- |")
	var plain []pseudoword
	for _, n := range nouns {
		plain = append(plain, pseudoword{word: n.word})
	}
	if err := x.report(ctx, out, "unmerged", x.index, x.space, plain); err != nil {
		return err
	}
	for _, percent := range []int{50, 5} {
		words := x.merge(nouns, float64(percent)/100)
		base := filepath.Join(x.keep, fmt.Sprintf("seed%d-%d", x.seed, percent))
		if err := x.build(ctx, ix, words, base); err != nil {
			return err
		}
		if err := x.report(ctx, out, fmt.Sprintf("%d:%d", 100-percent, percent), base+".index", base+".space", words); err != nil {
			return err
		}
	}
	return nil
}

// report induces the senses of some words, and prints their row.
func (x experiment) report(ctx context.Context, out io.Writer, title, indexPath, spacePath string, words []pseudoword) error {
	ix, err := index.Open(indexPath)
	if err != nil {
		return err
	}
	defer ix.Close()
	s, err := space.Open(spacePath)
	if err != nil {
		return err
	}
	defer s.Close()
	e, err := sense.New(ix, s, x.opts)
	if err != nil {
		return err
	}
	var senses, shares, purities, recalls []float64
	counts := map[int]int{}
	for _, w := range words {
		found, err := e.Induce(ctx, sense.Inquiry{Forms: []string{w.word}}, x.opts)
		if err != nil {
			return err
		}
		senses = append(senses, float64(len(found.Senses)))
		counts[len(found.Senses)]++
		var m match
		if w.second != nil {
			if m, err = w.match(ctx, found, x.opts); err != nil {
				return err
			}
			shares = append(shares, m.share)
			purities = append(purities, m.purity)
			recalls = append(recalls, m.recall)
		}
		if x.verbose {
			fmt.Fprintf(out, "| %s | %d | | | %.1f | %.1f | %.1f |\n", w.word, len(found.Senses), m.share, m.purity, m.recall)
		}
	}
	_, err = fmt.Fprintf(out, "| %d %s | %s | %d | %d | %s | %s | %s |\n", len(words), title,
		median(senses), counts[1], counts[2]+counts[3], median(shares), median(purities), median(recalls))
	return err
}

// A match says, in percent, how an induced sense fits a pair's second noun.
type match struct {
	share  float64 // of the occurrences
	purity float64 // its lines that are the noun's
	recall float64 // the noun's lines that it has
}

// match returns the match of the sense with the best F-score.
func (w pseudoword) match(ctx context.Context, found *sense.Induction, opts job.Options) (best match, err error) {
	sizes, hits := map[string]float64{}, map[string]float64{}
	var lines int
	var total float64
	err = found.Lines(ctx, "", opts, func(s *sense.Induced, _ index.Excerpt) bool {
		sizes[s.Name]++
		if w.second[lines] {
			hits[s.Name]++
			total++
		}
		lines++
		return true
	})
	bestScore := 0.0
	for _, s := range found.Senses {
		if score := hits[s.Name] / (sizes[s.Name] + total); score > bestScore {
			bestScore = score
			best = match{100 * s.Share, 100 * hits[s.Name] / sizes[s.Name], 100 * hits[s.Name] / total}
		}
	}
	return best, err
}

func median(values []float64) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f", timing.Median(values))
}
