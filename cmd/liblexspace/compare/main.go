// Compare times the same calls from Go, C and Python. Run it with make lib-compare.
//
// The other two programs are given the index, the space, the threads, a word, a
// gap, a query and a list of words. For each line of input, with a call's number
// and some seconds, they repeat that call for so long, and print its mean time in
// microseconds. All three stay warm and take short turns, so each round sees one
// state of the machine. The table has the medians of the times, and of each
// round's ratios to Go.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lexspace/lexspace/engine/expect"
	"github.com/lexspace/lexspace/engine/search"
	"github.com/lexspace/lexspace/engine/space"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
)

var (
	indexPath = flag.String("index", "", "the index")
	spacePath = flag.String("space", "", "the space")
	threads   = flag.Int("threads", 0, "threads for a call; 0 for one a core")
	rounds    = flag.Int("rounds", 41, "how often each call is timed")
	python    = flag.String("python", "python3", "a Python with NumPy")
	word      = flag.String("word", "music", "a word of the space")
	gap       = flag.String("gap", "she played the ___ in the orchestra", "a text with a gap")
	query     = flag.String("query", "history of the violin", "what to search for")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

type call struct {
	name string
	run  func()
}

// goCalls returns the calls in the others' order, and the words whose vectors are fetched together.
func goCalls() ([]call, []string) {
	ctx := context.Background()
	ix := must(index.Open(*indexPath))
	s := must(space.Open(*spacePath))
	ngram := must(expect.NewNgram(ix, job.Options{Threads: *threads}))
	searcher := must(search.New(ix, search.Settings{Space: s}))
	words := make([]string, min(1000, s.Len()))
	for row := range words {
		word, _, err := s.Word(row)
		words[row] = must(word, err)
	}
	vectors := make([]float32, len(words)*s.Dims())
	scores := make([]float32, len(ngram.Unigram()))
	nearest := make([]space.Neighbour, 0, 10)
	fillers := make([]expect.Filler, 0, 10)
	parse := func() expect.Gap { return must(expect.ParseGap(ix, *gap)) }
	return []call{
		{"vector", func() { must(0, s.Vector(vectors[:s.Dims()], *word)) }},
		{fmt.Sprint(len(words), " vectors"), func() { must(0, s.Vectors(vectors, nil, words)) }},
		{"cosine", func() {
			_, _, err := s.Cosine(*word, *word)
			must(0, err)
		}},
		{"similar", func() { must(s.AppendSimilar(ctx, nearest, *word, space.Query{Top: 10, Threads: *threads})) }},
		{"expect", func() { must(ngram.AppendTop(ctx, fillers, parse(), expect.Query{Top: 10})) }},
		{"expect, whole", func() { must(ngram.Expect(ctx, parse())).Fill(scores) }},
		{"search", func() { must(searcher.Search(ctx, search.Query{Text: *query, Threads: *threads})) }},
	}, words
}

// A host returns the mean microseconds of a call that it repeats for some time.
type host func(call int, length time.Duration) float64

func inGo(calls []call) host {
	return func(call int, length time.Duration) float64 {
		start := time.Now()
		n := 0.0
		for ; time.Since(start) < length; n++ {
			calls[call].run()
		}
		return time.Since(start).Seconds() / n * 1e6
	}
}

// start runs a program, which ends when this one does.
func start(command ...string) host {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	must(0, cmd.Start())
	return func(call int, length time.Duration) (mean float64) {
		must(fmt.Fprintln(in, call, length.Seconds()))
		must(fmt.Fscanln(out, &mean))
		return mean
	}
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func main() {
	const turn = 20 * time.Millisecond // short, so that the machine changes little within a round
	const warmUp = 10 * turn
	flag.Parse()
	if *rounds < 1 {
		log.Fatal("-rounds must be 1 or more")
	}
	calls, words := goCalls()
	args := []string{*indexPath, *spacePath, strconv.Itoa(*threads), *word, *gap, *query, strings.Join(words, "\n") + "\n"}
	hosts := [...]host{
		inGo(calls),
		start(append([]string{"bin/compare"}, args...)...),
		start(append([]string{*python, "cmd/liblexspace/testdata/compare.py"}, args...)...),
	}
	fmt.Printf("%-14s %10s %10s %10s %8s %10s  within 1.1× or 20 µs\n", "µs a call", "Go", "C", "Python", "C/Go", "Python/Go")
	for i, c := range calls {
		var times, ratios [len(hosts)][]float64
		for _, h := range hosts {
			h(i, turn) // the first call may take longer than the warm-up
			h(i, warmUp)
		}
		for round := range *rounds {
			for place := range hosts {
				h := (round + place) % len(hosts) // no one is always first
				times[h] = append(times[h], hosts[h](i, turn))
			}
			for h := range hosts {
				ratios[h] = append(ratios[h], times[h][round]/times[0][round])
			}
		}
		base := median(times[0])
		inC, inPython := median(ratios[1]), median(ratios[2])
		worst := max(inC, inPython)
		fmt.Printf("%-14s %10.2f %10.2f %10.2f %8.2f %10.2f  %v\n", c.name, base, median(times[1]), median(times[2]), inC, inPython, worst <= 1.1 || (worst-1)*base <= 20)
	}
}
