package server

// The queues bound the memory of requests that run. These bound that of the
// requests and answers on their way, which a client can make as slow as it likes.

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxConnections leaves room for other clients beside a few full queues. More wait to be accepted.
	maxConnections = 4 * maxQueued
	// smallBody is what a connection may hold uncounted, so that large bodies never keep out ordinary ones.
	smallBody = 32 << 10
	// inboxBytes lets 64 clients send the largest request at once.
	inboxBytes = 64 << 20
	// outboxBytes holds two of the largest answers, or thousands of ordinary ones.
	outboxBytes = 128 << 20
	// stallTime is how long a client may take over smallBody bytes, when its room is wanted.
	stallTime = time.Second
)

// An upload is the body of a request, counted as it arrives.
type upload struct {
	io.Reader
	inbox *atomic.Int64 // the bytes of all uploads, but for the first smallBody of each
	size  int64
}

func (u *upload) counted() int64 { return max(0, u.size-smallBody) }

func (u *upload) Read(p []byte) (int, error) {
	before := u.counted()
	n, err := u.Reader.Read(p)
	u.size += int64(n)
	if more := u.counted() - before; more > 0 && u.inbox.Add(more) > inboxBytes {
		return n, errBusy
	}
	return n, err
}

func (u *upload) release() { u.inbox.Add(-u.counted()) }

// A download is a response that notes when its client last took a piece.
type download struct {
	http.ResponseWriter
	moved atomic.Pointer[time.Time]
}

func (d *download) Write(body []byte) (written int, err error) {
	for piece := range slices.Chunk(body, smallBody) {
		d.moved.Store(new(time.Now()))
		n, err := d.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// cutIfStalled makes Write fail, if it waits for a client that has stopped reading.
func (d *download) cutIfStalled() {
	if moved := d.moved.Load(); moved != nil && time.Since(*moved) > stallTime {
		http.NewResponseController(d.ResponseWriter).SetWriteDeadline(time.Now())
	}
}

// An outbox is room for the large answers that are being sent.
type outbox struct {
	limit int
	mu    sync.Mutex
	sizes map[*download]int
}

// admit waits until there is room for an answer. It never admits one after ctx has ended.
func (o *outbox) admit(ctx context.Context, d *download, size int) error {
	for size > smallBody && !o.try(ctx, d, size) {
		select {
		case <-time.After(stallTime / 50):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// try takes room if there is enough, and else cuts off the clients that have stalled.
func (o *outbox) try(ctx context.Context, d *download, size int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	held := 0
	for _, n := range o.sizes {
		held += n
	}
	if held > 0 && held+size > o.limit {
		for other := range o.sizes {
			other.cutIfStalled()
		}
		return false
	}
	if ctx.Err() != nil {
		return false
	}
	o.sizes[d] = size
	return true
}

func (o *outbox) release(d *download) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.sizes, d)
}
