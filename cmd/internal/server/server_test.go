package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/cmd/internal/service/servicetest"
	"github.com/lexspace/lexspace/index"
	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

var must = servicetest.Must

// A running server listens on a free loopback port until its test ends.
type running struct {
	*Server
	t       testing.TB
	url     string
	client  *http.Client
	reloads chan error
	stop    func() // returns when the server has shut down
}

func start(t testing.TB, paths service.Paths, timeout time.Duration) *running {
	reloads := make(chan error, 100)
	s, err := New(Options{Paths: paths, Hosts: []string{"words.test"}, Timeout: timeout, Poll: 20 * time.Millisecond,
		Reloaded: func(err error) { reloads <- err }})
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- s.Serve(ctx, listener) }()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	stop := sync.OnceFunc(func() {
		client.CloseIdleConnections()
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
		s.Close()
	})
	t.Cleanup(stop)
	return &running{s, t, "http://" + listener.Addr().String(), client, reloads, stop}
}

func village(t testing.TB) service.Paths { return servicetest.Build(t, servicetest.Village(t)) }

// want checks a response's status, and that its body has a text.
func (s *running) want(status int, has, method, path, body string, header ...string) {
	s.t.Helper()
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	must(s.t, err)
	if len(header) > 0 && header[0] == "Host" {
		request.Host = header[1]
	} else if len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}
	response, err := s.client.Do(request)
	if err != nil {
		s.t.Error(err)
		return
	}
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(got), has) || status >= 400 && !json.Valid(got) {
		s.t.Errorf("%s %s %.80s: got %d %.300s (%v), want %d with %q", method, path, body, response.StatusCode, got, err, status, has)
	}
}

func (s *running) post(status int, has, name, body string) {
	s.t.Helper()
	s.want(status, has, "POST", prefix+name, body)
}

// awaitReload waits for a reload that fails with a message, or that succeeds if it is empty.
func (s *running) awaitReload(message string) {
	s.t.Helper()
	for limit := time.After(time.Minute); ; {
		select {
		case err := <-s.reloads:
			if err == nil && message == "" || err != nil && message != "" && strings.Contains(err.Error(), message) {
				return
			}
		case <-limit:
			s.t.Fatalf("no reload ended with %q", message)
		}
	}
}

// block takes every slot of a queue.
func (s *running) block(cost service.Cost) (release func()) {
	l := s.queues[cost]
	for range cap(l.running) {
		_, err := l.enter(s.t.Context())
		must(s.t, err)
	}
	return func() {
		for range cap(l.running) {
			l.leave()
		}
	}
}

func TestStatuses(t *testing.T) {
	paths := village(t)
	s := start(t, service.Paths{Space: paths.Space}, time.Minute)
	s.post(200, `"coffee"`, "similar", `{"word":"tea"}`)
	s.post(400, "not JSON", "similar", `word=tea`)
	s.post(404, "unknown operation", "rhyme", `{}`)
	s.post(409, "needs an index", "search", `{"text":"tea"}`)
	s.post(413, "limit", "similar", strings.Repeat(" ", service.MaxRequest+1))
	s.post(422, `"suggestions":["violin"`, "similar", `{"word":"violn"}`)
	s.want(405, "use POST", "GET", "/v1/similar", "")
	s.want(405, "/v1/", "POST", "/similar", "")
	s.want(200, `"/v1/senses/tag"`, "GET", "/openapi.json", "")
	s.want(200, "<title>", "GET", "/gap?text=a", "")
	s.want(404, "nothing", "GET", "/../server.go", "")

	for host, status := range map[string]int{"LOCALHOST:1": 200, "[::1]:1": 200, "words.test": 200, "other.test": 403, "localhost.other.test": 403, "192.0.2.1": 403} {
		s.want(status, "", "GET", "/", "", "Host", host)
	}
	s.want(200, "dims", "POST", "/v1/info", "", "Origin", s.url)
	s.want(403, "other sites", "POST", "/v1/info", "", "Origin", "http://other.test")
	s.want(403, "other sites", "POST", "/v1/info", "", "Sec-Fetch-Site", "same-site")
}

func TestTimeLimit(t *testing.T) {
	s := start(t, village(t), 10*time.Millisecond)
	defer s.block(service.Unbounded)()
	s.post(503, "limit of 10ms", "collocates", `{"pattern":"t*"}`)
}

func TestClientsThatDoNotRead(t *testing.T) {
	s := start(t, village(t), time.Minute)
	const request = `{"word":"tea","top":10000,"vectors":true}`
	s.outbox.mu.Lock()
	s.outbox.limit = 1 // room for one large answer
	s.outbox.mu.Unlock()
	held := func() int {
		s.outbox.mu.Lock()
		defer s.outbox.mu.Unlock()
		return len(s.outbox.sizes)
	}
	deaf, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	must(t, err)
	defer deaf.Close()
	for range 200 { // more answers than the system's buffers take
		fmt.Fprintf(deaf, "POST /v1/similar HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(request), request)
	}
	for !s.stalled() {
		time.Sleep(10 * time.Millisecond)
	}
	s.post(200, "coffee", "similar", `{"word":"tea"}`)
	if held() != 1 {
		t.Error("a small answer took the room of a large one")
	}
	s.post(200, "vectors", "similar", request)
	if answers, _ := io.ReadAll(deaf); bytes.Count(answers, []byte("200 OK")) == 200 {
		t.Error("the client that did not read was not cut off")
	}
	s.stop()
	if held() != 0 {
		t.Errorf("%d answers still hold room", held())
	}
}

// stalled reports whether an answer has waited for its client for stallTime.
func (s *running) stalled() bool {
	s.outbox.mu.Lock()
	defer s.outbox.mu.Unlock()
	for d := range s.outbox.sizes {
		if moved := d.moved.Load(); moved != nil && time.Since(*moved) > stallTime {
			return true
		}
	}
	return false
}

func TestLargeRequestsShareTheirRoom(t *testing.T) {
	s := start(t, village(t), time.Minute)
	large := `{"word":"tea"}` + strings.Repeat(" ", 2*smallBody)
	s.post(200, "coffee", "similar", large)
	s.post(422, `z…"}`, "similar", `{"plus":["`+strings.Repeat("z", 2*smallBody)+`"]}`)
	s.inbox.Add(inboxBytes)
	s.post(429, "try again", "similar", large)
	s.post(200, "coffee", "similar", `{"word":"tea"}`)
	if left := s.inbox.Add(-inboxBytes); left != 0 {
		t.Errorf("%d bytes are still counted", left)
	}
}

func TestQueuesAndShutdown(t *testing.T) {
	s := start(t, village(t), time.Minute)
	slow, release := s.queues[service.Unbounded], s.block(service.Unbounded)
	var clients sync.WaitGroup
	clients.Go(func() { s.post(200, `"count":`, "collocates", `{"pattern":"t*"}`) })
	for int(slow.present.Load()) == cap(slow.running) {
		time.Sleep(time.Millisecond)
	}
	s.post(200, "cosine", "cosine", `{"a":"tea","b":"coffee"}`)
	s.post(200, "coffee", "similar", `{"word":"tea"}`)
	for _, pattern := range []string{"tea", "1990", "o'clock", "the tea", ","} {
		s.post(200, "lines", "concordance", `{"pattern":"`+pattern+`"}`)
	}
	s.post(200, "collocates", "collocates", `{"pattern":"tea"}`)
	s.post(200, "reasons", "why", `{"a":"tea","b":"coffee"}`)

	slow.present.Add(maxQueued)
	s.post(429, "try again", "concordance", `{"pattern":"t*"}`)
	slow.present.Add(-maxQueued)

	// The waiting request is still answered after the listener has closed.
	clients.Go(s.stop)
	for {
		connection, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		if err != nil {
			break
		}
		connection.Close()
	}
	release()
	clients.Wait()
}

func TestALateRequestThrottlesTheNextQueue(t *testing.T) {
	r := newScheduler(2, time.Minute)
	r.lateAfter = -1
	second := func() (err error) { // of two Bounded requests at once
		return r.schedule(t.Context(), service.Bounded, func(int) error {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				for r.throttle.present.Load() < 2 && ctx.Err() == nil {
					runtime.Gosched()
				}
				cancel()
			}()
			return r.schedule(ctx, service.Bounded, func(int) error { return nil })
		})
	}
	if err := r.schedule(t.Context(), service.Unbounded, func(int) error { return second() }); err != context.Canceled {
		t.Errorf("beside a late request, the second did not wait: %v", err)
	}
	must(t, second())
}

func needsReplaceableFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a mapped file be replaced or cut short")
	}
}

func TestReloadDropsNoRequest(t *testing.T) {
	needsReplaceableFiles(t)
	paths := village(t)
	s := start(t, paths, time.Minute)
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for name, body := range map[string]string{"similar": `{"word":"tea"}`, "search": `{"text":"tea"}`, "expect": `{"text":"hot ___"}`} {
		clients.Go(func() {
			for ctx.Err() == nil && !t.Failed() {
				s.post(200, "coffee", name, body)
			}
		})
	}
	const more = "The cook drinks hot cocoa from a cup.\n"
	s.post(422, "cocoa", "vector", `{"word":"cocoa"}`)
	servicetest.BuildSpace(t, paths.Space, servicetest.Village(t)+more, text.Rules{})
	s.awaitReload("")
	s.post(200, "vector", "vector", `{"word":"cocoa"}`)

	// Neither a damaged space nor one of other tokens replaces it.
	damaged, err := os.ReadFile(paths.Space)
	must(t, err)
	damaged[len(damaged)/2] ^= 1
	must(t, os.WriteFile(paths.Space+".new", damaged, 0o666))
	must(t, os.Rename(paths.Space+".new", paths.Space))
	s.awaitReload("damaged")
	servicetest.BuildSpace(t, paths.Space, servicetest.Village(t), text.Rules{KeepCase: true})
	s.awaitReload("tokenised differently")
	s.post(200, "vector", "vector", `{"word":"cocoa"}`)
	servicetest.BuildSpace(t, paths.Space, servicetest.Village(t), text.Rules{})
	s.awaitReload("")

	input := index.Input{Sources: []text.Source{text.Stream("more.txt", strings.NewReader(more))}}
	_, err = index.Write(ctx, paths.Index, input, index.Append, job.Options{Memory: 64 << 20})
	must(t, err)
	for {
		s.awaitReload("") // the new segment may be noticed before its manifest
		models := s.models.borrow()
		if models.calls.Done(); models.Index.Info().Sources == 2 {
			break
		}
	}
	s.post(200, "more.txt", "concordance", `{"pattern":"cocoa"}`)
}

func TestFileSpoiledInPlace(t *testing.T) {
	needsReplaceableFiles(t)
	paths := village(t)
	s := start(t, paths, time.Minute)
	sound, err := os.ReadFile(paths.Space)
	must(t, err)
	for _, spoiled := range [][]byte{sound[:100], make([]byte, len(sound))} {
		must(t, os.WriteFile(paths.Space, spoiled, 0o666))
		s.post(503, `"damaged"`, "similar", `{"word":"tea"}`)
		s.post(503, `"damaged"`, "substitute", `{"text":"hot [tea]"}`)
		s.post(503, `"damaged"`, "info", ``)
		s.post(200, "count", "concordance", `{"pattern":"tea"}`)
		s.post(400, "no gap", "expect", `{"text":"tea"}`)
		must(t, os.WriteFile(paths.Space, sound, 0o666))
		s.awaitReload("")
		s.post(200, "coffee", "substitute", `{"text":"hot [tea]"}`)
	}
}
