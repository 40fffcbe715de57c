package main

// Whether the server keeps its limits under the heaviest requests that it accepts.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	deadline = 500 * time.Millisecond // for the server, and for the clients that leave
	overrun  = time.Second            // is the most that work may go on after it
)

// A heavy request is made from the space's words, the commonest first.
type heavy struct {
	name, operation string
	request         object
}

func heavyRequests(words []string) []heavy {
	first := func(n int) []string { return slices.Repeat(words, 1+n/len(words))[:n] }
	text := func(n int) string { return strings.Join(first(n), " ") }
	common := words[0]
	longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
	gap := text(20) + " ___ " + text(20)
	var marked, misspelt []string
	for _, word := range first(1000) {
		marked = append(marked, text(10)+" [["+word+"]] "+text(10))
		misspelt = append(misspelt, word+"q")
	}
	return []heavy{
		{"vectors", "similar", largeAnswer(words)},
		{"forms", "concordance", object{"pattern": "* * * * * * * *", "forms": true}},
		{"globs", "concordance", object{"pattern": strings.Repeat("*e* ", 256)}},
		{"sorted", "concordance", object{"pattern": "*", "sort": "left", "offset": 100000, "top": 10000, "width": 100}},
		{"keywords", "keywords", object{"where": []string{"source=*"}, "against": []string{"source=*"}, "top": 10000}},
		{"collocates", "collocates", object{"pattern": "*", "left": 1000, "right": 1000}},
		{"search", "search", object{"text": text(1000), "top": 10000}},
		{"phrases", "search", object{"text": strings.Repeat(`"`+common+" "+words[1%len(words)]+`" `, 64) + text(9000)}},
		{"examples", "vector", object{"word": common, "examples": slices.Repeat([]string{text(60)}, 1000)}},
		{"typos", "similar", object{"plus": misspelt, "minus": misspelt}},
		{"guesses", "similar", object{"plus": slices.Repeat([]string{strings.Repeat(longest+"q ", 20)}, 1000), "guess": true}},
		{"embed", "embed", object{"texts": slices.Repeat([]string{text(5)}, 10000)}},
		{"why", "why", object{"a": common, "b": words[1%len(words)], "top": 100}},
		{"evidence", "expect", object{"text": gap, "top": 1000, "evidence": 20}},
		{"distance", "expect", object{"text": gap, "top": 1000, "evidence": 20, "model": "distance"}},
		{"surprisal", "surprisal", object{"text": text(5000)}},
		{"substitute", "substitute", object{"text": text(10) + " [" + common + "] " + text(10), "top": 1000}},
		{"senses", "senses/induce", object{"word": common, "forms": first(100), "senses": 16, "uses": true}},
		{"sense lines", "senses/lines", object{"word": common, "skip": 1_000_000_000}},
		{"tags", "senses/tag", object{"texts": marked}},
	}
}

func largeAnswer(words []string) object {
	return object{"word": words[0], "top": 10000, "vectors": true}
}

func checkLimits(ctx context.Context, set setup, words []string, only string) (failed error) {
	strict, err := set.start(ctx, deadline)
	if err != nil {
		return err
	}
	defer strict.stop()
	patient, err := set.start(ctx, time.Minute)
	if err != nil {
		return err
	}
	defer patient.stop()
	if strict.mib("RssAnon") == 0 {
		return errors.New("-limits reads /proc, which only Linux has")
	}
	fmt.Printf("%d clients at once. Work goes on for so many ms after\n%-12s %12s %14s %9s\n", set.clients, "", "the deadline", "clients leave", "most MiB")
	for _, h := range heavyRequests(words) {
		if only != "" && only != h.name {
			continue
		}
		late, memory, lateErr := strict.storm(ctx, h, set.clients, time.Minute)
		left, moreMemory, leftErr := patient.storm(ctx, h, set.clients, deadline)
		fmt.Printf("%-12s %12d %14d %9d\n", h.name, late.Milliseconds(), left.Milliseconds(), max(memory, moreMemory))
		failed = errors.Join(failed, lateErr, leftErr)
		if max(late, left) > overrun {
			failed = errors.Join(failed, fmt.Errorf("%s: work went on for over %v", h.name, overrun))
		}
	}
	if only == "" || only == "unread" {
		failed = errors.Join(failed, patient.leaveUnread(ctx, largeAnswer(words).encode(), set.clients))
	}
	return failed
}

// storm sends a request from every client at once, and each waits for so long. It returns for how
// long the server worked after the deadline, which counts from the start, and its most memory in MiB.
func (s *server) storm(ctx context.Context, h heavy, clients int, wait time.Duration) (over time.Duration, memory int, err error) {
	body := h.request.encode()
	watching, stop := context.WithCancel(ctx)
	defer stop()
	began := time.Now()
	failures := make([]error, clients)
	go func() {
		defer stop()
		waiting, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		var all sync.WaitGroup
		for i := range clients {
			all.Go(func() { failures[i] = s.endure(waiting, h, body) })
		}
		all.Wait()
		over = max(0, s.rest().Sub(began)-deadline)
	}()
	_, memory = s.watchMemory(watching)
	return over, memory, cmp.Or(failures...)
}

// endure sends a request that may run out of time or have unknown words, but must not be refused.
func (s *server) endure(ctx context.Context, h heavy, body []byte) error {
	response, err := s.send(ctx, h.operation, body)
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		io.Copy(io.Discard, response.Body) // a client may leave meanwhile
		return nil
	}
	said, _ := io.ReadAll(response.Body)
	if response.StatusCode == http.StatusServiceUnavailable || response.StatusCode == http.StatusUnprocessableEntity {
		return nil
	}
	return fmt.Errorf("%s: %s: %.200s", h.name, response.Status, said)
}

// leaveUnread has clients ask for a large answer and never read it. Memory must not grow with their number.
func (s *server) leaveUnread(ctx context.Context, request []byte, clients int) error {
	const parts = 4
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	var peaks []int
	for range parts {
		watching, stop := context.WithCancel(ctx)
		failures := make([]error, max(1, clients/parts))
		var all sync.WaitGroup
		for i := range failures {
			all.Go(func() { _, failures[i] = s.send(ctx, "similar", request) })
		}
		go func() {
			all.Wait()
			stop()
		}()
		_, most := s.watchMemory(watching)
		all.Wait()
		if err := cmp.Or(failures...); err != nil {
			return err
		}
		peaks = append(peaks, most)
	}
	fmt.Printf("most MiB, as %d clients that do not read come in %d parts: %v\n", clients, parts, peaks)
	// A few clients do not fill the server's room for answers, and the collector lets the heap grow by half.
	if clients/parts >= 8 && peaks[parts-1] > peaks[0]*3/2 {
		return errors.New("memory grows with the clients that do not read")
	}
	return nil
}
