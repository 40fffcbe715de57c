package main

// The server under test, and what Linux says of it.

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A setup says what to serve, and to how many.
type setup struct {
	program, space, index string
	clients               int
}

// A server is a running lexspace serve.
type server struct {
	process *exec.Cmd
	prefix  string
	http    *http.Client
}

func (s setup) start(ctx context.Context, timeout time.Duration) (*server, error) {
	process := exec.CommandContext(ctx, s.program, "serve", "--quiet", "--host=127.0.0.1", "--port=0", "--timeout="+timeout.String(), "--", s.space, s.index)
	process.Stderr = os.Stderr
	out, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	address, _ := bufio.NewReader(out).ReadString('\n')
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: s.clients}, Timeout: time.Minute}
	started := &server{process, strings.TrimSpace(address) + "v1/", client}
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		started.stop()
		return nil, fmt.Errorf("the server printed %q, not a loopback address", address)
	}
	return started, nil
}

func (s *server) stop() {
	s.process.Process.Kill()
	s.process.Wait()
}

// send returns when an answer begins.
func (s *server) send(ctx context.Context, operation string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.prefix+operation, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return s.http.Do(request)
}

// call returns an answer, and takes any status but 200 for an error.
func (s *server) call(ctx context.Context, operation string, request object) ([]byte, error) {
	body := request.encode()
	response, err := s.send(ctx, operation, body)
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

type object map[string]any

func (o object) encode() []byte {
	body, _ := json.Marshal(o) // it holds only strings and numbers
	return body
}

func (s *server) proc(file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.process.Process.Pid, file))
	return string(content)
}

// mib returns a size from the server's status, such as RssAnon, or 0 if the system does not tell.
func (s *server) mib(name string) int {
	var kib int
	_, rest, _ := strings.Cut(s.proc("status"), name+":")
	fmt.Sscan(rest, &kib)
	return kib >> 10
}

// watchMemory returns the least and the most of its own that the server has resident until ctx
// ends. One look may fall anywhere between two collections.
func (s *server) watchMemory(ctx context.Context) (least, most int) {
	least = s.mib("RssAnon")
	for most = least; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		now := s.mib("RssAnon")
		least, most = min(least, now), max(most, now)
	}
	return least, most
}

// ticks returns the processor time that the server has used, in hundredths of a second.
func (s *server) ticks() int {
	const userField = 11 // among those after the program's name
	stat := s.proc("stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	var user, system int
	fmt.Sscan(strings.Join(fields[min(userField, len(fields)):], " "), &user, &system)
	return user + system
}

// rest waits until the server uses under a tenth of a core, and returns when that began.
func (s *server) rest() time.Time {
	const window, allowed = 200 * time.Millisecond, 1
	for {
		began := time.Now()
		before := s.ticks()
		for time.Since(began) < window && s.ticks()-before <= allowed {
			time.Sleep(10 * time.Millisecond)
		}
		if s.ticks()-before <= allowed {
			return began
		}
	}
}
