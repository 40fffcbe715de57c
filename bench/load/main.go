// Load starts a lexspace server on a free loopback port, and keeps it busy with
// clients that each send a random query as soon as the last is answered. It
// prints the server's memory over time and the latency of each kind of query,
// and fails if any query did.
//
//	go run ./bench/load -lexspace ./lexspace english.space corpus.index
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/lexspace/lexspace/bench/internal/timing"
)

func main() {
	binary := flag.String("lexspace", "lexspace", "the `program` to start")
	clients := flag.Int("clients", 64, "how many clients, up to 1000")
	length := flag.Duration("time", time.Minute, "how long to run, up to an hour")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 2 || *clients < 1 || *clients > 1000 || *length < time.Second || *length > time.Hour {
		log.Fatal("usage: load [-lexspace PROGRAM] [-clients 1..1000] [-time 1s..1h] X.space X.index")
	}
	if err := run(*binary, flag.Arg(0), flag.Arg(1), *clients, *length); err != nil {
		log.Fatal(err)
	}
}

// A tally is what happened to the queries of one kind.
type tally struct {
	sync.Mutex
	times  []time.Duration
	errors int
	first  error
}

func run(binary, spacePath, indexPath string, clients int, length time.Duration) error {
	words, err := sampleWords(spacePath)
	if err != nil {
		return err
	}
	server, err := timing.Serve(context.Background(), binary, "--", spacePath, indexPath)
	if err != nil {
		return err
	}
	defer server.Stop()
	c := client{server.Address + "v1/", &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}, Timeout: time.Minute}}
	phrases, err := samplePhrases(c, words)
	if err != nil {
		return err
	}

	tallies, began := make([]tally, len(kinds)), time.Now()
	var all sync.WaitGroup
	for seed := range clients {
		all.Go(func() {
			for random := rand.New(rand.NewPCG(uint64(seed), 0)); time.Since(began) < length; {
				k := pickKind(random)
				request := kinds[k].request(phrases[random.IntN(len(phrases))], phrases[random.IntN(len(phrases))])
				sent := time.Now()
				_, err := c.call(kinds[k].operation, request)
				tallies[k].add(time.Since(sent), err)
			}
		})
	}
	for step := range time.Duration(10) {
		fmt.Printf("to %6.1f s  %s\n", (length * (step + 1) / 10).Seconds(), watchMemory(server.Process.Pid, began.Add(length*(step+1)/10)))
	}
	all.Wait()
	return report(tallies, time.Since(began))
}

func (t *tally) add(took time.Duration, err error) {
	t.Lock()
	defer t.Unlock()
	if t.times = append(t.times, took); err != nil {
		if t.errors++; t.first == nil {
			t.first = err
		}
	}
}

func report(tallies []tally, took time.Duration) (failed error) {
	out, total := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight), 0
	fmt.Fprintln(out, "kind\tqueries\terrors\tmedian ms\t99th ms\t")
	for k := range tallies {
		if t := &tallies[k]; len(t.times) > 0 {
			slices.Sort(t.times)
			at := func(percent int) float64 { return t.times[(len(t.times)*percent+99)/100-1].Seconds() * 1000 }
			fmt.Fprintf(out, "%s\t%d\t%d\t%.2f\t%.2f\t\n", kinds[k].name, len(t.times), t.errors, at(50), at(99))
			total, failed = total+len(t.times), errors.Join(failed, t.first)
		}
	}
	out.Flush()
	fmt.Printf("%d queries in %.1f s\n", total, took.Seconds())
	return failed
}

// watchMemory describes what a process has resident from now until a time. It
// gives the range, since one look may fall anywhere between two collections.
func watchMemory(pid int, until time.Time) string {
	var owned []int
	for {
		time.Sleep(min(250*time.Millisecond, time.Until(until)))
		own, mapped := memory(pid)
		if owned = append(owned, own); time.Now().Before(until) {
			continue
		}
		span := fmt.Sprintf("%d to %d MiB", slices.Min(owned), slices.Max(owned))
		if own < 0 {
			return "memory unknown"
		} else if mapped < 0 {
			return span + " resident"
		}
		return fmt.Sprintf("%s of its own, %d MiB of mapped files", span, mapped)
	}
}

// memory returns a process's resident MiB, or -1 for what is unknown. Only Linux
// tells its own pages from those of mapped files.
func memory(pid int) (own, mapped int) {
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)); err == nil {
		mib := func(name string) (kib int) {
			_, rest, _ := strings.Cut(string(status), name)
			fmt.Sscan(rest, &kib)
			return kib >> 10
		}
		return mib("RssAnon:"), mib("RssFile:")
	}
	rss, _ := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	if kib, err := strconv.Atoi(string(bytes.TrimSpace(rss))); err == nil {
		return kib >> 10, -1
	}
	return -1, -1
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
