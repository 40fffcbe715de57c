// Load starts a lexspace server on a free loopback port, and keeps it busy with
// clients that each send a random query as soon as the last is answered. It
// prints the server's memory over time and the latency of each kind of query,
// and fails if any query did. With -limits, the clients send the heaviest requests,
// leave early, and do not read; it then fails if work goes on or memory grows.
//
//	go run ./bench/load -lexspace ./lexspace english.space corpus.index
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/lexspace/lexspace/bench/internal/timing"
)

func main() {
	var program string
	timing.ProgramFlag(&program)
	clients := flag.Int("clients", 64, "how many clients, up to 1000")
	length := flag.Duration("time", time.Minute, "how long to run, up to an hour")
	limits := flag.Bool("limits", false, "send the heaviest requests in place of the mix")
	only := flag.String("only", "", "with -limits, the `name` of one request, or unread")
	timing.Main(func(ctx context.Context, dir string) error {
		if flag.NArg() != 2 || *clients < 1 || *clients > 1000 || *length < time.Second || *length > time.Hour {
			return errors.New("usage: load [-lexspace PROGRAM] [-clients 1..1000] [-time 1s..1h | -limits [-only NAME]] X.space X.index")
		}
		program, err := timing.Lexspace(ctx, program, dir)
		if err != nil {
			return err
		}
		set := setup{program, flag.Arg(0), flag.Arg(1), *clients}
		words, err := sampleWords(set.space)
		if err != nil {
			return err
		} else if *limits {
			return checkLimits(ctx, set, words, *only)
		}
		return runMix(ctx, set, words, *length)
	})
}

// A tally is what happened to the queries of one kind.
type tally struct {
	sync.Mutex
	times  []time.Duration
	errors int
	first  error
}

func runMix(ctx context.Context, set setup, words []string, length time.Duration) error {
	s, err := set.start(ctx, 30*time.Second) // the default
	if err != nil {
		return err
	}
	defer s.stop()
	phrases, err := samplePhrases(ctx, s, words)
	if err != nil {
		return err
	}

	tallies := make([]tally, len(kinds))
	began := time.Now()
	var all sync.WaitGroup
	for seed := range set.clients {
		all.Go(func() {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for time.Since(began) < length && ctx.Err() == nil {
				k := pickKind(random)
				request := kinds[k].request(phrases[random.IntN(len(phrases))], phrases[random.IntN(len(phrases))])
				sent := time.Now()
				_, err := s.call(ctx, kinds[k].operation, request)
				tallies[k].add(time.Since(sent), err)
			}
		})
	}
	for step := time.Duration(1); step <= 10 && ctx.Err() == nil; step++ {
		until := length * step / 10
		watching, stop := context.WithDeadline(ctx, began.Add(until))
		least, most := s.watchMemory(watching)
		stop()
		fmt.Printf("to %6.1f s  %d to %d MiB of its own, %d MiB of mapped files\n", until.Seconds(), least, most, s.mib("RssFile"))
	}
	all.Wait()
	return report(tallies, time.Since(began))
}

func (t *tally) add(took time.Duration, err error) {
	t.Lock()
	defer t.Unlock()
	t.times = append(t.times, took)
	if err != nil {
		t.errors++
		t.first = cmp.Or(t.first, err)
	}
}

func report(tallies []tally, took time.Duration) (failed error) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	total := 0
	fmt.Fprintln(out, "kind\tqueries\terrors\tmedian ms\t99th ms\t")
	for k := range tallies {
		if t := &tallies[k]; len(t.times) > 0 {
			slices.Sort(t.times)
			at := func(percent int) float64 { return t.times[(len(t.times)*percent+99)/100-1].Seconds() * 1000 }
			fmt.Fprintf(out, "%s\t%d\t%d\t%.2f\t%.2f\t\n", kinds[k].name, len(t.times), t.errors, at(50), at(99))
			total += len(t.times)
			failed = errors.Join(failed, t.first)
		}
	}
	out.Flush()
	fmt.Printf("%d queries in %.1f s\n", total, took.Seconds())
	return failed
}
