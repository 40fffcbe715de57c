// Compare times the same calls from Go, C and Python, and over HTTP. Run it with make lib-compare.
//
// The programs in C and Python are given the index, the space, the threads, a word, a
// gap, a query, a list of words, and then pairs of an operation and its request. For each
// line of input, with a call's number and some seconds, they repeat that call for so long,
// and print its mean time in microseconds. All stay warm and take short turns, so each round
// sees one state of the machine. The table has the median of Go's times, and of each round's ratios to Go.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lexspace/lexspace/cmd/internal/server"
	"github.com/lexspace/lexspace/cmd/internal/service"

	"github.com/lexspace/lexspace/index/job"
	_ "github.com/lexspace/lexspace/index/text/dictionaries" // as the C library has
)

var (
	indexPath = flag.String("index", "", "the index")
	spacePath = flag.String("space", "", "the space")
	threads   = flag.Int("threads", 0, "threads for a call; 0 for one a core")
	rounds    = flag.Int("rounds", 15, "how often each call is timed")
	rows      = flag.String("rows", "", "only the calls that match this regexp")
	python    = flag.String("python", "python3", "a Python with NumPy")
	word      = flag.String("word", "music", "a word of the space")
	gap       = flag.String("gap", "she played the ___ in the orchestra", "a text with a gap")
	query     = flag.String("query", "history of the violin", "what to search for")
)

func paths() service.Paths { return service.Paths{Index: *indexPath, Space: *spacePath} }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A host returns the mean microseconds of a call that it repeats for some time.
type host func(call int, length time.Duration) float64

// inProcess is the host that makes calls by run.
func inProcess(run func(call int)) host {
	return func(call int, length time.Duration) float64 {
		start := time.Now()
		n := 0.0
		for ; time.Since(start) < length; n++ {
			run(call)
		}
		return time.Since(start).Seconds() / n * 1e6
	}
}

// overHTTP starts a server on a loopback port, and posts the calls' requests to it.
func overHTTP(calls []call) host {
	s := must(server.New(server.Options{Paths: paths(), Job: job.Options{Threads: *threads}, Timeout: time.Minute}))
	web := httptest.NewServer(s)
	return inProcess(func(i int) {
		response := must(web.Client().Post(web.URL+"/v1/"+calls[i].operation, "application/json", strings.NewReader(calls[i].request)))
		defer response.Body.Close()
		must(io.Copy(io.Discard, response.Body))
		if response.StatusCode != http.StatusOK {
			log.Fatalf("%s: %s", calls[i].name, response.Status)
		}
	})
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
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

// compare prints a call's row. The first host is Go.
func compare(hosts []host, number int, name string) {
	const turn = 20 * time.Millisecond // short, so that the machine changes little within a round
	times := make([][]float64, len(hosts))
	for _, h := range hosts {
		h(number, turn) // the first call may take longer than the warm-up
		h(number, 3*turn)
	}
	for round := range *rounds {
		for place := range hosts {
			h := (round + place) % len(hosts) // no one is always first
			times[h] = append(times[h], hosts[h](number, turn))
		}
	}
	fmt.Printf("%-28s %10.2f", name, median(times[0]))
	for _, theirs := range times[1:] {
		for round := range theirs {
			theirs[round] /= times[0][round]
		}
		fmt.Printf(" %8.2f", median(theirs))
	}
	fmt.Println()
}

func main() {
	flag.Parse()
	if *rounds < 1 {
		log.Fatal("-rounds must be 1 or more")
	}
	chosen := must(regexp.Compile(*rows))
	m := must(service.Open(paths(), job.Options{Threads: *threads}))
	words := commonWords(m.Space)
	calls := functions(m, words)
	args := []string{*indexPath, *spacePath, strconv.Itoa(*threads), *word, *gap, *query, strings.Join(words, "\n") + "\n"}
	for _, c := range operations(m, words) {
		calls = append(calls, c)
		args = append(args, c.operation, c.request)
	}
	hosts := []host{
		inProcess(func(i int) { calls[i].run() }),
		start(append([]string{"bin/compare"}, args...)...),
		start(append([]string{*python, "cmd/liblexspace/testdata/compare.py"}, args...)...),
		overHTTP(calls),
	}
	fmt.Printf("%-28s %10s %8s %8s %8s\n", "", "Go, µs", "C, ×", "Python", "HTTP")
	for i, c := range calls {
		switch {
		case !chosen.MatchString(c.name):
		case c.operation == "":
			compare(hosts[:3], i, c.name)
		default:
			compare(hosts, i, c.name)
		}
	}
}
