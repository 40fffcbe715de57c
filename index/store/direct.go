package store

import (
	"runtime"

	"github.com/lexspace/lexspace/index/job"
)

// directSize is the bytes in a direct write: enough to keep a disk's queue full.
const directSize = 8 << 20

// A directWriter passes whole blocks to a draft around the system's file cache.
// That spares a copy and the fresh pages to copy into, which on a virtual machine
// took eight times as long as the disk. One buffer is written while the other fills.
type directWriter struct {
	draft         *Draft
	arena         job.Arena
	filling, full []byte
	done          chan error // holds the result of the last write
}

// Uncached says that the file will not be read whole soon, so the rest of it need not stay in memory.
func (w *Writer) Uncached() { w.uncached = true }

func newDirectWriter(draft *Draft) (*directWriter, error) {
	d := &directWriter{draft: draft, done: make(chan error, 1)}
	d.done <- nil
	return d, job.Guard(func() error {
		buffers := job.Alloc[byte](&d.arena, 2*directSize) // aligned to pages
		d.filling, d.full = buffers[:0:directSize], buffers[directSize:directSize]
		return nil
	})
}

func (d *directWriter) write(p []byte) error {
	for len(p) > 0 {
		n := min(len(p), directSize-len(d.filling))
		if d.filling, p = append(d.filling, p[:n]...), p[n:]; len(d.filling) < directSize {
			break
		}
		if err := <-d.done; err != nil {
			d.done <- err
			return err
		}
		d.filling, d.full = d.full[:0], d.filling
		go func(full []byte) { d.done <- d.draft.writeDirectly(full) }(d.full)
		runtime.Gosched() // the write starts now, though all threads are busy
	}
	return nil
}

// close waits for the write in flight, and writes the rest if it is wanted.
func (d *directWriter) close(wanted bool) error {
	defer d.arena.Free()
	err := <-d.done
	if err == nil && wanted {
		_, err = d.draft.Write(d.filling)
	}
	return err
}
