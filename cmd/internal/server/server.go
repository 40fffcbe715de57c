// Package server puts the operations of package service on HTTP, with their
// OpenAPI description and a page to explore with.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lexspace/lexspace/cmd/internal/service"
	"github.com/lexspace/lexspace/index/job"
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
	origins http.CrossOriginProtection
}

// New opens the models.
func New(opts Options) (*Server, error) {
	models, err := openLive(opts.Paths, opts.Job)
	if err != nil {
		return nil, err
	}
	return &Server{opts: opts, models: models, scheduler: newScheduler(opts.Job.Workers(), opts.Timeout)}, nil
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
	go func() { failed <- web.Serve(listener) }()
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
		refuse(w, http.StatusForbidden, "requests from other sites' pages are refused")
	case isCall && r.Method != http.MethodPost:
		w.Header().Set("Allow", "POST")
		refuse(w, http.StatusMethodNotAllowed, "use POST, with the request as JSON: see /openapi.json")
	case isCall:
		s.call(w, r, name)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		refuse(w, http.StatusMethodNotAllowed, "the operations are under %s: see /openapi.json", prefix)
	case r.URL.Path == "/openapi.json":
		reply(w, http.StatusOK, service.OpenAPI(prefix))
	default:
		servePage(w, r)
	}
}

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

func (s *Server) call(w http.ResponseWriter, r *http.Request, name string) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, service.MaxRequest))
	if errors.As(err, new(*http.MaxBytesError)) {
		refuse(w, http.StatusRequestEntityTooLarge, "the request is over the limit of %d bytes", service.MaxRequest)
		return
	} else if err != nil {
		refuse(w, http.StatusBadRequest, "the request did not arrive whole: %v", err)
		return
	}
	response, err := s.answer(r.Context(), name, body)
	if err == nil {
		reply(w, http.StatusOK, response)
		return
	}
	failure := service.Classify(err)
	if errors.Is(err, context.DeadlineExceeded) {
		failure.Message = fmt.Sprintf("%s took more than the limit of %v: ask for less, or raise --timeout", name, s.opts.Timeout)
	}
	reply(w, statusOf(failure.Class), failure)
}

func (s *Server) answer(ctx context.Context, name string, body []byte) (response any, err error) {
	request, err := service.Parse(name, body)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
	defer cancel()
	models := s.models.borrow()
	defer models.calls.Done()
	err = s.schedule(ctx, models.Cost(request), func(threads int) (err error) {
		response, err = models.Answer(ctx, request, threads)
		return err
	})
	return response, err
}

func statusOf(class service.Class) int {
	switch class {
	case service.BadRequest:
		return http.StatusBadRequest
	case service.UnknownOperation:
		return http.StatusNotFound
	case service.NotLoaded:
		return http.StatusConflict
	case service.UnknownWord:
		return http.StatusUnprocessableEntity
	case busy:
		return http.StatusTooManyRequests
	case service.Internal:
		return http.StatusInternalServerError
	}
	return http.StatusServiceUnavailable
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	reply(w, status, &service.Error{Class: service.BadRequest, Message: fmt.Sprintf(format, args...)})
}

func reply(w http.ResponseWriter, status int, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		reply(w, http.StatusInternalServerError, &service.Error{Class: service.Internal, Message: err.Error()})
		return
	}
	body = append(body, '\n')
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	w.Write(body)
}
