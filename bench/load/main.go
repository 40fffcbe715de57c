// Load starts a lexspace server on a free loopback port, and keeps it busy with
// clients that each send a random query as soon as the last is answered. It
// prints the server's memory over time and the latency of each kind of query,
// and fails if any query did.
//
//	go run ./bench/load -lexspace ./lexspace english.space corpus.index
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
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
	timing.Main(func(ctx context.Context, dir string) error {
		if flag.NArg() != 2 || *clients < 1 || *clients > 1000 || *length < time.Second || *length > time.Hour {
			return errors.New("usage: load [-lexspace PROGRAM] [-clients 1..1000] [-time 1s..1h] X.space X.index")
		}
		program, err := timing.Lexspace(ctx, program, dir)
		if err != nil {
			return err
		}
		return run(ctx, program, flag.Arg(0), flag.Arg(1), *clients, *length)
	})
}

// A tally is what happened to the queries of one kind.
type tally struct {
	sync.Mutex
	times  []time.Duration
	errors int
	first  error
}

func run(ctx context.Context, program, spacePath, indexPath string, clients int, length time.Duration) error {
	words, err := sampleWords(spacePath)
	if err != nil {
		return err
	}
	server := exec.CommandContext(ctx, program, "serve", "--quiet", "--host=127.0.0.1", "--port=0", "--", spacePath, indexPath)
	server.Stderr = os.Stderr
	out, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer server.Wait()
	defer server.Process.Kill()
	address, _ := bufio.NewReader(out).ReadString('\n')
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		return fmt.Errorf("the server printed %q, not a loopback address", address)
	}
	c := client{strings.TrimSpace(address) + "v1/", &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}, Timeout: time.Minute}}
	phrases, err := samplePhrases(c, words)
	if err != nil {
		return err
	}

	tallies := make([]tally, len(kinds))
	began := time.Now()
	var all sync.WaitGroup
	for seed := range clients {
		all.Go(func() {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for time.Since(began) < length && ctx.Err() == nil {
				k := pickKind(random)
				request := kinds[k].request(phrases[random.IntN(len(phrases))], phrases[random.IntN(len(phrases))])
				sent := time.Now()
				_, err := c.call(kinds[k].operation, request)
				tallies[k].add(time.Since(sent), err)
			}
		})
	}
	for step := time.Duration(1); step <= 10 && ctx.Err() == nil; step++ {
		until := length * step / 10
		fmt.Printf("to %6.1f s  %s\n", until.Seconds(), watchMemory(server.Process.Pid, began.Add(until)))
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

// watchMemory describes what a process has resident from now until a time, on Linux. It
// gives the range, since one look may fall anywhere between two collections.
func watchMemory(pid int, until time.Time) string {
	var own []int
	for {
		time.Sleep(min(250*time.Millisecond, time.Until(until)))
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if err != nil {
			return "memory unknown"
		}
		mib := func(name string) int {
			var kib int
			_, rest, _ := strings.Cut(string(status), name)
			fmt.Sscan(rest, &kib)
			return kib >> 10
		}
		own = append(own, mib("RssAnon:"))
		if !time.Now().Before(until) {
			return fmt.Sprintf("%d to %d MiB of its own, %d MiB of mapped files", slices.Min(own), slices.Max(own), mib("RssFile:"))
		}
	}
}

type client struct {
	prefix string
	http   *http.Client
}

func (c client) call(operation string, request object) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Post(c.prefix+operation, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", operation, body, response.Status, bytes.TrimSpace(answer))
	}
	return answer, err
}
