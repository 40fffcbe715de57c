// Package server puts the operations of package service on HTTP, with their
// OpenAPI description and a page to explore with.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/index/job"
	"golang.org/x/net/netutil"
)

const (
	prefix = "/v1/"
	// transferTime is how long a client has to send a request, and to take a response.
	transferTime = 20 * time.Second
	// graceTime is how long requests in flight have to finish at shutdown.
	graceTime = 5 * time.Second
	// gcPercent is low because the heap is mostly caches, which have few pointers to follow.
	gcPercent = 50
)

// Options set up a server.
type Options struct {
	Paths   service.Paths
	Job     job.Options
	Hosts   []string      // names that the Host header may have, beside localhost
	Timeout time.Duration // of a request, with its wait for a turn
	Poll    time.Duration // between looks at the files
	// Reloaded is told of each attempt to take up changed files.
	Reloaded func(error)
}

// A Server answers requests from the newest sound models.
type Server struct {
	opts   Options
	models *live
	*scheduler
	inbox   atomic.Int64
	outbox  outbox
	origins http.CrossOriginProtection
}

// New opens the models.
func New(opts Options) (*Server, error) {
	models, err := openLive(opts.Paths, opts.Job)
	if err != nil {
		return nil, err
	}
	return &Server{
		opts: opts, models: models, scheduler: newScheduler(opts.Job.Workers(), opts.Timeout),
		outbox: outbox{limit: outboxBytes, sizes: map[*download]int{}},
	}, nil
}

// Close waits for calls in flight, and releases the models.
func (s *Server) Close() { s.models.close() }

// Serve answers requests and watches the files until ctx ends. Requests in
// flight then have graceTime to finish, and after that are cancelled.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watcher.Go(func() { s.models.watch(ctx, s.opts.Poll, s.opts.Reloaded) })

	web := &http.Server{
		Handler: s, MaxHeaderBytes: 64 << 10, IdleTimeout: 2 * time.Minute,
		ReadTimeout: transferTime, WriteTimeout: s.opts.Timeout + 2*transferTime,
	}
	defer web.Close()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), graceTime)
	defer cancel()
	if err := web.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	name, isCall := strings.CutPrefix(r.URL.Path, prefix)
	switch {
	case !s.knowsHost(r):
		refuse(w, http.StatusForbidden, "the host %.100q is not this server's name: use localhost, or start it with --allow-host", r.Host)
	case s.origins.Check(r) != nil:
		refuse(w, http.StatusForbidden, "requests from other sites' pages are refused; a proxy must pass on the Host header, with its port")
	case isCall && r.Method != http.MethodPost:
		w.Header().Set("Allow", "POST")
		refuse(w, http.StatusMethodNotAllowed, "use POST, with the request as JSON: see /openapi.json")
	case isCall:
		s.call(w, r, name)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		refuse(w, http.StatusMethodNotAllowed, "the operations are under %s: see /openapi.json", prefix)
	case r.URL.Path == "/openapi.json":
		send(w, http.StatusOK, description())
	default:
		servePage(w, r)
	}
}

var description = sync.OnceValue(func() []byte {
	body, _ := json.MarshalIndent(service.OpenAPI(prefix), "", "  ") // it is made of constants
	return body
})

// knowsHost keeps out a page whose own name has been pointed at this machine,
// which a browser would take for the same origin.
func (s *Server) knowsHost(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	if ip, err := netip.ParseAddr(host); err == nil {
		local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if ip.IsLoopback() || ok && local.AddrPort().Addr().Unmap() == ip.Unmap() {
			return true
		}
	}
	is := func(name string) bool { return strings.EqualFold(name, host) }
	return is("localhost") || slices.ContainsFunc(s.opts.Hosts, is)
}
