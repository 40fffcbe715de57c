package server

// A call, from its body to its answer or failure.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/lexspace/lexspace/cmd/internal/service"
)

func (s *Server) call(w http.ResponseWriter, r *http.Request, name string) {
	w.Header().Set("Lexspace-Timeout", fmt.Sprint(s.opts.Timeout.Seconds()))
	up := &upload{Reader: http.MaxBytesReader(w, r.Body, service.MaxRequest), inbox: &s.inbox}
	body, err := io.ReadAll(up)
	if err != nil {
		up.release()
		refuseUpload(w, err)
		return
	}
	down := &download{ResponseWriter: w}
	defer s.outbox.release(down)
	answer, err := s.answer(r.Context(), name, body, down)
	up.release()
	if err == nil {
		send(down, http.StatusOK, answer...)
		return
	}
	failure := service.Classify(err)
	if errors.Is(err, context.DeadlineExceeded) {
		failure.Message = fmt.Sprintf("%s took more than the limit of %v: ask for less, or raise --timeout", name, s.opts.Timeout)
	}
	fail(w, statusOf(failure.Class), failure)
}

func refuseUpload(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, errBusy):
		fail(w, statusOf(busy), errBusy)
	case errors.As(err, new(*http.MaxBytesError)):
		refuse(w, http.StatusRequestEntityTooLarge, "the request is over the limit of %d bytes", service.MaxRequest)
	default:
		refuse(w, http.StatusBadRequest, "the request did not arrive whole: %v", err)
	}
}

// answer returns the JSON of an answer that has room in the outbox. It returns at the deadline even
// if the work is loading what later requests share, which is not cancelled, and keeps its turn until done.
func (s *Server) answer(ctx context.Context, name string, body []byte, down *download) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
	defer cancel()
	request, err := s.parse(ctx, name, body)
	if err != nil {
		return nil, err
	}
	var answer [][]byte
	done := make(chan error, 1)
	models := s.models.borrow()
	go func() {
		defer models.calls.Done()
		defer func() { // as net/http does for a handler
			if p := recover(); p != nil {
				done <- &service.Error{Class: service.Internal, Message: fmt.Sprintf("%s failed unexpectedly: %v", name, p)}
			}
		}()
		// An answer is encoded, and waits for room, within its turn. So the queues bound those that have none.
		done <- s.schedule(ctx, models.Cost(request), func(threads int) error {
			response, err := models.Answer(ctx, request, threads)
			if err != nil {
				return err
			}
			if answer, err = service.Encode(ctx, response); err != nil {
				return err
			}
			return s.outbox.admit(ctx, down, size(answer))
		})
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
	fail(w, status, &service.Error{Class: service.BadRequest, Message: fmt.Sprintf(format, args...)})
}

func fail(w http.ResponseWriter, status int, failure *service.Error) {
	body, _ := json.Marshal(failure) // it holds only strings
	if len(body) > smallBody {       // it quotes a large request, and has no room in the outbox
		body, _ = json.Marshal(service.Error{Class: failure.Class, Message: fmt.Sprintf("%.1000s…", failure.Message)})
	}
	send(w, status, body)
}

// send writes JSON and a newline.
func send(w http.ResponseWriter, status int, pieces ...[]byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(size(pieces)+1))
	w.WriteHeader(status)
	for _, piece := range pieces {
		w.Write(piece)
	}
	io.WriteString(w, "\n")
}

func size(pieces [][]byte) (n int) {
	for _, piece := range pieces {
		n += len(piece)
	}
	return n
}
